// What the page knows, and the one queue through which it talks to labcheck.

import { hasDraft, isTyping } from "./dom.js";

export const INSTRUCTOR = "instructor";

export const state = {
  who: sessionStorage.getItem("who") ?? INSTRUCTOR,
  hidesNames: sessionStorage.getItem("hidesNames") === "true",
  onlyMine: true,
  /** "students", "groups" or "copies". */
  view: "students",
  /** Whether the student's whole page stands in place of their source, and at which anchor. */
  pageAnchor: null,
  about: null,
  students: [],
  /** The student who is shown. */
  detail: null,
  groups: [],
  groupName: null,
  /** The members of that group who are to be left as they are. */
  unticked: new Set(),
  /** `{file, line}`: where a line comment would go, and the one that is being written. */
  cursor: null,
  editing: null,
  pending: 0,
  error: null,
  message: null,
  isOffline: false,
};

let draw = () => {};
let drawStatus = () => {};
let pointerIsUp = Promise.resolve();

export function onChange(all, status) {
  [draw, drawStatus] = [all, status];
}

export const render = () => draw();

// A page that is drawn again between the press and the release swallows the click.
addEventListener("pointerdown", (event) => {
  if (event.button !== 0 || event.target.closest("select")) return;
  pointerIsUp = new Promise((resolve) => {
    const release = () => setTimeout(resolve);
    for (const name of ["pointerup", "pointercancel"]) addEventListener(name, release, { once: true });
    setTimeout(resolve, 1000);
  });
});

export async function ask(path, body) {
  const headers = { "content-type": "application/json" };
  const options = body && { method: "POST", headers, body: JSON.stringify(body) };
  const response = await fetch(path, options).catch(() => null);
  state.isOffline = !response || response.status === 403;
  if (state.isOffline) throw new Error("labcheck is not answering");
  if (!response.ok) throw new Error(await response.text());
  return response.json();
}

let queue = Promise.resolve();
let failures = 0;

/** Runs `step` after the earlier ones. A failure drops those behind it, which counted on it. */
export function act(step, onFailure) {
  const failuresBefore = failures;
  state.pending += 1;
  drawStatus();
  queue = queue.then(async () => {
    let hasFailed = failures !== failuresBefore;
    try {
      if (!hasFailed) {
        [state.error, state.message] = [null, null];
        await step();
      }
    } catch (error) {
      [state.error, hasFailed] = [error.message, true];
      await reload().catch(() => {});
      failures += 1;
    }
    await pointerIsUp;
    state.pending -= 1;
    draw();
    if (hasFailed) onFailure?.();
  });
  return queue;
}

/** Like `act`, for the student on the screen: nobody is marked unseen by a key pressed twice. */
export function actOnShown(step, onFailure) {
  const key = state.detail?.key;
  return act(() => key && state.detail?.key === key && step(), onFailure);
}

export async function load(key) {
  const isOther = key !== state.detail?.key;
  state.detail = key ? await ask(`student/${encodeURIComponent(key)}`) : null;
  if (isOther) [state.cursor, state.editing] = [null, null];
}

/** `key` is the student to show, if they are in the class. */
export async function reload(known, key = state.detail?.key) {
  [state.about, state.students] = known ?? (await ask("class"));
  if (state.view === "groups") state.groups = await ask("groups");
  const isListed = state.students.some((student) => student.key === key);
  await load(isListed ? key : key && state.students[0]?.key);
}

export async function change(action, key) {
  await reload(await ask("change", { who: state.who, ...action }), key);
}

/** Follows other markers and spreadsheets, but not under someone's hands. */
export async function poll() {
  const status = await ask("status").catch(() => null);
  if (status && state.pending === 0 && state.about) {
    const isBusy = isTyping() || document.querySelector("dialog[open]");
    const { revision } = state.about.status;
    state.about.status = { ...status, revision };
    if (status.revision !== revision && !isBusy) {
      const kept = [state.error, state.message];
      act(async () => {
        await reload();
        [state.error, state.message] = kept;
      });
    }
  }
  drawStatus();
  setTimeout(poll, status?.isWritten === false ? 300 : 1500);
}

addEventListener("beforeunload", (event) => {
  if (hasDraft() || state.pending > 0) event.preventDefault();
});
