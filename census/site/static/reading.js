// Opening a stranger's bytes: strict JSON, forms, hashes and DSSE signatures, with WebCrypto alone.

export class Refused extends Error {
  constructor(code, path, message) {
    super(message);
    this.code = code;
    this.path = path;
  }

  get advice() {
    if (["truncated", "unlogged", "stale_names"].includes(this.code)) {
      return "If publishing was interrupted, the publisher mends that by running it again.";
    }
    return this.code === "page"
      ? "Reload it, in case it is out of date. If this stays, do not rely on it."
      : "Do not rely on this copy of the publication.";
  }
}

/** `about(path)(holds, code, fault)` refuses, naming that path, unless `holds`. */
export const about = (path) => (holds, code, fault) => {
  if (!holds) throw new Refused(code, path, `${path} ${fault}.`);
};

export const utf8 = (text) => new TextEncoder().encode(text);
export const textOf = (bytes) => new TextDecoder("utf-8", { ignoreBOM: true }).decode(bytes);
const toHex = (buffer) =>
  Array.from(new Uint8Array(buffer), (byte) => byte.toString(16).padStart(2, "0")).join("");
const fromHex = (hex) => Uint8Array.from(hex.match(/../g), (pair) => parseInt(pair, 16));
export const digest = async (bytes) => toHex(await crypto.subtle.digest("SHA-256", bytes));

export function joined(pieces) {
  const whole = new Uint8Array(pieces.reduce((size, piece) => size + piece.length, 0));
  let offset = 0;
  for (const piece of pieces) {
    whole.set(piece, offset);
    offset += piece.length;
  }
  return whole;
}

export async function keyedHash(salt, ...parts) {
  const key = await crypto.subtle.importKey("raw", fromHex(salt), { name: "HMAC", hash: "SHA-256" }, false, [
    "sign",
  ]);
  const pieces = parts
    .map(utf8)
    .flatMap((part) => [fromHex(part.length.toString(16).padStart(8, "0")), part]);
  return toHex(await crypto.subtle.sign("HMAC", key, joined(pieces)));
}

/** Deep equality. Inside a list, null and undefined are one. */
export function alike(one, other) {
  const ordered = (_, value) =>
    value && typeof value === "object" && !Array.isArray(value)
      ? { fields: Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)) }
      : value;
  return JSON.stringify([one], ordered) === JSON.stringify([other], ordered);
}

// A form is the name of a scalar, [form] for a list, or an object of forms, in which `*` is every field and
// a name that ends in `?` may be absent.
const SCALARS = {
  string: /^/,
  text: /^\P{Cs}*$/u,
  digest: /^[0-9a-f]{64}$/,
  week: /^\d{4}-W\d{2}$/,
  time: /^\d{4}(-\d{2}){2}T\d{2}(:\d{2}){2}Z$/,
  word: /^[a-z_]+$/,
  name: /^[a-z][a-z_]*$/,
  reading: /^(deep|own_body)$/,
  release: /^releases\/[-/0-9A-Za-z]+\.json$/,
};
export const OF_EDITION = { week: "week", revision: "count" };

export function fits(value, form) {
  if (form === "count") return Number.isInteger(value) && value >= 0;
  if (form === "flag") return value === true || value === false;
  if (typeof form === "string") return typeof value === "string" && SCALARS[form].test(value);
  if (Array.isArray(form)) return Array.isArray(value) && value.every((item) => fits(item, form[0]));
  if (value === null || typeof value !== "object" || Array.isArray(value)) return false;
  return Object.entries(form).every(([field, inner]) => {
    if (field === "*") return fits(Object.values(value), [inner]);
    const item = value[field.replace("?", "")];
    return (field.endsWith("?") && (item ?? null) === null) || fits(item, inner);
  });
}

export function formed(path, value, form) {
  about(path)(fits(value, form), "malformed", "is malformed");
  return value;
}

function strictJson(path, bytes) {
  try {
    const text = new TextDecoder("utf-8", { ignoreBOM: true, fatal: true }).decode(bytes);
    return JSON.parse(text, (_, value, written = undefined) => {
      const source = written?.source ?? String(value);
      if (typeof value === "number" && !/^(0|-?[1-9]\d{0,14})$/.test(source)) throw new RangeError(source);
      return value;
    });
  } catch {
    throw new Refused("malformed", path, `${path} is not JSON of strings and small integers.`);
  }
}

export function readDocument(path, bytes, format, form) {
  const body = formed(path, strictJson(path, bytes), { format: "string", format_version: "count" });
  about(path)(
    alike([body.format, body.format_version], [format, 1]),
    "unknown_format",
    "is in a format that this page does not know",
  );
  return formed(path, body, form);
}

// The points of small order, and the other spellings of points. Anyone can sign for the former.
const WEAK_POINTS = [
  /^(00|01)0{60}[08]0$/,
  /^(e[c-f]|f.)f{60}[7f]f$/,
  /^c7176a703d4dd84fba3c0b760d10670f2a2053fa2c39ccc64ec7fd7792ac03[7f]a$/,
  /^26e8958fc2b227b045c3f489f2ef98f0d5dfac05d3c63339b13802886d53fc[08]5$/,
];
const isWeak = (point) => WEAK_POINTS.some((pattern) => pattern.test(point));
const IN_TOTO = "application/vnd.in-toto+json";

/** The envelope's parts, if writing them out again gives these very bytes. */
function unwrapped(text) {
  try {
    const {
      payload,
      signatures: [{ keyid, sig }],
    } = JSON.parse(text);
    const [body, signature] = [atob(payload), atob(sig)];
    const again = JSON.stringify({
      payload: btoa(body),
      payloadType: IN_TOTO,
      signatures: [{ keyid, sig: btoa(signature) }],
    });
    const bytesOf = (binary) => Uint8Array.from(binary, (character) => character.charCodeAt(0));
    if (text !== `${again}\n` || !fits(keyid, "digest") || signature.length !== 64) return null;
    return { signer: keyid, body: bytesOf(body), signature: bytesOf(signature) };
  } catch {
    return null;
  }
}

async function isSigned({ signer, body, signature }) {
  const message = joined([utf8(["DSSEv1", IN_TOTO.length, IN_TOTO, body.length, ""].join(" ")), body]);
  try {
    const key = await crypto.subtle.importKey("raw", fromHex(signer), "Ed25519", false, ["verify"]);
    return (
      !isWeak(toHex(signature.slice(0, 32))) &&
      (await crypto.subtle.verify("Ed25519", key, signature, message))
    );
  } catch (error) {
    if (error.name === "NotSupportedError")
      throw new Error("This browser cannot check Ed25519 signatures. A newer one can.");
    return false;
  }
}

export async function readReceipt(path, text, kind, form, signers) {
  const demand = about(path);
  const envelope = unwrapped(text);
  demand(envelope, "malformed", "is not a well-formed receipt");
  demand(!isWeak(envelope.signer), "degenerate_key", "is signed by a key for which anyone can sign");
  demand(
    signers?.includes(envelope.signer) ?? true,
    "wrong_key",
    "is signed by another key than the expected one",
  );
  demand(await isSigned(envelope), "signature", "has a signature that does not hold");
  const statement = formed(path, strictJson(path, envelope.body), {
    subject: [{ name: "string", digest: {} }],
    predicate: form,
  });
  const types = ["https://in-toto.io/Statement/v1", `urn:agent-census:${kind}:v1`];
  const subjects = Object.fromEntries(statement.subject.map((subject) => [subject.name, subject.digest]));
  const wellTyped = alike([statement._type, statement.predicateType], types);
  demand(
    wellTyped && Object.keys(subjects).length === statement.subject.length,
    "malformed",
    `is not a ${kind} receipt`,
  );
  return { said: statement.predicate, subjects, signer: envelope.signer };
}
