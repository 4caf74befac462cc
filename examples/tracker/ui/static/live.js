// Keeps the part of the page that is marked data-live fresh. The bell needs none of this: it has its own stream.
setInterval(async () => {
  const html = await fetch(location.href).then((response) => response.text(), () => "");
  const fresh = new DOMParser().parseFromString(html, "text/html").querySelector("[data-live]");
  const shown = document.querySelector("[data-live]");
  if (fresh && !fresh.isEqualNode(shown)) shown.replaceWith(fresh);
}, 1000);
