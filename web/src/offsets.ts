// Rust counts UTF-8 bytes and CodeMirror counts UTF-16 units.
import type { Text } from "@codemirror/state";

export interface Span {
  start: number;
  end: number;
}

export interface Edit {
  span: Span;
  text: string;
}

const encoder = new TextEncoder();
const tables = new WeakMap<Text, Uint32Array>();

/** For each byte of the text, the unit at which its character starts. */
function table(doc: Text): Uint32Array {
  let units = tables.get(doc);
  if (!units) {
    const bytes = encoder.encode(doc.toString());
    units = new Uint32Array(bytes.length + 1);
    let unit = 0;
    for (const [at, byte] of bytes.entries()) {
      units[at] = unit;
      if ((byte & 0xc0) !== 0x80) unit += byte >= 0xf0 ? 2 : 1;
    }
    units[bytes.length] = unit;
    tables.set(doc, units);
  }
  return units;
}

export function rangeOf(doc: Text, { start, end }: Span): { from: number; to: number } {
  const units = table(doc);
  return { from: units[start] ?? doc.length, to: units[end] ?? doc.length };
}

export function changesOf(doc: Text, edits: Edit[]): { from: number; to: number; insert: string }[] {
  return edits.map(({ span, text }) => ({ ...rangeOf(doc, span), insert: text }));
}

export function byteOf(doc: Text, unit: number): number {
  return encoder.encode(doc.sliceString(0, unit)).length;
}
