// The JupyterLab and Notebook 7 extension: the workbench, the home page, and their commands.

import { ILabShell, type JupyterFrontEndPlugin } from "@jupyterlab/application";
import { ICommandPalette } from "@jupyterlab/apputils";
import { PageConfig } from "@jupyterlab/coreutils";
import { IDocumentManager } from "@jupyterlab/docmanager";
import { INotebookTracker } from "@jupyterlab/notebook";
import { IRenderMimeRegistry } from "@jupyterlab/rendermime";
import { CommandRegistry } from "@lumino/commands";
import { OpenFiles } from "./lab/files";
import { Homes } from "./lab/home";
import { pointerFactory } from "./lab/pointer";
import { Server } from "./lab/server";
import { Workbench } from "./lab/workbench";

const CHECK = "agent-drills:check";
const FOCUS = "agent-drills:focus";
const HOME = "agent-drills:home";
const RANK = -100; // Of an output's types, the one with the lowest rank is shown.

const plugin: JupyterFrontEndPlugin<void> = {
  id: "agent-drills:workbench",
  description: "A challenge's statement, clock and verdict, beside its notebook.",
  autoStart: true,
  requires: [INotebookTracker, IRenderMimeRegistry, IDocumentManager],
  optional: [ILabShell, ICommandPalette],
  async activate(
    app,
    notebooks: INotebookTracker,
    renderers: IRenderMimeRegistry,
    documents: IDocumentManager,
    labShell: ILabShell | null,
    palette: ICommandPalette | null,
  ) {
    const inSite = Boolean(PageConfig.getOption("agentDrillsSite"));
    // Without the server extension, the notebook's own cells do the work.
    if (!inSite && PageConfig.getOption("agentDrills") !== "true") return;

    const checkKeys = () => {
      const binding = app.commands.keyBindings.find(({ command }) => command === CHECK);
      return CommandRegistry.formatKeystroke(binding?.keys ?? []);
    };
    const atADocument =
      Boolean(PageConfig.getOption("treePath")) || new URLSearchParams(location.search).has("path");
    const files = new OpenFiles(app, documents);
    const server = inSite
      ? await (await import("./site")).openSite(app, files)
      : new Server(app.serviceManager.serverSettings);
    const homes = labShell ? new Homes(app, labShell, server) : undefined;
    const workbench = new Workbench(app, notebooks, files, labShell, server, homes, checkKeys);
    app.commands.addCommand(CHECK, {
      label: "Check the Answer",
      isEnabled: () => Boolean(workbench.bench?.canCheck),
      execute: () => {
        workbench.reveal();
        return workbench.bench?.check();
      },
    });
    app.commands.addCommand(FOCUS, {
      label: "Go to the Workbench",
      isEnabled: () => Boolean(workbench.bench),
      execute: () => {
        workbench.reveal();
        workbench.bench?.focus();
      },
    });
    // `drills lab` sets this, and serves the workspace as its root.
    const hasHome =
      Boolean(homes) && (inSite || PageConfig.getOption("agentDrillsHome") === "true");
    app.commands.addCommand(HOME, {
      label: "Go to the Home Page",
      isVisible: () => hasHome,
      execute: () => homes?.open(""),
    });
    if (hasHome) void app.restored.then(() => homes?.open("", !atADocument));
    for (const command of [CHECK, FOCUS, HOME])
      palette?.addItem({ command, category: "agent-drills" });
    const show = () => void app.commands.execute(FOCUS);
    renderers.addFactory(pointerFactory(show), RANK);
    void app.restored.then(() => workbench.start());
  },
};

export default plugin;
