// Checks without leaving the page. It asks for the page that a browser without scripts gets, and
// takes over its parts, so nothing is worded or drawn twice.

import * as editor from "./editor.js";
import * as files from "./files.js";

const byId = (id) => document.getElementById(id);
const [form, button, reminder] = ["work", "check", "reminder"].map(byId);
/** Absolute, since the page's own address follows the chosen assignment. */
const address = form.action.split("#")[0];
/** The refusals after which the same files may be sent again. */
const WORTH_REPEATING = [403, 408, 429, 503];

/** Files that were chosen and are not in the boxes yet, as `{path, file}`. */
let chosen = [];
let isChecking = false;

const parse = (html) => new DOMParser().parseFromString(html, "text/html");

function take(page, id) {
  const part = page.getElementById(id);
  // A proxy answers with a page of its own while the server is down.
  if (!part) throw new Error("this is not labcheck's page");
  byId(id).replaceWith(part);
}

function hold(picked) {
  chosen = picked;
  byId("chosen").textContent = picked.length > 0 ? `To be checked: ${picked.map(({ path }) => path).join(", ")}` : "";
}

function showResult() {
  const result = byId("result");
  result.tabIndex = -1;
  result.focus({ preventScroll: true });
  const isBeside = result.getBoundingClientRect().left > form.getBoundingClientRect().right;
  if (isBeside) scrollTo(0, 0);
  else result.scrollIntoView();
}

/** The last report stays below the problem. */
function showProblem(problem) {
  byId("problem")?.remove();
  byId("waiting")?.remove();
  byId("result").prepend(problem);
  showResult();
}

function complain(textContent) {
  const problem = { id: "problem", className: "card refusal", role: "alert", textContent };
  showProblem(Object.assign(document.createElement("p"), problem));
}

function upload() {
  const body = new FormData(form);
  body.delete("file");
  if (chosen.length > 0) ["text", "name", "source", "leave-out"].forEach((name) => body.delete(name));
  for (const { path, file } of chosen) body.append("file", file, path);
  return fetch(address, { method: "POST", body, headers: { accept: "text/html" } });
}

/** The whole page, showing each place in the queue as it arrives. */
async function receive(response) {
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let html = "";
  for (let piece; !(piece = await reader.read()).done; ) {
    html += piece.value;
    if (response.ok && piece.value.includes('<div class="place')) {
      const isFirst = !byId("waiting");
      take(parse(html), "result");
      if (isFirst) showResult();
    }
  }
  return parse(html);
}

/** A refusal never takes the place of code that is in the boxes. */
function showRefusal(page, status) {
  const fillsEmptyBoxes = chosen.length > 0 && !editor.hasCode() && page.getElementById("filled");
  if (fillsEmptyBoxes) editor.adopt(page.getElementById("boxes"));
  if (fillsEmptyBoxes || !WORTH_REPEATING.includes(status)) hold([]);
  showProblem(page.getElementById("problem"));
}

function showAnswer(page) {
  if (chosen.length > 0) editor.adopt(page.getElementById("boxes"));
  else editor.adoptIfSame(page.getElementById("boxes"));
  hold([]);
  page.getElementById("waiting").remove();
  take(page, "side");
  showResult();
}

async function check() {
  if (isChecking) return;
  isChecking = true;
  [button.ariaDisabled, button.textContent, reminder.hidden] = ["true", "Checking…", true];
  editor.unmark();
  try {
    const response = await upload();
    const page = await receive(response);
    take(page, "course-code");
    if (response.ok) showAnswer(page);
    else showRefusal(page, response.status);
  } catch {
    const orFiles = chosen.length > 0 ? " If you have changed a file since you chose it, choose it again." : "";
    complain(`The server did not answer, so nothing was checked. Your work is still here: check again.${orFiles}`);
  }
  [button.ariaDisabled, button.textContent] = [null, byId("filled") ? "Check again" : "Check it"];
  isChecking = false;
}

async function choose(picking) {
  const picked = await picking.catch(() => null);
  const limit = Number(byId("file").dataset.limitMb);
  if (isChecking) return alert("Wait for this check to end, and then choose the files again.");
  if (!picked) return complain("Your browser could not read those files. Send a zip of them instead.");
  if (picked.length === 0) return complain("There is no C, C++, Java or Python source in that folder.");
  if (picked.reduce((sum, { file }) => sum + file.size, 0) > limit * 1024 * 1024) {
    return complain(`That is over the limit of ${limit} MB. Choose only your source files, or the project’s folder unzipped.`);
  }
  if (editor.isMended() && !confirm("These files will take the place of the code that you changed here.")) return;
  hold(picked);
  form.requestSubmit();
}

async function showAssignment(id) {
  const url = `${address}/${encodeURIComponent(id)}`;
  const page = parse(await (await fetch(url)).text());
  if (isChecking || byId("assignment").value !== id) return;
  take(page, "side");
  history.replaceState(null, "", url);
}

/** On a phone the finding is now out of sight, so its words are repeated under the code. */
function followToLine(event) {
  const link = event.target.closest('a[href^="#source-"]');
  const number = link && byId(link.hash.slice(1));
  if (!number) return;
  event.preventDefault();
  reminder.textContent = link.closest("[data-says]")?.dataset.says ?? link.parentElement.textContent;
  reminder.hidden = false;
  form.scrollIntoView({ block: "nearest" });
  editor.goTo(number, Number(link.dataset.column));
}

function whenFilesAreDragged(kind, act) {
  addEventListener(kind, (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    document.body.classList.toggle("dropping", kind === "dragover");
    act?.(event.dataTransfer);
  });
}

document.documentElement.classList.add("js");
document.addEventListener("click", followToLine);
whenFilesAreDragged("dragover");
whenFilesAreDragged("dragleave");
whenFilesAreDragged("drop", (dropped) => choose(files.fromDrop(dropped)));
for (const input of form.querySelectorAll("[type=file]")) {
  input.addEventListener("change", () => {
    if (input.files.length > 0) choose(files.fromInput(input));
    // So that the same file, mended, can be chosen again.
    input.value = "";
  });
}
byId("assignment").addEventListener("change", ({ target }) => target.value && showAssignment(target.value));
byId("boxes").addEventListener("input", () => hold([]));
form.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) form.requestSubmit();
});
form.addEventListener("submit", (event) => {
  event.preventDefault();
  check();
});
