// A publication as the browser verifies it. Nothing gets into `facts` that has not been checked.
import { Edition } from "./edition.js";
import { Log, placeOf } from "./log.js";
import { about, alike, digest, keyedHash, OF_EDITION, readReceipt, textOf } from "./reading.js";
import { ROW, redoScore, valuesOf } from "./sums.js";

const IDENTITY = { name: "text", key: "text", salt: "digest" };
const NAMES = {
  names: [
    { name: "string", key: "string", rows: [{ ...OF_EDITION, ...IDENTITY, guest: "count", row: ROW }] },
  ],
};
const FINDING = { tool: "text", file: "text", ordinal: "count", tool_id: "digest", reading: "reading" };
const RELEASE = {
  ...OF_EDITION,
  "week_salt?": "digest",
  repositories: [{ ...IDENTITY, id: "digest", findings: [FINDING] }],
};
const UPDATE = { tool_id: "digest", disputed: "count", "fixed?": "string", "statement?": "string" };
const DISCLOSURE = { counts: { "*": "count" }, updates: [UPDATE] };
const NO_NEWS = { counts: { notified: 0, in_dispute: 0, fixed: 0, released: 0 }, updates: [] };

export class Publication {
  checked = { entries: 0, editions: 0, files: 0, rows: 0, named_rows: 0, releases: 0, corrections: 0 };
  summaries = 0;
  signers = new Map(); // the key that signed each edition that was looked at
  #facts = { log: {}, releases: {}, names: [], disclosure: NO_NEWS };
  #receipts = { release: {} };
  #editions = new Map();
  #covered = new Set();

  static async open(files, expected) {
    const publication = new Publication();
    await publication.#open(files, expected);
    return publication;
  }

  get places() {
    return [...this.log.published.keys()];
  }

  get head() {
    const { sequence, hash } = this.log.entries.at(-1);
    return `${sequence}:${hash}`;
  }

  async checkInFull(place) {
    const edition = this.#edition(place);
    const facts = await edition.inFull();
    const { surveyed, accused } = edition;
    const standing = this.#standing(place, edition);
    const { fields } = edition.layout;
    const named = this.#facts.names.flatMap(({ rows }) => rows).filter((row) => placeOf(row) === place);
    const published = new Map(facts.rows.map((row) => [row.id, valuesOf(row, fields)]));
    for (const { week, name, salt, guest, row } of named) {
      const demand = (holds, fault) => about("names.json")(holds, "name", `has a row of ${week} ${fault}`);
      demand((await keyedHash(salt, "repo", name)) === row.id, "with a name that its salt does not give");
      demand(alike(published.get(row.id), guest ? null : valuesOf(row, fields)), "that is not as published");
      redoScore("names.json", row, facts.figures.methods.index.name);
    }
    const [releases, corrections] = ["release", "correction"].map((kind) => this.log.ofKind(kind, place));
    for (const entry of releases) await this.#checkRelease(entry, surveyed, accused, standing.withdrawn);
    for (const { file, tool_ids } of corrections) {
      const held = tool_ids.every((id) => Object.values(accused).some((ids) => ids.has(id)));
      about(file)(held, "finding", "withdraws a finding that the week's survey does not hold");
    }

    this.#editions.set(place, {
      ...facts,
      named: Object.fromEntries(named.filter(({ guest }) => !guest).map((row) => [row.row.id, row])),
      guests: named.filter(({ guest }) => guest),
      ...standing,
    });
    for (const path of [...edition.paths, ...releases.map((entry) => entry.path)]) this.#covered.add(path);
    const counts = {
      files: edition.paths,
      rows: facts.rows,
      named_rows: named,
      releases,
      corrections,
      editions: [edition],
    };
    for (const [what, items] of Object.entries(counts)) this.checked[what] += items.length;
  }

  /** After every edition is checked in full: the signed folders hold nothing else. */
  checkNothingElse() {
    const stray = ["weeks", "releases"].flatMap(this.files.list).find((path) => !this.#covered.has(path));
    if (!stray) return;
    const inEdition = this.places.some((place) => stray.startsWith(`weeks/${place}/`));
    about(stray)(false, inEdition ? "extra" : "unlogged", "is not listed by any manifest or log entry");
  }

  /** The value at a place such as `2026-W10/r1/figures/funnel/selected` or `log/3/at`. */
  async valueAt(place) {
    const steps = place.split("/").map(decodeURIComponent);
    if (steps[0] === "unpublished") return this.log.published.has(`${steps[1]}/r1`) ? null : steps[1];
    let value = this.#facts;
    if (!Object.hasOwn(value, steps[0])) {
      const edition = steps.splice(0, 2).join("/");
      if (!this.#editions.has(edition)) {
        const opened = this.#edition(edition);
        this.#editions.set(edition, { ...(await opened.summary()), ...this.#standing(edition, opened) });
        this.summaries += 1;
      }
      value = this.#editions.get(edition);
    }
    return steps.reduce((parent, step) => parent?.[step], value);
  }

  /** The receipts at an address such as `log/3`, `release/5`, `2026-W10/r1/manifest` or `2026-W10/r1/row/ID`. */
  async receipts(address) {
    const [, kind, sequence] = /^(log|release)\/(\d+)$/.exec(address) ?? [];
    const entry = this.log.entries[Number(sequence) - 1];
    if (kind === "log") return entry ? [entry.receipt] : [];
    if (entry?.kind === "release") {
      await this.checkInFull(placeOf(entry));
      return [this.#receipts.release[sequence]];
    }
    const [, place, what, id] =
      /^([^/]+\/r\d+)\/(manifest|survey|row|guest)(?:\/([0-9a-f]{8,64}))?$/.exec(address) ?? [];
    if (!this.log.published.has(place) || /^(row|guest)$/.test(what) !== Boolean(id)) return [];
    await this.checkInFull(place);
    if (what !== "guest") return this.#edition(place).receipts(what, id);
    // A guest is in no manifest. Its row is signed as a part of names.json.
    const guests = this.#editions.get(place).guests.filter(({ row }) => row.id.startsWith(id));
    return guests.map((said) => ({ said, subjects: {}, signer: this.log.keys.at(-1), path: "names.json" }));
  }

  /** What the log says of an edition since it was signed. */
  #standing(place, edition) {
    const entry = this.log.published.get(place);
    this.signers.set(place, edition.signer);
    return {
      withdrawn: [...new Set(this.log.ofKind("correction", place).flatMap(({ tool_ids }) => tool_ids))],
      replaced: this.log.published.has(placeOf({ ...entry, revision: entry.revision + 1 })),
      reason: entry.reason,
    };
  }

  async #open(files, expected) {
    this.files = files;
    // These two are read before the log, which is written first.
    const [names, news] = [await files.large("names.json"), await files.large("disclosure.json")];
    this.log = await Log.read(files);
    this.log.expect(expected);
    this.checked.entries = this.log.entries.length;
    for (const entry of this.log.entries) this.#facts.log[entry.sequence] = entry;
    if (names) this.#facts.names = (await this.#readCurrent("names", names, NAMES)).names;
    about("names.json")(
      this.#facts.names.every(({ rows }) => rows.every((row) => this.log.published.has(placeOf(row)))),
      "name",
      "has a row of an unpublished week",
    );
    if (news) this.#facts.disclosure = await this.#readCurrent("disclosure", news, DISCLOSURE);
  }

  /** The log does not pin such a file, so only the key in use can vouch for it. */
  async #readCurrent(kind, bytes, form) {
    const path = `${kind}.json`;
    const { said, signer } = await readReceipt(path, textOf(bytes), kind, form, this.log.keys);
    about(path)(signer === this.log.keys.at(-1), "stale_names", "is signed by a key that is retired");
    return said;
  }

  #edition(place) {
    about(`weeks/${place}`)(this.log.published.has(place), "unlogged", "is on this page, but not in the log");
    return new Edition(this.files, this.log.published.get(place));
  }

  async #checkRelease(entry, surveyed, accused, withdrawn) {
    const [folder, demand] = [`releases/${placeOf(entry)}/`, about(entry.path)];
    const inFolder =
      entry.path.startsWith(folder) && /^(week|[0-9a-f]{64})\.json$/.test(entry.path.slice(folder.length));
    about(entry.file)(inFolder, "malformed", "puts a release outside its week's folder");
    const bytes = await this.files.large(entry.path);
    demand(bytes, "missing", "is missing");
    demand((await digest(bytes)) === entry.sha256, "hash", "does not have the hash that the log gives");
    const receipt = await readReceipt(entry.path, textOf(bytes), "release", RELEASE, entry.keys);
    const said = structuredClone(receipt.said);
    const updates = new Map(this.#facts.disclosure.updates.map((update) => [update.tool_id, update]));
    demand(placeOf(said) === placeOf(entry), "name", "belongs to another week or revision");
    for (const repository of said.repositories) {
      const salt = said.week_salt ? await keyedHash(said.week_salt, "salt", repository.key) : repository.salt;
      const id = await keyedHash(salt, "repo", repository.name);
      demand(
        salt === repository.salt && id === repository.id && surveyed.has(id),
        "name",
        "has a name that its salt does not give",
      );
      for (const finding of repository.findings) {
        const toolId = await keyedHash(salt, "tool", finding.file, finding.tool, `${finding.ordinal}`);
        demand(
          toolId === finding.tool_id && accused[finding.reading].has(toolId),
          "finding",
          "has a finding that the week's survey does not hold",
        );
        const { disputed, fixed, statement } = updates.get(toolId) ?? finding;
        Object.assign(finding, { disputed, fixed, statement, withdrawn: withdrawn.includes(toolId) });
      }
    }
    this.#facts.releases[entry.sequence] = said;
    this.#receipts.release[entry.sequence] = { ...receipt, path: entry.path };
  }
}
