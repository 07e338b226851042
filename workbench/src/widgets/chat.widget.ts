// The assistant's chat. It sends what is typed, and shows the HTML that the kernel's templates made.

import { find } from "../panel/dom";
import { keptText } from "./kept";
import { ask, type Widget } from "./kernel";

function render({ model, el }: Widget<{ _page: string; _exchanges: string[] }>): void {
  el.classList.add("drills", "drills-chat");
  // JupyterLab would otherwise take Enter and the arrow keys for its own commands.
  el.dataset.lmSuppressShortcuts = "true";
  el.innerHTML = model.get("_page");
  if (!el.querySelector("form")) return;
  const form = find<HTMLFormElement>(el, "form");
  const box = find<HTMLInputElement>(form, "[name=message]");
  const log = find(el, ".dc-log");
  const status = find(el, "[role=status]");
  const silence = find(el, ".dc-silence");
  const draft = keptText("chat");
  let unanswered = "";
  box.value = draft.get();

  /** The box keeps a message until the kernel has heard it, and gets it back if no reply comes. */
  async function send(request: object, message = ""): Promise<void> {
    status.textContent = "Working…";
    unanswered = message;
    const reply = await ask<{ replied: boolean }>(model, request, {
      onHeard() {
        silence.hidden = true;
        status.textContent = "Working…";
        if (box.value.trim() === message) box.value = "";
      },
      onSilence() {
        silence.hidden = false;
        status.textContent = "";
        box.value ||= message;
      },
    });
    status.textContent = "";
    if (!reply?.replied) box.value ||= message;
    unanswered = "";
    draft.set(box.value);
  }

  function say(message: string): void {
    if (!message || (message === unanswered && silence.hidden)) return;
    draft.set(message);
    void send({ ask: message }, message);
  }

  function showExchanges(): void {
    const exchanges = model.get("_exchanges");
    if (exchanges.length < log.children.length) log.replaceChildren();
    // Only new replies are added, so that a screen reader reads only those.
    for (const html of exchanges.slice(log.children.length)) {
      log.lastElementChild?.querySelector("details")?.removeAttribute("open");
      log.insertAdjacentHTML("beforeend", html);
    }
    if (el.contains(document.activeElement)) form.scrollIntoView({ block: "nearest" });
  }

  form.addEventListener("submit", (event) => {
    event.preventDefault();
    say(box.value.trim());
  });
  // JupyterLab cancels the event by which Enter would submit the form.
  box.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || event.isComposing) return;
    event.preventDefault();
    form.requestSubmit();
  });
  box.addEventListener("input", () => draft.set(box.value));
  find(el, ".dc-forget").addEventListener("click", () => void send({ forget: true }));
  for (const suggestion of el.querySelectorAll(".dc-suggestions button")) {
    suggestion.addEventListener("click", () => say(suggestion.textContent));
  }
  model.on("change:_exchanges", showExchanges);
  showExchanges();
}

export default { render };
