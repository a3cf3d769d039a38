// An embed's line to the page that holds it. docs/embedding.md lists the messages.
type Obey = (verb: string, argument: string) => void;

export class Frame {
  #obey: Obey = () => undefined;
  #isInView = false;
  #wantsToPlay = false;

  constructor(readonly root: Element) {}

  /** Starts to take orders, from the parent alone, and to report the height of `root`. */
  listen(obey: Obey): void {
    const { root } = this;
    this.#obey = obey;
    addEventListener("message", ({ source, data }: MessageEvent<unknown>) => {
      if (source === parent) this.#hear(data);
    });
    document.addEventListener("visibilitychange", () => {
      this.#look();
    });
    new IntersectionObserver((entries) => {
      this.#isInView = entries.at(-1)?.isIntersecting ?? false;
      this.#look();
    }).observe(root);
    new ResizeObserver(() => {
      const height = Math.ceil(root.getBoundingClientRect().height);
      this.tell("resize", { height });
      // Canvas, the course platform, resizes a plain iframe on this.
      parent.postMessage({ subject: "lti.frameResize", height }, "*");
    }).observe(root);
    this.tell("ready", {});
  }

  /** The host may have any origin, or none. */
  tell(news: string, content: object | string): void {
    const fields = typeof content === "string" ? (JSON.parse(content) as object) : content;
    if (parent !== self) parent.postMessage({ ...fields, tideline: news }, "*");
  }

  playWhenSeen(): void {
    this.#wantsToPlay = !matchMedia("(prefers-reduced-motion: reduce)").matches;
    this.#look();
  }

  #look(): void {
    if (!this.#isInView || document.hidden) {
      this.#obey("pause", "");
    } else if (this.#wantsToPlay) {
      this.#wantsToPlay = false;
      this.#obey("play", "");
    }
  }

  #hear(data: unknown): void {
    // reveal.js says this to the frames of a slide that it hides.
    const { tideline: verb, text, to } = Object(data === "slide:stop" ? { tideline: "pause" } : data) as Record<string, unknown>;
    const argument = text ?? to;
    if (typeof verb === "string") this.#obey(verb, typeof argument === "string" ? argument : "");
  }
}
