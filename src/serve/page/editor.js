// The boxes that hold the code. The server writes them; this keeps them in step with typing.

const boxes = document.getElementById("boxes");
const DRAFT = "labcheck-draft";
/** In pixels, to the right of the caret. */
const CARET_MARGIN = 48;
const areas = () => [...boxes.querySelectorAll("textarea")];

/** Makes a box as large as its text, with a number for each line. */
function fit(area) {
  const lines = area.value.split("\n");
  const widths = lines.map((line) => line.replaceAll("\t", "    ").length);
  area.rows = lines.length + 2;
  area.cols = widths.reduce((a, b) => Math.max(a, b)) + 2;
  const numbers = area.previousElementSibling;
  let count = numbers.childElementCount;
  for (; count > lines.length; count--) numbers.lastElementChild.remove();
  while (count++ < lines.length) {
    const id = `${numbers.dataset.anchor}-${count}`;
    numbers.append(Object.assign(document.createElement("div"), { id, textContent: count }));
  }
}

export function unmark() {
  boxes.querySelector(".marked")?.classList.remove("marked");
}

/** Takes the boxes of another copy of the page. */
export function adopt(others) {
  boxes.replaceChildren(...others.childNodes);
  areas().forEach(fit);
}

/** Gives a pasted program the name and the frame that the server gave it, unless it has changed since. */
export function adoptIfSame(others) {
  const texts = (parent) => JSON.stringify([...parent.querySelectorAll("textarea")].map((area) => area.value));
  if (!boxes.querySelector("#filled") && texts(others) === texts(boxes)) adopt(others);
}

/** Puts the caret on the line that `number` stands beside. Columns count from 1. */
export function goTo(number, column) {
  unmark();
  number.classList.add("marked");
  number.closest(".box").open = true;
  const area = number.parentElement.nextElementSibling;
  const lines = area.value.split("\n");
  const index = Number(number.textContent) - 1;
  const start = lines.slice(0, index).reduce((sum, line) => sum + line.length + 1, 0);
  const indent = lines[index].length - lines[index].trimStart().length;
  const offset = column ? [...lines[index]].slice(0, column - 1).join("").length : indent;
  area.setSelectionRange(start + offset, start + offset);
  area.focus({ preventScroll: true });

  const frame = number.closest(".editor");
  const below = number.getBoundingClientRect().top - frame.getBoundingClientRect().top;
  const across = (offset / area.cols) * area.offsetWidth;
  const room = frame.clientWidth - number.offsetWidth - CARET_MARGIN;
  frame.scrollTo(across - room, frame.scrollTop + below - frame.clientHeight / 3);
  frame.scrollIntoView({ block: "nearest" });
}

function download(link) {
  const box = link.closest(".box");
  URL.revokeObjectURL(link.href);
  link.href = URL.createObjectURL(new Blob([box.querySelector("textarea").value]));
  link.download = box.dataset.name.split("/").pop() || "program.txt";
}

function startOver(event) {
  event.preventDefault();
  if (!confirm("Empty the page? Your own files stay as they are.")) return;
  // So that no draft is saved.
  boxes.replaceChildren();
  location.replace(location.pathname);
}

export const hasCode = () => areas().some((area) => area.value);

/** Whether the student has changed code that came from the server. */
export const isMended = () => areas().some((area) => area.defaultValue && area.value !== area.defaultValue);

// A phone reloads a tab that was in the background. The draft lasts until the tab is closed.
function saveDraft() {
  try {
    sessionStorage.removeItem(DRAFT);
    const draft = { html: boxes.innerHTML, texts: areas().map((area) => area.value) };
    if (hasCode()) sessionStorage.setItem(DRAFT, JSON.stringify(draft));
  } catch {
    // The browser may refuse storage, and the page works without it.
  }
}

function restoreDraft() {
  try {
    const { html, texts } = JSON.parse(sessionStorage.getItem(DRAFT));
    boxes.innerHTML = html;
    areas().forEach((area, index) => (area.value = texts[index]));
    unmark();
  } catch {
    // There is none.
  }
}

if (!hasCode()) restoreDraft();
areas().forEach(fit);
addEventListener("pagehide", saveDraft);
document.addEventListener("visibilitychange", saveDraft);
boxes.addEventListener("input", ({ target }) => target.matches("textarea") && fit(target));
boxes.addEventListener("click", (event) => {
  if (event.target.matches(".download")) download(event.target);
  if (event.target.matches("#start-over")) startOver(event);
});
