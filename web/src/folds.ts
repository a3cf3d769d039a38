// Hides the lines of a lesson, which hold its answers.
import { StateEffect, StateField } from "@codemirror/state";
import { Decoration, type DecorationSet, EditorView, WidgetType } from "@codemirror/view";
import { rangeOf, type Span } from "./offsets";

/** With a label, the lines leave a button that shows them again. */
export const refold = StateEffect.define<[Span[], string | undefined]>();

class Opener extends WidgetType {
  constructor(readonly label: string) {
    super();
  }

  toDOM(view: EditorView): HTMLElement {
    const onclick = () => {
      view.dispatch({ effects: refold.of([[], undefined]) });
    };
    return Object.assign(document.createElement("button"), { className: "fold", textContent: this.label, onclick });
  }
}

export const folds = StateField.define<DecorationSet>({
  create: () => Decoration.none,
  update(hidden, { changes, effects, newDoc }) {
    const [spans, label] = effects.find((effect) => effect.is(refold))?.value ?? [];
    if (!spans) return hidden.map(changes);
    const fold = Decoration.replace({ widget: label ? new Opener(label) : undefined });
    return Decoration.set(spans.map((span) => rangeOf(newDoc, span)).map(({ from, to }) => fold.range(from, to)));
  },
  provide: (field) => [EditorView.decorations.from(field), EditorView.atomicRanges.of((view) => view.state.field(field))],
});
