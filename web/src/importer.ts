// A worker that reads one dump and is then ended, which cancels it or gives its memory back.
import { importDump, initSync } from "tideline-annex";
import { read } from "./files";

export interface Order {
  files: File[];
  settings: Uint8Array;
}

/** How much of a pass is done, an attachment, or at last the outcome. */
export type Report = number | File | Uint8Array;

async function work({ files, settings }: Order): Promise<void> {
  initSync({ module: await (await read("tideline-annex_bg.wasm")).arrayBuffer() });
  const report: (report: Report) => void = postMessage.bind(self);
  const text = files.map((file) => new FileReaderSync().readAsText(file)).join("\n");
  const attach = (name: string, lines: Uint8Array<ArrayBuffer>) => {
    report(new File([lines], name));
  };
  report(importDump(text, files[0]?.name ?? "", settings, { progress: report, attach }));
}

onmessage = ({ data }: MessageEvent<Order>) => {
  work(data).catch(reportError);
};
