// Requests to the server extension.

import { URLExt } from "@jupyterlab/coreutils";
import { ServerConnection } from "@jupyterlab/services";
import { element } from "../panel/dom";
import type { Reply, Request } from "../panel/messages";

const VIEW_TIMEOUT_MS = 30_000;

/** Whatever has the Python behind the workbench. */
export interface Host {
  send(path: string, request: Request): Promise<Reply>;
  loadStyle(): Promise<void>;
}

export class Server implements Host {
  private style: Promise<void> | undefined;

  constructor(private readonly settings: ServerConnection.ISettings) {}

  send(path: string, request: Request): Promise<Reply> {
    // Looking at an open tab must not keep JupyterHub from stopping an idle server.
    const idle = request.action === "view" ? { no_track_activity: "1" } : {};
    const query = URLExt.objectToQueryString({ path, ...idle });
    // Requests wait for each other, so one that hangs, as after a sleep, must give way.
    const signal = request.action === "view" ? AbortSignal.timeout(VIEW_TIMEOUT_MS) : null;
    return this.fetch(`panel${query}`, { method: "POST", body: JSON.stringify(request), signal });
  }

  loadStyle(): Promise<void> {
    this.style ??= this.fetch<{ css: string }>("style", {}).then(
      ({ css }) => document.head.append(element("style", {}, css)),
      () => {
        this.style = undefined; // The panel's own request fails too, and both are tried again.
      },
    );
    return this.style;
  }

  private async fetch<Body>(route: string, init: RequestInit): Promise<Body> {
    const url = `${URLExt.join(this.settings.baseUrl, "agent-drills")}/${route}`;
    const response = await ServerConnection.makeRequest(url, init, this.settings).catch(() => {
      throw new Error("The Jupyter server cannot be reached. Your code is still on this page.");
    });
    if (response.ok) return response.json();
    const advice = response.status === 403 ? "Log in again." : "Its log may say why.";
    throw new Error(`The Jupyter server answered ${response.status}. ${advice}`);
  }
}
