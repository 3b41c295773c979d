// The student's source, with the comments on its lines.

import { byId, field, h, restore } from "./dom.js";
import { lineComments, mayChange, saveLineComment } from "./marks.js";
import { render, state } from "./state.js";

const EDITOR = "line-comment";
const LONG_HEADER = 12;

const isAt = (place, file, line) => place?.file === file && place.line === line;

export function comment(place = state.cursor ?? firstLineInSight()) {
  if (!place) return;
  [state.cursor, state.editing, state.pageAnchor] = [place, place, null];
  render();
  byId(EDITOR)?.focus();
}

function firstLineInSight() {
  const top = byId("middle").getBoundingClientRect().top;
  const lines = [...document.querySelectorAll("#middle [data-line]")];
  return placeOf(lines.find((line) => line.getBoundingClientRect().top >= top));
}

function placeOf(element) {
  if (!element) return null;
  return { file: state.detail.sources[element.dataset.file].name, line: Number(element.dataset.line) };
}

/** A long header, such as a pledge, is the same in every program, so it starts out of sight. */
export function scrollToCode() {
  const lines = [...document.querySelectorAll("#middle [data-line]")];
  const first = lines.findIndex(
    (line) => line.lastChild.textContent.trim() && !line.querySelector(".comment"),
  );
  const hasRemark = lines.slice(0, first).some((line) => line.classList.contains("marked"));
  if (first < LONG_HEADER || hasRemark || state.detail.student.mended) return;
  const middle = byId("middle");
  middle.scrollTop += lines[first - 3].getBoundingClientRect().top - middle.getBoundingClientRect().top;
}

export function moveCursor(by) {
  const lines = [...document.querySelectorAll("#middle [data-line]")];
  const at = lines.findIndex((line) => line.classList.contains("cursor"));
  state.cursor = at < 0 ? firstLineInSight() : (placeOf(lines[at + by]) ?? state.cursor);
  render();
  document.querySelector("#middle .cursor")?.scrollIntoView({ block: "nearest" });
}

function editor(place) {
  const reopen = (text) => () => {
    comment(place);
    restore(EDITOR, text);
  };
  const save = (text) => saveLineComment(place, text, reopen(text));
  const placeholder = "Your comment. Enter saves it, and Escape drops it.";
  const box = field("input", EDITOR, place.text ?? "", save, { placeholder, "aria-label": "Line comment" });
  box.addEventListener("blur", () => {
    queueMicrotask(() => {
      // The box is still wanted if the page was only drawn again.
      if (!box.isConnected || state.editing !== place) return;
      state.editing = null;
      if (box.value === (place.text ?? "") && place.text) render();
      else box.parentElement.hidden = true;
    });
  });
  return h("div.remark.editor", box);
}

function shownComment(known) {
  if (state.editing?.written === known.written) return editor(state.editing);
  const onclick = mayChange(known.cell) ? () => comment(known) : undefined;
  const by = known.cell.marker !== state.who && h("span.muted", ` (${known.cell.marker})`);
  return h("p.remark", { onclick, title: onclick && "Click to change or remove" }, known.text, by);
}

function listing({ name, lines, mend }, file, comments) {
  const row = ({ html }, at) => {
    const line = at + 1;
    const here = comments.filter((known) => isAt(known, name, line));
    const classes = [isAt(state.cursor, name, line) ? "cursor" : "", here.length > 0 ? "marked" : ""];
    const onclick = () => getSelection().isCollapsed && comment({ file: name, line });
    const code = h("span");
    // labcheck has escaped it, and added only colours.
    code.innerHTML = html;
    const properties = { onclick, "data-file": file, "data-line": line };
    return [
      h(`div.line.${classes.join(".")}`, properties, h("span.n", String(line)), code),
      here.map(shownComment),
      isAt(state.editing, name, line) && !state.editing.written && editor(state.editing),
    ];
  };
  const changed = (line) =>
    h(`div.line.${line.change}`, h("span.n", String(line.number)), h("span", line.text));
  return [
    state.detail.listings.length > 1 && h("h3.file", name),
    mend.length > 0 &&
      h("div.screen.source.mend", h("h4", "The mend, as the student sees it"), mend.map(changed)),
    h("div.source.code", lines.map(row)),
  ];
}

export function source() {
  const { listings, student } = state.detail;
  if (listings.length === 0) return h("p.empty", `No source: this student is ${student.status}.`);
  const comments = lineComments();
  const isPlaced = ({ file, line }) => listings.some(({ name, lines }) => name === file && lines[line - 1]);
  const unplaced = comments.filter((known) => !isPlaced(known));
  return [
    unplaced.map((known) => [h("p.muted", `On line ${known.line}, which is not here:`), shownComment(known)]),
    listings.map((one, file) => listing(one, file, comments)),
  ];
}
