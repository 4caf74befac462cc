// Runs in every page under test, and looks through shadow roots as a user does.

const all = (selector, root = document) =>
  [...root.querySelectorAll("*")].flatMap((element) => [
    ...(element.matches(selector) && element.checkVisibility({ visibilityProperty: true }) ? [element] : []),
    ...(element.shadowRoot ? all(selector, element.shadowRoot) : []),
  ]);

const visible = (text) =>
  text
    .replace(/[\u2068\u2069]/g, "")
    .replace(/\s+/g, " ")
    .trim();
// biome-ignore lint/performance/useDomNodeTextContent: the tests are about what is rendered
const textOf = (element) => visible(element.innerText);
const nameOf = (element) => visible(element.ariaLabel ?? textOf(element.labels?.[0] ?? element));
const control = (name) => all("a, button, input, select, textarea").find((element) => nameOf(element) === name);

function focused(root = document) {
  return root.activeElement?.shadowRoot ? focused(root.activeElement.shadowRoot) : root.activeElement;
}

/** The middle of a control once it is enabled, is not busy and has stopped moving, or null. */
async function middleOf(name) {
  const element = control(name);
  if (!element || element.disabled || element.closest("[aria-disabled=true], li[aria-busy=true]")) return null;
  element.scrollIntoView({ block: "nearest" });
  const before = element.getBoundingClientRect();
  await new Promise((resolve) => requestAnimationFrame(() => requestAnimationFrame(resolve)));
  const { x, y, width, height } = element.getBoundingClientRect();
  return x === before.x && y === before.y && width ? [x + width / 2, y + height / 2] : null;
}

function choose(name, value) {
  control(name).value = value;
  control(name).dispatchEvent(new Event("change"));
}

async function seriousFindings() {
  const { violations } = await axe.run({ iframes: false, preload: false });
  const serious = violations.filter(({ impact }) => impact === "serious" || impact === "critical");
  return serious.flatMap(({ id, nodes }) => nodes.map((node) => `${id}: ${node.target}: ${node.failureSummary}`));
}

/** The words in the order that they stand in an element's one line of text, from the left. */
function leftToRight(selector, words) {
  const node = [...all(selector)[0].childNodes].find((child) => child.nodeType === Node.TEXT_NODE && child.data.trim());
  const leftOf = (word) => {
    const range = new Range();
    range.setStart(node, node.data.indexOf(word));
    range.setEnd(node, node.data.indexOf(word) + word.length);
    return range.getBoundingClientRect().x;
  };
  return words.toSorted((a, b) => leftOf(a) - leftOf(b));
}

/** Where each line of a list is on the screen. */
const places = () => all("li").map((line) => Math.round(line.getBoundingClientRect().y));

/** The names of the controls that say that they are in a state, such as "saving". */
const inState = (state) => all(`[data-state=${state}]`).map(nameOf);

const texts = (selector) => all(selector).map(textOf);

/** The texts of the elements that lie wholly on the screen. */
const textsInView = (selector) =>
  all(selector)
    .filter((element) => {
      const { top, bottom } = element.getBoundingClientRect();
      return top >= 0 && bottom <= innerHeight;
    })
    .map(textOf);

window.probe = {
  all,
  texts,
  textsInView,
  places,
  inState,
  nameOf,
  leftToRight,
  control,
  middleOf,
  choose,
  seriousFindings,
  focused: () => nameOf(focused()),
};
