// What a page does when scripts are on: Verify, the index's sorting and filter, receipts and the walk-through.
import { compare } from "./compare.js";
import { element } from "./elements.js";
import { fetcher } from "./fetching.js";
import { Publication } from "./publication.js";
import { Refused } from "./reading.js";
import { showReceipts } from "./receipt.js";
import { enhanceIndex } from "./table.js";
import { enhanceWalk } from "./walk.js";

const form = document.forms.namedItem("verify");
const [verdict, main, filters, receipt, walk] = ["verdict", "main", "filters", "receipt", "walk"].map((id) =>
  document.getElementById(id),
);
const NOT_CHECKED =
  "Not checked: sentences without a number, links, styles, the shapes and axes of charts, badges, commands " +
  "to copy, the operator’s address and the downloads. The commands check those. Counts that have no rows " +
  "are signed and add up, but cannot be redone. This script comes from the same host as the page.";
const counted = (n, one, many = `${one}s`) => `${n.toLocaleString("en-US")} ${n === 1 ? one : many}`;

function show(state, ...blocks) {
  verdict.dataset.state = state;
  verdict.replaceChildren(...blocks.map((block) => (Array.isArray(block) ? element("p", ...block) : block)));
  if (!receipt) verdict.scrollIntoView({ block: "nearest" });
}

function expectations() {
  const [key, since] = [form.key, form.since].map((input) => input.value.trim().toLowerCase());
  if (!/^([0-9a-f]{64})?$/.test(key)) throw new Error("A key is 64 hex digits.");
  if (!/^(([1-9]\d*:)?[0-9a-f]{64})?$/.test(since))
    throw new Error("Give the entry as an earlier check showed it: NUMBER:HASH.");
  return { key, since };
}

async function verifyPage() {
  if (!globalThis.crypto?.subtle) throw new Error("Browsers check signatures only on HTTPS or on localhost.");
  const { key, since } = expectations();
  const publication = await Publication.open(fetcher(new URL("..", import.meta.url)), { key, since });
  const inFull = form.everything.checked
    ? publication.places
    : main.dataset.inFull.split(" ").filter(Boolean);
  for (const [done, place] of inFull.entries()) {
    if (inFull.length > 1) show("working", [`Checking week ${done + 1} of ${inFull.length}…`]);
    await publication.checkInFull(place);
  }
  const written = [verdict, receipt, filters?.querySelector("output"), walk?.querySelector("output")];
  const values = await compare(main, publication, written);
  if (receipt) await showReceipts(receipt, publication);
  const { checked, summaries } = publication;
  const lines = [
    `the log: ${counted(checked.entries, "signed entry", "signed entries")}${since ? ", with the one that you saw" : ""}`,
    checked.editions &&
      `${counted(checked.editions, "week")} in full: the hashes of ${counted(checked.files, "file")}, ${counted(checked.rows, "row")} with their scores and receipts, and each figure from its rows`,
    summaries && `the signed figures of ${counted(summaries, "week")}, without their rows`,
    checked.named_rows && `${counted(checked.named_rows, "named row")}, each from its salt`,
    [
      checked.releases && counted(checked.releases, "release"),
      checked.corrections && counted(checked.corrections, "correction"),
    ]
      .filter(Boolean)
      .join(" and "),
    values && `${counted(values, "value")} shown on this page, each number under its own labels`,
  ];
  show(
    "verified",
    ["✓ Verified"],
    element(
      "ul",
      ...lines.filter(Boolean).map((line) => element("li", line[0].toUpperCase() + line.slice(1))),
    ),
    ...signatures(publication),
    [
      key
        ? "Your key is one of the log’s keys, each of which handed over to the next."
        : "The signer was not pinned: to know whose key this is, give one that you trust under Options.",
    ],
    ["Newest entry: ", element("code", publication.head)],
    [NOT_CHECKED],
  );
}

/** After a rotation, older weeks are still signed by the key of their time. */
function signatures({ log, signers }) {
  const newest = log.keys.at(-1);
  const older = Map.groupBy(
    [...signers.keys()].filter((place) => signers.get(place) !== newest).sort(),
    (place) => signers.get(place),
  );
  if (older.size === 0) return [["Signed by ", element("code", newest), "."]];
  const span = (places) =>
    (places.length > 1 ? `${places[0]} to ${places.at(-1)}` : places[0]).replaceAll("/r1", "");
  return [
    ...[...older].map(([key, places]) => [
      `${span(places)}: signed by `,
      element("code", key),
      ", an earlier key.",
    ]),
    ["The key in use now is ", element("code", newest), "."],
  ];
}

form.addEventListener("submit", async (event) => {
  event.preventDefault();
  if (verdict.dataset.state === "working") return;
  receipt?.replaceChildren();
  show("working", ["Checking…"]);
  try {
    await verifyPage();
  } catch (error) {
    if (error instanceof Refused) show("refused", ["✗ Refused"], [error.message], [error.advice]);
    else show("unchecked", ["Nothing was verified"], [error.message]);
  }
});

document.querySelector("#verify-help").textContent = "Your browser tests its signatures and redoes its sums.";
for (const control of form.querySelectorAll("[hidden]")) control.removeAttribute("hidden");
enhanceIndex(document.querySelector("#index-table"), filters);
enhanceWalk(walk);
if (receipt) {
  addEventListener("hashchange", () => location.reload());
  form.requestSubmit();
}
