// Talks to the local server, which does all the arithmetic.
// A request is {entries, pasted, files}, and is plain data, so that two can be compared.

import { blobOf } from "./attachments.js";
import { byId } from "./dom.js";
import { page, redraw } from "./store.js";

const PROGRESS_EVERY_MS = 400;
const busy = byId("busy");
const running = new Map();

const failure = (cause) => ({ problem: { cause: [cause], isFailure: true } });
const attachmentsOf = (request) => Object.values(request.files ?? {}).flat();

function formOf({ entries = {}, pasted, files = {} }) {
  const form = new FormData();
  form.set("entries", JSON.stringify(entries));
  if (pasted) form.set("pasted", new Blob([pasted]));
  for (const [field, attachments] of Object.entries(files)) {
    for (const attachment of attachments) form.append(field, blobOf(attachment), attachment.name);
  }
  return form;
}

function whyNotSendable(request) {
  const attachments = attachmentsOf(request);
  const size = attachments.reduce((sum, each) => sum + each.size, request.pasted?.length ?? 0);
  if (size > page.mostBytes) return page.tooLarge;
  const lost = attachments.find((each) => !blobOf(each));
  if (!lost) return null;
  return (
    `“${lost.name}” was too large to keep when the page was reloaded. ` +
    "Choose it again, and your choices for it will be back."
  );
}

async function showProgress(job) {
  const progress = await (await fetch(`/jobs/${job}`)).json();
  if (job !== [...running.keys()].at(-1)) return;
  const bar = busy.querySelector("progress");
  busy.querySelector("label").textContent = progress?.task ?? "Sending";
  if (progress?.total) bar.value = progress.done / progress.total;
  else bar.removeAttribute("value");
  busy.hidden = false;
}

// Gives the answer, {file} or {problem}; or null if it was stopped.
// The server stops when we hang up.
export async function post(path, request, controller = new AbortController()) {
  const obstacle = whyNotSendable(request);
  if (obstacle) return failure(obstacle);
  const job = crypto.randomUUID();
  running.set(job, controller);
  const timer = setInterval(() => showProgress(job).catch(() => {}), PROGRESS_EVERY_MS);
  try {
    const response = await fetch(`/api/${path}?job=${job}`, {
      method: "POST",
      body: formOf(request),
      signal: controller.signal,
    });
    if (response.headers.get("Content-Type") === "application/json") return await response.json();
    if (response.ok) return { file: await response.blob() };
    return failure(
      response.status === 500 ? "accord failed on this input." : await response.text(),
    );
  } catch {
    if (controller.signal.aborted) return null;
    return failure(
      "accord did not answer. If you closed it, start it again. What you entered is still here.",
    );
  } finally {
    clearInterval(timer);
    running.delete(job);
    if (!running.size) busy.hidden = true;
  }
}

function stopAll() {
  for (const controller of running.values()) controller.abort();
}

busy.querySelector("button").addEventListener("click", stopAll);
addEventListener("pagehide", stopAll);

export function keyOf(request) {
  return JSON.stringify([
    request,
    request && attachmentsOf(request).map((each) => Boolean(blobOf(each))),
  ]);
}

// What the server last answered, with the request that it answered.
// It is current exactly when that request is the one that the page would send now.
export class Answer {
  request = null;
  body = null;
  number = 0; // rises with each body
  #key = null;
  #followed = null;
  #controller = null;
  #timer = null;

  constructor(path, currentRequest) {
    this.path = path;
    this.currentRequest = currentRequest;
  }

  get isCurrent() {
    return this.#key === keyOf(this.currentRequest());
  }

  get current() {
    return this.isCurrent ? this.body : null;
  }

  get isWaiting() {
    return Boolean(this.#controller || this.#timer);
  }

  #cancel() {
    clearTimeout(this.#timer);
    this.#controller?.abort();
    this.#controller = this.#timer = null;
  }

  // Gives the body, unless the work was stopped or asked for again.
  async ask() {
    this.#cancel();
    const key = keyOf(this.currentRequest());
    const [request] = JSON.parse(key); // a copy, since the state changes in place
    const controller = (this.#controller = new AbortController());
    const pending = post(this.path, request, controller);
    redraw();
    const body = await pending;
    if (controller !== this.#controller) return null;
    this.#controller = null;
    if (body) {
      this.#key = key;
      this.request = request;
      this.body = body;
      this.number += 1;
    }
    redraw();
    return body;
  }

  // Asks by itself whenever the request has changed, once the typing pauses.
  follow(pauseMs) {
    const request = this.currentRequest();
    const key = keyOf(request);
    if (key === this.#followed) return;
    this.#followed = key;
    this.#cancel();
    if (!request) return;
    const needsAnswer = key !== this.#key || this.body.problem?.isFailure;
    if (needsAnswer) this.#timer = setTimeout(() => this.ask(), pauseMs);
  }
}
