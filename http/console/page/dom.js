// Views describe the page as values, and `render` makes the document match. Nodes are kept where
// they can be, so that a refresh leaves focus, selection and typing alone. No string is ever
// parsed as markup.

/** @typedef {Record<string, string | number | boolean | null | undefined | ((event: Event) => unknown)>} Props */
/** @typedef {{tag: string, key: string, props: Props, children: (Tag | string)[]}} Tag */
/** @typedef {Tag | string | number | false | null | undefined} Leaf */
/** @typedef {Leaf | Leaf[] | (Leaf | Leaf[])[]} Content */

/** What each element was last made to match. @type {WeakMap<Node, Tag>} */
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
 * handlers. Among its siblings an element is known by its `data-key`, or else by its `href`, or else
 * by its selector; it never turns into one that is known otherwise. One with `data-follow` stays
 * scrolled to its end as it grows, unless the user has scrolled away.
 * @param {string} selector @param {Props} props @param {...Content} content @returns {Tag}
 */
export function h(selector, props = {}, ...content) {
  const [tag = "div", ...classes] = selector.split(".");
  const key = `${tag} ${props["data-key"] ?? props.href ?? selector}`;
  return { tag, key, props: { class: classes.join(" ") || null, ...props }, children: flatten(content) };
}

/** @param {Element} element @param {Props} props */
function apply(element, props) {
  const before = applied.get(element)?.props ?? {};
  for (const name of Object.keys({ ...before, ...props })) {
    const value = props[name];
    if (value === before[name]) continue;
    if (name.startsWith("on")) Reflect.set(element, name, value ?? null);
    // A field that has been used ignores its attributes.
    else if (name === "value" || name === "selected") Reflect.set(element, name, value ?? "");
    else if (value === false || value === null || value === undefined) element.removeAttribute(name);
    else element.setAttribute(name, value === true ? "" : String(value));
  }
}

/** @param {Element} parent @param {Tag | string} wanted @returns {ChildNode} */
function create(parent, wanted) {
  if (typeof wanted === "string") return document.createTextNode("");
  const space = wanted.tag === "svg" ? "http://www.w3.org/2000/svg" : parent.namespaceURI;
  return document.createElementNS(space, wanted.tag);
}

/** @param {Element} box */
export function isAtEnd(box) {
  return box.scrollHeight - box.scrollTop - box.clientHeight < 8;
}

/** @param {ChildNode} node @param {Tag | string} wanted */
function update(node, wanted) {
  if (typeof wanted === "string") {
    if (!(node instanceof Text) || node.data === wanted) return;
    if (wanted.startsWith(node.data)) node.appendData(wanted.slice(node.length));
    else node.data = wanted;
  } else if (node instanceof Element) {
    const follows = wanted.props["data-follow"] && isAtEnd(node);
    apply(node, wanted.props);
    applied.set(node, wanted);
    render(node, wanted.children);
    if (follows) node.scrollTop = node.scrollHeight;
  }
}

/** Pairs each child with its node, and removes the nodes that are left over.
 * @param {Element} parent @param {(Tag | string)[]} children */
function pair(parent, children) {
  const spare = Map.groupBy([...parent.childNodes], (node) => applied.get(node)?.key);
  const pairs = children.map((wanted) => {
    const present = spare.get(typeof wanted === "string" ? undefined : wanted.key)?.shift();
    return { wanted, node: present ?? create(parent, wanted) };
  });
  for (const node of [...spare.values()].flat()) node.remove();
  return pairs;
}

/** @param {Element} parent @param {Content} content */
export function render(parent, content) {
  const pairs = pair(parent, flatten([content]));
  let place = parent.firstChild;
  for (const { node, wanted } of pairs) {
    // Moving a node would take the focus from it, so the others move around that one.
    if (node === place || node.contains(document.activeElement)) place = node.nextSibling;
    else parent.insertBefore(node, place);
    update(node, wanted);
  }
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
