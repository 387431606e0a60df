"""`course mark`, used as a marker would."""

import csv
import json
import os
import re
import subprocess

import psutil
import pytest
from reports.classroom import RIGHT, RUBRIC, graded_class, hand_in
from support import BIN, course


@pytest.fixture(scope="module")
def root(browser, tmp_path_factory):
    return graded_class(tmp_path_factory)


@pytest.fixture(scope="module")
def server(root, tmp_path_factory):
    """Started by someone whose own Jupyter settings ask for no token."""
    settings = tmp_path_factory.mktemp("jupyter")
    careless = {"IdentityProvider": {"token": ""}, "ServerApp": {"token": "", "ip": "localhost"}}
    (settings / "jupyter_server_config.json").write_text(json.dumps(careless))
    with subprocess.Popen(
        [BIN / "course", "mark", "--no-browser", "--port", "0"],
        cwd=root,
        env={**os.environ, "JUPYTER_CONFIG_DIR": str(settings)},
        stdout=subprocess.PIPE,
        text=True,
    ) as process:
        try:
            process.address = re.search(r"http\S+", process.stdout.readline())[0]
            process.site = process.address.partition("/gradebook")[0]
            yield process
        finally:
            process.terminate()


def open_submission(page, server, student):
    page.goto(server.address)
    listed = page.request.get(f"{server.site}/api/submitted_notebooks/ps1/doubling").json()
    (submission,) = (each["id"] for each in listed if each["student"] == student)
    page.goto(f"{server.site}/submissions/{submission}/")
    page.wait_for_selector("body[data-drawn]")
    page.wait_for_selector("#q1[placeholder='3']")
    page.wait_for_function("() => MathJax.loaded")


def test_it_listens_on_loopback_and_wants_its_token(page, server):
    sockets = psutil.Process(server.pid).net_connections()
    assert {each.laddr.ip for each in sockets if each.status == "LISTEN"} == {"127.0.0.1"}
    page.goto(f"{server.site}/gradebook")
    assert "/login" in page.url
    assert page.request.post(f"{server.site}/api/submission/ps1/ada/autograde").status == 403


def test_a_marker_sees_rubric_and_figure_and_the_mark_is_exported(page, server, root):
    open_submission(page, server, "ada")
    assert RUBRIC in page.inner_text(".alert-warning")
    assert "says Ada" in page.inner_text(".alert-info")
    assert page.locator(".figure .point").count() == 3
    assert page.locator("mfrac").is_visible()
    with page.expect_response(lambda response: response.request.method == "PUT"):
        page.fill("#q2", "1.5")
        page.keyboard.press("Tab")
    assert (page.errors, page.blocked) == ([], [])
    course("export", "--output", "grades.csv", cwd=root)
    with (root / "grades.csv").open(encoding="utf-8-sig") as file:
        scores = {row["student_id"]: row["score"] for row in csv.DictReader(file)}
    assert float(scores["ada"]) == 4.5


def test_a_students_script_does_not_run(page, server):
    open_submission(page, server, "eve")
    assert page.locator(".figure .point").count() == 1
    assert (page.evaluate("window.ran"), page.blocked) == (None, [])


def test_the_autograde_button_runs_students_confined(page, server, root):
    source = root / "source" / "ps1" / "doubling.ipynb"
    peek = f"try:\n    open({str(source)!r})\nexcept PermissionError:\n    print('kept' + ' out')"
    hand_in(root, "bob", f"{RIGHT}\n{peek}")
    page.goto(server.address)
    page.goto(f"{server.site}/manage_submissions/ps1")
    page.locator("tr", has_text="Stone").locator(".autograde a").click()
    page.wait_for_selector("#success-modal")
    assert "kept out" in (root / "autograded" / "bob" / "ps1" / "doubling.ipynb").read_text()
