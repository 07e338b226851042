// A workspace's home page, in JupyterLab's main area.

import type { ILabShell, JupyterFrontEnd } from "@jupyterlab/application";
import { PathExt } from "@jupyterlab/coreutils";
import { Widget } from "@lumino/widgets";
import { Connection } from "../panel/connection";
import { Panel } from "../panel/panel";
import { Cards } from "../panel/sections";
import { followLinks } from "./links";
import type { Host } from "./server";
import { icon, REFRESH_MS } from "./workbench";

class Home extends Widget {
  readonly connection: Connection;

  constructor(folder: string, server: Host, open: (path: string) => void) {
    super();
    this.id = `agent-drills-home-${encodeURIComponent(folder)}`;
    this.addClass("drills-home");
    this.node.tabIndex = -1;
    Object.assign(this.title, { label: "Home", caption: folder, icon, closable: true });
    this.connection = new Connection((request) => server.send(folder, request), undefined);
    const file = (name: string) => open(PathExt.join(folder, name));
    const cards = new Cards();
    const panel = new Panel(this.connection, cards, (reply) => reply.open && file(reply.open));
    followLinks(panel.node, { file, section: (name) => cards.goTo(name) });
    panel.node.setAttribute("role", "region");
    panel.node.ariaLabel = "Home";
    this.node.append(panel.node);
    const refreshing = setInterval(() => this.refresh(), REFRESH_MS);
    this.disposed.connect(() => {
      clearInterval(refreshing);
      panel.dispose();
      this.connection.dispose();
    });
  }

  protected override onAfterShow(): void {
    this.refresh();
  }

  protected override onActivateRequest(): void {
    this.node.focus({ preventScroll: true });
  }

  protected override onCloseRequest(): void {
    this.dispose();
  }

  private refresh(): void {
    if (this.isVisible && !document.hidden) void this.connection.refresh(false);
  }
}

export class Homes {
  private readonly homes = new Map<string, Home>();

  constructor(
    private readonly app: JupyterFrontEnd,
    private readonly labShell: ILabShell,
    private readonly server: Host,
  ) {}

  /** Nothing opens for a folder that is no workspace, or is a course's handout. */
  async open(folder: string, inFront = true): Promise<void> {
    const { shell, commands } = this.app;
    const known = this.homes.get(folder);
    const open = (path: string) => void commands.execute("docmanager:open", { path });
    const home = known?.isDisposed === false ? known : new Home(folder, this.server, open);
    this.homes.set(folder, home);
    if (!home.isAttached) {
      await Promise.all([home.connection.refresh(false), this.server.loadStyle()]);
      if (!home.connection.view) return home.dispose();
      const [first] = shell.widgets("main");
      shell.add(home, "main", { activate: false, mode: "tab-before", ref: first?.id ?? null });
      // JupyterLab opens one where there is nothing else. The page then has links to every file.
      if (inFront && !known && (!first || first.id.startsWith("launcher-"))) {
        first?.close();
        this.labShell.collapseLeft();
      }
    }
    if (inFront) shell.activateById(home.id);
  }
}
