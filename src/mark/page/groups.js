// Questions and faults that students share, settled once for all of them.

import { button, count, h, points } from "./dom.js";
import { evidence, message } from "./evidence.js";
import { answer, set, setting } from "./marks.js";
import { nameOf } from "./names.js";
import { answerButtons } from "./rubric.js";
import { act, ask, load, render, state } from "./state.js";

export const group = () => state.groups.find(({ name }) => name === state.groupName);

const isOpen = (one) => (one.question ? !one.answer : one.members.some((member) => member.isOpen));

async function enter(one) {
  [state.groupName, state.unticked] = [one?.name, new Set()];
  if (one) await load(one.members[0].key);
}

export function showGroups() {
  act(async () => {
    [state.view, state.pageAnchor, state.groups] = ["groups", null, await ask("groups")];
    await enter(state.groups.find(isOpen) ?? state.groups[0]);
  });
}

export function stepGroup(by) {
  act(() => enter(state.groups[state.groups.indexOf(group()) + by] ?? group()));
}

export function stepMember(by) {
  act(() => {
    const members = group()?.members ?? [];
    const next = members[members.findIndex(({ key }) => key === state.detail.key) + by];
    return next && load(next.key);
  });
}

export function answerShown(word) {
  const shown = group();
  if (!shown?.question) return;
  act(async () => {
    if (group()?.name !== shown.name) return;
    await answer(shown.question, shown.answer, word);
    state.message = `Answered “${word}” for ${count(shown.members.length, "student")}.`;
    const next = state.groups.find(isOpen);
    if (next) await enter(next);
  });
}

export function groupList() {
  const row = (one) =>
    h(
      "button.row.group",
      { type: "button", "aria-current": one === group(), onclick: () => act(() => enter(one)) },
      h(`span.dot.${isOpen(one) ? "open" : one.question ? "final" : "fault"}`),
      h("span.name", one.question ? one.text : [h("b", one.subject), ` ${one.text}`]),
      h("span.muted", String(one.members.length)),
    );
  const [questions, faults] = [true, false].map((asks) =>
    state.groups.filter((one) => Boolean(one.question) === asks),
  );
  return [
    questions.length > 0 && [h("h3", "Questions"), questions.map(row)],
    faults.length > 0 && [h("h3", "The same fault or doubt"), faults.map(row)],
  ];
}

/** The shown member's own run. */
export function memberEvidence() {
  const { question, ids } = group();
  const asked = state.detail.own.flatMap((one) => one.questions).find((one) => one.question.id === question);
  const found = state.detail.own.find(({ verdict }) => verdict.id === ids?.[0]);
  const shown = asked
    ? evidence(asked.question, asked.evidence)
    : found && [message(found.verdict.message), evidence(found.verdict, found.evidence)];
  const name = nameOf({ key: state.detail.key, name: state.detail.student.name });
  return h("div.member", { id: "evidence" }, h("h3.pseudonym", `${name}’s run`), shown);
}

function overrule(one) {
  const ticked = () => group().members.filter(({ key }) => !state.unticked.has(key));
  const give = (value) =>
    act(async () => {
      const members = ticked();
      await set(
        members.flatMap((member) => one.ids.map((id) => setting(`points:${id}`, value, undefined, member))),
      );
      state.message = `${value ? `Gave ${value} to` : "Took your mark back from"} ${count(members.length, "student")}.`;
    });
  const item = state.about.rubric.find(({ id }) => id === one.ids[0]);
  const placeholder = one.ids.length > 1 ? "50%" : `0 to ${points(item.max_points)}`;
  const box = h("input", { id: "group-points", placeholder, autocomplete: "off", "aria-label": "Points" });
  const onsubmit = (event) => {
    event.preventDefault();
    if (box.value) give(box.value);
    box.blur();
  };
  return [
    one.ids.length === 1 && h("p.muted.small", item.rule),
    h("p", `For the ${count(ticked().length, "student")} ticked below:`),
    h(
      "div.buttons",
      button("Full", null, () => give("full")),
      button("None", null, () => give("fail")),
      button("As labcheck had it", null, () => give("")),
    ),
    h("form.buttons", { onsubmit }, box, h("button", "Give these points")),
  ];
}

export function groupPanel() {
  const one = group();
  const rows = new Map(state.students.map((student) => [student.key, student]));
  const member = ({ key, isOpen: waits, points: earned }) => {
    const onchange = () => {
      if (!state.unticked.delete(key)) state.unticked.add(key);
      render();
    };
    return h(
      "li",
      !one.question &&
        h("input", {
          type: "checkbox",
          checked: !state.unticked.has(key),
          onchange,
          "aria-label": "Include",
        }),
      h(
        "button.row",
        { type: "button", "aria-current": key === state.detail.key, onclick: () => act(() => load(key)) },
        h("span.name.pseudonym", nameOf(rows.get(key))),
        !one.question && h("span.muted", waits ? "open" : count(Number(points(earned)), "point")),
      ),
    );
  };
  const question = () => [
    h("p.muted.small", `“Wrong” tells them: ${one.fault}`),
    answerButtons(one.question, one.answer, ["r", "w"]),
  ];
  return [
    h("h2", one.subject ?? "Question"),
    h("p.problem", { id: "group-text" }, one.text),
    h("section", one.question ? question() : overrule(one)),
    h("section", h("h3", count(one.members.length, "student")), h("ul.members", one.members.map(member))),
  ];
}
