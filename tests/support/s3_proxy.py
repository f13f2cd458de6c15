"""The network between the program and the S3 server, which a test can watch and break."""

import http.client
import json
import re
from fnmatch import fnmatchcase
from urllib.parse import urlsplit

from infra.create_buckets import policy
from tests.support.servers import Handler, Server

DROP = "close the connection"
CUT_SHORT = "send half of the body"


def is_kept(path):
    """Whether the operator's policy denies a PUT without If-None-Match at /KIND-SUFFIX/KEY."""
    resource = re.sub(r"^/(private|public)-\w+", r"arn:aws:s3:::\1", path)
    return any(
        fnmatchcase(resource, pattern)
        for one in json.loads(policy("operator", "private", "public"))["Statement"]
        if (one["Effect"], one.get("Condition")) == ("Deny", {"Null": {"s3:if-none-match": "true"}})
        for pattern in one["Resource"]
    )


class S3Proxy(Server):
    """`before(method, path, headers)` may change the headers, or return DROP, a body or (status, code).

    `after(method, path, status)` comes once the server has acted, and may return DROP or CUT_SHORT.
    """

    def __init__(self, upstream):
        super().__init__(_Handler)
        self.upstream = urlsplit(upstream).netloc
        self.mend()

    def mend(self):
        self.before = self.after = lambda *_: None


class _Handler(Handler):
    def do_GET(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        overwrites = self.command == "PUT" and "If-None-Match" not in self.headers and is_kept(self.path)
        fault = self.server.before(self.command, self.path, self.headers)
        if overwrites:
            fault = 403, "AccessDenied"
        if fault == DROP:
            self.close_connection = True
        elif isinstance(fault, bytes):
            self.answer(200, {}, fault)
        elif fault:
            error = f"<Error><Code>{fault[1]}</Code></Error>".encode()
            self.answer(fault[0], {}, error)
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
            self.answer(
                reply.status, dict(reply.getheaders()), content[: len(content) // 2] if fault else content
            )
