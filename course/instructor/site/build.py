"""Builds the site in a scratch folder, and only then replaces the last one."""

import io
import os
import re
import shutil
import tempfile
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from importlib.resources import files
from pathlib import Path

from joblib import cpu_count
from nbconvert.filters import strip_ansi
from sphinx.application import Sphinx
from sphinx.util.docutils import docutils_namespace

from course import datasets, theme
from course.errors import CourseError
from course.instructor.config.folder import CourseFolder
from course.instructor.publish.target import refuse_inside_course
from course.instructor.publish.units import choose
from course.instructor.release.generate import generate
from course.instructor.release.refresh import LECTURES
from course.instructor.site import pages
from course.instructor.site.execute import execute

# Lists what the last build wrote, so that files such as CNAME or .git are left alone.
MARK = ".course-site"
_SETTINGS = {
    "project": pages.TITLE,
    "html_title": pages.TITLE,
    "extensions": ["myst_parser", "sphinx.ext.githubpages", "course.instructor.site.mathml"],
    "myst_enable_extensions": ["dollarmath"],
    "myst_dmath_double_inline": True,
    "myst_heading_anchors": 3,
    "html_math_renderer": "mathml",
    "html_theme": "furo",
    "html_theme_options": {
        f"{mode}_css_variables": {
            f"color-brand-{part}": colour for part in ("primary", "content", "visited")
        }
        for mode, colour in [("light", theme.BLUE), ("dark", theme.SKY)]
    },
    "html_css_files": ["course.css"],
    "html_copy_source": False,
    "html_show_copyright": False,
    # Summaries are fetched, which a browser forbids for a page opened from disk.
    "html_show_search_summary": False,
}


def build_site(folder: CourseFolder, target: Path, names: list[str]) -> list[str]:
    """Write the site, and return Sphinx's warnings."""
    refuse_inside_course(folder, target)
    mark = target / MARK
    if target.is_file() or (not mark.is_file() and any(target.glob("*"))):
        raise CourseError(
            f"{target} holds something that `course site` did not make. Name a new or empty folder."
        )
    with tempfile.TemporaryDirectory() as scratch:
        project, built = Path(scratch, "project"), Path(scratch, "built")
        project.mkdir()
        _write_pages(folder, project, names)
        warnings = _run_sphinx(project, built)
        for name in mark.read_text(encoding="utf-8").splitlines() if mark.is_file() else []:
            if (target / name).resolve().is_relative_to(target.resolve()):
                (target / name).unlink(missing_ok=True)
        written = sorted(
            path.relative_to(built).as_posix() for path in built.rglob("*") if path.is_file()
        )
        target.mkdir(parents=True, exist_ok=True)
        mark.write_text("\n".join(written), encoding="utf-8")
        shutil.copytree(built, target, dirs_exist_ok=True)
    return warnings


def _write_pages(folder: CourseFolder, project: Path, names: list[str]) -> None:
    sections: dict[str, list[str]] = {"Lectures": [], "Homework": []}
    for name, notebooks in choose(folder, names, set()).items():
        assignment = generate(folder, name)
        stems = [path.stem for path in notebooks]
        if name == LECTURES:
            with ThreadPoolExecutor(cpu_count()) as pool:
                list(pool.map(partial(execute, assignment, root=folder.root), stems))
        for stem in stems:
            page = re.sub(r"[^\w-]+", "-", stem if stem == name else f"{name}-{stem}")
            pages.write_notebook(project, page, assignment.released[stem])
            sections["Lectures" if name == LECTURES else "Homework"].append(page)
    pages.write_front(project, sections, datasets.is_simulated(folder.root))


def _run_sphinx(project: Path, built: Path) -> list[str]:
    plotly = files("plotly") / "package_data" / "plotly.min.js"
    settings = _SETTINGS | {
        "html_static_path": [str(Path(__file__).parent / "static"), str(plotly)]
    }
    warnings = io.StringIO()
    with docutils_namespace():
        trees = project.parent / "trees"
        Sphinx(project, None, built, trees, "html", settings, status=None, warning=warnings).build()
    return strip_ansi(warnings.getvalue()).replace(f"{project}{os.sep}", "").splitlines()
