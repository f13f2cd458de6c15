// A verified receipt, laid out for reading.
import { element } from "./elements.js";

const LONG_LIST = 12;
/** @type {[RegExp, string][]} */
const TITLES = [
  [/^log\//, "An entry of the log"],
  [/^release\//, "A release"],
  [/manifest$/, "A week’s manifest"],
  [/survey$/, "The survey’s receipt"],
  [/\/(row|guest)\//, "A row of the index"],
];

function laidOut(value) {
  if (value === null || typeof value !== "object") return element("code", String(value));
  const items = Object.entries(value);
  const list = Array.isArray(value)
    ? element("ol", ...value.map((item) => element("li", laidOut(item))))
    : element("dl", ...items.flatMap(([name, item]) => [element("dt", name), element("dd", laidOut(item))]));
  if (!Array.isArray(value) || items.length <= LONG_LIST) return list;
  return element("details", element("summary", `${items.length.toLocaleString("en-US")} items`), list);
}

export async function showReceipts(box, publication) {
  const address = location.hash.slice(1);
  const receipts = await publication.receipts(address);
  if (receipts.length === 0) throw new Error("This address names no receipt of this publication.");
  const title = TITLES.find(([pattern]) => pattern.test(address))[1];
  box.replaceChildren(
    ...receipts.map(({ said, subjects, signer, path }) => {
      const file = Object.assign(element("a", path), { href: path });
      const card = element(
        "article",
        element("h2", title),
        element(
          "p",
          "Its signature holds. It is signed by ",
          element("code", signer),
          ", and stored in ",
          file,
          ".",
        ),
        element("h3", "What it says"),
        laidOut(said),
        ...(Object.keys(subjects).length
          ? [element("h3", "What it vouches for, by hash"), laidOut(subjects)]
          : []),
      );
      return Object.assign(card, { className: "card" });
    }),
  );
}
