"""A notebook gives the same results here as in a Jupyter kernel."""

import re

import nbformat
import pytest
from nbclient import NotebookClient
from sandbox.helpers import check, endings, job, run, text

CELLS = {
    "forgotten name": "pd",
    "forgotten pyplot": "import matplotlib\nmatplotlib.pyplot",
    "forgotten express": "import plotly\nplotly.express",
    "print and result": "import sys\nprint('é')\nprint('b', file=sys.stderr)\n6 * 7",
    "history": "_ + 1, In[1], len(Out)",
    "semicolon": "5;",
    "error": "def f():\n    return {}['k']\nprint('before')\nf()",
    "syntax error": "x = (",
    "unknown magic": "%nothing",
    "line magic": "%env COLOUR=red",
    "help": "len?",
    "capture": "%%capture kept\nprint('hidden')",
    "captured": "kept.stdout",
    "write file": "%%writefile beside.py\nvalue = 3",
    "import beside": "import beside\nbeside.value",
    "run file": "%run beside.py\nvalue",
    "shell": "!echo {value} $value | tr 3 4 | cat; echo oops >&2; exit 2",
    "shell result": "lines = !cat beside.py\nlines, _exit_code",
    "bash": "%%bash\nmkdir -p a/b; touch a/b/c; chmod +x a/b/c; cp -p a/b/c d; ls -l d | cut -c1-4",
    "files": "import os, shutil\nshutil.copy2('d', 'e')\nos.utime('e', (5, 7))\n"
    "os.truncate('e', 0)\nshutil.move('e', 'a/e')\nos.access('a/e', os.X_OK)",
    "pipelines": "{os.system('true | true | true') for _ in range(20)}",
    "display": "from IPython.display import *\nshown = display(HTML('<b>1</b>'), display_id=True)",
    "update": "shown.update(Markdown('*2*'))",
    "clear": "print(1)\nclear_output()\nprint(2)\nclear_output(wait=True)",
    "clear later": "print(1)\nclear_output(wait=True)\nprint(2)",
    "await": "import asyncio\nawait asyncio.sleep(0, 'woke')",
    "task": "task = asyncio.create_task(asyncio.sleep(0, 5))",
    "task's result": "await task",
    "threads": "from concurrent.futures import *\nlist(ThreadPoolExecutor(9).map(abs, [-1, 2]))",
    "pool": "import multiprocessing as mp\ndef double(x):\n    return 2 * x\n"
    "with mp.get_context('fork').Pool(2) as pool:\n    print(pool.map(double, [1, 2]))",
    "shared value": "mp.Value('i', 4).value",
    "joblib": "from joblib import Parallel, delayed\nimport numpy as np\n"
    "Parallel(2)(delayed(np.sum)(np.ones(300_000)) for _ in range(4))",
    "not warmed": "import sqlite3\nsqlite3.connect('db').execute('select 1').fetchall()",
    "frame": "import pandas as pd\npd.DataFrame(np.arange(60).reshape(2, 30))",
    "figure": "import plotly.express as px\npx.scatter(x=[1, 2], y=[3, 4]).show()",
    "pyplot": "import matplotlib.pyplot as plt\nplt.plot([1, 2]);",
    "inline": "%matplotlib inline\npd.Series([1, 2]).plot();",
    "model": "from sklearn.linear_model import LinearRegression\n"
    "LinearRegression().fit([[0], [1]], [1, 3]).coef_.round(6)",
    "model's settings": "import inspect\nfrom sklearn.base import clone\n"
    "print(inspect.signature(LinearRegression), clone(LinearRegression(positive=True)))",
    "hidden members": "class Own:\n    __dict__ = property(lambda self: {'a': 1})\n"
    "[inspect.getattr_static(each, 'a', 'none') for each in (Own(), Own(), pd.DataFrame())]",
    "unhashable class": "class Odd(type):\n    __hash__ = None\n"
    "inspect.getattr_static(Odd('Made', (), {'a': 2})(), 'a')",
    "captured model": "%%capture drawn\ndisplay(LinearRegression())\nLinearRegression()",
    "its diagram": "[sorted(each.data) for each in drawn.outputs]",
    "own diagram": "class Mine(LinearRegression):\n"
    "    _repr_mimebundle_ = lambda self, **_: {'text/html': '<i>mine</i>'}\nMine()",
    "unhashable name": "px.bar().layout[['xaxis', 'title']]",
    "plotly's names": "px.bar().update_layout(xaxis_title_text='a').layout['xaxis.title.text']",
    "widget": "import ipywidgets\nipywidgets.IntSlider(3).value",
    "pickle": "import pickle\npickle.loads(pickle.dumps(double))(4), __name__",
}


def comparable(outputs):
    """Streams are joined, since Jupyter splits them by timing, and tracebacks are left out."""
    streams, rest = {}, []
    for output in outputs:
        if output["output_type"] == "stream":
            written = output["text"].replace("\r\n", "\n")
            streams[output["name"]] = streams.get(output["name"], "") + written
        elif output["output_type"] == "error":
            rest.append((output["ename"], re.sub(r" \(.*line \d+\)", "", output["evalue"])))
        else:
            data = {kind: str(content).strip() for kind, content in output["data"].items()}
            rest.append((output["output_type"], output.get("execution_count"), data))
    return streams, rest


@pytest.fixture(scope="module")
def both(box, tmp_path_factory):
    notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, CELLS.values())))
    resources = {"metadata": {"path": tmp_path_factory.mktemp("jupyter")}}
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PLOTLY_RENDERER", "plotly_mimetype")
        NotebookClient(notebook, allow_errors=True, resources=resources).execute()
    ours = run(box, *CELLS.values()).cells
    return dict(zip(CELLS, zip(ours, notebook.cells, strict=True), strict=True))


@pytest.mark.parametrize("name", CELLS)
def test_outputs_equal_a_real_kernels(both, name):
    ours, theirs = both[name]
    assert comparable(ours.outputs) == comparable(theirs.outputs)
    for output in ours.outputs:
        nbformat.validate(output, "output", version=4, version_minor=5)


def test_a_test_sees_the_history_of_a_real_kernel(box, tmp_path):
    look = "print(In[-2], In[-1], len(_ih), _i, _i1, Out, _, __, _2, get_ipython().execution_count)"
    cells = ["1 + 1", check("5"), " ", check("assert 0"), "x = 'answer'", check(look), "len(In), _"]
    ours = run(box, *cells).cells
    sources = [each.source for each in job(*cells).cells]
    notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, sources)))
    NotebookClient(
        notebook, allow_errors=True, resources={"metadata": {"path": tmp_path}}
    ).execute()
    assert list(map(text, ours)) == list(map(text, notebook.cells))


def test_a_model_is_shown_as_text_and_can_still_draw_itself(box):
    start = "from sklearn.linear_model import Ridge\nRidge(2)"
    shown, asked = run(box, start, "'sk-top-container' in _._repr_html_()").cells
    assert [each["data"] for each in shown.outputs] == [{"text/plain": "Ridge(alpha=2)"}]
    assert text(asked) == "True"


def test_a_crashed_cell_keeps_its_place_in_the_history(box):
    result = run(box, "import os", "os._exit(0)", check("print(In[1:-1])"))
    assert text(result.cells[2]) == "['import os', 'os._exit(0)']"


def test_output_written_past_python_is_kept(box):
    (cell,) = run(box, "import os\nos.write(1, b'one ')\nos.system('echo two >&2');").cells
    assert comparable(cell.outputs) == ({"stdout": "one ", "stderr": "two\n"}, [])


def test_supporting_files_are_copies(box, tmp_path):
    (tmp_path / "given").write_text("1")
    edit = "open('data/n é.txt', 'a').write('2')\nprint(open('data/n é.txt').read())"
    assert text(run(box, edit, files={"data/n é.txt": tmp_path / "given"}).cells[0]) == "12"
    assert (tmp_path / "given").read_text() == "1"


@pytest.mark.parametrize("name, exists", [("gone", False), ("../outside", True)])
def test_a_file_that_cannot_be_copied_is_the_sandboxs_fault(box, tmp_path, name, exists):
    if exists:
        (tmp_path / "file").touch()
    (result,) = box.run([job("1", files={name: tmp_path / "file"})])
    assert result.fault
    assert endings(result) == ["not run"]


def test_nothing_carries_over(box):
    look = """
        import os, random, numpy, pandas
        assert not (os.listdir() or hasattr(pandas, 'mark') or os.path.exists(home + '/mark'))
        pandas.mark = open('mark', 'w'), open(home + '/mark', 'w')
        print(random.random(), numpy.random.rand())
    """
    jobs = [job("import os; home = os.path.expanduser('~')", look, name=str(n)) for n in range(12)]
    runs = list(box.run(jobs))
    assert sorted(each.name for each in runs) == sorted(each.name for each in jobs)
    assert len({draw for each in runs for draw in text(each.cells[1]).split()}) == 24


@pytest.mark.parametrize("call", ["input('Name?')", "import getpass; getpass.getpass()"])
def test_asking_for_input_fails_plainly(box, call):
    (cell,) = run(box, call).cells
    assert cell.ending == "raised"
    assert "Nobody can type an answer" in cell.reason


@pytest.mark.parametrize("call", ["exit()", "quit(0)", "import sys; sys.exit(0)"])
def test_exit_fails_only_its_cell(box, call):
    result = run(box, f"x = 1\n{call}\nx = 2", check("assert x == 1"))
    assert endings(result) == ["raised", "finished"]


@pytest.mark.parametrize(
    "line",
    [
        "%pip install left-pad",
        "pip install left-pad",
        "!pip install -q left-pad",
        "!pip3 uninstall -y left-pad",
        "%conda install left-pad",
        "!conda install -y left-pad",
        "!{sys.executable} -m pip install left-pad",
        "subprocess.check_call([sys.executable, '-m', 'pip', 'install', 'left-pad'])",
    ],
)
def test_installing_is_ignored_with_a_note(box, line):
    result = run(box, "import subprocess, sys", line)
    assert endings(result) == ["finished", "finished"]
    assert "install packages was ignored" in result.notes[0]


def test_mentioning_pip_gives_no_note(box):
    assert run(box, "# pip install pandas\n!echo pip install pandas").notes == []
