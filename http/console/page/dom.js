// Views describe the page as values, and `render` makes the document match. Nodes are kept where
// they can be, so that a refresh leaves focus, selection and typing alone. No string is ever
// parsed as markup.

/** @typedef {Record<string, string | number | boolean | null | undefined | ((event: Event) => unknown)>} Props */
/** @typedef {{tag: string, props: Props, children: (Tag | string)[]}} Tag */
/** @typedef {Tag | string | number | false | null | undefined} Leaf */
/** @typedef {Leaf | Leaf[] | (Leaf | Leaf[])[]} Content */

/** What each element was last given. @type {WeakMap<Node, Props>} */
const applied = new WeakMap();

/** @param {Content[]} content @returns {(Tag | string)[]} */
function flatten(content) {
  return content.flat(2).flatMap((each) => {
    if (each === false || each === null || each === undefined || each === "") return [];
    return typeof each === "number" ? String(each) : each;
  });
}

/**
 * Describes an element, such as `h("a.button", {href}, "Open")`. Props that start with `on` are
 * handlers. An element whose `data-key` changes is made anew.
 * @param {string} selector @param {Props} props @param {...Content} content @returns {Tag}
 */
export function h(selector, props = {}, ...content) {
  const [tag = "div", ...classes] = selector.split(".");
  return { tag, props: { class: classes.join(" ") || null, ...props }, children: flatten(content) };
}

/** @param {Element} element @param {Props} props */
function apply(element, props) {
  const before = applied.get(element) ?? {};
  for (const name of Object.keys({ ...before, ...props })) {
    const value = props[name];
    if (value === before[name]) continue;
    if (name.startsWith("on")) Reflect.set(element, name, value ?? null);
    else if (value === false || value === null || value === undefined) element.removeAttribute(name);
    else element.setAttribute(name, value === true ? "" : String(value));
  }
  applied.set(element, props);
}

/** @param {Element} parent @param {Tag | string} wanted @returns {Element | Text} */
function create(parent, wanted) {
  if (typeof wanted === "string") return document.createTextNode("");
  const space = wanted.tag === "svg" ? "http://www.w3.org/2000/svg" : parent.namespaceURI;
  return document.createElementNS(space, wanted.tag);
}

/** @param {Node} node @param {Tag | string} wanted */
function fits(node, wanted) {
  if (typeof wanted === "string") return node instanceof Text;
  const sameKey = applied.get(node)?.["data-key"] === wanted.props["data-key"];
  return node instanceof Element && node.localName === wanted.tag && sameKey;
}

/** @param {Element} parent @param {Content} content */
export function render(parent, content) {
  const children = flatten([content]);
  children.forEach((wanted, index) => {
    const present = parent.childNodes[index];
    const node = present && fits(present, wanted) ? present : create(parent, wanted);
    if (typeof wanted === "string") {
      if (node.nodeValue !== wanted) node.nodeValue = wanted;
    } else if (node instanceof Element) {
      apply(node, wanted.props);
      render(node, wanted.children);
    }
    if (!present) parent.append(node);
    else if (node !== present) present.replaceWith(node);
  });
  while (parent.childNodes.length > children.length) parent.lastChild?.remove();
}

/** @param {string} id */
export function byId(id) {
  const element = document.getElementById(id);
  if (!element) throw new Error(`the page has no element #${id}`);
  return element;
}

/** Makes a form's submit handler, which is given the fields that are filled in.
 * @param {(fields: Record<string, string>) => unknown} use @returns {(event: Event) => void} */
export function withFields(use) {
  return (event) => {
    event.preventDefault();
    const entries = [...new FormData(/** @type {HTMLFormElement} */ (event.currentTarget))];
    const trimmed = entries.map(([name, value]) => [name, String(value).trim()]);
    use(Object.fromEntries(trimmed.filter(([, value]) => value)));
  };
}
