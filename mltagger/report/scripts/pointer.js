// Marking words by a click, a tap or a drag of the mouse. A finger that drags only scrolls.
import { wordAt } from "./dom.js";
import { withMarks } from "./edits.js";
import {
  apply, drawEdit, editedWords, editor, extend, forget, labelFor, refocus, select, toggleWord,
} from "./editor.js";
import { container, recordOf } from "./list.js";
import { focusWord } from "./words.js";
import { editOf } from "./work.js";

/** The index of the current record's word that holds an element, or -1. */
export const wordIndex = (target) => (editor.record ? editedWords().indexOf(wordAt(target)) : -1);

let drag = null;

function press(event) {
  const article = event.target.closest("article");
  if (!article || event.button !== 0) return;
  const last = wordIndex(document.activeElement);
  const wasCurrent = recordOf(article) === editor.record;
  if (!wasCurrent) select(recordOf(article));
  const from = wordIndex(event.target);
  if (from < 0) return;
  event.preventDefault(); // It would select text.
  focusWord(editedWords()[from], { preventScroll: true });
  if (event.shiftKey && wasCurrent && last >= 0) extend(last, from);
  else drag = { from, to: from, label: labelFor(from) };
}

const dragged = () => withMarks(editOf(editor.record), drag.from, drag.to, drag.label);

function move(event) {
  const to = drag ? wordIndex(event.target) : -1;
  if (to < 0 || to === drag.to) return;
  drag.to = to;
  drawEdit(editor.record, dragged());
}

function release() {
  if (!drag) return;
  if (drag.to === drag.from) toggleWord(drag.from);
  else apply(dragged());
  drawEdit(editor.record);
  drag = null;
}

export function startPointer() {
  // A tap comes as these mouse events too, and a swipe does not.
  container.addEventListener("mousedown", press);
  container.addEventListener("mousemove", move);
  addEventListener("mouseup", release);
  container.addEventListener("focusin", ({ target }) => {
    const record = recordOf(target.closest("article"));
    if (record !== editor.record) select(record);
  });
  container.addEventListener("click", ({ target }) => {
    if (!target.matches(".state")) return;
    forget();
    refocus();
  });
}
