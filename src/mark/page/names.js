// Marking without knowing whose work it is.

import { state } from "./state.js";

function hash(text) {
  let sum = 2166136261;
  for (const letter of state.about.title + text) sum = Math.imul(sum ^ letter.codePointAt(0), 16777619);
  return Math.imul(sum ^ (sum >>> 15), 2246822507) >>> 0;
}

let numbered = { students: null };

/** The class in an order that does not give the alphabet away. */
function shuffled() {
  if (numbered.students !== state.students) {
    const order = state.students.map((student) => [hash(student.key), student]);
    const list = order.sort((a, b) => a[0] - b[0]).map(([, student]) => student);
    const numbers = new Map(list.map((student, at) => [student.key, at + 1]));
    numbered = { students: state.students, list, numbers };
  }
  return numbered;
}

export const inOrder = () => (state.hidesNames ? shuffled().list : state.students);

export const nameOf = (student) =>
  state.hidesNames ? `Student ${shuffled().numbers.get(student.key)}` : student.name;

/** Blots out these students' names and ids, wherever they stand in the text under `root`. */
export function hideNames(root, students) {
  if (!state.hidesNames || !root) return;
  const words = students.flatMap(({ id, name }) => [id, ...name.split(/[\s,-]+/)]);
  const long = words.filter((word) => /^\P{N}{2}|.{4}|\p{Script=Han}/u.test(word));
  if (long.length === 0) return;
  const escaped = long.map((word) => word.replace(/[$()*+./?[\\\]^{|}]/g, "\\$&"));
  // A short name may be part of any word, and a long one may be run together with another.
  const forms = escaped.map((word) => (word.length > 4 ? word : `(?<![a-z])${word}(?![a-z])`));
  const pattern = new RegExp(forms.join("|"), "giu");
  const walker = root.ownerDocument.createTreeWalker(root, NodeFilter.SHOW_TEXT);
  while (walker.nextNode()) {
    const node = walker.currentNode;
    if (!node.parentElement.closest("textarea, select, style, .pseudonym")) {
      node.data = node.data.replace(pattern, "▒▒▒");
    }
  }
}
