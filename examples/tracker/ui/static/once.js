// A double tap submits a form once. It can be sent again after a change, or after Back.
let sent;
document.addEventListener("submit", (event) => {
  if (event.target === sent) event.preventDefault();
  sent = event.target;
});
for (const type of ["input", "pageshow"]) window.addEventListener(type, () => (sent = undefined));
