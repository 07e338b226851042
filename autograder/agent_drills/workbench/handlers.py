"""The workbench's two routes, under Jupyter's base URL and behind its login."""

from __future__ import annotations

import asyncio
import json
from dataclasses import asdict
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from jupyter_server.auth.decorator import authorized
from jupyter_server.base.handlers import APIHandler
from jupyter_server.utils import url_path_join
from tornado import web

if TYPE_CHECKING:
    from jupyter_server.serverapp import ServerApp

    from agent_drills.panel.panels import Panels


def add_handlers(server: ServerApp) -> None:
    settings = server.web_app.settings
    base = url_path_join(settings["base_url"], "agent-drills")
    routes = [(f"{base}/panel", PanelHandler), (f"{base}/style", StyleHandler)]
    server.web_app.add_handlers(".*$", routes)  # type: ignore[no-untyped-call]
    settings.setdefault("page_config_data", {})["agentDrills"] = True  # The front end waits for it.


class PanelHandler(APIHandler):
    auth_resource = "kernels"  # Check runs code, so it needs the right to use a kernel.

    @web.authenticated
    @authorized(action="execute")  # type: ignore[untyped-decorator]
    async def post(self) -> None:
        """`?path=` is the notebook's, and the body is a `Request`. The answer is a `Reply`."""
        root = Path(self.contents_manager.root_dir)  # It may be set apart from the server's own.
        path = self.get_query_argument("path", strip=False)
        await self.finish(await asyncio.to_thread(_serve, root, path, self.request.body))


class StyleHandler(APIHandler):
    auth_resource = "kernels"

    @web.authenticated
    @authorized(action="read")  # type: ignore[untyped-decorator]
    async def get(self) -> None:
        await self.finish(await asyncio.to_thread(_style))


def _serve(root: Path, path: str, body: bytes) -> str:
    from agent_drills.panel.messages import Request

    try:
        request = Request.model_validate(json.loads(body))
    except (ValueError, RecursionError):
        raise web.HTTPError(400, "This is not a request that the workbench knows.") from None
    return json.dumps(asdict(_panels(root).serve(path, request)))


def _style() -> str:
    from agent_drills.panel.html import stylesheet

    return json.dumps({"css": stylesheet()})


@cache
def _panels(root: Path) -> Panels:
    from agent_drills.panel.panels import Panels

    return Panels(root)
