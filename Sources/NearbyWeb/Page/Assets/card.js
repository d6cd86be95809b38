// Shows one transfer: its state, and a row with a bar for each thing that was chosen.

import { Pace, timeLeft } from "./pace.js";

// More things than this share the last row.
const ROWS = 50;
const REDRAW_MS = 100;
// A transfer that stands still reports nothing, and is looked at this often.
const WATCH_MS = 1_000;

const host = document.getElementById("host").textContent;

export class Card {
  element = copyOf("card");

  #transfer;
  #rows = [];
  #timer = null;
  #watch = setInterval(() => this.redraw(), WATCH_MS);
  #pace = new Pace();

  // `onButton` is for the one button, which cancels or tries again.
  constructor(transfer, onButton) {
    this.#transfer = transfer;
    for (const { name, icon, items } of groups(transfer)) {
      const element = copyOf("row");
      element.querySelector(".name").textContent = visible(name);
      element.querySelector("progress").setAttribute("aria-label", visible(name));
      this.element.querySelector("ul").append(element);
      this.#rows.push({ element, icon, files: items.filter((item) => item.file) });
    }
    this.element.querySelector("button").addEventListener("click", onButton);
    this.redraw();
  }

  // Progress comes far more often than anyone can read it.
  redraw() {
    this.#timer ??= setTimeout(() => {
      this.#timer = null;
      this.#draw();
    }, REDRAW_MS);
  }

  #draw() {
    const { state, error, hasEnded, items, wireBytes } = this.#transfer;
    if (hasEnded) clearInterval(this.#watch);
    const files = items.filter((item) => item.file);
    const left = sum(files, (item) => item.size - sentOf(item));
    const isChecking = files.some((item) => item.isChecking);
    const isFlowing = state === "sending" && left > 0 && !isChecking;
    if (isFlowing) this.#pace.note(wireBytes, performance.now());
    else this.#pace.reset();
    const { isStalled, speed } = this.#pace;
    const lost = files.filter((item) => item.result && !isWhole(item)).length;
    const isComplete = state === "done" && !lost;
    const statuses = {
      waiting: `Waiting for ${host} to accept…`,
      sending: isChecking ? `Checking what ${host} has…` : isStalled ? "Stalled. Check the Wi-Fi." : "Sending…",
      reconnecting: "Connection lost. Trying again…",
      done: lost ? `${count(lost, "file")} did not arrive` : `Sent to ${host}`,
      failed: "Could not send",
      cancelled: "Cancelled",
    };
    setText(this.element.querySelector(".status"), statuses[state]);
    const amount = files.length ? `${count(files.length, "file")} · ${progress(files, !hasEnded)}` : "";
    setText(this.element.querySelector(".head .detail"), error ? sentence(error) : amount);
    setText(this.element.querySelector(".pace"), speed > 0 && !isStalled ? `${size(Math.ceil(speed))}/s · ${timeLeft(left / speed)}` : "");
    this.element.classList.toggle("stalled", isStalled || state === "reconnecting");
    const button = this.element.querySelector("button");
    setText(button, hasEnded ? "Try again" : "Cancel");
    button.hidden = isComplete;
    this.element.classList.toggle("ended", hasEnded);
    this.element.classList.toggle("failed", hasEnded && !isComplete && state !== "cancelled");
    for (const row of this.#rows) this.#drawRow(row);
  }

  #drawRow({ element, icon, files }) {
    const { state, hasEnded } = this.#transfer;
    const failure = files.find((item) => item.result && !isWhole(item));
    const isDone = files.length ? files.every(isWhole) : state === "done";
    const isFolder = icon === "folder";
    let detail = files.length ? progress(files, !hasEnded && !isDone) : "";
    if (isFolder) detail = files.length ? `${count(files.length, "file")} · ${detail}` : "Empty folder";
    if (failure) {
      detail = (isFolder ? `${failure.path}: ` : "") + sentence(failure.result.reason ?? failure.result.status);
    } else if (!isDone) {
      if (hasEnded) detail = files.some(isWhole) ? `${files.filter(isWhole).length} of ${files.length} sent` : "Not sent";
    } else if (icon === "file") {
      const { status, savedAs } = files[0].result;
      if (status === "identical") detail += " · already there";
      else if (savedAs && savedAs !== files[0].path) detail += ` · saved as ${savedAs}`;
    }
    setText(element.querySelector(".detail"), visible(detail));
    element.className = failure ? "failed" : isDone ? "done" : "";
    element.querySelector("use").setAttribute("href", failure ? "#alert" : isDone ? "#done" : `#${icon}`);
    element.querySelector("progress").value = sum(files, sentOf) / (sum(files, (item) => item.size) || 1);
  }
}

export function isWhole(item) {
  return ["saved", "identical"].includes(item.result?.status);
}

// Each loose file, and each folder with all that it holds.
function groups({ text, items }) {
  if (text) return [{ name: text.trim().split(/\s+/).join(" ").slice(0, 80), icon: "text", items: [] }];
  const found = new Map();
  for (const item of items) {
    const [name, inner] = item.path.split("/", 2);
    const key = item.file && !inner ? item : name;
    if (!found.has(key)) found.set(key, { name, icon: key === item ? "file" : "folder", items: [] });
    found.get(key).items.push(item);
  }
  const all = [...found.values()];
  if (all.length <= ROWS) return all;
  const rest = all.splice(ROWS - 1);
  return [...all, { name: `${rest.length} more`, icon: "folder", items: rest.flatMap((group) => group.items) }];
}

function progress(files, isRunning) {
  const [sent, total] = [sum(files, sentOf), sum(files, (item) => item.size)];
  return isRunning && sent ? `${size(sent)} of ${size(total)}` : size(total);
}

function size(bytes) {
  const units = ["B", "kB", "MB", "GB", "TB"];
  let power = 0;
  for (; bytes >= 999.5 && power < units.length - 1; power++) bytes /= 1000;
  return `${power ? bytes.toPrecision(3) : bytes} ${units[power]}`;
}

// Spells out the characters that would hide or reorder part of a name.
export function visible(name) {
  return name.replace(/[\p{Cc}\p{Bidi_Control}]/gu, (each) => `\\u{${each.codePointAt(0).toString(16).toUpperCase()}}`);
}

// A screen reader repeats a status whenever it is set.
function setText(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

const sentOf = (item) => (item.result ? item.size : item.sent);
const sum = (list, value) => list.reduce((total, each) => total + value(each), 0);
const count = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
const sentence = (text) => `${text[0].toUpperCase()}${text.slice(1)}.`;
const copyOf = (id) => document.getElementById(id).content.firstElementChild.cloneNode(true);
