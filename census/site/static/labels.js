// Tying a number to what stands round it. The labels that govern it must spell out its place, step by step.

// These steps only say in which document a value is. They, and the positions in lists, need no label.
const UNSAID = new Set(
  "figures survey index survey_counts funnel breakdowns rows row guests names files log counts".split(" "),
);
export const EDITION = /^\d{4}-W\d{2}\/r\d+/;

const spelled = (steps) =>
  [...new Set(steps.filter((step) => step && !UNSAID.has(step) && !/^\d+$/.test(step)))].sort().join("/");

function columnHead(cell) {
  const byColumn = (row) => [...(row?.cells ?? [])].flatMap((one) => Array(one.colSpan).fill(one));
  return byColumn(cell.closest("table").tHead?.rows[0])[byColumn(cell.parentElement).indexOf(cell)];
}

/** The labels of its term, of its row, column and table, and of the headings of all that it is in. */
export function labelsOf(element) {
  const holders = [];
  for (let outer = element.parentElement; outer; outer = outer.parentElement) {
    holders.push(...outer.querySelectorAll(":scope > :is(h2, h3, h4, figcaption)"));
    if (outer.matches("dd")) holders.push(outer.previousElementSibling);
    if (outer.matches("td, th")) {
      const first = outer.parentElement.cells[0];
      holders.push(first, columnHead(first), columnHead(outer));
    }
  }
  return holders.flatMap((holder) => [...(holder?.querySelectorAll("[data-label]") ?? [])]);
}

export const announce = (labels, place) =>
  spelled(labels.flatMap(({ dataset }) => dataset.label.split("~")[0].split("/"))) ===
  spelled(place.replace(EDITION, "").split("/").map(decodeURIComponent));

/** The edition that the heading of its row names, or else the heading of the page. */
export function editionOf(element) {
  const name = '[data-as="edition"][data-is$="/figures"]';
  const heading = element.closest("tr")?.cells[0].querySelector(name) ?? document.querySelector(`h1 ${name}`);
  return heading && EDITION.exec(heading.dataset.is)?.[0];
}

/** Whether all the values in a group come from one item of each of these lists. */
export function ofOneItem(group, lists) {
  const items = new Map();
  return [...group.querySelectorAll("[data-is]")].every(({ dataset }) =>
    dataset.is.split("/").every((step, n, steps) => {
      if (!lists.includes(steps[n - 1])) return true;
      if (!items.has(steps[n - 1])) items.set(steps[n - 1], step);
      return items.get(steps[n - 1]) === step;
    }),
  );
}
