// Runs in pages and in the service worker. A browser subscribes only at its maker's service, so this puts the test's in its place.

const service = async (method, key = "") => {
  const found = await (await fetch(`/service/subscription?key=${key}`, { method })).json();
  if (!found) return null;
  const bytes = Uint8Array.fromBase64(found.applicationServerKey, { alphabet: "base64url" });
  return { options: { applicationServerKey: bytes.buffer }, toJSON: () => found, unsubscribe: () => service("DELETE") };
};
PushManager.prototype.getSubscription = () => service("GET");
PushManager.prototype.subscribe = ({ applicationServerKey }) => service("PUT", applicationServerKey);

if (self.clients) {
  // Chromium can lose a notification if it is asked for the list just then, so the test waits for this word.
  const show = registration.showNotification.bind(registration);
  registration.showNotification = (...what) => show(...what).then(() => fetch("/service/shown", { method: "POST" }));

  // Nothing can click a system's notification, and only a real click may open a window.
  const opened = [];
  clients.openWindow = async (url) => opened.push(url);
  addEventListener("message", (message) => {
    const fire = async ({ type, action }) => {
      const [notification] = await registration.getNotifications();
      const event = type === "notificationclick" ? new NotificationEvent(type, { notification, action }) : new Event(type);
      await new Promise((resolve) => dispatchEvent(Object.assign(event, { waitUntil: resolve })));
      message.ports[0].postMessage(opened.splice(0));
    };
    message.waitUntil(fire(message.data));
  });
} else {
  const registration = async () => (await navigator.serviceWorker.getRegistrations())[0];
  window.push = {
    registration,
    shown: async () =>
      (await (await registration()).getNotifications()).map((n) => [n.title, ...n.actions.map((a) => a.title)].join("|")),
    /** Fires an event in the worker, and resolves to the links that it has opened. */
    async fire(type, action) {
      const { port1, port2 } = new MessageChannel();
      (await registration()).active.postMessage({ type, action }, [port2]);
      return new Promise((resolve) => (port1.onmessage = ({ data }) => resolve(data)));
    },
  };
}
