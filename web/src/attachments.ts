// The files that the scenario on show may read, and their copies in the browser's storage. Each has an id of its
// own and is never written again, so that drafts can share it and no tab replaces another's.

const STORE = "attachments";

export class Attachments {
  /** An id has no file while that is being fetched, or if it was not found. */
  #files = new Map<string, File | undefined>();

  constructor(private readonly onAdd: (file: File) => void) {}

  ids(): string[] {
    return [...this.#files.keys()];
  }

  files(): File[] {
    return [...this.#files.values()].filter((file) => file !== undefined);
  }

  add(file: File): void {
    for (const [id, known] of this.#files) if (known?.name === file.name) this.#files.delete(id);
    this.onAdd(file);
    this.#files.set(crypto.getRandomValues(new BigUint64Array(1)).join(), file);
  }

  /** Says whether there were any. A worker keeps its own until it is restarted. */
  clear(): boolean {
    const had = this.#files.size > 0;
    this.#files = new Map();
    return had;
  }

  /** Fetches a draft's files. If another scenario is opened meanwhile, it gets none and `done` is not called. */
  async restore(ids: string[], done: () => void): Promise<void> {
    const files = (this.#files = new Map<string, File | undefined>(ids.map((id) => [id, undefined])));
    const found = new Map<string, File>();
    await transact("readonly", (store) => {
      for (const id of ids) then(store.get(id) as IDBRequest<File | undefined>, (file) => file && found.set(id, file));
    });
    if (files !== this.#files) return;
    for (const [id, file] of found) {
      if (this.files().some(({ name }) => name === file.name)) {
        files.delete(id);
      } else {
        this.onAdd(file);
        files.set(id, file);
      }
    }
    done();
  }

  /** Deletes the stored files that are not wanted, and stores those of the scenario that are. */
  async keep(wanted: () => string[], done: (isKept: boolean) => void): Promise<void> {
    const files = [...this.#files];
    const warn = (event: Event) => { event.preventDefault(); };
    addEventListener("beforeunload", warn);
    // Apart, so that a write that fails for lack of room does not undo the deletions.
    await transact("readwrite", (store) => {
      then(store.getAllKeys(), (stored) => {
        const ids = new Set<IDBValidKey>(wanted());
        for (const id of stored) if (!ids.has(id)) store.delete(id);
      });
    });
    const isKept = await transact("readwrite", (store) => {
      for (const [id, file] of files) then(store.count(id), (count) => !count && file && wanted().includes(id) && store.add(file, id));
    });
    removeEventListener("beforeunload", warn);
    done(isKept);
  }
}

function then<T>(request: IDBRequest<T>, use: (result: T) => unknown): void {
  request.onsuccess = () => use(request.result);
}

/** Says whether the work was done. Storage may be blocked or full. */
async function transact(mode: IDBTransactionMode, work: (store: IDBObjectStore) => void): Promise<boolean> {
  try {
    const database = await new Promise<IDBDatabase>((resolve, reject) => {
      const opening = indexedDB.open("tideline");
      opening.onupgradeneeded = () => opening.result.createObjectStore(STORE);
      opening.onerror = reject;
      then(opening, resolve);
    });
    const transaction = database.transaction(STORE, mode);
    database.close();
    work(transaction.objectStore(STORE));
    return await new Promise((resolve) => {
      transaction.oncomplete = transaction.onabort = ({ type }) => { resolve(type === "complete"); };
    });
  } catch {
    return false;
  }
}
