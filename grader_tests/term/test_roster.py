import csv
import io

import pytest
from term.helpers import CANVAS, GERMAN_MOODLE, MOODLE, PLAIN, section

PEOPLE = [("José", "Núñez"), ("Ann", "Lee"), ("Ann", "Lee"), ("Bo", "Smith")]
IDS = ["00123", "a_lee", "alee2", "bo"]
EMAILS = [f"{name}@example.edu" for name in ("jose", "ann1", "ann2", "bo")]
KINDS = {
    "plain": (PLAIN.replace('"Smith, Jr."', "Smith"), IDS),
    "canvas": (CANVAS, IDS),
    "moodle": (MOODLE, EMAILS),
    "german moodle": (GERMAN_MOODLE, EMAILS),
}


def resaved(text, **dialect):
    saved = io.StringIO()
    csv.writer(saved, **dialect).writerows(csv.reader(io.StringIO(text)))
    return saved.getvalue()


def with_header(text, change):
    header, _, rest = text.partition("\n")
    return f"{change(header)}\n{rest}"


FORMS = {
    "clean": lambda text: text,
    "semicolons": lambda text: resaved(text, delimiter=";"),
    "separator hint": lambda text: "sep=;\n" + resaved(text, delimiter=";"),
    "all quoted": lambda text: resaved(text, quoting=csv.QUOTE_ALL),
    "unicode text": lambda text: resaved(text, delimiter="\t").encode("utf-16"),
    "byte-order mark": lambda text: text.encode("utf-8-sig"),
    "windows": lambda text: text.replace("\n", "\r\n").encode("cp1252"),
    "old mac line ends": lambda text: text.replace("\n", "\r"),
    "upper-case header": lambda text: with_header(text, str.upper),
    "no-break spaces": lambda text: text.replace("José N", "José\xa0N"),
    "empty rows": lambda text: "\n" + text.replace("\n", "\n,,,\n\n"),
    "title rows": lambda text: f"Regression; spring term,,\nPrinted on Monday\n\n{text}",
    "empty columns": lambda text: "".join(f",{line},,\n" for line in text.splitlines()),
}


def enrolled(term):
    return term.sql("SELECT id, first_name, last_name FROM student ORDER BY id")


@pytest.mark.parametrize("kind", KINDS)
def test_every_way_of_saving_a_roster_gives_the_same_class(term, kind):
    text, ids = KINDS[kind]
    for form, save in FORMS.items():
        term.enrol(save(text))
        expected = sorted((id, *name) for id, name in zip(ids, PEOPLE, strict=True))
        assert enrolled(term) == expected, form
        term.sql("DELETE FROM student")


def test_another_encoding_is_named_and_can_be_stated(term):
    saved = "id,last_name\n1,Dvořák\n".encode("cp1250")
    assert "--encoding" in term.enrol(saved)
    term.enrol(saved, "--encoding", "cp1250")
    assert enrolled(term) == [("1", None, "Dvořák")]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "no header row"),
        ("name,section\nAnn,A\n", "a column headed 'id'"),
        ("id,email\n", "no students"),
        ("id,last_name\n1,Lee\n,Smith\n", "line 3, Smith has no id"),
        ("id,last_name\nann,Lee\nANN,Smith\n", "lines 2 and 3 both have the id"),
        ("id,last_name\n1,Smith, Jr.\n", "line 2 has 3 cells under 2 headers"),
        ("id,last_name,email\n1,Smith, Jr.\n", "'Jr.' is not an email address"),
        ('id,last_name\n1,"Smith\n2,Lee\n3,Roy\n', "never closed"),
        ("id,ID\n1,2\n", "two columns are headed 'ID'"),
        ("id\n1.23457E+11\n", "into the number"),
        ("id\n123.0\n", "into the number"),
        (PLAIN + "Total,4\n", "line 6, 'Total' is not a student's id"),
        (MOODLE.replace("100.00", "n/a", 1), "line 2 has 'n/a' as the maximum grade"),
        ("id\nok\n../elsewhere\n", "cannot name a folder"),
        ("id\n..\n", "cannot name a folder"),
        ("id\nC:\\work\n", "cannot name a folder"),
        (CANVAS + "Total,4 students\n", "line 9"),
    ],
)
def test_a_doubtful_roster_is_refused_whole_with_its_cause(term, text, cause):
    term.enrol("id\nfirst\n")
    assert cause in term.refusal("roster", term.write("bad.csv", text))
    assert enrolled(term) == [("first", None, None)]


def test_a_workbook_is_refused_by_kind(term):
    assert "CSV UTF-8" in term.refusal("roster", term.write("class.xlsx", b"PK\3\4"))


def test_importing_again_updates_and_never_drops_a_student_with_grades(graded):
    output = graded.enrol("id,last_name\n00123,Ruiz\nnew,Roy\n")
    assert "1 added, 1 updated" in output
    assert len(enrolled(graded)) == 5

    output = graded.enrol("id\nnew\n", "--drop")
    assert [line.split()[0] for line in section(output, "Dropped")] == ["bo"]
    assert enrolled(graded)[0] == ("00123", "José", "Ruiz")
    assert graded.scores() == {"00123": "7", "a_lee": "7", "alee2": "7", "new": ""}


def test_an_id_that_a_spreadsheet_shortened_is_not_a_new_student(term):
    term.enrol()
    assert "dropped the zeros" in term.refusal("roster", term.write("r.csv", "id\n123\n"))


def test_lists_from_several_systems_describe_one_class(term):
    term.enrol()
    assert "0 added" in term.enrol(CANVAS)
    assert "0 added" in term.enrol(MOODLE)
    assert [row[0] for row in enrolled(term)] == IDS


def test_a_name_links_two_lists_only_when_it_is_unique(term):
    term.enrol("id,name\n1,José Núñez\n2,Ann Lee\n3,Ann Lee\n")
    assert "shared name" in term.refusal("roster", term.write("moodle.csv", MOODLE))
    term.enrol("id,email\n2,ann2@example.edu\n3,ann1@example.edu\n")
    assert "1 added" in term.enrol(MOODLE)
    assert term.sql("SELECT email FROM student WHERE id = '1'") == [("jose@example.edu",)]


def test_two_students_who_share_an_address_stay_two(term):
    term.enrol("id,name,email\n1,Ann Lee,lees@example.edu\n")
    term.enrol("id,name,email\n2,Bo Lee,lees@example.edu\n")
    assert enrolled(term) == [("1", "Ann", "Lee"), ("2", "Bo", "Lee")]
