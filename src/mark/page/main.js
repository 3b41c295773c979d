// Draws the page from the state.

import { chooseMarker, showHistory } from "./dialogs.js";
import { button, byId, count, fill, h, keepingFocus } from "./dom.js";
import { group, groupList, groupPanel, memberEvidence } from "./groups.js";
import { isActive, KEYS, onKey, show, toggleNames, togglePage } from "./keys.js";
import { drawStudents } from "./list.js";
import { listed, loadNextUnmarked } from "./marks.js";
import { hideNames } from "./names.js";
import { rubric } from "./rubric.js";
import { scrollToCode, source } from "./source.js";
import { act, INSTRUCTOR, load, onChange, poll, reload, state } from "./state.js";

const frame = byId("frame");

function top() {
  const { title, openQuestions, copies, clashes } = state.about;
  const tab = (view, label, number) =>
    button([label, number > 0 && h("span.count", String(number))], null, () => show(view), {
      id: `view-${view}`,
      "aria-current": state.view === view,
    });
  return [
    h("h1", title),
    h(
      "nav",
      tab("students", "Students"),
      tab("groups", "Groups", openQuestions),
      tab("copies", "Copies", copies),
      button(
        [
          "History",
          clashes > 0 && h("span.count", { title: "Changed in two places at once" }, String(clashes)),
        ],
        null,
        showHistory,
      ),
    ),
    h("span.muted", { id: "saved" }),
    button(state.hidesNames ? "Show names" : "Hide names", null, toggleNames, { className: "quiet" }),
    button(`Marking as ${state.who}`, null, chooseMarker, { id: "marker", className: "quiet" }),
  ];
}

function tabs() {
  const { sources } = state.detail;
  const showsPage = state.pageAnchor !== null;
  const tab = (label, isCurrent) =>
    button(label, null, isCurrent ? undefined : togglePage, { "aria-current": isCurrent });
  const label = sources.length === 1 && !state.hidesNames ? sources[0].name : "Source";
  return [
    tab(state.view === "groups" ? "Evidence and source" : label, !showsPage),
    tab("Runs, on the student’s page", showsPage),
  ];
}

function showFrame(address, anchor = "") {
  frame.hidden = !address;
  byId("middle").hidden = Boolean(address);
  const wanted = address ? `${address}?${state.about.status.revision}-${state.hidesNames}${anchor}` : "";
  if (!wanted || frame.dataset.address === wanted) return;
  frame.dataset.address = wanted;
  frame.style.visibility = "hidden";
  frame.contentWindow.location.replace(wanted);
}

const shownStudents = () => (state.view === "copies" ? state.students : [state.detail.student]);

frame.addEventListener("load", () => {
  if (!frame.dataset.address || !frame.contentDocument) return;
  hideNames(frame.contentDocument.body, shownStudents());
  frame.contentDocument.addEventListener("keydown", (event) => /Up|Down/.test(event.key) || onKey(event));
  frame.style.visibility = "";
});

let shownBefore = null;

function draw() {
  if (!state.about) return drawStatus();
  const { view, detail, pageAnchor } = state;
  const hasWork = view !== "copies" && detail && (view === "students" || group());
  document.title = `${state.about.title}: marking`;
  document.body.dataset.view = view;
  keepingFocus(() => {
    fill(byId("top"), top());
    if (view === "groups") fill(byId("list"), groupList());
    else drawStudents(byId("list"));
    fill(byId("tabs"), hasWork && tabs());
    const nothing = h("p.empty", view === "groups" ? "There is no question, and no fault." : "");
    fill(byId("middle"), hasWork ? [view === "groups" && memberEvidence(), source()] : nothing);
    fill(byId("panel"), hasWork && (view === "groups" ? groupPanel() : rubric()));
  });
  if (hasWork) for (const id of ["middle", "panel"]) hideNames(byId(id), shownStudents());
  const page = hasWork && pageAnchor !== null && `page/${encodeURIComponent(detail.key)}`;
  showFrame(view === "copies" ? "copies" : page, pageAnchor ?? "");
  const shown = `${view} ${state.groupName} ${detail?.key} ${detail?.student.mended}`;
  if (shown !== shownBefore) {
    shownBefore = shown;
    byId("middle").scrollTop = byId("panel").scrollTop = 0;
    if (view === "students" && detail) scrollToCode();
    document.querySelector("#list [aria-current=true]")?.scrollIntoView({ block: "nearest" });
    if (detail) history.replaceState(null, "", `#${encodeURIComponent(detail.key)}`);
  }
  // So that Space and Page Down scroll the source.
  if (document.activeElement === document.body) byId("middle").focus({ preventScroll: true });
  return drawStatus();
}

function drawStatus() {
  const { status, exportWaits = [], cannotJudge, exported } = state.about ?? {};
  const alerts = [
    state.isOffline &&
      "labcheck is not answering, so nothing more can be saved. Start labcheck mark again, and open its new link.",
    !state.isOffline && state.error && state.error !== status?.problem && `Not saved: ${state.error}`,
    status?.problem,
    exportWaits.filter((why) => why !== status.problem).map((why) => `Nothing is exported yet. ${why}`),
    cannotJudge && `A change has to wait for labcheck grade: ${cannotJudge}.`,
    status?.unwritten.map(
      (file) => `${file} could not be written; is it open elsewhere? Your changes are safe in the history.`,
    ),
  ];
  const texts = alerts.flat().filter(Boolean);
  if (byId("alerts").textContent !== texts.join(""))
    fill(
      byId("alerts"),
      texts.map((text) => h("p", text)),
    );
  if (!status) return;
  const files = exported === null ? "Saved" : `Saved · ${count(exported, "score")} in import.csv`;
  byId("saved").textContent = state.isOffline
    ? ""
    : state.pending > 0
      ? "Working…"
      : status.isWritten
        ? files
        : `${files} · writing pages…`;
  document.body.dataset.pending = state.pending;
  const hints = KEYS.filter((one) => one.hint && isActive(one)).map((one) =>
    h("span", h("kbd", one.label), ` ${one.hint}`),
  );
  const message = state.message && h("b", { id: "message" }, state.message);
  hideNames(message, state.students);
  fill(byId("bottom"), message || hints);
}

byId("middle").tabIndex = -1;
onChange(draw, drawStatus);
addEventListener("keydown", onKey);
await act(async () => {
  await reload();
  const asked = state.students.find(({ key }) => key === decodeURIComponent(location.hash.slice(1)));
  await (asked ? load(asked.key) : loadNextUnmarked());
  if (!state.detail) await load(listed()[0]?.key);
});
const isShared =
  state.students.some(({ marker }) => marker) || state.about?.markers.some((name) => name !== INSTRUCTOR);
if (isShared && !sessionStorage.getItem("who")) chooseMarker();
poll();
