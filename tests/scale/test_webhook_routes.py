"""Webhooks over HTTPS, and through a real proxy."""

import ssl
import subprocess

import pytest

from roadtriage_notify.webhooks import sending
from tests.interfaces.support import eventually, peer
from tests.interfaces.test_webhooks import caught_up, happen, heard, state, subscribe
from tests.servers import Proxy
from tests.serving import serving


@pytest.fixture
def tls(tmp_path, monkeypatch):
    """For the name `localhost`, from an authority that SSL_CERT_FILE names."""
    key, certificate = tmp_path / "key.pem", tmp_path / "certificate.pem"
    make = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test -addext"
    command = [*make.split(), "subjectAltName=DNS:localhost", "-keyout", key, "-out", certificate]
    subprocess.run(command, check=True, capture_output=True)
    monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, key)
    sending._certificates.cache_clear()
    yield context
    sending._certificates.cache_clear()


@pytest.fixture
def proxy(running, monkeypatch):
    for name in ("no_proxy", "NO_PROXY"):
        monkeypatch.delenv(name, raising=False)
    return running(Proxy())


@pytest.mark.parametrize("proxied", [False, True])
def test_https_is_delivered_only_to_the_name_in_the_certificate(tmp_path, running, tls, proxy, proxied):
    console = running(serving(tmp_path, ["console"], webhook_proxy_url=proxy.url if proxied else None))
    subscriber = running(peer(tls=tls))
    right, wrong = (subscribe(console, f"https://{it}:{subscriber.server_port}") for it in ("localhost", "127.0.0.1"))
    caught_up(console, right, happen(console, "ab"))
    assert "CERTIFICATE_VERIFY_FAILED" in eventually(lambda: state(console, wrong)["last_error"])
    assert heard(subscriber) == "ab" and ("CONNECT localhost:" in proxy.log.read_text()) == proxied


def test_the_proxy_gets_only_checked_addresses_and_nothing_for_no_proxy(tmp_path, running, proxy, monkeypatch):
    console, subscriber = running(serving(tmp_path, ["console"], webhook_proxy_url=proxy.url)), running(peer())
    hook = subscribe(console, f"http://localhost:{subscriber.server_port}")
    caught_up(console, hook, happen(console, "a"))
    assert "POST http://127.0.0.1:" in proxy.log.read_text()
    requests = proxy.log.read_text().count("POST")
    monkeypatch.setenv("NO_PROXY", "localhost")
    caught_up(console, hook, happen(console, "b"))
    monkeypatch.delenv("NO_PROXY")
    monkeypatch.setattr(sending, "address_problem", lambda address: "Refused.")
    happen(console, "c")
    assert eventually(lambda: state(console, hook)["last_error"]) == "Refused."
    assert heard(subscriber) == "ab" and proxy.log.read_text().count("POST") == requests
