// Hands the page's requests to the engine. Between slices of a run it yields, so that newer text can stop it.
import { initSync, matches, zoneRules } from "tideline-annex";
import init, { Engine } from "tideline-worker";
import { locate } from "./files";

// The benchmark times this very file.
export { default as init, Stages } from "tideline-worker";

let engine: Promise<Engine> | undefined;
let advancing = false;
// Unlike a timer, a message is not delayed.
const turns = new MessageChannel();

/** An exception is a panic. Reported as the worker's error, it makes the page start another. */
function use(work: (engine: Engine) => void): void {
  engine?.then(work).catch(reportError);
}

function advance(engine: Engine): void {
  advancing = engine.advance();
  if (advancing) turns.port2.postMessage(null);
}

let annex: object | undefined;

/** Regular expressions and time zones. The engine asks in the middle of a record, so the fetch blocks. */
function fetchAnnex(): object {
  const request = new XMLHttpRequest();
  request.open("GET", locate("tideline-annex_bg.wasm"), false);
  request.responseType = "arraybuffer";
  request.send();
  initSync({ module: request.response as ArrayBuffer });
  return { matches, zoneRules };
}

Object.defineProperty(self, "annex", { get: () => (annex ??= fetchAnnex()) });

turns.port1.onmessage = () => {
  use(advance);
};

onmessage = ({ data }: MessageEvent<WebAssembly.Module | Uint8Array | File>) => {
  if (data instanceof Uint8Array) {
    use((engine) => {
      engine.receive(data);
      if (!advancing) advance(engine);
    });
  } else if (data instanceof File) {
    use((engine) => {
      engine.attach(data);
    });
  } else {
    engine = init({ module_or_path: data }).then(() => new Engine(postMessage.bind(self)));
  }
};
