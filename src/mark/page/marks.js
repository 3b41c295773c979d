// What a marker does to a student, and how they get to the next.

import { restore } from "./dom.js";
import { inOrder } from "./names.js";
import { act, actOnShown, ask, change, INSTRUCTOR, load, state } from "./state.js";

export const cellsOf = (field, holder = state.detail) => holder.cells.filter((cell) => cell.field === field);

export const ownCell = (field) => cellsOf(field).find((cell) => cell.marker === state.who);

export const mayChange = (cell) => state.who === INSTRUCTOR || cell.marker === state.who;

/** An edit of one cell. Without a `file`, it is in the marker's own. */
export function setting(field, value, file, holder = state.detail) {
  const seen = cellsOf(field, holder).map((cell) => cell.text);
  return { student: holder.key, field, value, seen, file };
}

export const set = (cells) => change({ action: "set", cells });

/** For a `field` box. */
export const saver = (name) => (value, box) =>
  actOnShown(
    () => set([setting(name, value)]),
    () => restore(box.id, value),
  );

export const hasShare = () => state.students.some((student) => student.marker === state.who);

export const listed = () =>
  state.onlyMine && hasShare() ? inOrder().filter((student) => student.marker === state.who) : inOrder();

export const open = (key) => act(() => load(key));

async function loadNeighbour(by) {
  const students = listed();
  const next = students[students.findIndex((student) => student.key === state.detail?.key) + by];
  if (next) await load(next.key);
}

export const step = (by) => act(() => loadNeighbour(by));

export async function loadNextUnmarked() {
  const students = listed();
  const at = students.findIndex((student) => student.key === state.detail?.key);
  const after = [...students.slice(at + 1), ...students.slice(0, Math.max(at, 0))];
  const next = after.find((student) => student.isUnmarked);
  if (next) await load(next.key);
  else if (state.about.openQuestions > 0) state.message = "Questions are still open: press g.";
  else state.message = "Nobody else in this list waits for a mark.";
}

/** Full marks, less any deductions, on each manual requirement that has no mark; then on. */
export function finish() {
  actOnShown(async () => {
    const { student, key } = state.detail;
    // What `--manual omit` left out stays out, and so does a missing part of a project.
    const counts = (item) =>
      student.requirements.some(
        ({ id, status, max_points: most }) => id === item.id && status === "manual" && most > 0,
      );
    const fields = state.about.rubric
      .filter((item) => item.manual && counts(item))
      .map(({ id }) => `points:${id}`);
    const unmarked = fields.filter((field) => cellsOf(field).length === 0);
    if (unmarked.length > 0) await set(unmarked.map((field) => setting(field, "full")));
    if (state.students.find((row) => row.key === key).isUnmarked) {
      state.message = "This student still has points that only you can decide.";
    } else {
      await loadNextUnmarked();
      if (state.detail.key === key) await loadNeighbour(1);
    }
  });
}

const idsIn = (cell) => cell?.text.split(/[\s,;]+/).filter(Boolean) ?? [];

export function toggleDeduction(id) {
  actOnShown(() => {
    const isIt = (other) => other.toLowerCase() === id.toLowerCase();
    const given = cellsOf("deductions").filter((cell) => idsIn(cell).some(isIt));
    const without = (cell) =>
      idsIn(cell)
        .filter((other) => !isIt(other))
        .join(" ");
    if (given.length > 0) return set(given.map((cell) => setting("deductions", without(cell), cell.file)));
    return set([setting("deductions", [...idsIn(ownCell("deductions")), id].join(" "))]);
  });
}

/** Every marker's, each with the cell that holds it. */
export function lineComments() {
  return cellsOf("line comments").flatMap((cell) =>
    cell.text.split("\n").flatMap((written) => {
      const found = /^(?:(.+?):)??(\d{1,7}): +(.+)$/.exec(written.trim());
      if (!found) return [];
      const file = found[1] ?? state.detail.sources[0]?.name;
      return [{ file, line: Number(found[2]), text: found[3], written, cell }];
    }),
  );
}

/** Adds one at `{file, line}`, or changes one that `lineComments` gave. No text removes it. */
export function saveLineComment(place, text, onFailure) {
  actOnShown(() => {
    const cells = cellsOf("line comments");
    const cell = place.cell ? cells.find(({ file }) => file === place.cell.file) : ownCell("line comments");
    const kept = (cell?.text.split("\n") ?? []).filter((written) => written !== place.written);
    const file = state.detail.sources.length > 1 ? `${place.file}:` : "";
    if (text.trim()) kept.push(`${file}${place.line}: ${text.trim().replace(/\s+/g, " ")}`);
    return set([setting("line comments", kept.join("\n"), place.cell?.file)]);
  }, onFailure);
}

export function answer(id, seen, given) {
  return change({ action: "answer", id, seen, answer: given });
}

export async function undo(entry) {
  await change({ action: "undo", change: entry.id });
  state.message = `Undid: ${entry.what}`;
  if (state.view === "students" && entry.student) await load(entry.student);
}

export function undoLast() {
  act(async () => {
    const history = await ask("history");
    const last = history.find((entry) => entry.id.who === state.who && !entry.isUndo && !entry.isUndone);
    if (last) await undo(last);
    else state.message = "You have nothing to undo.";
  });
}
