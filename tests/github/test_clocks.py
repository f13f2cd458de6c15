import ssl
from datetime import UTC, datetime, timedelta

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from resources import clocks
from resources.clocks import outside_times
from resources.settings import Settings
from tests.support.github import DROP, HANG
from tests.support.servers import Handler, Server, serving

DATE = "Mon, 09 Mar 2026 04:00:00 GMT"
TIME = datetime(2026, 3, 9, 4, tzinfo=UTC)


class Refusing(Handler):
    def do_GET(self):
        self.answer(403, {"Date": DATE}, b"")


def test_github_tells_its_time_and_gets_no_token(hub, home):
    hub.clock_offset = -86_400
    times = outside_times(Settings(home, github_api=f"{hub.url}/api", github_token="good"))
    assert abs(datetime.now(UTC) - timedelta(days=1) - times.pop("GitHub")) < timedelta(minutes=5)
    assert (times, [headers["Authorization"] for *_, headers in hub.requests]) == ({}, [None])


def test_a_deployment_that_does_not_use_github_does_not_ask_it(home, monkeypatch):
    monkeypatch.setattr(clocks, "_date_of", lambda url: TIME)
    assert outside_times(Settings(home)) == {}
    assert outside_times(Settings(home), reads_github=True) == {"GitHub": TIME}


@pytest.mark.parametrize("answer", [DROP, HANG, (200, {}, {"Date": "soon"})])
def test_no_answer_is_no_time_and_is_not_tried_again(hub, home, monkeypatch, answer):
    monkeypatch.setattr(clocks, "_SECONDS", 0.5)
    hub.intercept = lambda path, query: answer
    assert outside_times(Settings(home, github_api=f"{hub.url}/api")) == {}
    assert len(hub.requests) <= 1


def test_a_bucket_tells_its_time_in_a_refusal_and_under_a_certificate_that_seems_expired(
    home, tmp_path, monkeypatch
):
    key = ec.generate_private_key(ec.SECP256R1())
    name = x509.Name.from_rfc4514_string("CN=localhost")
    certificate = (
        x509.CertificateBuilder(name, name, key.public_key(), 1, TIME - timedelta(days=90), TIME)
        .add_extension(x509.SubjectAlternativeName([x509.DNSName("localhost")]), critical=False)
        .sign(key, hashes.SHA256())
    )
    pem, text = tmp_path / "server.pem", serialization.Encoding.PEM
    secret = key.private_bytes(text, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    pem.write_bytes(certificate.public_bytes(text) + secret)
    server, context = Server(Refusing), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(pem)
    server.socket = context.wrap_socket(server.socket, server_side=True)
    settings = Settings(home, "s3://private", "s3://public")
    with serving(server):
        monkeypatch.setenv("AWS_ENDPOINT_URL", f"https://localhost:{server.server_port}")
        assert outside_times(settings) == {}
        monkeypatch.setenv("AWS_CA_BUNDLE", str(pem))
        assert outside_times(settings) == {"the S3 server": TIME}
