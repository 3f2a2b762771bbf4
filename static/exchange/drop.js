// Uploads files as soon as they are dropped or chosen, and keeps the preview in step with its form.

// Django takes at most 1,000 files in a request.
const BATCH = 250;
const BATCH_BYTES = 200_000_000;
const zone = document.querySelector("[data-drop]");

async function filesUnder(entry) {
  if (entry.isFile) {
    const file = await new Promise((resolve, reject) => entry.file(resolve, reject));
    return [{ file, path: entry.fullPath }];
  }
  const reader = entry.createReader();
  const found = [];
  // A reader hands out a folder's entries a hundred at a time.
  for (let entries; (entries = await new Promise((...ends) => reader.readEntries(...ends))).length; ) {
    found.push(...(await Promise.all(entries.map(filesUnder))).flat());
  }
  return found;
}

function post(url, batch, onProgress) {
  const body = new FormData(zone);
  body.delete("files");
  for (const { file, path } of batch) {
    body.append("files", file);
    body.append("paths", path);
  }
  // Unlike fetch, this reports how much has been sent.
  const request = new XMLHttpRequest();
  return new Promise((resolve, reject) => {
    request.open("POST", url);
    request.setRequestHeader("Accept", "application/json");
    request.responseType = "json";
    request.upload.onprogress = (event) => onProgress(event.loaded / event.total);
    request.onerror = () => reject(new Error("The upload broke off. Check the connection, and drop the files again."));
    request.onload = () => {
      const signIn = request.status === 401 && request.getResponseHeader("Location");
      if (signIn) return location.assign(signIn);
      if (request.response?.url) return resolve(request.response);
      const cause = request.status === 413 ? "A file is too large for this server. Drop a zip's pictures as a folder, or split it." : "The upload failed. Reload the page and try again.";
      reject(new Error(request.response?.error ?? cause));
    };
    request.send(body);
  });
}

function batchesOf(files) {
  const batches = [[]];
  let bytes = 0;
  for (const entry of files) {
    const { length } = batches.at(-1);
    if (length === BATCH || (length && bytes + entry.file.size > BATCH_BYTES)) {
      batches.push([]);
      bytes = 0;
    }
    batches.at(-1).push(entry);
    bytes += entry.file.size;
  }
  return batches;
}

async function upload(finding) {
  const bar = zone.querySelector("progress");
  const notice = zone.querySelector(".notice");
  if (!bar.hidden) return;
  [bar.hidden, notice.hidden] = [false, true];
  zone.scrollIntoView({ block: "nearest" });
  try {
    const files = await finding;
    let answer = { more: zone.action };
    let start = 0;
    for (const batch of batchesOf(files)) {
      answer = await post(answer.more, batch, (share) => (bar.value = (start + share * batch.length) / (files.length || 1)));
      start += batch.length;
    }
    bar.removeAttribute("value");
    // On the preview, sending its form keeps the names that were typed.
    const choices = document.getElementById("choices");
    choices ? choices.submit() : location.assign(answer.url);
  } catch (error) {
    notice.textContent = error.message;
    [bar.hidden, notice.hidden] = [true, false];
  }
  zone.reset();
}

const named = (files) => [...files].map((file) => ({ file, path: file.name }));

if (zone) {
  zone.elements.files.addEventListener("change", (event) => upload(named(event.target.files)));
  // Files can be chosen before this script has arrived. Those that Back or Reload restores were sent already.
  const isNewVisit = performance.getEntriesByType("navigation")[0]?.type === "navigate";
  if (isNewVisit && zone.elements.files.files.length) upload(named(zone.elements.files.files));
  addEventListener("pageshow", () => (zone.querySelector("progress").hidden = true));
  document.addEventListener("dragover", (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    zone.classList.add("over");
  });
  document.addEventListener("dragleave", () => zone.classList.remove("over"));
  document.addEventListener("drop", (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    zone.classList.remove("over");
    const entries = [...event.dataTransfer.items].map((item) => item.webkitGetAsEntry()).filter(Boolean);
    upload(entries.length ? Promise.all(entries.map(filesUnder)).then((lists) => lists.flat()) : named(event.dataTransfer.files));
  });
  document.addEventListener("click", (event) => event.target.closest("[data-choose-files]") && zone.elements.files.click());
}

document.addEventListener("change", ({ target }) => {
  if (!target.matches("[data-reread]")) return;
  // The option that was shown means "no change", which would not undo a change that is still on its way.
  const [option] = target.selectedOptions ?? [];
  if (option?.dataset.value) option.value = option.dataset.value;
  target.form.dispatchEvent(new Event("reread"));
});

function isChanged(field) {
  if (field.options) return field.selectedIndex !== Math.max(0, [...field.options].findLastIndex((one) => one.defaultSelected));
  return field.type === "checkbox" ? field.checked !== field.defaultChecked : field.value !== field.defaultValue;
}

// A choice can be made before the scripts have arrived.
addEventListener("load", () => [...document.querySelectorAll("[data-reread]")].find(isChanged)?.form.dispatchEvent(new Event("reread")));

// Enter would load the whole page again, and lose the place.
document.addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || event.isComposing || !event.target.matches(".labels input")) return;
  event.preventDefault();
  event.target.form.dispatchEvent(new Event("reread"));
});

document.addEventListener("input", ({ target }) => {
  if (target.dataset.system === undefined) return;
  for (const label of document.querySelectorAll("[data-system-label]")) {
    if (label.dataset.systemLabel === target.dataset.system) label.textContent = target.value;
  }
});

// Two systems of one name become one, which changes the counts.
document.addEventListener("change", ({ target }) => {
  if (!target.matches("[data-system]:not([data-reread])")) return;
  const names = [target.value.trim(), target.defaultValue];
  const others = [...document.querySelectorAll("[data-system]")].filter((other) => other !== target);
  if (others.some((other) => names.includes(other.value.trim()))) target.form.dispatchEvent(new Event("reread"));
});

// What was unfolded stays so when the preview is drawn again.
let unfolded = [];
document.addEventListener("htmx:beforeSwap", () => (unfolded = [...document.querySelectorAll("details[id][open]")]));
document.addEventListener("htmx:afterSwap", () => unfolded.forEach(({ id }) => document.getElementById(id)?.setAttribute("open", "")));

// So does what is being typed under a column meanwhile.
let typing = null;
document.addEventListener("htmx:beforeSwap", () => (typing = document.querySelector(".labels input:focus")));
document.addEventListener("htmx:afterSwap", () => {
  const [field] = typing ? document.getElementsByName(typing.name) : [];
  if (!field) return;
  field.value = typing.value;
  field.focus({ preventScroll: true });
});
