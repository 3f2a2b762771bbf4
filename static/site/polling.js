// A part of a page that polls replaces itself. This keeps the reader's place in it.

const polls = (element) => element.matches('[hx-trigger^="every"]');

/** What an element is, in terms that also fit the one that will replace it, even if rows come or go. */
function nameOf(element) {
  const attributes = ["id", "href", "name", "aria-label"].map((name) => element.getAttribute(name));
  return JSON.stringify([element.tagName, element.parentElement.closest("[id]")?.id, element.form?.getAttribute("action"), attributes]);
}

const namesakes = (tag, name) => [...document.body.getElementsByTagName(tag)].filter((other) => nameOf(other) === name);

/** Gives a function that calls `restore` with the element's successor, if it has one by then. */
function follow(element, restore) {
  const name = nameOf(element);
  const index = namesakes(element.tagName, name).indexOf(element);
  return () => {
    const successor = !element.isConnected && namesakes(element.tagName, name)[index];
    if (successor) restore(successor);
  };
}

function restorersOf(element) {
  const { open, scrollLeft, scrollTop, value, selectionStart, selectionEnd } = element;
  const restorers = [];
  if (element.matches("details")) restorers.push((successor) => (successor.open = open));
  if (scrollLeft || scrollTop) restorers.push((successor) => successor.scrollTo(scrollLeft, scrollTop));
  if (element.matches("input:not([type=hidden], [type=file], [type=checkbox], [type=radio]), textarea") && value !== element.defaultValue) {
    restorers.push((successor) => (successor.value = value));
  }
  if (element === document.activeElement) {
    restorers.push((successor) => {
      successor.focus({ preventScroll: true });
      if (selectionStart != null) successor.setSelectionRange(selectionStart, selectionEnd);
    });
  }
  return restorers.map((restore) => follow(element, restore));
}

/** A selection, a press or an open menu cannot be carried over, so the next poll has its turn. */
function isInUse(part) {
  const selection = getSelection();
  const using = CSS.supports("selector(:open)") ? ":active, select:open" : ":active";
  return (!selection.isCollapsed && selection.containsNode(part, true)) || part.querySelector(using);
}

let pending = [];

document.addEventListener("htmx:beforeSwap", ({ target, detail }) => {
  pending = [];
  if (!polls(detail.requestConfig.elt) || !detail.shouldSwap) return;
  if (isInUse(target)) return void (detail.shouldSwap = false);
  // The whole page, since a reply can also replace parts elsewhere in it.
  pending = [...document.body.querySelectorAll("*")].flatMap(restorersOf);
  const [x, y] = [scrollX, scrollY];
  pending.push(() => scrollY === y || scrollTo(x, y));
}, true);

document.addEventListener("htmx:afterSwap", () => pending.splice(0).forEach((restore) => restore()));
