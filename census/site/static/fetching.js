// Fetching a publication's files, within limits of size and of time.
import { about, joined } from "./reading.js";

const SILENCE_SECONDS = 30;

/** The files below a URL. A browser cannot list them, but a caller that knows every path may give `paths`. */
export function fetcher(root, paths = []) {
  async function get(path, mebibytes) {
    // The limit is on silence, so that a large file on a slow line still arrives.
    const stop = new AbortController();
    async function promptly(step) {
      const timer = setTimeout(() => stop.abort(), SILENCE_SECONDS * 1000);
      try {
        return await step;
      } catch {
        const cause = stop.signal.aborted
          ? `The server sent nothing of ${path} for ${SILENCE_SECONDS} seconds.`
          : `The connection failed while fetching ${path}.`;
        throw new Error(
          `${cause} That says nothing about the publication. Check your connection, and try again.`,
        );
      } finally {
        clearTimeout(timer);
      }
    }

    const response = await promptly(fetch(new URL(path, root), { cache: "no-cache", signal: stop.signal }));
    if (/^(403|404|410)$/.test(response.status)) return null; // A bucket says 403 of a missing key.
    if (!response.ok) throw new Error(`The server answered ${response.status} for ${path}.`);
    const [reader, pieces] = [response.body.getReader(), []];
    let room = mebibytes << 20;
    while (true) {
      const { value: piece } = await promptly(reader.read());
      if (!piece) return joined(pieces);
      room -= piece.length;
      if (room < 0) await reader.cancel();
      about(path)(room >= 0, "oversized", `is larger than the limit of ${mebibytes} MiB`);
      pieces.push(piece);
    }
  }
  return {
    small: (path) => get(path, 1),
    large: (path) => get(path, 128),
    list: (folder) => paths.filter((path) => path.startsWith(`${folder}/`)),
  };
}
