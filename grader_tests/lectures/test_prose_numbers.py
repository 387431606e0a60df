"""The check on numbers accepts honest rounding and rejects everything else."""

import pytest
from lectures.prose_numbers import unaccounted
from nbformat.v4 import new_code_cell, new_markdown_cell, new_output

TABLE = " ".join(f"{number}.25" for number in range(100, 200))


def printing(text, code="print(result)"):
    return new_code_cell(code, outputs=[new_output("stream", text=text)])


def rejected(*cells):
    cells = [new_markdown_cell(each) if isinstance(each, str) else each for each in cells]
    return [number for _, number in unaccounted(cells)]


@pytest.mark.parametrize(
    ("prose", "output"),
    [
        ("The slope is 0.78.", "array([0.78079641])"),
        ("R² is −0.032.", "-0.0324094"),
        ("They are 5.65 inches shorter.", "-5.64512764"),
        ("We lose 7.6% of the rows.", "0.07603"),
        ("There are 3,135 rows.", "(3135, 61)"),
        ("It sells about 3,400.", "3393"),
        ("It sells 5.96 million.", "5.961573e+06"),
        (r"It costs \$21,343.", "$21,343.14"),
        ("The coefficient is −9e-9.", "-9.2e-09"),
        ("1. In 1978, unit 3 took 45 minutes: $2 x_1^2$ for R1777-89a.", ""),
    ],
)
def test_a_number_that_a_cell_shows_is_accepted(prose, output):
    assert rejected(printing(output), prose) == []


@pytest.mark.parametrize(
    ("prose", "output", "number"),
    [
        ("The slope is 0.79.", "0.78079641", "0.79"),
        ("The slope is 0.7808.", "0.78", "0.7808"),
        ("R² is −0.032.", "0.0324094", "−0.032"),
        ("We lose 7.4% of the rows.", "0.07603", "7.4%"),
        ("There are 3,400 rows.", "3393", "3,400"),
        ("It sells about 3,500.", "3393", "about 3,500"),
        ("So $y = 3.7 + 0.78x$.", "3.62 0.78", "3.7"),
        ("There are 64 rows.", "dtype: float64", "64"),
    ],
)
def test_a_number_that_no_cell_shows_is_rejected(prose, output, number):
    assert rejected(printing(output), prose) == [number]


def test_a_literal_counts_and_a_comment_does_not():
    assert rejected(printing("", code="seed = 42  # gives 0.88"), "42 gives 0.88") == ["0.88"]


def test_a_large_table_counts_only_beside_the_prose():
    assert rejected(printing(TABLE), "It is 150.25.") == []
    assert rejected(printing(TABLE), "Next.", printing(""), "It is 150.25.") == ["150.25"]


def test_a_short_number_from_another_section_counts_once_the_prose_has_stated_it():
    later = ["## Later", printing(""), "It was 17."]
    assert rejected("## First", printing("17"), "See above.", *later) == ["17"]
    assert rejected("## First", printing("17"), "It is 17.", *later) == []


def test_an_earlier_result_does_not_excuse_a_wrong_one_that_it_happens_to_round_to():
    first = ["## First", printing("0.6454"), "It is 0.6454."]
    later = ["## Later", printing("0.647"), "It is 0.645.", "## Take-aways"]
    assert rejected(*first, *later) == ["0.645"]
