import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from term.helpers import DEADLINE, commit, git, section


def repository(term, name, files):
    for path, content in files.items():
        term.write(f"repos/{name}/{path}", content)
    git("init", cwd=term.root / "repos" / name)
    return term.root / "repos" / name


def script(term, name):
    """A program that leaves the file `ran` behind."""
    path = term.write(name, f"#!/bin/sh\ntouch '{term.root}/ran'\n")
    path.chmod(0o755)
    return path


@pytest.fixture
def password_server():
    class AsksForPassword(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(401)
            self.send_header("WWW-Authenticate", 'Basic realm="students"')
            self.end_headers()

    with HTTPServer(("127.0.0.1", 0), AsksForPassword) as server:
        threading.Thread(target=server.serve_forever).start()
        yield f"http://127.0.0.1:{server.server_port}/work.git"
        server.shutdown()


def test_a_bad_repository_stops_nothing_and_asks_nothing(term, password_server, monkeypatch):
    monkeypatch.setenv("GIT_ASKPASS", str(script(term, "ask")))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    good = commit(repository(term, "good", {"ps1/ps1.ipynb": term.work(), "other.ipynb": "x"}))
    commit(repository(term, "behind", {"README.md": "x"}))
    repository(term, "empty", {"README.md": "x"})
    term.enrol(
        "id,repository\ngood,repos/good\nbehind,repos/behind\nempty,repos/empty\n"
        f"gone,./repos/gone\nprivate,{password_server}\nhelper,ext::{script(term, 'helper')}\nnone,"
    )
    output = term.course("collect", "ps1")
    assert term.collected() == {"good/ps1/ps1.ipynb": term.work()}
    assert good in (term.root / "attempts/good/ps1/attempts.json").read_text()
    causes = dict(line.split(": ", 1) for line in section(output, "Unreachable"))
    assert causes.keys() == {"empty", "gone", "private", "helper"}
    assert "prompts disabled" in causes["private"]
    assert {"none: no repository", "behind: no file for this assignment"} < {
        *section(output, "Missing")
    }
    assert not (term.root / "ran").exists()


def test_no_hook_filter_link_or_submodule_is_followed(term, monkeypatch):
    work = repository(term, "bo", {"ps1/ps1.ipynb": term.work(), ".gitattributes": "* filter=x"})
    (work / "ps1/link.ipynb").symlink_to(term.source / "ps1.ipynb")
    commit(repository(term, "bo/ps1/inner", {"file": "x"}))
    commit(work)
    hooks = script(term, "hooks/reference-transaction").parent
    config = f"[core]\nhooksPath = {hooks}\n[filter 'x']\nsmudge = {script(term, 'filter')}\n"
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(term.write("config", config.replace("'", '"'))))
    term.enrol("id,repository\nbo,repos/bo")
    assert section(term.course("collect", "ps1"), "Refused") == [
        "bo: ps1/link.ipynb: it is a link",
        "bo: ps1/inner: it is a submodule",
    ]
    assert not (term.root / "ran").exists()


def test_only_new_work_on_this_assignment_is_late_whatever_the_commit_says(term):
    term.write("course.toml", DEADLINE)
    work = repository(term, "bo", {"ps1/ps1.ipynb": term.work()})
    commit(work)
    term.enrol("id,repository\nbo,repos/bo")
    term.course("collect", "ps1", "--at", "2020-03-02")
    term.write("repos/bo/ps2/ps2.ipynb", term.work("next week's"))
    commit(work)
    assert not section(term.course("collect", "ps1"), "Late")
    term.write("repos/bo/ps1/ps1.ipynb", term.work("improved"))
    commit(work, env=dict.fromkeys(["GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"], "2020-03-01T10:00"))
    assert section(term.course("collect", "ps1"), "Late")
