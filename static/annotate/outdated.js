// Tells a browser that is too old for the page. This is no module, and uses only what the oldest can read.
if (!Array.prototype.findLast || !window.HTMLDialogElement) {
  document.getElementById("outdated").removeAttribute("hidden");
  document.body.className = "outdated";
}
