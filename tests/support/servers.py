"""Web servers on loopback, and one that behaves like a public bucket."""

import mimetypes
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote, urlsplit


class Server(ThreadingHTTPServer):
    def __init__(self, handler):
        super().__init__(("127.0.0.1", 0), handler)

    def handle_error(self, *_):
        """A client that was killed, or that hangs up on a large file, is no error."""


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *_):
        pass

    def answer(self, status, headers, content):
        """`content` may be shorter than a Content-Length among the headers."""
        self.send_response_only(status)
        for name, value in {"Content-Length": len(content), **headers}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(content)


@contextmanager
def serving(server):
    threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
    try:
        yield f"http://127.0.0.1:{server.server_port}/"
    finally:
        server.shutdown()
        server.server_close()


def bucket(folder, answers=None):
    """Serve a folder with no listing, no index page, and 403 for what is missing. Yields its URL.

    `answers` maps a path to the status that it gets instead.
    """

    class Files(Handler):
        def do_GET(self):
            key = unquote(urlsplit(self.path).path).lstrip("/")
            found = (folder / key).is_file()
            self.answer(
                (answers or {}).get(key, 200 if found else 403),
                {"Content-Type": mimetypes.guess_type(key)[0] or "application/octet-stream"},
                (folder / key).read_bytes() if found else b"AccessDenied",
            )

    return serving(Server(Files))
