// What only the static site has: its engine, lazy kernels, and the way in and out for one's work.

import type { JupyterFrontEnd } from "@jupyterlab/application";
import { Notification, showErrorMessage } from "@jupyterlab/apputils";
import { PageConfig } from "@jupyterlab/coreutils";
import type { NotebookPanel } from "@jupyterlab/notebook";
import { Widget } from "@lumino/widgets";
import type { OpenFiles } from "../lab/files";
import { button, element } from "../panel/dom";
import { Site } from "./site";

const KERNEL = "python";
const START_PAGE = "00_start_here.ipynb";

function tell(error: unknown): void {
  Notification.error((error as Error).message, { autoClose: false });
}

/** Resolves once the workspace is written, so that a link finds its notebook. */
export async function openSite(app: JupyterFrontEnd, files: OpenFiles): Promise<Site> {
  const folder = new URL("python/", new URL(PageConfig.getBaseUrl(), location.href)).href;
  const settings = { ...JSON.parse(PageConfig.getOption("agentDrillsSite")), folder };
  const site = new Site(settings, app.serviceManager.contents);
  app.docRegistry.addWidgetExtension("Notebook", { createNew: startKernelOnFirstRun });
  window.addEventListener("focus", () => void files.catchUp());
  // So that another tab finds what was typed last.
  window.addEventListener("blur", () => void files.save().catch(() => {}));
  try {
    const { handout } = await site.opened;
    await site.loadStyle();
    app.shell.add(transferButtons(site, handout, files), "top", { rank: 1000 });
    void app.restored.then(() => {
      const first = handout && !files.in().length ? START_PAGE : null;
      const path = new URLSearchParams(location.search).get("path") ?? first;
      if (path) void app.commands.execute("docmanager:open", { path }).catch(tell);
      app.shell.currentChanged?.connect((_, { newValue }) => {
        showInTheAddress(files.of(newValue)?.path);
      });
    });
  } catch (error) {
    const advice = "Reload the page to try again. Your notebooks are still here.";
    void app.restored.then(() => showErrorMessage("Python did not start", `${advice} ${error}`));
  }
  return site;
}

/** So that a reload or a bookmark comes back to it. */
function showInTheAddress(path: string | undefined): void {
  const query = path ? `?${new URLSearchParams({ path })}` : "";
  history.replaceState(history.state, "", location.pathname + query);
}

/** Check needs no kernel, and each is another Python to fetch and to keep in memory. */
function startKernelOnFirstRun({ sessionContext }: NotebookPanel): void {
  sessionContext.kernelPreference = { ...sessionContext.kernelPreference, shouldStart: false };
  void sessionContext.ready.then(() => {
    const preference = { ...sessionContext.kernelPreference, name: KERNEL, shouldStart: true };
    sessionContext.kernelPreference = preference;
  });
}

function transferButtons(site: Site, handout: boolean, files: OpenFiles): Widget {
  async function afterSaving(work: () => Promise<void>): Promise<void> {
    try {
      await files.save();
      await work();
    } catch (error) {
      tell(error);
    }
  }
  const download = (task: "export" | "hand in", name: string) =>
    afterSaving(async () => {
      await site.do([task]);
      const zip = new Blob([(await site.engine.readZip()) as BlobPart]);
      element("a", { href: URL.createObjectURL(zip), download: name }).click();
    });
  const chooser = element("input", { type: "file", accept: ".zip", hidden: true });
  chooser.onchange = () =>
    afterSaving(async () => {
      const [file] = chooser.files ?? [];
      if (!file) return;
      chooser.value = "";
      await site.engine.writeZip(new Uint8Array(await file.arrayBuffer()));
      Notification.success(await site.do<string>(["import"]), { autoClose: false });
      await files.catchUp();
    });
  const handIn = () => download("hand in", "hand-in.zip");
  const node = element(
    "div",
    { className: "drills drills-transfer", id: "agent-drills-transfer" },
    element("span", { className: "drills-quiet" }, "Your work is kept in this browser."),
    button("Export", () => void download("export", "agent-drills.zip")),
    button("Import", () => chooser.click()),
    ...(handout ? [button("Download to hand in", () => void handIn(), "drills-primary")] : []),
    chooser,
  );
  return new Widget({ node });
}
