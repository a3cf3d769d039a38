// Starts the worker's Wasm, and fetches each of the parts that the build cut off it when it is first called.
import instantiate from "tideline-worker";
import { locate, read } from "./files";

/** The engine asks in the middle of a call, so the fetch blocks. */
function fetchPart(name: string): WebAssembly.Module {
  const request = new XMLHttpRequest();
  request.open("GET", locate(name), false);
  request.responseType = "arraybuffer";
  request.send();
  if (request.status !== 200) throw new Error(`${name}: status ${request.status}`);
  return new WebAssembly.Module(request.response as ArrayBuffer);
}

export async function init(compiled?: WebAssembly.Module): Promise<WebAssembly.Exports> {
  const module = compiled ?? (await WebAssembly.compileStreaming(read("tideline-worker_bg.wasm")));
  const main = await instantiate({ module_or_path: module });
  const names = WebAssembly.Module.customSections(module, "part");
  const load = (index: number) => new WebAssembly.Instance(fetchPart(new TextDecoder().decode(names[index])), { "": main });
  Object.assign(self, { parts: { load } });
  return main;
}
