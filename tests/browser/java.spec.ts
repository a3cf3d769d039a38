import type { Playground } from "./playground";
import { expect, test } from "./playground";

const ORDERS = `KStream<String, Order> orders = builder.stream("orders");
orders.filter((id, order) -> order.getAmount() > 10)
    .groupBy((id, order) -> order.getCountry())
    .windowedBy(TimeWindows.ofSizeAndGrace(Duration.ofSeconds(10), Duration.ofSeconds(2)))
    .aggregate(() -> 0L, (country, order, sum) -> sum + order.getAmount())
    .toStream()
    .to("totals");`;

async function paste({ editor, page }: Playground, text: string): Promise<void> {
  await editor.click();
  await page.keyboard.press("ControlOrMeta+a");
  await editor.evaluate((content, pasted) => {
    const clipboardData = new DataTransfer();
    clipboardData.setData("text/plain", pasted);
    content.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true }));
  }, text);
}

test("pasted Java is wrapped, gets sample records, and shows the query that it was read as", async ({ playground, page }) => {
  await paste(playground, ORDERS);
  await expect(playground.editor).toContainText("java results {");
  await playground.button("Add sample records").click();
  await expect(playground.editor).toContainText("send orders");
  await expect((await playground.rows("Results")).first()).toBeVisible();
  await page.getByText("Read as").click();
  await expect(page.locator(".read-as code")).toContainText("window tumbling size=10s grace=2s");
});

test("undo takes the wrapping back", async ({ playground, page }) => {
  await paste(playground, ORDERS);
  await expect(playground.editor).toContainText("java results {");
  await page.keyboard.press("ControlOrMeta+z");
  await expect(playground.button("Wrap in java results")).toBeVisible();
  await expect(playground.editor).not.toContainText("java results {");
});

test("an aggregate that is not understood can be counted instead", async ({ playground }) => {
  await playground.write(`send in\n  1s a\n  2s a\n\njava stats {\n  in.groupByKey().aggregate(Stats::new, (k, v, s) -> s.add(v));\n}\n`);
  await playground.button("Count instead, to see the timing").click();
  await expect(playground.editor).toContainText("java stats aggregate=count {");
  await expect(await playground.rows("Results")).toHaveCount(2);
});
