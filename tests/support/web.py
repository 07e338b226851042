"""A pretend internet for the page reader: whatever it dials, it reaches one loopback server."""

import socket
from contextlib import contextmanager
from dataclasses import dataclass, field
from ipaddress import ip_address

from agent_drills.agents.sources.pages import PageReader
from support.loopback import Response, loopback

# Never dialled. It has to pass for public, which the ranges kept for examples do not.
PUBLIC = "93.184.216.34"


@dataclass
class Web:
    pages: dict
    hosts: dict
    port: int = 0
    dialled: list = field(default_factory=list)
    requests: list = field(default_factory=list)

    def reader(self, allow_hosts=()):
        return PageReader(allow_hosts, self.resolve, self.connect)

    def resolve(self, host):
        if host in self.hosts:
            return self.hosts[host]
        try:
            return [str(ip_address(host))]
        except ValueError:
            raise socket.gaierror(socket.EAI_NONAME, "Name or service not known") from None

    def connect(self, address, timeout):
        self.dialled.append(address)
        return socket.create_connection(("127.0.0.1", self.port), timeout)

    def respond(self, request):
        self.requests.append((request.headers["Host"], request.path))
        page = self.pages.get(request.path, Response(status=404))
        page = page() if callable(page) else page
        return page if isinstance(page, Response) else Response(page)


@contextmanager
def pretend_web(pages, hosts=None, tls=None):
    """`pages` maps a path to HTML, a `Response` or a function that makes one.

    The host `site.test` passes for public.
    """
    web = Web(pages, {"site.test": [PUBLIC], **(hosts or {})})
    with loopback(web.respond, tls) as web.port:
        yield web


def redirect(location):
    return Response(status=302, headers={"Location": location})


def article(text):
    menu = '<nav><a href="/">Home</a> <a href="/about">About us</a></nav>'
    return f"<html><body>{menu}<article><h1>News</h1><p>{text}</p></article></body></html>"
