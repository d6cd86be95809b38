// One upload: the offer, then its files, each going on from what the receiver holds after a dropped
// connection, a reload or a restart. It knows nothing of the page.

import { sha256 } from "./sha256.js";

const FILES_AT_ONCE = 3;
// A browser reads no answer while it sends, so it learns of a full disk only at the end of a piece.
const PIECE_BYTES = 8 << 20;
// A smaller file is sent again, which is as quick as asking what the receiver has of it.
const CHECKED_BYTES = 256 << 10;
// A connection can die without a word, as when a phone changes access point.
const STALL_MS = 20_000;
const LONGEST_PAUSE_MS = 5_000;
// As long as the receiver waits.
const PATIENCE_MS = 600_000;
// Even a page that has slept past that time tries this often. An offer is tried no more than this.
const LEAST_TRIES = 4;

class ConnectionLost extends Error {}

export const randomKey = () => crypto.getRandomValues(new Uint32Array(4)).join("-");
const page = randomKey();

export class Transfer {
  // "waiting", "sending" or "reconnecting"; at the end "done", "failed" or "cancelled".
  state = "waiting";
  error = "";
  // Whether it failed because the receiver has restarted, so that offering it again carries on.
  isUnknown = false;
  // The bytes that have crossed the network.
  wireBytes = 0;

  #url = "uploads/" + randomKey();
  #browser;
  #requests = new Set();
  #lastContact = Date.now();
  #onChange;

  // An item is { path, file }, without a file for a folder. It gains `sent`, `isChecking`, and then its `result`.
  // `browser` is the lasting key under which the receiver keeps unfinished files.
  constructor({ name, text, items, browser }, onChange) {
    this.#browser = browser;
    this.name = name;
    this.text = text;
    this.items = items.map((item) => ({ ...item, size: item.file?.size ?? 0, sent: 0, isChecking: false, result: null }));
    this.#onChange = onChange;
  }

  get hasEnded() {
    return ["done", "failed", "cancelled"].includes(this.state);
  }

  async run() {
    try {
      const { results = {} } = await this.#offer();
      for (const [index, result] of Object.entries(results)) this.items[index].result = result;
      this.#enter("sending");
      const queue = this.items.entries();
      const worker = async () => {
        for (const [index, item] of queue) await this.#send(item, `${this.#url}/${index}`);
      };
      await Promise.all(Array.from({ length: FILES_AT_ONCE }, worker));
      this.#enter("done");
    } catch (error) {
      this.#stop("failed", error.message);
    }
  }

  cancel() {
    this.#stop("cancelled");
  }

  // Stops, but has the receiver keep what it holds.
  leave() {
    this.#stop("failed", "the page was left");
  }

  #stop(state, error = "") {
    if (this.hasEnded) return;
    this.error = error;
    this.#enter(state);
    for (const request of this.#requests) request.abort();
    fetch(this.#url + (state === "cancelled" ? "" : "?keep"), { method: "DELETE", keepalive: true }).catch(() => {});
  }

  #enter(state) {
    if (this.hasEnded) return;
    this.state = state;
    this.#onChange();
  }

  async #offer() {
    const items = this.items.map(({ path, file }) => ({ path, size: file?.size, modified: file?.lastModified }));
    const body = JSON.stringify({ name: this.name, text: this.text, items, browser: this.#browser, page });
    for (let tries = 1; ; tries++) {
      const began = Date.now();
      try {
        return await this.#request("POST", this.#url, { body, mayTakeLong: true });
      } catch (error) {
        if (!(error instanceof ConnectionLost)) throw error;
        // Browsers give up on a request after some minutes, though the receiver's user may yet say yes.
        if (Date.now() - began > STALL_MS) tries = 0;
        if (tries === LEAST_TRIES) throw new Error("the receiver cannot be reached; check that it is still running");
        await pause(tries);
      }
    }
  }

  async #send(item, url) {
    if (!item.file || item.result) return;
    let answer = item.file instanceof Blob && item.size < CHECKED_BYTES ? { held: 0 } : null;
    for (let failures = 0; !answer?.status; ) {
      try {
        if (!answer) {
          const isReadable = await canRead(item.file);
          answer = await (isReadable ? this.#request("POST", `${url}/check`) : this.#request("DELETE", url));
          this.#enter("sending");
          continue;
        }
        item.isChecking = Boolean(answer.check);
        if (answer.check) {
          answer = await this.#check(item, url, answer.check);
          continue;
        }
        const offset = (item.sent = answer.held);
        const onProgress = (count) => {
          this.wireBytes += offset + count - item.sent;
          item.sent = offset + count;
          this.#onChange();
        };
        const body = item.file.slice(offset, offset + PIECE_BYTES);
        answer = await this.#request("POST", `${url}?offset=${offset}`, { body, onProgress, mayTakeLong: true });
        // A file that has shrunk would be asked for for ever.
        if (!answer.status && answer.held === offset) answer = await this.#request("DELETE", url);
      } catch (error) {
        if (!(error instanceof ConnectionLost)) throw error;
        if (failures > LEAST_TRIES && Date.now() - this.#lastContact > PATIENCE_MS) {
          throw new Error("the connection was lost");
        }
        answer = null;
        this.#enter("reconnecting");
        await pause(failures++);
      }
    }
    item.isChecking = false;
    item.result = answer;
    this.#onChange();
  }

  // The receiver keeps a piece of an earlier copy only if this file has the same bytes there.
  async #check(item, url, [start, end]) {
    item.sent = start;
    this.#onChange();
    const bytes = await item.file.slice(start, end).arrayBuffer().catch(() => null);
    if (!bytes) return this.#request("DELETE", url);
    return this.#request("POST", `${url}/check?offset=${start}&sha256=${sha256(bytes)}`);
  }

  // XMLHttpRequest, since fetch cannot tell how far an upload has come.
  #request(method, url, { body = null, onProgress, mayTakeLong = false } = {}) {
    return new Promise((resolve, reject) => {
      if (this.hasEnded) return reject(new Error("the upload has ended"));
      const request = new XMLHttpRequest();
      let watchdog;
      const expectProgress = () => {
        clearTimeout(watchdog);
        watchdog = setTimeout(() => request.abort(), STALL_MS);
      };
      request.upload.onprogress = (event) => {
        this.#lastContact = Date.now();
        expectProgress();
        onProgress?.(event.loaded);
      };
      // The answer may have to wait for a person, or for a slow disk.
      request.upload.onload = () => mayTakeLong && clearTimeout(watchdog);
      request.onloadend = () => {
        clearTimeout(watchdog);
        this.#requests.delete(request);
        if (request.status === 0) return reject(new ConnectionLost());
        this.#lastContact = Date.now();
        if (request.status === 200 && request.response) return resolve(request.response);
        this.isUnknown ||= Boolean(request.response?.unknown);
        reject(new Error(request.response?.error ?? "this link no longer works; scan the code again"));
      };
      request.open(method, url);
      request.responseType = "json";
      this.#requests.add(request);
      expectProgress();
      request.send(body);
    });
  }
}

function pause(failures) {
  return new Promise((resolve) => setTimeout(resolve, Math.min(250 * 2 ** failures, LONGEST_PAUSE_MS)));
}

// A browser reports a file that was changed or removed since it was chosen as a network error.
async function canRead(file) {
  try {
    await (file.size ? file.slice(0, 1) : file).arrayBuffer();
    return true;
  } catch {
    return false;
  }
}
