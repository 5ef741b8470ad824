// Talking to the local server. It does all the arithmetic, and escapes all that it sends.

const busy = document.getElementById("busy");
let current = null;

function stop() {
  if (current) fetch(`/jobs/${current}`, { method: "POST", body: "stop" }).catch(() => {});
  current = null;
  busy.hidden = true;
}

busy.querySelector("button").addEventListener("click", stop);

async function showProgress(job) {
  const state = await (await fetch(`/jobs/${job}`)).json();
  if (job !== current) return;
  const bar = busy.querySelector("progress");
  busy.querySelector("label").textContent = state.task;
  if (state.total) bar.value = state.done / state.total;
  else bar.removeAttribute("value");
  busy.hidden = false;
}

export function complain(target, message) {
  const box = Object.assign(document.createElement("p"), { className: "problem", textContent: message });
  box.setAttribute("role", "alert");
  target.replaceChildren(box);
  target.focus();
}

export function show(target, html) {
  target.innerHTML = html;
  target.classList.remove("stale");
  target.focus({ preventScroll: true });
  target.scrollIntoView({ block: target.offsetHeight > innerHeight ? "start" : "nearest" });
}

// Gives the response if it went well; else shows the problem in `target` and gives null.
export async function post(path, body, target) {
  const size = [...body.values()].reduce((sum, part) => sum + (part.size ?? part.length), 0);
  if (size > Number(document.body.dataset.mostBytes)) {
    complain(target, document.body.dataset.tooLarge);
    return null;
  }
  stop();
  const job = (current = crypto.randomUUID());
  body.set("job", job);
  const timer = setInterval(() => showProgress(job).catch(() => {}), 400);
  try {
    const response = await fetch(path, { method: "POST", body });
    if (job !== current) return null;
    if (response.ok) return response;
    if (response.status === 422) show(target, (await response.json()).html);
    else complain(target, response.status === 500 ? "accord failed on this input." : await response.text());
  } catch {
    complain(target, "accord did not answer. If you changed the file, choose it again; if you closed accord, start it again. What you typed is still here.");
  } finally {
    clearInterval(timer);
    if (job === current) [current, busy.hidden] = [null, true];
  }
  return null;
}

export function save(blob, name) {
  const link = Object.assign(document.createElement("a"), { href: URL.createObjectURL(blob), download: name });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60000);
}
