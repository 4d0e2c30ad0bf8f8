"""A server on loopback that answers for any host, from a folder, and fails on cue."""

import contextlib
import threading
from collections import defaultdict
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

CHUNK = 2**16


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def log_message(self, *_):
        pass

    def answer(self, status, **headers):
        self.send_response(status)
        for name, value in (headers or {"Content_Length": 0}).items():
            self.send_header(name.replace("_", "-"), str(value))
        self.end_headers()

    def do_HEAD(self):
        self.answer(403)

    def do_GET(self):
        name, _, signature = self.path[1:].partition("?")
        start = int(self.headers.get("Range", "bytes=0-")[6:-1])
        self.server.asked.append((name, start))
        faults, file = self.server.faults[name], self.server.folder / name
        fault = faults.pop(0) if faults and not signature else None
        if fault == "silence":
            self.server.stopped.wait(self.server.silence)
            self.close_connection = True
        elif fault == "redirect":
            self.answer(302, Location=f"/{name}?signed", Content_Length=0)
        elif fault == 429:
            self.answer(429, Retry_After=self.server.retry_after, Content_Length=0)
        elif isinstance(fault, int) or not file.is_file():
            self.answer(fault or 404)
        else:
            with contextlib.suppress(ConnectionError):
                self.send_file(file, start, is_cut=fault == "cut")

    def send_file(self, file, start, is_cut):
        # As GitHub does, an archive comes in chunks, with no length, and cannot be resumed.
        size, is_archive = file.stat().st_size, file.name.endswith(".tar.gz")
        if is_archive:
            start = 0
            self.answer(200, Transfer_Encoding="chunked")
        elif start >= size:
            self.answer(416)
            return
        else:
            self.answer(206 if start else 200, Content_Length=size - start)
        end = (start + size) // 2 if is_cut else size
        with file.open("rb") as content:
            content.seek(start)
            while chunk := content.read(min(CHUNK, end - content.tell())):
                self.wfile.write(b"%x\r\n%b\r\n" % (len(chunk), chunk) if is_archive else chunk)
        if is_archive and not is_cut:
            self.wfile.write(b"0\r\n\r\n")
        self.close_connection = True


@contextlib.contextmanager
def serving(folder, silence=1.0, retry_after=2):
    """`folder/HOST/PATH` stands for `https://HOST/PATH`.

    `faults["HOST/PATH"]` lists what the next requests for it get: a status, `silence`, `cut` or
    `redirect`. `asked` has the name and the first byte of each request.
    """
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.folder, server.silence, server.retry_after = folder, silence, retry_after
        server.faults, server.asked, server.stopped = defaultdict(list), [], threading.Event()
        server.address = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.stopped.set()
            server.shutdown()
