// Picks a project's source and data out of its folder. This only saves sending the rest: the server
// sorts what arrives by the same rules (src/submission), and has the last word.

const SOURCE = /\.(c|cc|cp|cpp|cxx|c\+\+|h|hh|hpp|hxx|java|py)$/i;
/** What may hold a program, in a folder that has no source. */
const WRAPPED = /\.(zip|txt)$/i;
const LITTER = /^(\.|cmake-build-)|^(__MACOSX|__pycache__|CMakeFiles|DerivedData|node_modules|site-packages|venv)$/;
const PYTHON_ENVIRONMENT = "pyvenv.cfg";
const ITS_FOLDERS = ["bin/", "scripts/", "lib/", "include/"];
const LARGEST_DATA = 1024 * 1024;

const called = (method) => new Promise(method);

/** Every file under a dropped file or folder, as `{path, file}`. */
async function walk(entry) {
  if (entry.isFile) {
    return [{ path: entry.fullPath.slice(1), file: await called(entry.file.bind(entry)) }];
  }
  const reader = entry.createReader();
  const found = [];
  // A reader gives a folder's entries in batches.
  for (let batch; (batch = await called(reader.readEntries.bind(reader))).length > 0; ) {
    const wanted = batch.filter(({ name }) => !LITTER.test(name));
    found.push(...(await Promise.all(wanted.map(walk))).flat());
  }
  return found;
}

function withoutLitter(all) {
  const homes = all.filter(({ file }) => file.name === PYTHON_ENVIRONMENT);
  const tools = homes.flatMap(({ path }) =>
    ITS_FOLDERS.map((folder) => path.slice(0, -PYTHON_ENVIRONMENT.length).toLowerCase() + folder),
  );
  return all.filter(
    ({ path }) =>
      !path.split("/").some((part) => LITTER.test(part)) &&
      !tools.some((folder) => path.toLowerCase().startsWith(folder)),
  );
}

async function sourceAndData(all) {
  const sources = all.filter(({ path }) => SOURCE.test(path));
  if (sources.length === 0) return all.filter(({ path }) => WRAPPED.test(path));
  const texts = await Promise.all(sources.map(({ file }) => file.text()));
  // Without its zeros, UTF-16 can be searched too.
  const code = texts.join("\n").replaceAll("\0", "").toLowerCase();
  const isNamed = ({ file }) => {
    const ending = file.name.toLowerCase().replace(/^.*(?=\.)/, "");
    return ['"', "'"].some((quote) => code.includes(ending + quote));
  };
  const others = all.filter(({ path, file }) => !SOURCE.test(path) && file.size <= LARGEST_DATA);
  return [...sources, ...others.filter(isNamed)];
}

/** Loose files are sent as they are. A lone folder's name is no part of the paths. */
async function toSend(all) {
  const loose = all.filter(({ path }) => !path.includes("/"));
  const inFolders = all.filter(({ path }) => path.includes("/"));
  if (inFolders.length === 0) return loose;
  const tops = new Set(all.map(({ path }) => path.split("/")[0]));
  const inside = ({ path, file }) => ({ path: path.slice(path.indexOf("/") + 1), file });
  return sourceAndData(withoutLitter(tops.size === 1 ? all.map(inside) : all));
}

export function fromInput(input) {
  return toSend([...input.files].map((file) => ({ path: file.webkitRelativePath || file.name, file })));
}

export async function fromDrop({ items, files }) {
  const entries = [...items].map((item) => item.webkitGetAsEntry()).filter(Boolean);
  if (entries.length === 0) return fromInput({ files });
  return toSend((await Promise.all(entries.map(walk))).flat());
}
