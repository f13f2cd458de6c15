"""The network between the program and the S3 server, which a test can watch and break."""

import http.client
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

DROP = "close the connection"
CUT_SHORT = "send half of the body"


class S3Proxy(ThreadingHTTPServer):
    """`before(method, path, headers)` may change the headers, or return DROP or an error's (status, code).

    `after(method, path, status)` comes once the server has acted, and may return DROP or CUT_SHORT.
    """

    daemon_threads = True

    def __init__(self, upstream):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.upstream = urlsplit(upstream).netloc
        self.mend()

    def mend(self):
        self.before = self.after = lambda *_: None

    def handle_error(self, *_):
        """A client that was killed is no error."""


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *_):
        pass

    def do_GET(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        fault = self.server.before(self.command, self.path, self.headers)
        if fault == DROP:
            self.close_connection = True
        elif fault:
            error = f"<Error><Code>{fault[1]}</Code></Error>".encode()
            self._send(fault[0], [("Content-Length", len(error))], error)
        else:
            self._forward(body)

    do_PUT = do_DELETE = do_HEAD = do_GET

    def _forward(self, body):
        upstream = http.client.HTTPConnection(self.server.upstream)
        upstream.request(self.command, self.path, body, dict(self.headers))
        reply = upstream.getresponse()
        content = reply.read()
        upstream.close()
        fault = self.server.after(self.command, self.path, reply.status)
        self.close_connection = bool(fault)
        if fault != DROP:
            self._send(reply.status, reply.getheaders(), content[: len(content) // 2] if fault else content)

    def _send(self, status, headers, content):
        self.send_response_only(status)
        for name, value in headers:
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(content)
