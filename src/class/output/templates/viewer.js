// Shows a student's page under a bar that leads on. The page itself goes to the student, so it can
// have no link to anyone else.
const viewer = document.getElementById("viewer");
const button = (name) => document.getElementById(`viewer-${name}`);
const PAGES = 'a[href^="feedback/"]';
const pageOf = (link) => link.getAttribute("href").split("#")[0];
let links = [];
let at = 0;

function load(address) {
  // A new frame adds no step to the browser's history.
  const old = viewer.querySelector("iframe");
  const frame = old.cloneNode();
  frame.src = address;
  old.replaceWith(frame);
}

function show(index) {
  if (!links[index]) return;
  at = index;
  load(links[at].getAttribute("href"));
  button("previous").disabled = at === 0;
  button("next").disabled = at === links.length - 1;
  button("place").textContent = `${at + 1} of ${links.length}`;
}

document.addEventListener("click", (event) => {
  const link = event.target.closest(PAGES);
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  // The students who are listed with this one, each by a link like the one that was clicked.
  const byPage = new Map();
  for (const other of link.closest("section, table, details").querySelectorAll(PAGES)) {
    if (!byPage.has(pageOf(other)) || other.hash === link.hash) byPage.set(pageOf(other), other);
  }
  links = [...byPage.values()];
  viewer.showModal();
  show([...byPage.keys()].indexOf(pageOf(link)));
});

button("close").addEventListener("click", () => viewer.close());
button("previous").addEventListener("click", () => show(at - 1));
button("next").addEventListener("click", () => show(at + 1));
button("source").addEventListener("click", () => load(`${pageOf(links[at])}#source`));
viewer.addEventListener("keydown", (event) => {
  if (event.key === "ArrowRight") show(at + 1);
  if (event.key === "ArrowLeft") show(at - 1);
});
