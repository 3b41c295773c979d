// Every key, for the keyboard, the help and the hints at the foot of the page.

import { editDeduction, editDeductionAt, mend, showHelp, showHistory } from "./dialogs.js";
import { byId, isTyping } from "./dom.js";
import { answerShown, showGroups, stepGroup, stepMember } from "./groups.js";
import { finish, loadNextUnmarked, step, toggleDeduction, undoLast } from "./marks.js";
import { comment, moveCursor } from "./source.js";
import { act, render, state } from "./state.js";

export function show(view) {
  if (view === "groups") return showGroups();
  state.view = view;
  return render();
}

export function togglePage() {
  state.pageAnchor = state.pageAnchor === null ? "" : null;
  render();
}

export function toggleNames() {
  state.hidesNames = !state.hidesNames;
  sessionStorage.setItem("hidesNames", state.hidesNames);
  render();
}

function deduct(event) {
  const at = Number(event.code.at(-1)) - 1;
  const known = state.about.deductions[at];
  if (event.shiftKey && event.key !== event.code.at(-1)) editDeductionAt(at);
  else if (known) toggleDeduction(known.deduction.id);
}

const direction = ({ key }) => (["n", "ArrowRight", "ArrowDown"].includes(key) ? 1 : -1);
const DIGITS = [..."123456789"].flatMap((digit) => [digit, `Digit${digit}`]);
const SIDEWAYS = ["n", "p", "ArrowRight", "ArrowLeft"];
const VERTICAL = ["ArrowDown", "ArrowUp"];

/** With a `view`, it works only there. With a `hint`, it is at the foot of the page. */
export const KEYS = [
  {
    keys: ["f"],
    label: "f",
    view: "students",
    hint: "full marks, next",
    about: "Full marks, less any deductions, then the next unmarked student",
    run: finish,
  },
  {
    keys: DIGITS,
    label: "1–9",
    view: "students",
    hint: "deduction",
    about: "Give or take back a deduction. With Shift, change it",
    run: deduct,
  },
  { keys: ["d"], label: "d", view: "students", about: "A new deduction", run: () => editDeduction() },
  {
    keys: SIDEWAYS,
    label: "← →",
    view: "students",
    hint: "student",
    about: "The previous or next student; also p and n",
    run: (event) => step(direction(event)),
  },
  {
    keys: ["u"],
    label: "u",
    view: "students",
    hint: "next unmarked",
    about: "The next unmarked student",
    run: () => act(loadNextUnmarked),
  },
  {
    keys: VERTICAL,
    label: "↑ ↓",
    view: "students",
    hint: "line",
    about: "Choose a line",
    repeats: true,
    run: (event) => moveCursor(direction(event)),
  },
  {
    keys: ["l"],
    label: "l",
    view: "students",
    hint: "comment on it",
    about: "Comment on that line; or click any line",
    run: () => comment(),
  },
  {
    keys: ["c"],
    label: "c",
    view: "students",
    about: "Comment on the whole program",
    run: () => byId("comment")?.focus(),
  },
  {
    keys: ["m"],
    label: "m",
    view: "students",
    about: "Mend the program, and grade it again",
    run: () => state.detail && mend(),
  },
  {
    keys: ["g"],
    label: "g",
    about: "Go to the groups, or back",
    run: () => show(state.view === "groups" ? "students" : "groups"),
  },
  {
    keys: ["r", "w"],
    label: "r w",
    view: "groups",
    hint: "right, wrong",
    about: "In a group: answer its question",
    run: ({ key }) => answerShown(key === "r" ? "right" : "wrong"),
  },
  {
    keys: SIDEWAYS,
    label: "← →",
    view: "groups",
    hint: "member",
    about: "In a group: the previous or next member",
    run: (event) => stepMember(direction(event)),
  },
  {
    keys: VERTICAL,
    label: "↑ ↓",
    view: "groups",
    hint: "group",
    about: "The previous or next group",
    run: (event) => stepGroup(direction(event)),
  },
  {
    keys: ["s"],
    label: "s",
    hint: "runs",
    about: "Switch between the source and the student’s page, which has the runs",
    run: togglePage,
  },
  { keys: ["z"], label: "z", hint: "undo", about: "Undo your last change", run: undoLast },
  { keys: ["h"], label: "h", about: "The history", run: showHistory },
  { keys: ["a"], label: "a", about: "Hide or show names", run: toggleNames },
  { keys: ["?"], label: "?", hint: "all keys", about: "This list", run: () => showHelp(KEYS) },
];

export const isActive = ({ view }) => !view || view === state.view;

export function onKey(event) {
  const isModified = event.ctrlKey || event.metaKey || event.altKey;
  if (isModified || isTyping() || document.querySelector("dialog[open]") || !state.about) return;
  const known = KEYS.find(
    (one) => isActive(one) && (one.keys.includes(event.key) || one.keys.includes(event.code)),
  );
  if (!known) return;
  event.preventDefault();
  // A key that is held down must not mark the class.
  if (!event.repeat || known.repeats) known.run(event);
}
