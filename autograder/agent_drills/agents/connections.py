"""The HTTP client by which a model or a web search is reached, through the user's proxy."""

import os
import ssl
from functools import cache
from ipaddress import ip_address
from typing import Any
from urllib.parse import urlsplit
from urllib.request import getproxies, proxy_bypass

import httpx2

from agent_drills.errors import DrillsError

_VARIABLES = "ALL_PROXY, HTTPS_PROXY or HTTP_PROXY"


class _Client(httpx2.Client):
    def send(self, request: httpx2.Request, **options: Any) -> httpx2.Response:
        try:
            return super().send(request, **options)
        except Exception as error:
            # httpx2 lets the SOCKS library's own errors through, which no SDK expects.
            if type(error).__module__.startswith("socksio."):
                raise httpx2.ProxyError(str(error), request=request) from error
            raise


def open_client(url: str) -> httpx2.Client:
    """A client for `url`. A server on this machine is reached directly, whatever proxy is set.

    It follows no redirect, which could take a key or a prompt to another host.
    """
    try:
        return _Client(verify=_certificates(), trust_env=not _is_local(url), follow_redirects=False)
    except ImportError:
        raise DrillsError(
            f"{_VARIABLES} names a SOCKS proxy. To use it, run: pip install socksio"
        ) from None
    except (ValueError, httpx2.InvalidURL):
        # The error is not quoted, since a proxy's address may hold a password.
        raise DrillsError(
            f"{_VARIABLES} names a proxy that cannot be used. "
            "Write it as http://HOST:PORT or socks5://HOST:PORT, and check NO_PROXY."
        ) from None


def key_in(variable: str) -> str:
    """The key, or "". A header cannot carry every character, and its error would quote the key."""
    key = os.environ.get(variable, "")
    if not (key.isascii() and key.isprintable()) or key != key.strip():
        raise DrillsError(f"{variable} holds a character that no key has. Set it again.")
    return key


def proxy_advice(url: str) -> str:
    """For a message about a failed connection: a sentence if a proxy was in the way, else ""."""
    parts = urlsplit(url)
    has_proxy = getproxies().keys() & {"all", parts.scheme}
    if not has_proxy or _is_local(url) or proxy_bypass(parts.hostname or ""):
        return ""
    return f" Check the proxy that {_VARIABLES} names."


def _is_local(url: str) -> bool:
    host = urlsplit(url).hostname or ""
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


@cache
def _certificates() -> ssl.SSLContext:
    return httpx2.create_ssl_context()
