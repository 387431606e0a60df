"""Each lecture runs cleanly, and what it says is what its cells compute."""

import re

import pytest
from lectures.prose_numbers import unaccounted
from lectures.running import STEMS, case, data_of, every_lecture, pins, read, run
from support import needs_data

SILENCERS = re.compile(
    r"filterwarnings|simplefilter|catch_warnings|PYTHONWARNINGS|%%capture|redirect_stderr"
    r"|seterr|errstate|chained_assignment|logging\.disable|suppress\("
)
PINS = [case(stem, pin, id=f"{stem}: {pin['what']}") for stem in STEMS for pin in pins(stem)]


@every_lecture
def test_it_runs_with_no_error_or_warning(stem):
    complaints = [
        f"{cell.id}: {output.get('text') or (output.ename, output.evalue)}"
        for cell in run(stem).cells
        for output in cell.get("outputs", [])
        if output.output_type == "error" or output.get("name") == "stderr"
    ]
    assert not complaints, "\n".join(complaints)


@every_lecture
def test_it_silences_no_warning(stem):
    code = [cell for cell in read(stem).cells if cell.cell_type == "code"]
    assert [cell.id for cell in code if SILENCERS.search(cell.source)] == []


@every_lecture
def test_every_number_in_the_prose_comes_from_a_cell(stem):
    needs_data(*data_of(stem))
    missing = [f"{cell}: {number}" for cell, number in unaccounted(run(stem).cells)]
    assert not missing, "No cell nearby shows:\n" + "\n".join(missing)


@pytest.mark.parametrize(("stem", "pin"), PINS)
def test_it_reproduces_a_pinned_figure(stem, pin):
    needs_data(*data_of(stem))
    expected = pin["value"] if isinstance(pin["value"], list) else [pin["value"]]
    assert run(stem).value_of(pin["expression"]) == pytest.approx(expected, rel=pin["rel_tol"])


def test_the_pinned_figures_cover_every_published_data_set():
    covered = {pin["data"] for stem in STEMS for pin in pins(stem)}
    assert covered >= {"paintings", "boston", "exams", "avocado", "wine", "tips", "austin"}
