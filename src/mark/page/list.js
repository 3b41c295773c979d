// The list of students. Only rows that change are drawn again: a class may have a thousand.

import { fill, h, points } from "./dom.js";
import { hasShare, listed, open } from "./marks.js";
import { nameOf } from "./names.js";
import { render, state } from "./state.js";

const header = h("div.progress");
const rows = h("div");
const drawn = new WeakMap();

function looks(student) {
  const { key, status, score, isHeld, isFinal } = student;
  const standing = isHeld ? "held" : isFinal ? "final" : score === null ? status : "open";
  const beside = { final: points(score), open: "" }[standing] ?? standing;
  return { key, standing, beside, name: nameOf(student), isShown: key === state.detail?.key };
}

function row({ key, standing, beside, name, isShown }) {
  return h(
    "button.row",
    { type: "button", "aria-current": isShown, onclick: () => open(key) },
    h(`span.dot.${standing}`, { title: standing }),
    h("span.name", name),
    h("span.muted", beside),
  );
}

function progress(students) {
  const graded = students.filter((student) => student.score !== null);
  const done = graded.filter((student) => !student.isUnmarked).length;
  const waiting = graded.filter(
    ({ isUnmarked, isFinal, isHeld }) => !isUnmarked && !isFinal && !isHeld,
  ).length;
  const onchange = () => {
    state.onlyMine = !state.onlyMine;
    render();
  };
  return [
    h("p", { id: "progress" }, h("b", String(done)), ` of ${graded.length} marked`),
    waiting > 0 && h("p.small.muted", `${waiting} of those not final yet`),
    h("progress", { max: graded.length || 1, value: done }),
    hasShare() &&
      h("label.small", h("input", { type: "checkbox", checked: state.onlyMine, onchange }), " Only my share"),
  ];
}

export function drawStudents(list) {
  const [students, before] = [listed(), [...rows.children]];
  if (!rows.isConnected) fill(list, header, rows);
  fill(header, progress(students));
  students.map(looks).forEach((wanted, at) => {
    const text = JSON.stringify(wanted);
    if (drawn.get(before[at]) === text) return;
    const element = row(wanted);
    drawn.set(element, text);
    if (before[at]) before[at].replaceWith(element);
    else rows.append(element);
  });
  for (const extra of before.slice(students.length)) extra.remove();
}
