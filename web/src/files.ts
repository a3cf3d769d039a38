// Where the site's files are: beside this script or, in a page saved for use offline, inside it.
export interface Pack {
  /** Data URLs by file name. */
  files: Record<string, string>;
  site: string;
  text: string;
  translation: string;
}

export const pack = (globalThis as { pack?: Pack }).pack;

export function locate(name: string): string {
  return pack?.files[name] ?? new URL(name, import.meta.url).href;
}

export async function read(name: string): Promise<Response> {
  const response = await fetch(locate(name));
  if (!response.ok) throw new Error(`${name}: status ${response.status}`);
  return response;
}

/** A sandboxed frame and a file on disk have no origin that a worker's script could share, but for a blob's. */
export function startWorker(name: string): Worker {
  if (origin !== "null" && !pack) return new Worker(locate(name), { type: "module" });
  const starter = `
    const early = [];
    onmessage = (event) => early.push(event);
    pack = ${JSON.stringify(pack)};
    import(${JSON.stringify(locate(name))}).then(() => early.forEach((event) => onmessage(event)), reportError);`;
  return new Worker(URL.createObjectURL(new Blob([starter], { type: "text/javascript" })));
}
