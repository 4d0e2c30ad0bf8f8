"""Downloads, against a server on loopback."""

import hashlib
import socket
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from support import run_pipeline

from deepxplore import files
from deepxplore.errors import InputError
from deepxplore.reproduction.datasets import sources as sources_module
from deepxplore.reproduction.datasets.sources import Pin, Sources, Unavailable
from deepxplore.reproduction.pipeline import retry

CONTENT = b"the real bytes" * 1000
CHECKSUM = f"sha256:{hashlib.sha256(CONTENT).hexdigest()}"


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setattr(sources_module, "RETRY_SECONDS", 0)
    asked = []

    class Handler(BaseHTTPRequestHandler):
        def do_HEAD(self):
            asked.append(self.path)
            is_busy = self.path == "/busy" or (self.path == "/busy-once" and len(asked) == 1)
            self.send_response(404 if self.path == "/missing" else 503 if is_busy else 200)
            self.send_header("Content-Length", str(len(CONTENT)))
            self.end_headers()

        def do_GET(self):
            self.do_HEAD()
            cut = self.path == "/cut" or (self.path == "/cut-once" and len(asked) == 1)
            body = CONTENT.upper() if self.path == "/wrong" else CONTENT
            self.wfile.write(body[:100] if cut else body)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as http:
        threading.Thread(target=http.serve_forever, args=(0.01,), daemon=True).start()
        address = f"http://127.0.0.1:{http.server_port}/"
        http.pin = lambda *names: Pin("set/file", CHECKSUM, tuple(address + n for n in names))
        http.asked = asked
        yield http
        http.shutdown()


def test_a_download_is_kept_and_not_repeated(server, tmp_path):
    for _ in range(2):
        assert Sources(tmp_path).get(server.pin("good")).read_bytes() == CONTENT
    assert server.asked == ["/good"]


@pytest.mark.parametrize(("name", "tries"), [("missing", 1), ("cut", 3), ("busy", 3), ("wrong", 1)])
def test_a_failed_download_leaves_nothing_and_the_next_address_is_tried(
    server, tmp_path, name, tries
):
    with pytest.raises(Unavailable, match=f"Download .*{name} to .*set/file"):
        Sources(tmp_path).get(server.pin(name))
    assert len(server.asked) == tries
    assert not [path for path in tmp_path.rglob("*") if path.is_file()]
    assert Sources(tmp_path).get(server.pin(name, "good")).read_bytes() == CONTENT


@pytest.mark.parametrize("name", ["cut-once", "busy-once"])
def test_a_passing_fault_is_tried_again(server, tmp_path, name):
    assert Sources(tmp_path).get(server.pin(name)).read_bytes() == CONTENT


def test_wrong_bytes_warn_or_under_require_paper_fail(server, tmp_path, capsys):
    Sources(tmp_path / "a").get(server.pin("wrong", "good"))
    assert "WARNING" in capsys.readouterr().err
    with pytest.raises(InputError, match="pinned checksum"):
        Sources(tmp_path / "b", strict=True).get(server.pin("wrong", "good"))


def test_a_host_that_refuses_is_asked_once(tmp_path, capsys):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        address, sources = f"http://127.0.0.1:{unused.getsockname()[1]}", Sources(tmp_path)
        for name in "abc":
            with pytest.raises(Unavailable):
                sources.get(Pin(name, CHECKSUM, (f"{address}/{name}",)))
    assert capsys.readouterr().err.count("not used") == 1


def test_the_order_is_folder_mirror_download(server, tmp_path):
    for place in ("named/file", "mirror/set/file"):
        files.write_bytes(tmp_path / place, CONTENT)
    options, pin = (
        {"cache": tmp_path / "cache", "mirrors": [tmp_path / "mirror"]},
        server.pin("good"),
    )
    assert Sources(**options, folder=tmp_path / "named").get(pin) == tmp_path / "named/file"
    assert Sources(**options).get(pin) == tmp_path / "mirror/set/file"
    with pytest.raises(Unavailable):
        Sources(tmp_path / "cache", offline=True).get(pin)
    assert server.asked == []


@pytest.mark.parametrize("kind", ["sha256", "gunzip", "git"])
def test_a_truncated_cache_file_is_an_error_and_is_left_alone(tmp_path, kind):
    (tmp_path / "file").write_bytes(CONTENT[:50])
    with pytest.raises(InputError, match=r"file: its checksum is not .* Delete or replace it"):
        Sources(tmp_path).get(Pin("file", CHECKSUM.replace("sha256", kind)))
    assert (tmp_path / "file").read_bytes() == CONTENT[:50]


def test_git_blob_ids(tmp_path):
    (tmp_path / "file").write_bytes(b"hello\n")
    assert Pin("file", "git:ce013625030ba8dba906f756967f9e9ca394464a").matches(tmp_path / "file")


def test_a_later_run_notices_a_file_that_has_come_in_reach(server, tmp_path, monkeypatch):
    def token(name):
        monkeypatch.setattr(retry, "_silent_hosts", set())
        missed = [{"path": "set/file", "urls": server.pin(name).urls}]
        files.write_record(tmp_path / "status.json", {"missed": missed, "attempt": 4}, 1)
        return retry.attempt(tmp_path / "status.json", [str(tmp_path)], retry.answers_now)

    assert (token("missing"), token("good")) == (4, 5)
    files.write_bytes(tmp_path / "set/file", CONTENT)
    assert token("missing") == 5


def test_planning_asks_no_server_and_a_run_does(server, tmp_path):
    status = tmp_path / "results/data/pdf/status.json"
    target = ["results/data/pdf", "--config", "datasets=pdf"]
    assert run_pipeline(tmp_path, *target, "offline=true").returncode == 0
    missed = [{"path": "set/file", "urls": server.pin("missing").urls}]
    files.write_record(status, files.read_record(status, 1) | {"missed": missed}, 1)
    files.remove(tmp_path / ".snakemake")  # so that going online is no reason to fetch
    for option in ("--dry-run", "--dag", "--summary"):
        done = run_pipeline(tmp_path, *target, option)
        assert done.returncode == 0, done.stdout
    assert server.asked == []
    assert "Nothing to be done" in run_pipeline(tmp_path, *target).stdout
    assert server.asked == ["/missing"]
