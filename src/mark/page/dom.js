// Builds elements. Strings always become text, never markup.

/** `h("p.muted", {title: "…", onclick}, "text", child)`. Children that are false or null are left out. */
export function h(selector, ...rest) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes.filter(Boolean));
  const properties = rest[0]?.constructor === Object ? rest.shift() : {};
  for (const [name, value] of Object.entries(properties)) {
    if (name.includes("-")) element.setAttribute(name, value);
    else if (value !== undefined) element[name] = value;
  }
  return fill(element, rest);
}

export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter((child) => child || child === 0));
  return element;
}

export const byId = (id) => document.getElementById(id);

export const points = (number) => String(Math.round(number * 100) / 100);

export const count = (number, noun) => `${number} ${noun}${number === 1 ? "" : "s"}`;

export const button = (label, key, onclick, more = {}) =>
  h("button", { type: "button", onclick, ...more }, label, key && h("kbd", key));

const TEXT_FIELDS = "textarea, select, input:not([type=checkbox])";

export const isTyping = () => document.activeElement?.matches(TEXT_FIELDS) ?? false;

/** A box that is saved when it is left, or on Enter. Escape drops what was typed. */
export function field(tag, id, saved, save, more = {}) {
  const box = h(tag, { id, value: saved, autocomplete: "off", ...more });
  box.dataset.saved = saved;
  box.addEventListener("blur", () => {
    // Drawing the page again takes the box away, and that is no reason to save it.
    if (drawing || box.value === box.dataset.saved) return;
    box.dataset.saved = box.value;
    save(box.value, box);
  });
  box.addEventListener("keydown", (event) => {
    if (event.key === "Escape") box.value = box.dataset.saved;
    else if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    event.stopPropagation();
    box.blur();
  });
  return box;
}

export const hasDraft = (box = document.activeElement) =>
  box?.dataset.saved !== undefined && box.value !== box.dataset.saved;

let drawing = false;

/** Runs `draw`, and keeps the focus, with whatever is being typed. */
export function keepingFocus(draw) {
  const before = document.activeElement;
  const draft = hasDraft() ? before.value : null;
  const selection = [before?.selectionStart, before?.selectionEnd];
  drawing = true;
  draw();
  drawing = false;
  const after = before?.id && !before.isConnected && byId(before.id);
  if (!after) return;
  after.focus({ preventScroll: true });
  if (draft !== null) after.value = draft;
  if (typeof selection[0] === "number") after.setSelectionRange(...selection);
}

/** Puts text that was refused back in its box. */
export function restore(id, text) {
  const box = byId(id);
  if (!box) return;
  box.closest("details")?.setAttribute("open", "");
  box.value = text;
  box.focus();
}
