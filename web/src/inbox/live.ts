import type { Counts } from "belfry/contract";
import type { Client } from "../shared/client";

/** The server sends a heartbeat every 15 seconds, so this much silence is a dead connection. */
const silence = 40_000;
const longestWait = 30_000;

interface Listener {
  /** The inbox may have changed, even if the counts have not. */
  changed(counts: Counts): void;
  failed(error: unknown): void;
}

/**
 * Reports an inbox's counts until the signal aborts.
 *
 * Over HTTP/1.1 a browser has six connections to a host, for all its tabs. So a hidden tab holds
 * no stream, and among a user's visible ones, one holds it and passes on what it hears.
 */
export function watch(client: Client, listener: Listener, signal: AbortSignal) {
  let spell: AbortController | undefined;
  const restart = () => {
    spell?.abort();
    spell = new AbortController();
    if (!document.hidden) keepWatching(client, listener, AbortSignal.any([signal, spell.signal]));
  };
  document.addEventListener("visibilitychange", restart, { signal });
  window.addEventListener("online", restart, { signal });
  restart();
}

async function keepWatching(client: Client, listener: Listener, signal: AbortSignal) {
  let failures = 0;
  while (!signal.aborted) {
    try {
      await takeTurn(client, signal, (counts, streamed) => {
        if (streamed) failures = 0;
        if (!signal.aborted) listener.changed(counts);
      });
    } catch (error) {
      if (!signal.aborted) listener.failed(error);
    }
    const wait = Math.min(500 * 2 ** failures++, longestWait) * (0.5 + Math.random() / 2);
    await new Promise((resolve) => setTimeout(resolve, wait));
  }
}

/** Listens to the tab that holds the stream, and then holds it until it ends. */
async function takeTurn(client: Client, signal: AbortSignal, report: (counts: Counts, streamed: boolean) => void) {
  const name = JSON.stringify(["belfry", client.base, await client.me()]);
  const tabs = new BroadcastChannel(name);
  let heard = false;
  tabs.onmessage = ({ data }) => {
    heard = true;
    report(data, true);
  };
  const hold = () =>
    readStream(client, signal, (counts) => {
      tabs.postMessage(counts);
      report(counts, true);
    });
  try {
    // A waiting tab needs a first count. Where a proxy holds the stream back, this is also the poll.
    const counts = await client.call("countNotifications", {});
    if (!heard) report(counts, false);
    // Only secure contexts have locks.
    await (isSecureContext ? navigator.locks.request(name, { signal }, hold) : hold());
  } finally {
    tabs.close();
  }
}

/** Reads server-sent events with fetch, since EventSource can neither send a token nor tell why it failed. */
async function readStream(client: Client, signal: AbortSignal, report: (counts: Counts) => void) {
  const dead = new AbortController();
  let watchdog = setTimeout(() => dead.abort(), silence);
  try {
    const response = await client.request("stream", { signal: AbortSignal.any([signal, dead.signal]) });
    const reader = response.body?.pipeThrough(new TextDecoderStream()).getReader();
    let partial = "";
    for (let chunk = await reader?.read(); chunk?.value; chunk = await reader?.read()) {
      clearTimeout(watchdog);
      watchdog = setTimeout(() => dead.abort(), silence);
      const lines = (partial + chunk.value).split("\n");
      partial = lines.pop() ?? "";
      const newest = lines.findLast((line) => line.startsWith("data:"));
      if (newest) report(JSON.parse(newest.slice("data:".length)));
    }
  } finally {
    clearTimeout(watchdog);
    dead.abort();
  }
}
