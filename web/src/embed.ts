// The one script that a host page loads. Each scenario gets a frame, which keeps keys and styles apart.
const script = document.currentScript as HTMLScriptElement;
const site = new URL(".", script.src);
const OPTIONS = ["panels", "readonly", "autoplay", "at", "theme", "lang"];

class Scenario extends HTMLElement {
  readonly #frame = document.createElement("iframe");
  readonly #sighting = new IntersectionObserver(this.#start.bind(this), { rootMargin: "200px" });
  /** Orders wait here until the frame has its text. */
  #waiting?: object[] = [];

  constructor() {
    super();
    // Styles are set by property, which a strict content security policy allows.
    Object.assign(this.#frame.style, { display: "block", width: "100%", height: "560px", border: "0", colorScheme: "light dark" });
    this.#frame.title = "Tideline";
    this.attachShadow({ mode: "open" }).append(this.#frame);
  }

  connectedCallback(): void {
    addEventListener("message", this.#hear);
    this.#sighting.observe(this.#frame);
  }

  disconnectedCallback(): void {
    removeEventListener("message", this.#hear);
    this.#sighting.disconnect();
  }

  /** Sends the frame an order, such as `{ tideline: "seek", to: "8s" }`. */
  post(order: object): void {
    if (this.#waiting) this.#waiting.push(order);
    else this.#frame.contentWindow?.postMessage(order, "*");
  }

  #start(entries: IntersectionObserverEntry[]): void {
    if (!entries.some((entry) => entry.isIntersecting) || this.#frame.src) return;
    const address = new URL("?embed", site);
    const spoken = this.closest("[lang]")?.getAttribute("lang")?.split("-")[0];
    if (spoken && LANGUAGES.includes(spoken)) address.searchParams.set("lang", spoken);
    for (const name of OPTIONS) {
      const value = this.#option(name);
      if (value !== undefined) address.searchParams.set(name, value);
    }
    this.#frame.src = address.href;
  }

  #option(name: string): string | undefined {
    return this.getAttribute(name) ?? script.dataset[name];
  }

  readonly #hear = ({ source, data }: MessageEvent<{ tideline?: string; height?: number; title?: string }>): void => {
    if (source !== this.#frame.contentWindow || !data.tideline) return;
    if (data.tideline === "ready") this.#load().catch(this.#fail.bind(this));
    if (data.height) this.#frame.style.height = `${data.height}px`;
    if (data.title) this.#frame.title = data.title;
    this.dispatchEvent(new CustomEvent(`tideline-${data.tideline}`, { detail: data, bubbles: true }));
  };

  async #load(): Promise<void> {
    await parsed;
    const [src, messages] = await Promise.all([this.getAttribute("src"), this.#option("messages")].map(textAt));
    const orders = [{ tideline: "load", text: src ?? unindented(this.textContent) }, ...(this.#waiting ?? [])];
    this.#waiting = undefined;
    if (messages) this.post({ tideline: "messages", text: messages });
    orders.forEach(this.post.bind(this));
  }

  #fail(error: unknown): void {
    this.#frame.replaceWith(Object.assign(document.createElement("p"), { role: "alert", textContent: `Tideline: ${String(error)}` }));
  }
}

async function textAt(address?: string | null): Promise<string | undefined> {
  if (!address) return undefined;
  const response = await fetch(address).catch(() => undefined);
  if (!response?.ok) throw new Error(`cannot load ${address} (${response?.status ?? "it is blocked or unreachable"})`);
  return response.text();
}

/** Takes off the indentation that the surrounding HTML gave the text. */
function unindented(text: string): string {
  const lines = text.replace(/^\s*\n/, "").trimEnd().split("\n");
  const indent = /^[ \t]*/.exec(lines[0] ?? "")?.[0] ?? "";
  return lines.map((line) => (line.startsWith(indent) ? line.slice(indent.length) : line)).join("\n");
}

/** A fence is hidden and not removed, since the site's own scripts may still hold it. */
function upgradeFences(): void {
  for (const marked of document.querySelectorAll<HTMLElement>(".language-tideline")) {
    const block = marked.closest("pre") ?? marked;
    if (block.closest("[data-upgraded]")) continue;
    const text = (marked.querySelector("code") ?? marked).innerText;
    block.after(Object.assign(document.createElement("tideline-scenario"), { textContent: text }));
    block.dataset.upgraded = "";
    block.style.display = "none";
  }
}

const parsed = new Promise((resolve) => {
  if (document.readyState === "loading") addEventListener("DOMContentLoaded", resolve);
  else resolve(null);
});

// A page may hold the script more than once, as each pasted snippet brings it.
if (!customElements.get("tideline-scenario")) {
  customElements.define("tideline-scenario", Scenario);
  void parsed.then(() => {
    upgradeFences();
    // Some sites turn their pages without loading them.
    new MutationObserver(upgradeFences).observe(document.body, { childList: true, subtree: true });
  });
}

export {};
