// The log: its chain, the succession of its keys, and the editions that it publishes.
import { about, alike, digest, formed, OF_EDITION, readDocument, readReceipt, textOf } from "./reading.js";

export const placeOf = (body) => `${body.week}/r${body.revision}`;
const entryPath = (sequence) => `log/${`${sequence}`.padStart(8, "0")}.json`;

const EDITION_ENTRY = { ...OF_EDITION, manifest_sha256: "digest", "reason?": "string" };
const FORMS = {
  week: EDITION_ENTRY,
  revision: EDITION_ENTRY,
  release: { ...OF_EDITION, path: "release", sha256: "digest" },
  correction: { ...OF_EDITION, tool_ids: ["digest"] },
  key: { key: "digest", acceptance: "string" },
};

export class Log {
  entries = [];
  keys = [];
  published = new Map();

  static async read(files) {
    const log = new Log();
    const catalog = await files.small("catalog.json");
    const listed = files.list("log");
    while (true) {
      const bytes = await files.small(log.nextPath);
      if (!bytes) break;
      await log.#append(bytes);
    }

    const known = new Set(log.entries.map(({ file }) => file));
    for (const path of listed) about(path)(known.has(path), "chain", "is not part of the log");
    const next = about(log.nextPath);
    if (catalog) {
      const { entries } = readDocument("catalog.json", catalog, "catalog", { entries: "count" });
      next(known.size >= entries, "truncated", "is missing, though catalog.json counts it");
    }
    next(
      known.size > 0,
      files.list("weeks").length ? "truncated" : "missing",
      "is missing, so nothing is published",
    );
    const announced = await files.small("keys.json");
    about("keys.json")(announced, "missing", "is missing");
    const { keys } = readDocument("keys.json", announced, "keys", { keys: ["digest"] });
    about("keys.json")(alike(keys, log.keys), "truncated", "does not list the keys that the log does");
    return log;
  }

  get nextPath() {
    return entryPath(this.entries.length + 1);
  }

  ofKind(kind, place) {
    return this.entries.filter((entry) => entry.kind === kind && placeOf(entry) === place);
  }

  expect({ key, since }) {
    if (key)
      about(entryPath(1))(
        this.keys.includes(key),
        "wrong_key",
        `starts a log that your key never signed. Its key is ${this.keys.at(-1)}`,
      );
    if (!since) return;
    const [hash, sequence] = since.split(":").reverse();
    const candidates = sequence ? this.entries.slice(sequence - 1, Number(sequence)) : this.entries;
    const found = candidates.some((entry) => entry.hash === hash);
    about(sequence ? entryPath(sequence) : "log")(
      found,
      "history",
      "is not as you saw it: history was rewritten or shortened",
    );
  }

  async #append(bytes) {
    const file = this.nextPath;
    const demand = about(file);
    demand(this.entries.length < 1e5, "oversized", "is past the limit of 100,000 entries");
    const { said, subjects, signer } = await readReceipt(file, textOf(bytes), "log-entry", {
      kind: "string",
      at: "time",
      sequence: "count",
    });
    const link = {
      previous: { sha256: this.entries.length ? this.entries.at(-1).hash : "".padEnd(64, "0") },
    };
    demand(
      entryPath(said.sequence) === file && alike(subjects, link),
      "chain",
      "does not follow the entry before it",
    );
    if (this.entries.length === 0) this.keys = [signer];
    demand(this.keys.at(-1) === signer, "wrong_key", "is not signed by the key that was in use");
    demand(Object.hasOwn(FORMS, said.kind), "unknown_format", "is of a kind that this page does not know");
    const entry = {
      ...formed(file, said, FORMS[said.kind]),
      file,
      signer,
      receipt: { said, subjects, signer, path: file },
      keys: this.keys,
      hash: await digest(bytes),
    };
    this.entries.push(entry);

    switch (said.kind) {
      case "key": {
        const acceptance = await readReceipt(file, said.acceptance, "key-acceptance", {}, [said.key]);
        demand(
          alike(acceptance.subjects, link) && !this.keys.includes(said.key),
          "chain",
          "hands the log to a key that did not accept it, or was used before",
        );
        this.keys = [...this.keys, said.key];
        break;
      }
      case "week":
      case "revision": {
        const follows =
          said.kind === "week"
            ? said.revision === 1
            : this.published.has(placeOf({ ...said, revision: said.revision - 1 }));
        demand(follows && !this.published.has(placeOf(said)), "chain", "publishes a revision out of turn");
        this.published.set(placeOf(said), entry);
        break;
      }
      default:
        demand(this.published.has(placeOf(said)), "chain", "is about a week that is not published");
    }
  }
}
