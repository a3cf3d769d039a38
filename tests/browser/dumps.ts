// Dumps, and dropping them on the page.
import type { Page } from "@playwright/test";

export function loads(rows: number): string {
  return `ts,key,kg,driver\n${Array.from({ length: rows }, (_, n) => `${1772582400000 + n * 10},van-${n % 7},${n % 90},Zoe\n`).join("")}`;
}

export async function drop(page: Page, files: Record<string, string>): Promise<void> {
  const dataTransfer = await page.evaluateHandle((files) => {
    const transfer = new DataTransfer();
    for (const [name, text] of Object.entries(files)) transfer.items.add(new File([text], name));
    return transfer;
  }, files);
  await page.dispatchEvent(".cm-content", "drop", { dataTransfer });
}
