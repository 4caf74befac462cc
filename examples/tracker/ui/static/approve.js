// Decides on an invoice from the bell, without leaving the page. The server
// retracts the request, which takes it out of this inbox and every other.
document.addEventListener("belfry-action", (event) => {
  const { action, notification, waitUntil } = event.detail;
  if (notification.sourceType !== "invoice") return;
  event.preventDefault();
  waitUntil(decide(notification.sourceId, action.key));
});

async function decide(id, decision) {
  const { root } = document.querySelector("belfry-inbox").dataset;
  const response = await fetch(`${root}/invoices/${encodeURIComponent(id)}/${decision}`, { method: "POST" });
  // fetch resolves on a refusal too. Throwing has the inbox say that it did not work.
  if (!response.ok) throw new Error(`the tracker answered ${response.status}`);
}
