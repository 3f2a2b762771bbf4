// New curves replace the old ones only once their pictures have loaded, or the page would blink.

document.addEventListener("htmx:beforeSwap", async ({ detail }) => {
  if (!detail.target.matches(".curves") || !detail.shouldSwap) return;
  detail.shouldSwap = false;
  const fresh = document.createRange().createContextualFragment(detail.serverResponse).querySelector(".curves");
  await Promise.allSettled([...fresh.querySelectorAll("img")].map((picture) => picture.decode()));
  if (!detail.target.isConnected) return;
  detail.target.replaceWith(fresh);
  htmx.process(fresh);
});
