// Whether the learner is at this page. Reading in another tab for a while is work too.

const LONGEST_ABSENCE_MS = 10 * 60 * 1000;

let lastInput = performance.now();
const noteInput = () => {
  lastInput = performance.now();
};
for (const event of ["keydown", "pointerdown", "pointermove", "wheel"]) {
  window.addEventListener(event, noteInput, { capture: true, passive: true });
}

export function isPresent(): boolean {
  return performance.now() - lastInput < LONGEST_ABSENCE_MS;
}
