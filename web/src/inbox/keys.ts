/** Picks the element that a key leads to, where `back` and `forward` are the arrows of the list's axis. */
export function step<T>(list: T[], at: number, key: string, back: string, forward: string): T | undefined {
  return { [back]: list[at - 1], [forward]: list[at + 1], Home: list[0], End: list.at(-1) }[key];
}

/** Each row's title, or the placeholder of a row that has left. */
const titles = (root: ParentNode) =>
  [...root.querySelectorAll<HTMLElement>(".title, .left")].filter((title) => !title.closest("[inert]"));

/** The place of the row that has the focus, or -1. */
export function focusedRow(root: ShadowRoot): number {
  return titles(root).findLastIndex((title) => title.closest("li")?.contains(root.activeElement));
}

/** Focuses the row at a place, or the last one, or else the selected tab. */
export function focusRow(root: ShadowRoot, at: number) {
  (titles(root)[at] ?? titles(root).at(-1) ?? root.querySelector<HTMLElement>("[aria-selected=true]"))?.focus();
}

/** Moves between rows with the arrow keys, Home and End. */
export function moveInRows(root: ShadowRoot, event: KeyboardEvent) {
  const next = step(titles(root), focusedRow(root), event.key, "ArrowUp", "ArrowDown");
  if (!next) return;
  event.preventDefault();
  next.focus();
}
