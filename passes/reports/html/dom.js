// The page's elements. Text enters only as text nodes, so a name is never markup.

const present = (children) => children.flat(Infinity).filter((child) => child);

/** `tag` is as in "div.card". Children are nodes, strings or lists; empty ones are left out. */
function element(tag, ...children) {
  const [name, ...classes] = tag.split(".");
  const node = document.createElement(name);
  node.classList.add(...classes);
  node.append(...present(children));
  return node;
}

const fill = (node, ...children) => node.replaceChildren(...present(children));

function button(label, onclick) {
  return Object.assign(element("button", label), { type: "button", onclick });
}

/** A labelled list of choices. `onChoice` gets an index. */
function chooser(label, names, chosen, onChoice) {
  const select = element("select", names.map((name) => element("option", name)));
  select.selectedIndex = chosen;
  select.onchange = () => onChoice(select.selectedIndex);
  return element("label", label, select);
}

/** What `draw` makes of an index into `names`, under a choice if there are several. */
function switcher(label, names, draw) {
  const first = names.length > 0 && draw(0);
  if (!first || names.length === 1) return first;
  const holder = element("div.page", first);
  const choose = (index) => fill(holder, draw(index));
  return [element("div.controls", chooser(label, names, 0, choose)), holder];
}

/** Nothing if it has no content, so that no page has an empty chart. */
function card(title, note, ...content) {
  if (present(content).length === 0) return null;
  return element("section.card", element("h2", title), note && element("p.note", note), content);
}

/** Side by side where the window is wide enough. */
function row(...cards) {
  return present(cards).length > 0 && element("div.row", cards);
}

function bullets(sentences) {
  return sentences?.length > 0 && element("ul", sentences.map((text) => element("li", text)));
}

/** Pairs of a label and its text; those without a text are left out. */
function facts(pairs) {
  const known = present(pairs.map((pair) => pair && pair[1] && pair[1] !== "–" && { pair }));
  return (
    known.length > 0 &&
    element("dl", known.map(({ pair }) => [element("dt", pair[0]), element("dd", pair[1])]))
  );
}

/** Headline figures: {label, value, unit, note}. */
function tiles(figures) {
  const tile = ({ label, value, unit, note }) =>
    isNumber(value) &&
    element(
      "div.tile",
      element("div.label", label),
      element("div.value", quantity(value, unit)),
      present([note]).map((line) => element("div.note", line)),
    );
  const shown = present(present(figures).map(tile));
  // More than a row holds make two even rows.
  if (shown.length > 7) {
    const basis = `max(140px, ${100 / Math.ceil(shown.length / 2)}% - 14px)`;
    for (const each of shown) each.style.flexBasis = basis;
  }
  return element("div.tiles", shown);
}

function banner(kind, title, details) {
  const line = present(details).join(" · ");
  const note = line && element("p.note", line);
  return element("header", element("p.kind", kind), element("h1", title), note);
}

function warning(title, text) {
  return element("p.warning", element("strong", `${title}. `), text);
}

const tooltip = element("div.tooltip");

/** `lines` are a title and then pairs, as `facts` takes them. None hides the tooltip. */
function showTooltip(event, lines) {
  tooltip.hidden = !lines;
  if (!lines) return;
  fill(tooltip, element("strong", lines[0]), facts(lines.slice(1)));
  const gap = 14;
  const place = (at, size, room) =>
    Math.max(0, at + gap + size > room ? at - gap - size : at + gap);
  const { clientWidth, clientHeight } = document.documentElement;
  tooltip.style.left = `${place(event.clientX, tooltip.offsetWidth, clientWidth)}px`;
  tooltip.style.top = `${place(event.clientY, tooltip.offsetHeight, clientHeight)}px`;
}
