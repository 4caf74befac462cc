// Keeps the part of the page that is marked data-live fresh. The bell needs none of this: it has its own stream.
let last = document.querySelector("[data-live]").cloneNode(true);
setInterval(async () => {
  const html = await fetch(location.href).then((response) => response.text(), () => "");
  const fresh = new DOMParser().parseFromString(html, "text/html").querySelector("[data-live]");
  if (!fresh || fresh.isEqualNode(last)) return; // so that what the user has unfolded stays open
  last = fresh.cloneNode(true);
  document.querySelector("[data-live]").replaceWith(fresh);
}, 1000);
