// The upload page: turns what is chosen, dropped, pasted or typed into transfers.

import { keepAwake } from "./awake.js";
import { Card, isWhole, visible } from "./card.js";
import { Transfer, randomKey } from "./transfer.js";

const element = (id) => document.getElementById(id);
const running = new Set();

// Storage may be switched off. Nothing is then remembered beyond this page.
let memory = {};
try {
  memory = localStorage ?? memory;
  memory.browser ??= randomKey();
} catch {
  memory = { browser: randomKey() };
}

async function send({ items = [], text }) {
  if (!items.length && !text) return;
  const name = element("name").value;
  const transfer = new Transfer({ name, text, items, browser: memory.browser }, () => card.redraw());
  const sendRest = () => {
    card.element.remove();
    send({ text, items: transfer.items.filter((item) => !isWhole(item)) });
  };
  const card = new Card(transfer, () => (transfer.hasEnded ? sendRest() : transfer.cancel()));
  element("unfinished").hidden = true;
  element("transfers").prepend(card.element);
  card.element.focus();
  running.add(transfer);
  keepAwake(true);
  if (items.length) memory.unfinished = titleOf(items);
  await transfer.run();
  running.delete(transfer);
  keepAwake(running.size > 0);
  if (transfer.state !== "failed" && memory.unfinished === titleOf(items)) delete memory.unfinished;
  if (transfer.isUnknown) sendRest();
}

function titleOf(items) {
  const [first, ...others] = new Set(items.map(({ path }) => path.split("/")[0]));
  return others.length ? `${first} and ${others.length} more` : first;
}

function sendFiles(files) {
  return send({ items: Array.from(files, (file) => ({ path: file.webkitRelativePath || file.name, file })) });
}

// Lists a dropped file, or a folder with all that it holds.
async function walk(entry, path, items) {
  if (entry.isFile) {
    // One that cannot be opened is offered all the same, so that both ends name it as failed.
    const unreadable = { size: 0 };
    items.push({ path, file: await new Promise((resolve) => entry.file(resolve, () => resolve(unreadable))) });
    return;
  }
  items.push({ path });
  const reader = entry.createReader();
  for (let batch; (batch = await new Promise((resolve, reject) => reader.readEntries(resolve, reject))).length; ) {
    for (const inner of batch) await walk(inner, `${path}/${inner.name}`, items);
  }
}

async function sendDropped(data) {
  // The browser empties `data` at the first await.
  const entries = Array.from(data.items, (item) => item.webkitGetAsEntry()).filter(Boolean);
  if (!entries.some((entry) => entry.isDirectory)) return sendFiles(data.files);
  const items = [];
  try {
    for (const entry of entries) await walk(entry, entry.name, items);
  } catch (error) {
    return alert(`Nothing was sent, because a folder cannot be read: ${error.message}`);
  }
  return send({ items });
}

for (const id of ["files", "folder"]) {
  element(`choose-${id}`).addEventListener("click", () => element(`${id}-input`).click());
  element(`${id}-input`).addEventListener("change", ({ target }) => {
    sendFiles(target.files);
    target.value = "";
  });
}
element("choose-folder").hidden = !("webkitdirectory" in element("folder-input"));

element("compose").addEventListener("submit", (event) => {
  event.preventDefault();
  send({ text: element("words").value });
  element("words").value = "";
});

for (const type of ["dragover", "dragleave", "drop"]) {
  addEventListener(type, (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    element("drop").classList.toggle("over", type === "dragover");
    if (type === "drop") sendDropped(event.dataTransfer);
  });
}

addEventListener("paste", (event) => {
  // Text that is copied from a document often comes with a picture of itself.
  if (!event.clipboardData.files.length || event.clipboardData.types.includes("text/plain")) return;
  event.preventDefault();
  sendFiles(event.clipboardData.files);
});

// A page that is loaded again has lost its files, so the receiver need not wait.
addEventListener("beforeunload", (event) => running.size && event.preventDefault());
addEventListener("pagehide", () => running.forEach((transfer) => transfer.leave()));

element("unfinished").hidden = !memory.unfinished;
element("unfinished").querySelector("bdi").textContent = visible(memory.unfinished ?? "");
element("name").value ||= memory.name ?? "";
element("name").addEventListener("input", ({ target }) => (memory.name = target.value));
