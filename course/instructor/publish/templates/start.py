"""Opens JupyterLab in the course's own environment, which is installed on the first run.

python start.py          opens JupyterLab; options after it go to JupyterLab
python start.py check    runs `course check`
"""

import os
import re
import signal
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".venv"
PROGRAMS = ENVIRONMENT / ("Scripts" if os.name == "nt" else "bin")
PYTHON = str(PROGRAMS / ("python.exe" if os.name == "nt" else "python"))
STAMP = ENVIRONMENT / "installed.txt"


def wanted() -> str:
    """Changes when the pinned versions do, and when the folder is moved."""
    files = [ROOT / "pyproject.toml", ROOT / "constraints.txt"]
    return "\n".join([str(ROOT), *(file.read_text(encoding="utf-8") for file in files)])


def install() -> None:
    oldest = int(re.findall(r'requires-python = ">=3\.(\d+)"', wanted())[0])
    if sys.version_info < (3, oldest):
        sys.exit(f"The course needs Python 3.{oldest} or newer. Install one and try again.")
    print("Installing the course's libraries in .venv. This takes a few minutes.", flush=True)
    is_inside = Path(sys.prefix).resolve() == ENVIRONMENT
    if not is_inside:
        venv.create(ENVIRONMENT, with_pip=True, clear=True, symlinks=os.name != "nt")
    pip = [PYTHON, "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
    if subprocess.call([*pip, "--constraint", "constraints.txt", "--editable", "."], cwd=ROOT):
        sys.exit(
            "The libraries could not be installed. Check your connection and try again. "
            f"If it fails again, try Python 3.{oldest}."
        )
    STAMP.write_text(wanted(), encoding="utf-8")


def main(arguments: "list[str]") -> int:
    if not (Path(PYTHON).exists() and STAMP.exists() and STAMP.read_text("utf-8") == wanted()):
        install()
    # JupyterLab's terminal then finds `course`, and its kernel is this environment's.
    os.environ["PATH"] = f"{PROGRAMS}{os.pathsep}{os.environ.get('PATH', '')}"
    os.environ["JUPYTER_PREFER_ENV_PATH"] = "1"
    if arguments[:1] in (["check"], ["data"]):
        command = [str(PROGRAMS / "course"), *arguments]
    else:
        command = [PYTHON, "-m", "jupyterlab", f"--ServerApp.root_dir={ROOT}", *arguments]
    # Ctrl+C is for JupyterLab, which asks before it stops.
    signal.signal(signal.SIGINT, lambda *_: None)
    return subprocess.call(command)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
