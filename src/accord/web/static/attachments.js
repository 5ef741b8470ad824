// Files. The state holds each one's name and hash, so a changed file is other data.

import { page, startWith, state } from "./store.js";

const MOST_BYTES_KEPT = 500_000; // across a reload; a tab keeps about 5 MB in all
const DOWNLOAD_URL_LIFE_MS = 60_000;
const blobs = new Map();

startWith({ contents: {} });

const toHex = (bytes) => Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
const toBase64 = (bytes) => btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
const fromBase64 = (text) => Uint8Array.from(atob(text), (each) => each.charCodeAt(0));

// Takes a copy, since the file on disk may change before the result is downloaded.
async function read(file) {
  const { name, size } = file;
  if (size > page.mostBytes) return { name, size, digest: "too large" };
  // A dropped folder cannot be read, and is then reported as an empty file.
  const bytes = new Uint8Array(await file.arrayBuffer().catch(() => []));
  const hash = new Uint8Array(await crypto.subtle.digest("SHA-256", bytes));
  return { name, size, bytes, digest: toHex(hash) };
}

// `use` puts the attachments into the state.
export async function attach(files, use) {
  const attachments = (await Promise.all(files.map(read))).map(({ bytes, ...attachment }) => {
    if (bytes) blobs.set(attachment.digest, new Blob([bytes]));
    if (bytes?.length <= MOST_BYTES_KEPT) {
      state.contents[attachment.digest] = toBase64(bytes);
    }
    return attachment;
  });
  use(attachments);
}

// Undefined for a large file after a reload.
export function blobOf({ digest }) {
  if (!blobs.has(digest) && digest in state.contents) {
    blobs.set(digest, new Blob([fromBase64(state.contents[digest])]));
  }
  return blobs.get(digest);
}

// The input is emptied, so that choosing the same file again, once it is edited, counts too.
export function onFiles(input, take) {
  input.addEventListener("change", () => {
    const files = [...input.files];
    input.value = "";
    if (files.length) take(files);
  });
}

export function onDrop(take) {
  document.addEventListener("dragover", (event) => {
    if (event.dataTransfer.types.includes("Files")) event.preventDefault();
  });
  document.addEventListener("drop", (event) => {
    if (!event.dataTransfer.files.length || event.target.type === "file") return;
    event.preventDefault();
    take([...event.dataTransfer.files]);
  });
}

export async function exampleFile(name) {
  return new File([await (await fetch(`/examples/${name}`)).blob()], name);
}

export function saveFile(content, name) {
  const href = URL.createObjectURL(new Blob([content], { type: "application/octet-stream" }));
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), DOWNLOAD_URL_LIFE_MS);
}
