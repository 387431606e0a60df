"""Getting the data: from a server on loopback, or from a folder."""

import hashlib
import threading
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from support import course, needs_data

from course import datasets
from course.errors import CourseError

TABLE = b"year,price\n2001,5\n2002,7\n"


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.asked.append(self.path)
        status, length, body = self.server.reply
        self.send_response(status)
        self.send_header("Content-Length", str(length))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@pytest.fixture
def cache(tmp_path, monkeypatch):
    """An empty cache, and a made-up table in the place of the wine data."""
    made_up = replace(datasets.CATALOGUE["wine"], sha256=hashlib.sha256(TABLE).hexdigest())
    monkeypatch.setitem(datasets.CATALOGUE, "wine", made_up)
    monkeypatch.setenv("COURSE_DATA_DIR", str(tmp_path / "cache"))
    monkeypatch.chdir(tmp_path)
    return tmp_path / "cache"


@pytest.fixture
def server(monkeypatch):
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.asked, server.reply = [], (200, len(TABLE), TABLE)
        monkeypatch.setenv("COURSE_DATA_URL", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


def test_the_first_use_downloads_once_and_quietly(cache, server, capfd):
    assert not datasets.is_present("wine")
    assert datasets.load("wine")["price"].tolist() == [5, 7]
    assert datasets.path("wine") == cache / "bordeaux.csv"
    assert server.asked == ["/bordeaux.csv"]
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        ((200, 5, b"other"), "SHA-256 differs"),
        ((200, len(TABLE), TABLE[:9]), "cut off"),
        ((404, 0, b""), "answered 404"),
        (None, "cannot be reached"),
    ],
)
def test_a_failed_download_names_its_cause_and_leaves_no_file(cache, server, reply, cause):
    server.reply = reply
    if reply is None:
        server.shutdown()
        server.server_close()
    with pytest.raises(CourseError, match=f"{cause}.*course data --from"):
        datasets.load("wine")
    assert list(cache.glob("*")) == []


def test_a_damaged_cached_file_is_replaced(cache, server):
    cache.mkdir()
    (cache / "bordeaux.csv").write_bytes(TABLE + b"2003,9\n")
    assert len(datasets.load("wine")) == 2


def test_a_published_repository_comes_before_the_cache_unless_its_file_was_edited(cache, tmp_path):
    for folder in (cache, tmp_path / "data"):
        folder.mkdir()
        (folder / "bordeaux.csv").write_bytes(TABLE)
    assert datasets.locate("wine", tmp_path / "hw6") == tmp_path / "data" / "bordeaux.csv"
    (tmp_path / "data" / "bordeaux.csv").write_bytes(TABLE.replace(b",", b";"))
    assert datasets.locate("wine", tmp_path / "hw6") == cache / "bordeaux.csv"


def test_one_wrong_file_in_a_folder_does_not_stop_the_others(tmp_path):
    needs_data("paintings", "wine")
    for name in ("paintings", "wine"):
        file = datasets.locate(name, tmp_path)
        (tmp_path / file.name).write_bytes(file.read_bytes())
    (tmp_path / "avocado.csv").write_bytes(TABLE)
    env = {"COURSE_DATA_DIR": str(tmp_path / "cache")}
    output = course("data", "--from", ".", cwd=tmp_path, ok=False, env=env)
    assert "avocado.csv is not the expected file" in output
    states = dict(line.split()[:2] for line in output.splitlines())
    assert [states[name] for name in ("paintings", "avocado", "wine")] == [
        "ready",
        "missing",
        "ready",
    ]
    assert {file.name for file in tmp_path.glob("cache/*")} == {
        "paris-paintings.csv",
        "bordeaux.csv",
    }
