// The right-hand side for one student: the score, the rubric, and everything that can be set.

import { editDeduction, mend } from "./dialogs.js";
import { button, byId, count, field, h, points } from "./dom.js";
import { evidence, message } from "./evidence.js";
import { answer, cellsOf, finish, ownCell, saver, set, setting, toggleDeduction } from "./marks.js";
import { nameOf } from "./names.js";
import { actOnShown, change, render, state } from "./state.js";

const MOST_CHIPS = 6;
const unfolded = new Set();

/** A `details` that stays as it was left from one student to the next. */
function fold(name, title, ...children) {
  const ontoggle = (event) => unfolded[event.target.open ? "add" : "delete"](name);
  return h(
    "details",
    { id: `fold-${name}`, open: unfolded.has(name), ontoggle },
    h("summary", title),
    children,
  );
}

function box(name, tag, more) {
  const id = name.replace(/[ :]/g, "-");
  return field(tag, id, ownCell(name)?.text ?? "", saver(name), { "aria-label": name, ...more });
}

function othersSay(name) {
  const others = cellsOf(name).filter((cell) => cell !== ownCell(name));
  return others.map((cell) => h("p.others", h("b", cell.marker), `: ${cell.text}`));
}

function heading() {
  const { student, key, scaled } = state.detail;
  const standing = student.held
    ? "held"
    : student.final
      ? "final"
      : student.score === null
        ? student.status
        : "open";
  const scored = student.score !== null;
  const isScaled = student.final && scaled && scaled[1] !== student.max_score;
  return h(
    "div.heading",
    h("h2.pseudonym", { id: "name" }, nameOf({ key, name: student.name })),
    h(
      "p.total",
      { id: "score" },
      scored && [h("b", points(student.score)), ` / ${points(student.max_score)}`],
    ),
    h(
      "p.muted",
      h(`span.badge.${standing}`, standing),
      !state.hidesNames && ` ${student.id}`,
      student.days_late > 0 && ` · ${count(student.days_late, "day")} late`,
    ),
    h(
      "p.muted.right",
      student.open_points > 0 && `${points(student.open_points)} still open`,
      isScaled && `${points(scaled[0])} of ${points(scaled[1])} in the gradebook`,
    ),
  );
}

/** The findings may be below a long list of deductions. */
function atAGlance() {
  const found = state.detail.student.requirements.filter(({ status }) => ["fail", "review"].includes(status));
  const chip = ({ id, status, open, points: earned, max_points: most }) => {
    const onclick = () => byId(`finding-${id}`)?.scrollIntoView({ block: "start" });
    return button(open ? `${id}?` : `${id} −${points(most - earned)}`, null, onclick, {
      className: `chip ${status}`,
    });
  };
  return h(
    "div.chips",
    found.slice(0, MOST_CHIPS).map(chip),
    found.length > MOST_CHIPS && `and ${found.length - MOST_CHIPS} more`,
  );
}

function pointsRow(item, ...before) {
  const verdict = state.detail.student.requirements.find(({ id }) => id === item.id);
  const name = `points:${item.id}`;
  const placeholder = verdict && !verdict.open ? points(verdict.points) : "";
  const given = ownCell(name)?.text;
  // A deduction comes off the mark in the box.
  const differs = given && placeholder && given !== placeholder;
  return [
    h(
      "div.points",
      before,
      h("b", { title: item.rule }, item.id),
      differs && h("span.muted", `counts ${placeholder}`),
      box(name, "input", {
        placeholder,
        title: "Points, a percent, full or fail. Blank takes your mark back.",
      }),
      h("span.muted.most", `/ ${points(item.max_points)}`),
    ),
    othersSay(name),
  ];
}

function deductions() {
  const given = new Set(state.detail.student.deductions.map(({ id }) => id));
  const row = ({ deduction, count: users }, at) =>
    h(
      "li",
      h(
        "button.deduction",
        {
          type: "button",
          "aria-pressed": given.has(deduction.id),
          onclick: () => toggleDeduction(deduction.id),
        },
        h("kbd", at < 9 ? String(at + 1) : "·"),
        h("b", `−${points(deduction.points)}`),
        h("span", deduction.text),
        h(
          "span.muted",
          { title: `${count(users, "student")}, off ${deduction.requirement ?? "the score"}` },
          `×${users}`,
        ),
      ),
      button("Edit", null, () => editDeduction(deduction), { className: "quiet edit" }),
    );
  return [
    h("ul", { id: "deductions" }, state.about.deductions.map(row)),
    h(
      "div.buttons",
      button("New deduction", "d", () => editDeduction()),
      button(
        given.size > 0 || !state.about.rubric.some((item) => item.manual) ? "Done, next" : "Full marks, next",
        "f",
        finish,
        { className: "primary" },
      ),
    ),
  ];
}

export function answerButtons(id, given, keys = []) {
  const choice = (word, label, key) =>
    button(label, key, () => actOnShown(() => answer(id, given, given === word ? null : word)), {
      "aria-pressed": given === word,
      className: `answer ${word}`,
    });
  return h("div.buttons", choice("right", "Right", keys[0]), choice("wrong", "Wrong", keys[1]));
}

function showRun(id) {
  state.pageAnchor = `#finding-${id}`;
  render();
}

function finding({ verdict, evidence: run, questions }, alike) {
  const now = state.detail.student.requirements.find(({ id }) => id === verdict.id) ?? verdict;
  const item = (id) => state.about.rubric.find((known) => known.id === id);
  const asked = questions.map(({ question, answer: given, evidence: its }) => [
    h("p.problem", question.text),
    evidence(question, its),
    answerButtons(question.id, given),
    h("p.muted.small", "The answer settles everyone who shares this question."),
  ]);
  return h(
    `section.finding.${now.status}`,
    { id: `finding-${verdict.id}` },
    pointsRow(item(verdict.id), h(`span.badge.${now.status}`, now.status)),
    asked.length > 0 ? asked : [message(verdict.message), evidence(verdict, run)],
    alike.length > 0 &&
      fold(
        "alike",
        `The same goes for ${alike.length} more`,
        alike.map((id) => pointsRow(item(id))),
      ),
    verdict.case &&
      now.status !== "pass" &&
      button("See the whole run", null, () => showRun(verdict.id), { className: "quiet" }),
  );
}

function verdicts() {
  const { own } = state.detail;
  const isDoubt = ({ verdict, questions }) => verdict.status === "review" && questions.length === 0;
  const firstLike = (one) =>
    (isDoubt(one) && own.find((other) => isDoubt(other) && other.verdict.message === one.verdict.message)) ||
    one;
  const found = own.filter(({ verdict }) => ["fail", "review"].includes(verdict.status));
  const alike = (one) => found.filter((other) => other !== one && firstLike(other) === one);
  const told = found.filter((one) => firstLike(one) === one);
  const rest = state.about.rubric.filter(
    (item) => !item.manual && !found.some((one) => one.verdict.id === item.id),
  );
  const statusOf = (item) => state.detail.student.requirements.find(({ id }) => id === item.id)?.status;
  const passed = rest.filter((item) => statusOf(item) === "pass").length;
  const title = [
    passed > 0 && `${passed} passed`,
    passed < rest.length && `${rest.length - passed} not passed or not checked`,
  ];
  const badge = (item) => statusOf(item) && h(`span.badge.${statusOf(item)}`, statusOf(item));
  return [
    told.map((one) =>
      finding(
        one,
        alike(one).map(({ verdict }) => verdict.id),
      ),
    ),
    rest.length > 0 &&
      fold(
        "rest",
        title.filter(Boolean).join(", "),
        rest.map((item) => [pointsRow(item, badge(item)), h("p.muted.small", item.rule)]),
      ),
  ];
}

function matching() {
  const { student, key } = state.detail;
  if (student.status !== "unmatched") return null;
  if (!state.students.find((row) => row.key === key).isSender) {
    return h("p.muted", "Settle this on the unmatched work, at the end of the list.");
  }
  const roster = state.students.filter((row) => !row.isSender);
  const option = (row) => h("option", { value: row.id }, `${row.name} (${row.id})`);
  const likely = roster.filter((row) => student.could_be.includes(row.id));
  const select = h(
    "select",
    { id: "match", "aria-label": "Who sent it" },
    h("option", { value: "" }, "Who sent this?"),
    likely.length > 0 && h("optgroup", { label: "Likely" }, likely.map(option)),
    h("option", { value: "none" }, "Nobody in this class"),
    h("optgroup", { label: "The roster" }, roster.map(option)),
  );
  const same = h("input", { type: "checkbox" });
  const save = () => {
    const action = { action: "match", student: key, to: select.value, is_same_person: same.checked };
    const next = roster.find((row) => row.id === select.value)?.key;
    actOnShown(() => change(action, next));
  };
  return h(
    "section",
    h("div.buttons", select, button("Match", null, save, { id: "save-match", className: "primary" })),
    h("label.small.muted", same, " Same person as a sender who is matched already"),
  );
}

function extras() {
  const labelled = (label, name, tag, placeholder) => [
    h("label.labelled", h("span", label), box(name, tag, { placeholder })),
    othersSay(name),
  ];
  const onchange = ({ target }) => {
    const value = target.checked ? "yes" : cellsOf("hold").length > (ownCell("hold") ? 1 : 0) ? "no" : "";
    actOnShown(() => set([setting("hold", value)]));
  };
  const used = ["extension", "adjustment", "final score", "hold", "private note"].filter(
    (name) => cellsOf(name).length > 0,
  );
  return fold(
    "more",
    used.length > 0 ? h("mark", `Set: ${used.join(", ")}`) : "Extension, adjustment, hold, private note",
    labelled("Extension", "extension", "input", "2 days, Oct 8, or yes"),
    labelled("Adjustment", "adjustment", "input", "-2 or +5%"),
    labelled("Final score", "final score", "input", "in place of all else"),
    labelled("Private note", "private note", "textarea", "never shown to the student"),
    h(
      "label",
      h("input", { type: "checkbox", id: "hold", checked: state.detail.student.held, onchange }),
      " Hold: keep out of every export",
    ),
  );
}

export function rubric() {
  const { student, own } = state.detail;
  const manual = state.about.rubric.filter((item) => item.manual);
  const isBroken = own.some(({ verdict }) => verdict.status === "skipped");
  const notes = [...student.waits, ...student.attention, ...(own.length === 0 ? student.notes : [])];
  return [
    heading(),
    atAGlance(),
    notes.map((note) => h("p.attention", note)),
    matching(),
    (isBroken || student.mended) &&
      h("div.buttons", button(student.mended ? "Change the mend" : "Mend and grade again", "m", mend)),
    (own.length > 0 || student.score !== null) &&
      h(
        "section",
        manual.map((item) => [pointsRow(item), h("p.muted.small", item.rule)]),
        deductions(),
      ),
    h(
      "section",
      box("comment", "textarea", { placeholder: "Comment to the student (c)", rows: 2 }),
      othersSay("comment"),
    ),
    verdicts(),
    own.length === 0 &&
      student.score === null &&
      manual.length > 0 &&
      fold(
        "manual",
        "Manual requirements",
        manual.map((item) => pointsRow(item)),
      ),
    extras(),
  ];
}
