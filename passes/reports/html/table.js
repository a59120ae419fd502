// Tables that sort, filter and turn pages, and so stay small however many rows they have.

const collator = new Intl.Collator("en", { numeric: true });

const textColumn = (label, value) => ({ label, value, text: (item) => value(item) ?? "" });

function numberColumn(label, value, unit = "") {
  return { label, value, text: (item) => quantity(value(item), unit), numeric: true };
}

function sortedBy(items, column, direction) {
  const known = items.filter((item) => column.value(item) != null);
  const compare = (a, b) => (isNumber(a) && isNumber(b) ? a - b : collator.compare(a, b));
  known.sort((a, b) => direction * compare(column.value(a), column.value(b)));
  return known.concat(items.filter((item) => column.value(item) == null));
}

/**
 * A column is {label, value, text, cell?, numeric?}; the functions take an item. With `open`,
 * each row starts with a button that calls it. The result's `mark(item)` highlights a row.
 */
function table(columns, items, { open, pageSize = 12 } = {}) {
  if (items.length === 0) return null;
  columns = present(columns);
  let ordered = items;
  let query = "";
  let start = 0;
  let marked = null;
  let lines = new Map();

  const cellTag = (name, column) => (column.numeric ? `${name}.number` : name);
  const headers = columns.map((column, index) =>
    element(cellTag("th", column), button(column.label, () => sort(index))),
  );
  const body = element("tbody");
  const position = element("span.note");
  const turn = (by) => () => draw((start += by * pageSize));
  const previous = button("Previous", turn(-1));
  const next = button("Next", turn(1));
  const filter = element("input");
  Object.assign(filter, { type: "search", placeholder: "Filter", ariaLabel: "Filter the rows" });
  filter.oninput = () => {
    query = filter.value.toLowerCase();
    draw((start = 0));
  };

  function sort(index) {
    const descending = headers[index].ariaSort === "ascending";
    for (const header of headers) header.ariaSort = null;
    headers[index].ariaSort = descending ? "descending" : "ascending";
    ordered = sortedBy(items, columns[index], descending ? -1 : 1);
    draw((start = 0));
  }

  function line(item) {
    const cells = columns.map((column, index) => {
      const content = (column.cell ?? column.text)(item);
      return element(cellTag("td", column), open && index === 0 ? button(content, null) : content);
    });
    return Object.assign(element("tr", cells), { onclick: open ? () => open(item) : null });
  }

  function mark(item) {
    marked = item;
    for (const [each, node] of lines) node.ariaCurrent = each === marked ? "true" : null;
  }

  function draw(first) {
    const matches = (item) =>
      columns.some((column) => column.text(item).toLowerCase().includes(query));
    const shown = query ? ordered.filter(matches) : ordered;
    const end = Math.min(first + pageSize, shown.length);
    lines = new Map(shown.slice(first, end).map((item) => [item, line(item)]));
    fill(body, [...lines.values()]);
    fill(
      position,
      end ? `${first + 1} to ${end} of ${counted(shown.length, "row")}` : "No row matches",
    );
    previous.disabled = first === 0;
    next.disabled = end === shown.length;
    mark(marked);
  }

  draw(0);
  const grid =
    element(open ? "table.opens" : "table", element("thead", element("tr", headers)), body);
  const pager =
    items.length > pageSize && element("div.controls", filter, position, previous, next);
  return Object.assign(element("div", element("div.scroll", grid), pager), { mark });
}
