export const get = (id) => document.getElementById(id);
export const counted = (number) => number.toLocaleString("en");

/** Children that are strings become text, never markup. */
export function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/** The words of a record's text, which are its only spans. */
export const wordsOf = (text) => [...text.querySelectorAll("span")];
export const wordAt = (target) => target?.closest?.(".text span") ?? null;
