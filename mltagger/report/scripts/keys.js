// The review page's keys. review.html lists them.
import { wordAt } from "./dom.js";
import {
  accept, clearWords, editedWords, editor, extend, forget, nextPen, pressDigit, refocus, step,
  toggleWord, undoLast,
} from "./editor.js";
import { wordIndex } from "./pointer.js";
import { focusWord, wordAfterKey } from "./words.js";

const anywhere = {
  Enter: accept,
  a: accept,
  j: () => step(1),
  k: () => step(-1),
  c: clearWords,
  l: nextPen,
  u: undoLast,
  Delete: forget,
};

function onWord({ key, shiftKey, target }) {
  const index = wordIndex(target);
  if (index < 0) return null;
  if (key === " ") return () => toggleWord(index);
  const next = wordAfterKey(target, key);
  if (!next) return { ArrowDown: anywhere.j, ArrowUp: anywhere.k }[key];
  return () => {
    if (shiftKey) extend(index, editedWords().indexOf(next));
    focusWord(next);
  };
}

function actionFor(event) {
  const { key, target } = event;
  if (target.matches("input, select") || event.altKey) return null;
  if (event.ctrlKey || event.metaKey) return key === "z" ? undoLast : null;
  if (!editor.record || (key === "Enter" && target.matches("button, summary"))) return null;
  if (/^\d$/.test(key)) return () => pressDigit(Number(key));
  if (!wordAt(target) && (key === "ArrowLeft" || key === "ArrowRight")) return refocus;
  return onWord(event) ?? anywhere[key.length === 1 ? key.toLowerCase() : key];
}

export function startKeys() {
  document.addEventListener("keydown", (event) => {
    const action = actionFor(event);
    if (!action) return;
    event.preventDefault();
    // A key held down must not accept records that nobody has read.
    if (!(event.repeat && action === accept)) action();
  });
}
