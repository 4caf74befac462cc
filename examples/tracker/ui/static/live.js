// Keeps the list of sent messages fresh. The bell needs none of this: it has its own stream.
setInterval(async () => {
  const html = await fetch(location.href).then((response) => response.text(), () => "");
  const fresh = new DOMParser().parseFromString(html, "text/html").getElementById("messages");
  const shown = document.getElementById("messages");
  if (fresh && !fresh.isEqualNode(shown)) shown.replaceWith(fresh);
}, 1000);
