import { filter, startControls } from "./controls.js";
import { records } from "./data.js";
import { startDock } from "./dock.js";
import { get } from "./dom.js";
import { download } from "./download.js";
import { edited } from "./edits.js";
import {
  accept, clearWords, drawEdit, editor, open, pressLabel, refocus, select, step, undoLast,
} from "./editor.js";
import { startKeys } from "./keys.js";
import { container, list } from "./list.js";
import { startPointer } from "./pointer.js";
import { startWords } from "./words.js";
import { editOf, loadWork, work } from "./work.js";

function drawAllEdits() {
  list.shown.forEach((record) => drawEdit(record));
  const waiting = list.shown.find((record) => !editOf(record).accepted) ?? list.shown[0] ?? null;
  select(list.shown.includes(editor.record) ? editor.record : waiting);
}

/** After a control has acted, Enter is to accept the record, not to press that control again. */
const thenRefocus = (action) => (event) => {
  action(event.target);
  refocus();
};

get("accept").onclick = thenRefocus(accept);
get("skip").onclick = thenRefocus(() => step(1));
get("clear").onclick = thenRefocus(clearWords);
get("undo").onclick = thenRefocus(undoLast);
get("download").onclick = thenRefocus(download);
get("labels").onclick = thenRefocus((target) => {
  if (target.closest("button")) pressLabel(Number(target.closest("button").value));
});
get("other-label").onchange = thenRefocus((menu) => {
  pressLabel(Number(menu.value));
  menu.value = "";
});
get("pen").onchange = thenRefocus((menu) => (editor.pen = Number(menu.value)));

container.classList.toggle("one-label", edited.kind === "one");
loadWork(drawAllEdits);
const { place } = work;
startKeys();
startWords();
startPointer();
startDock();
container.addEventListener("drawn", drawAllEdits);
startControls();

// On a phone, the summary would stand between the user and the first record.
if (get("browser").offsetTop > get("summary").offsetTop + 50) get("counts").open = false;
history.scrollRestoration = "manual";
if (place) filter(place.view);
if (place && Object.keys(work.edits).length + place.index) open(records[place.index]);
else refocus();
