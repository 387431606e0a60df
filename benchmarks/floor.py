"""The least that a class can cost: one import and warm-up, then the cells' own CPU time.

Reads a JSON list of notebooks, each a list of cells, of which the first is the warm-up. Prints the
warm-up's seconds and the others' mean CPU seconds. Nothing is confined, judged or stored.
"""

import gc
import json
import os
import sys
import time
from pathlib import Path

os.environ |= {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1"}
os.environ["PLOTLY_RENDERER"] = "plotly_mimetype"


def main() -> None:
    start = time.perf_counter()
    from IPython.core.interactiveshell import InteractiveShell
    from IPython.utils.capture import capture_output
    from traitlets.config import Config

    from course.state import state

    config = Config(HistoryManager={"enabled": False}, InteractiveShell={"xmode": "Minimal"})
    shell = InteractiveShell.instance(config=config)
    state.observer = [].append

    def run(cells: list[str]) -> None:
        with capture_output():
            for cell in cells:
                shell.run_cell(cell)

    warm_up, *notebooks = json.loads(Path(sys.argv[1]).read_bytes())
    run(warm_up)
    shell.reset()
    gc.freeze()
    warm = time.perf_counter() - start

    spent = 0.0
    for cells in notebooks:
        reader, writer = os.pipe()
        if not os.fork():
            before = time.process_time()
            run(cells)
            os.write(writer, str(time.process_time() - before).encode())
            os._exit(0)
        os.close(writer)
        spent += float(os.read(reader, 64))
        os.close(reader)
        os.wait()
    print(warm, spent / len(notebooks))


if __name__ == "__main__":
    main()
