"""The main text of a public web page. A model chooses the URL, so private hosts are refused.

A host's name is resolved once, its addresses are judged, and the connection goes to one of those
very addresses. An HTTP library would resolve the name again, and might get another answer.
"""

import re
import socket
import ssl
import time
import warnings
from collections.abc import Callable, Iterable
from contextlib import ExitStack, closing, suppress
from http.client import HTTPConnection, HTTPException, HTTPResponse
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network
from string import punctuation
from typing import NamedTuple
from urllib.parse import quote, urljoin, urlsplit

from agent_drills.agents.deadline import within
from agent_drills.agents.errors import SourceError, SourceUnavailable, require

MAX_BYTES = 2_000_000
MAX_REDIRECTS = 5

Resolve = Callable[[str], list[str]]
Connect = Callable[[tuple[str, int], float], socket.socket]

_PORTS = {"http": 80, "https": 443}
_REDIRECTS = (301, 302, 303, 307, 308)
_HTML_TYPES = ("text/html", "application/xhtml+xml")
_NAT64 = ip_network("64:ff9b::/96")


class _Target(NamedTuple):
    secure: bool
    host: str
    port: int
    path: str


def _look_up(host: str) -> list[str]:
    return [str(info[4][0]) for info in socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)]


class PageReader:
    """`allow_hosts` are names or addresses that may be read although they are not public."""

    def __init__(
        self,
        allow_hosts: Iterable[str] = (),
        resolve: Resolve = _look_up,
        connect: Connect = socket.create_connection,
    ) -> None:
        self._allowed = {host.lower().strip("[]") for host in allow_hosts}
        self._resolve = resolve
        self._connect = connect

    def read(self, url: str, timeout: float = 20) -> str:
        """The page's text, or a `SourceError`. Only the first `MAX_BYTES` of it are fetched."""
        deadline = time.monotonic() + timeout
        try:
            with ExitStack() as hang_ups:
                return within(timeout, lambda: self._follow(url.strip(), deadline, hang_ups))
        except TimeoutError:
            raise SourceUnavailable(f"{url} took more than {timeout:.3g} seconds.") from None
        except ssl.SSLCertVerificationError as error:
            raise SourceError(f"{url} has a bad certificate: {error.verify_message}") from None
        except socket.gaierror:
            raise SourceError(f"The host of {url} was not found.") from None
        except (OSError, HTTPException) as error:
            raise SourceUnavailable(f"{url} cannot be read: {error!r}") from None
        except (ValueError, LookupError) as error:
            raise SourceError(f"{url} cannot be read: {error}") from None

    def _follow(self, url: str, deadline: float, hang_ups: ExitStack) -> str:
        for _ in range(MAX_REDIRECTS + 1):
            target = _parse(url)
            with closing(HTTPConnection(target.host, target.port)) as connection:
                connection.default_port = _PORTS["https" if target.secure else "http"]
                connection.sock = self._open(target, deadline)
                hang_ups.callback(_hang_up, connection.sock)
                connection.request("GET", target.path, headers={"User-Agent": "agent-drills"})
                with connection.getresponse() as response:
                    location = response.getheader("Location")
                    if not (location and response.status in _REDIRECTS):
                        return _main_text(url, response)
            # http.client reads a header as Latin-1, so this escapes the bytes that were sent.
            url = urljoin(url, quote(location, safe=punctuation, encoding="latin-1"))
        raise SourceError(f"Gave up at {url} after {MAX_REDIRECTS} redirects.")

    def _open(self, target: _Target, deadline: float) -> socket.socket:
        addresses = self._resolve(target.host)
        for address in addresses:
            if not (_is_public(address) or self._allowed & {target.host, address}):
                raise SourceError(
                    f"Refused: {target.host} is not on the public internet. "
                    f"The user can allow it with --allow-host {target.host}."
                )
        failure = OSError("the host has no address")
        for address in addresses:
            if (seconds_left := deadline - time.monotonic()) <= 0:
                raise TimeoutError
            try:
                plain = self._connect((address, target.port), seconds_left)
            except OSError as error:
                failure = error
                continue
            if not target.secure:
                return plain
            return ssl.create_default_context().wrap_socket(plain, server_hostname=target.host)
        raise failure


def _parse(url: str) -> _Target:
    parts = urlsplit(url)
    if parts.scheme not in _PORTS or not parts.hostname:
        raise SourceError(f"Refused: {url!r} is not an http or https address.")
    path = (parts.path or "/") + (f"?{parts.query}" if parts.query else "")
    return _Target(
        secure=parts.scheme == "https",
        host=parts.hostname.encode("idna").decode("ascii"),
        port=parts.port or _PORTS[parts.scheme],
        path=quote(path, safe=punctuation),
    )


def _is_public(text: str) -> bool:
    address = ip_address(text)
    if isinstance(address, IPv6Address):
        # These forms of IPv6 carry an IPv4 address, which is where the packets end up.
        translated = IPv4Address(address.packed[-4:]) if address in _NAT64 else None
        if carried := address.ipv4_mapped or address.sixtofour or translated:
            return _is_public(str(carried))
        if address.is_site_local:
            return False
    return address.is_global and not (address.is_multicast or address.is_reserved)


def _main_text(url: str, response: HTTPResponse) -> str:
    if response.status != 200:
        kind = SourceUnavailable if response.status in (429, 500, 502, 503, 504) else SourceError
        raise kind(f"{url} answered with HTTP {response.status}.")
    media_type = response.headers.get_content_type()
    if not (media_type.startswith("text/") or media_type.endswith(("json", "xml"))):
        raise SourceError(f"{url} is {media_type}, not text.")
    # No compression was asked for, and unpacking would get around the limit on size.
    if response.getheader("Content-Encoding", "identity").lower() != "identity":
        raise SourceError(f"{url} came compressed, and was not unpacked.")
    body, charset = response.read(MAX_BYTES), response.headers.get_content_charset()
    if media_type in _HTML_TYPES:
        text = _article(body, charset)
    else:
        text = body.decode(charset or "utf-8-sig", errors="replace")
    if not text.strip():
        raise SourceError(f"{url} has no text to read.")
    return text.strip()


def _article(html: bytes, charset: str | None) -> str:
    require("trafilatura")
    from bs4 import UnicodeDammit

    # On import it has urllib3 warn that SOCKS proxies, which we do not use, need another package.
    warnings.filterwarnings("ignore", "SOCKS support in urllib3")
    from trafilatura import extract

    page = UnicodeDammit(html, [charset] if charset else [], is_html=True).unicode_markup
    text = extract(page or "", include_comments=False, prune_xpath="//nav") or ""
    # A blank line keeps a heading from running into the sentence after it.
    return re.sub(r"\n+", "\n\n", text)


def _hang_up(connection: socket.socket) -> None:
    """Wake the thread that still waits for a slow server."""
    with suppress(OSError):
        connection.shutdown(socket.SHUT_RDWR)
