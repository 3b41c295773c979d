// Whatever is asked over the page.

import { button, count, fill, h, points } from "./dom.js";
import { message } from "./evidence.js";
import { cellsOf, listed, loadNextUnmarked, undo } from "./marks.js";
import { hideNames } from "./names.js";
import { act, ask, change, INSTRUCTOR, load, state } from "./state.js";

/** It stays open, with all that was typed, until `submit` has worked. */
function dialog(title, children, submit, label = "Save", ...otherButtons) {
  const problem = h("p.attention", { hidden: true });
  const run = (step) => {
    form.inert = true;
    const onFailure = () => {
      [form.inert, problem.hidden, problem.textContent] = [false, false, state.error];
      form.querySelector("input, textarea")?.focus();
    };
    act(async () => {
      await step();
      element.close();
    }, onFailure);
  };
  const onsubmit = (event) => {
    event.preventDefault();
    run(submit);
  };
  const buttons = h(
    "div.buttons",
    submit && h("button.primary", label),
    otherButtons.filter(Boolean).map(([text, step]) => button(text, null, () => run(step))),
    button(submit ? "Cancel" : "Close", null, () => element.close()),
  );
  const form = h("form", { onsubmit }, h("h2", title), children, problem, buttons);
  const element = h("dialog", { onclose: () => element.remove() }, form);
  document.body.append(element);
  element.showModal();
  return element;
}

const labelled = (label, box) => h("label.labelled", h("span", label), box);

const input = (id, value, more) => h("input", { id, value, autocomplete: "off", ...more });

/** Without `seen`, a new one, which the shown student gets. */
export function editDeduction(seen) {
  const { rubric, deductions } = state.about;
  const text = input("deduction-text", seen?.text ?? "", { required: true });
  const cost = input("deduction-points", seen ? points(seen.points) : "", {
    required: true,
    inputMode: "decimal",
  });
  const options = [
    ...rubric.map(({ id }) => h("option", { value: id }, id)),
    h("option", { value: "" }, "the whole score"),
  ];
  const off = h("select", options);
  off.value = (seen ? seen.requirement : rubric.find((item) => item.manual)?.id) ?? "";
  const student = state.detail?.key;
  const save = (words) =>
    change({ action: "deduction", seen, text: words, points: cost.value, requirement: off.value, student });
  const users = deductions.find(({ deduction }) => deduction.id === seen?.id)?.count;
  dialog(
    seen ? "Change a deduction" : "New deduction",
    [
      labelled("The student reads", text),
      labelled("Points off", cost),
      labelled("Off", off),
      h(
        "p.muted",
        seen
          ? `This changes it for the ${count(users, "student")} who ${users === 1 ? "has" : "have"} it.`
          : "This student gets it now, and others with one key.",
      ),
    ],
    () => save(text.value),
    "Save",
    seen && ["Remove from everyone", () => save("")],
  );
}

/** By its place in the list. */
export function editDeductionAt(at) {
  const known = state.about.deductions[at];
  if (known) editDeduction(known.deduction);
}

export function mend() {
  const { key, sources, student, own } = state.detail;
  if (own.length === 0) return;
  const boxes = sources.map(({ name, text }) =>
    h("textarea.program", { value: text, spellcheck: false, wrap: "off", "aria-label": name }),
  );
  const known = state.about.deductions.find(({ deduction }) => deduction.id === "mended")?.deduction;
  const cost = input("mend-points", known ? points(known.points) : "1", {
    required: true,
    disabled: Boolean(known),
  });
  const seen = cellsOf("mended").map((cell) => cell.text);
  const save = (texts) => change({ action: "mend", student: key, seen, texts, points: cost.value });
  const fault = own.find(({ verdict }) => verdict.status === "fail")?.verdict.message ?? "";
  const element = dialog(
    "Mend the program",
    [
      message(fault),
      boxes.map((box, at) => [boxes.length > 1 && h("h3", sources[at].name), box]),
      labelled("Points off", cost),
      h(
        "p.muted",
        "The original is kept, and the student sees your change. Every mend costs the same deduction.",
      ),
    ],
    () => save(boxes.map((box) => box.value)),
    "Grade it again",
    student.mended && ["Remove the mend", () => save(null)],
  );
  element.classList.add("wide");
  // Starts at the line that the compiler names.
  const line = Number(/(?::|line )(\d+)/.exec(fault)?.[1] ?? 1);
  const box = boxes[sources.findIndex(({ name }) => fault.includes(name))] ?? boxes[0];
  const end = box.value.split("\n").slice(0, line).join("\n").length;
  box.focus();
  box.setSelectionRange(end, end);
  box.scrollTop = (line / box.value.split("\n").length) * box.scrollHeight - box.clientHeight / 2;
}

export function chooseMarker() {
  const shares = [...new Set(state.students.map((student) => student.marker).filter(Boolean))];
  const known = new Set([INSTRUCTOR, ...shares, ...state.about.markers]);
  const name = input("who", sessionStorage.getItem("who") ?? (known.size > 1 ? "" : INSTRUCTOR), {
    required: true,
    pattern: "[\\p{L}\\p{N}_\\-]+",
    title: "One word",
  });
  name.setAttribute("list", "markers");
  const names = input("share", shares.join(", "), { placeholder: "instructor, ann, ben" });
  const save = async () => {
    state.who = name.value.toLowerCase();
    sessionStorage.setItem("who", state.who);
    if (names.value !== shares.join(", ")) {
      await change({ action: "share", names: names.value.split(/[\s,;]+/).filter(Boolean) });
    }
    state.detail = null;
    await loadNextUnmarked();
    if (!state.detail) await load(listed()[0]?.key);
  };
  dialog(
    "Who is marking?",
    [
      labelled("Your name", name),
      h(
        "datalist",
        { id: "markers" },
        [...known].map((value) => h("option", { value })),
      ),
      h(
        "p.muted",
        `“${INSTRUCTOR}” writes to marks.csv, and has the last word. Anyone else writes to marks-NAME.csv.`,
      ),
      labelled("Share the class among", names),
      h("p.muted", "For the instructor. Changing these names deals the whole class out anew."),
    ],
    save,
  );
  name.select();
}

export function showHistory() {
  const list = h("table", { id: "history" });
  const show = async () => {
    const row = (entry) => {
      const mayUndo = !entry.isUndone && [INSTRUCTOR, entry.id.who].includes(state.who);
      const onclick = () =>
        act(
          () => undo(entry).then(show),
          () => element.close(),
        );
      const cells = [
        entry.when.slice(0, 16).replace("T", " "),
        entry.id.who,
        entry.what,
        mayUndo && button("Undo", null, onclick),
      ];
      return h(
        `tr.${entry.isUndone ? "undone" : ""}`,
        cells.map((cell) => h("td", cell)),
      );
    };
    const history = await ask("history");
    fill(
      list,
      history.length > 0 ? history.map(row) : h("tr", h("td", "Nothing has been changed on this page yet.")),
    );
    hideNames(list, state.students);
  };
  const element = dialog("History", h("div.scrolls", list));
  element.classList.add("wide");
  act(show);
}

export function showHelp(keys) {
  const row = ({ label, about }) => h("tr", h("td", h("kbd", label)), h("td", about));
  dialog("Keys", h("table.keys", keys.map(row)));
}
