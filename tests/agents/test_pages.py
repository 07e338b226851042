"""The page reader. Even with a broken guard, it could reach only the test's own server."""

import gzip
import itertools
import shutil
import ssl
import subprocess
import threading
import time

import pytest

from agent_drills.agents.errors import SourceError, SourceUnavailable
from agent_drills.agents.sources.pages import MAX_BYTES, MAX_REDIRECTS
from support.loopback import Response
from support.web import PUBLIC, article, pretend_web, redirect

NEWS = "The café by the river opens on Monday, and stays open until the end of the summer."
PLAIN = {"Content-Type": "text/plain"}


def test_the_main_text_is_read_after_a_redirect():
    with pretend_web({"/": redirect("/a?b=1"), "/a?b=1": article(NEWS)}) as web:
        text = web.reader().read("http://site.test")
    assert NEWS in text
    assert "About us" not in text
    assert web.requests == [("site.test", "/"), ("site.test", "/a?b=1")]


def test_the_servers_charset_and_an_unescaped_path_are_understood():
    page = Response(
        article(NEWS).encode("cp1252"), 200, {"Content-Type": "text/html;charset=cp1252"}
    )
    with pretend_web({"/caf%C3%A9%20news": page}) as web:
        assert NEWS in web.reader().read("http://site.test/café news#top")


@pytest.mark.parametrize(
    "address",
    [
        *("127.0.0.1", "0.0.0.0", "10.1.2.3", "172.16.0.9", "192.168.7.7", "169.254.7.7"),
        *("100.64.7.7", "224.0.7.7", "::1", "::", "fe80::7", "fc00::7", "fec0::7"),
        *("::ffff:127.0.0.1", "::127.0.0.1", "64:ff9b::7f00:1", "2002:7f00:1::"),
    ],
)
def test_an_address_that_is_not_public_is_never_dialled(address):
    literal = f"[{address}]" if ":" in address else address
    hosts = {"inner.test": [address], "mixed.test": [PUBLIC, address]}
    with pretend_web({"/": redirect(f"http://{literal}/")}, hosts) as web:
        for host in (literal, "inner.test", "mixed.test", "site.test@inner.test", "site.test"):
            with pytest.raises(SourceError, match="not on the public internet"):
                web.reader().read(f"http://{host}/")
    assert web.dialled == [(PUBLIC, 80)]


def test_allowing_one_host_allows_no_other():
    pages = {"/": article(NEWS), "/away": redirect("http://other.test/")}
    with pretend_web(pages, {"wiki.test": ["127.0.0.1"], "other.test": ["127.0.0.1"]}) as web:
        reader = web.reader(allow_hosts=["Wiki.test"])
        assert NEWS in reader.read("http://wiki.test:8000/")
        with pytest.raises(SourceError, match=r"--allow-host other\.test"):
            reader.read("http://wiki.test/away")


def test_the_address_that_was_judged_is_the_one_dialled():
    answers = iter([[PUBLIC], ["127.0.0.1"]])
    with pretend_web({"/": article(NEWS)}) as web:
        web.resolve = lambda host: next(answers)
        web.reader().read("http://site.test/")
    assert web.dialled == [(PUBLIC, 80)]


@pytest.mark.parametrize(
    ("url", "words"),
    [
        ("ftp://site.test/", "not an http or https"),
        ("site.test/", "not an http or https"),
        ("http://site.test/file", "not an http or https"),
        ("http://site.test:port/", "cannot be read"),
        ("http://unknown.test/", "not found"),
        ("http://site.test/missing", "HTTP 404"),
        ("http://site.test/loop", f"after {MAX_REDIRECTS} redirects"),
        ("http://site.test/picture", "image/png, not text"),
        ("http://site.test/packed", "compressed"),
        ("http://site.test/blank", "no text"),
    ],
)
def test_what_cannot_be_read_is_named(url, words):
    pages = {
        "/file": redirect("file:///no-such-file"),
        "/loop": redirect("/loop"),
        "/picture": Response(b"PNG", headers={"Content-Type": "image/png"}),
        "/packed": Response(gzip.compress(b"Hi"), headers={"Content-Encoding": "gzip"}),
        "/blank": "<html><body></body></html>",
    }
    with pretend_web(pages) as web, pytest.raises(SourceError, match=words) as caught:
        web.reader().read(url)
    assert caught.type is SourceError


def test_an_endless_page_is_cut():
    with pretend_web({"/": Response(itertools.repeat(b"x" * 65_536), headers=PLAIN)}) as web:
        assert len(web.reader().read("http://site.test/")) == MAX_BYTES


def test_a_page_that_drips_is_given_up_and_hung_up_on():
    hung_up = threading.Event()

    def drip():
        try:
            while True:
                yield b"x"
                time.sleep(0.01)
        finally:
            hung_up.set()

    with pretend_web({"/": lambda: Response(drip(), headers=PLAIN)}) as web:
        with pytest.raises(SourceUnavailable, match="took more than 1 seconds"):
            web.reader().read("http://site.test/", timeout=1)
        assert hung_up.wait(30)


@pytest.mark.skipif(not shutil.which("openssl"), reason="needs openssl to make a certificate")
def test_https_checks_the_certificate_against_the_name(tmp_path, monkeypatch):
    key, certificate = tmp_path / "key.pem", tmp_path / "certificate.pem"
    command = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=site.test -addext"
    files = ["-keyout", key, "-out", certificate]
    subprocess.run(
        [*command.split(), "subjectAltName=DNS:site.test", *files], check=True, capture_output=True
    )
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(certificate, key)
    monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
    with pretend_web({"/": article(NEWS)}, {"other.test": [PUBLIC]}, tls) as web:
        assert NEWS in web.reader().read("https://site.test/")
        with pytest.raises(SourceError, match="bad certificate"):
            web.reader().read("https://other.test/")
    assert (web.dialled[0], web.requests) == ((PUBLIC, 443), [("site.test", "/")])
