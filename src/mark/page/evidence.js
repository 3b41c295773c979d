// What labcheck saw: a verdict or a question, with a few lines of its run.

import { h } from "./dom.js";

const line = (row) =>
  h(
    `div.line.${row.marked ? "marked" : ""}`,
    h("span.n", String(row.number)),
    h("span", row.output, row.typed !== null && h("kbd", row.typed || "↵")),
  );

/** `about` is a verdict or a question. */
export function evidence(about, run) {
  const facts = [["Expected", about.expected], ["Appeared", about.appeared], ...(run?.facts ?? [])];
  const known = facts.filter(([, fact]) => fact !== undefined);
  return [
    known.length > 0 &&
      h(
        "dl.facts",
        known.map(([label, fact]) => [h("dt", label), h("dd", fact || "(nothing)")]),
      ),
    run?.excerpt.length > 0 && h("div.screen", run.excerpt.map(line)),
  ];
}

/** A message's first line is a sentence, and the rest is laid out, like a compiler's error. */
export function message(text) {
  const [sentence, ...rest] = text.split("\n");
  const laidOut = rest.join("\n").replace(/^\n+|\n+$/g, "");
  return [sentence && h("p.problem", sentence), laidOut && h("pre", laidOut)];
}
