// Builds elements. A string always becomes a text node, never markup.

// el("p.quiet", "text", child) skips children that are false or missing.
export function el(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  if (classes.length) element.classList.add(...classes);
  element.append(...children.filter(Boolean));
  return element;
}

export function svg(tag, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}

// fill leaves alone what has not changed, so that text can be selected.
export function fill(id, children) {
  const element = document.getElementById(id);
  const next = element.cloneNode();
  next.append(...children.filter(Boolean));
  if (!next.isEqualNode(element)) element.replaceChildren(...next.childNodes);
}
