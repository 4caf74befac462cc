// A panel that fills the screen has an entry in the history, so that Back closes it and stays on the page.

/** The same width as in inbox.css. */
export const fillsScreen = () => matchMedia("(max-width: 520px)").matches;

/** Whether the current entry is that of an inbox's panel. */
export const atPanel = ({ id }: Element) => history.state?.belfryInbox === id;

/** Keeps the rest of the state, which belongs to the page's router. */
export function enterPanel(inbox: Element) {
  if (fillsScreen() && !atPanel(inbox)) history.pushState({ ...history.state, belfryInbox: inbox.id }, "");
}

export function leavePanel(inbox: Element) {
  if (atPanel(inbox)) history.back();
}
