// Sorting and filtering the index. Rows are only moved and hidden, so Verify still sees every one.

export function enhanceIndex(table, filters) {
  if (!table) return;
  const body = table.tBodies[0];
  const rows = [...body.rows];
  const guests = [...document.querySelectorAll("#guest-table tbody tr")];
  const everyRow = [...rows, ...guests];
  const [search, kind, count] = ["input", "select", "output"].map((tag) => filters.querySelector(tag));

  function filter() {
    // People paste a repository's address, in any of its spellings.
    const address =
      /^(?:\w+:\/\/[^/]+\/|git@[^:]+:|[\w-]+\.[\w.-]+\/(?=.+\/.))([^/]+\/[^/?#]+?)(?:\.git)?(?:[/?#].*)?$/;
    const wanted = search.value.trim().toLowerCase().replace(address, "$1");
    for (const row of everyRow) {
      const found =
        row.dataset.id.startsWith(wanted) ||
        (row.matches(".named") && row.cells[0].textContent.includes(wanted));
      row.hidden = !found || (kind.value !== "" && !row.classList.contains(kind.value));
    }
    const visible = (among) => among.filter((row) => !row.hidden).length;
    const below = guests.length
      ? `, and ${visible(guests)} of ${guests.length} outside the cohort, below`
      : "";
    count.value = `${visible(rows)} of ${rows.length} rows${below}`;
  }

  // A row without a number comes last in both directions: it is neither the best nor the worst.
  function sortKey(row, column) {
    if (column === 0) return { last: !row.matches(".named"), value: row.cells[0].textContent };
    const value = row.matches(".not_observable")
      ? NaN
      : Number(row.cells[column].textContent.replaceAll(",", ""));
    return { last: Number.isNaN(value), value };
  }

  function sortBy(head) {
    const direction = head.getAttribute("aria-sort") === "ascending" ? -1 : 1;
    table.querySelector("[aria-sort]")?.removeAttribute("aria-sort");
    head.setAttribute("aria-sort", direction === 1 ? "ascending" : "descending");
    const keyed = rows.map((row) => ({ row, ...sortKey(row, head.cellIndex) }));
    keyed.sort(
      (a, b) =>
        Number(a.last) - Number(b.last) ||
        direction * (Number(a.value > b.value) - Number(a.value < b.value)),
    );
    for (const { row } of keyed) body.append(row);
  }

  for (const head of table.querySelectorAll("thead th:has([data-label]), thead th:first-child")) {
    const button = document.createElement("button");
    button.append(...head.childNodes);
    button.addEventListener("click", () => sortBy(head));
    head.append(button);
  }
  filters.addEventListener("input", filter);
  // After Back, a browser fills the controls in again only once the page has loaded.
  addEventListener("pageshow", () => setTimeout(filter));
  filters.hidden = false;
  filter();
}
