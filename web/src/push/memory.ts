/** What the pages and the service worker of one API remember in this browser. */
export interface Memory {
  /** The scope of the service worker's registration. */
  scope?: string;
  /** This browser as a device, for each tenant and user who has switched it on. */
  devices: Record<string, { id: string; name: string; address: string }>;
  /** The items whose notifications were clicked, until they are marked as read. */
  clicked: string[];
}

const name = "belfry";

/** Lends the memory to one page or worker at a time, and stores what it has changed, even if it fails. */
export function withMemory<T>(api: URL, work: (memory: Memory) => Promise<T> | T): Promise<T> {
  return navigator.locks.request(`${name} push ${api}`, async () => {
    const opening = indexedDB.open(name);
    opening.onupgradeneeded = () => opening.result.createObjectStore(name);
    const database = await resultOf(opening);
    const store = (mode: IDBTransactionMode) => database.transaction(name, mode).objectStore(name);
    try {
      const memory: Memory = (await resultOf(store("readonly").get(api.href))) ?? { devices: {}, clicked: [] };
      try {
        return await work(memory);
      } finally {
        await resultOf(store("readwrite").put(memory, api.href));
      }
    } finally {
      database.close();
    }
  });
}

function resultOf<T>(request: IDBRequest<T>): Promise<T> {
  return new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });
}
