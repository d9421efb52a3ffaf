// The user's work on this page, kept in the browser so that a reload loses nothing.
import { page, records } from "./data.js";
import { get } from "./dom.js";
import { isUntouched, untouched } from "./edits.js";

const STORE = `mltagger-review:${page.review.digest}`;
const MOST_UNDOS = 500;

/** `edits` are by record index, and each of `undos` is an index and the edit that it had. */
export const work = { edits: {}, undos: [], place: null, isSafe: true };
export const editOf = (record) => work.edits[record.index] ?? untouched(record);

/** Storage may be full or forbidden, and then only a download keeps the work. */
function usingStorage(action) {
  try {
    action(localStorage);
    get("unsaved").hidden = true;
  } catch {
    get("unsaved").hidden = false;
  }
}

function saveWork() {
  const { edits, undos } = work;
  usingStorage((storage) => storage.setItem(STORE, JSON.stringify({ edits, undos })));
  work.isSafe = get("unsaved").hidden;
}

export function savePlace(place) {
  work.place = place;
  if (work.isSafe) usingStorage((storage) => storage.setItem(`${STORE}:place`, JSON.stringify(place)));
}

function put(record, edit) {
  if (!edit || isUntouched(record, edit)) delete work.edits[record.index];
  else work.edits[record.index] = edit;
  saveWork();
}

export function change(record, edit) {
  if (JSON.stringify(edit) === JSON.stringify(editOf(record))) return;
  work.undos = [...work.undos, [record.index, work.edits[record.index] ?? null]].slice(-MOST_UNDOS);
  put(record, edit);
}

/** Gives the record that it changed, if any. */
export function undo() {
  if (!work.undos.length) return null;
  const [index, edit] = work.undos.pop();
  put(records[index], edit);
  return records[index];
}

/** `changedElsewhere` is called when the same page, in another tab, has saved. */
export function loadWork(changedElsewhere) {
  const load = (storage) => {
    Object.assign(work, JSON.parse(storage.getItem(STORE)));
    work.place = JSON.parse(storage.getItem(`${STORE}:place`));
  };
  usingStorage(load);
  addEventListener("storage", ({ key }) => {
    if (key !== STORE) return;
    usingStorage(load);
    changedElsewhere();
  });
  addEventListener("beforeunload", (event) => work.isSafe || event.preventDefault());
}
