import AxeBuilder from "@axe-core/playwright";
import { expect, type Playground, test } from "./playground";

async function expectNoViolations({ page }: Playground): Promise<void> {
  const { violations } = await new AxeBuilder({ page }).analyze();
  expect(violations.flatMap(({ id, nodes }) => nodes.map((node) => `${id}: ${node.html} ${node.failureSummary ?? ""}`))).toEqual([]);
}

for (const colorScheme of ["light", "dark"] as const) {
  test(`axe finds nothing in the ${colorScheme} theme`, async ({ playground, page }) => {
    test.slow();
    await page.emulateMedia({ colorScheme });
    await expect(page.locator(".cm-line.subject")).toBeVisible();
    await expectNoViolations(playground);
    for (const [button, sign] of [["Compare", ".sides"], ["Trade-off", ".totals"], ["My job emits nothing", ".suspects"], ["Share", "#share input[readonly]"]] as const) {
      await playground.button(button).click();
      await expect(page.locator(sign)).toBeVisible();
      await expectNoViolations(playground);
    }
  });
}

test.describe("on a phone", () => {
  test.use({ viewport: { width: 360, height: 640 }, hasTouch: true, isMobile: true });

  test("a chart, its sentence and the step buttons fit", async ({ playground, page }) => {
    for (const part of [playground.chart("Windows"), playground.why, playground.button("Step forward")]) {
      await expect(part).toBeInViewport({ ratio: 1 });
    }
    expect(await page.evaluate(() => [document.documentElement.scrollWidth, document.documentElement.scrollHeight])).toEqual([360, 640]);
    await expectNoViolations(playground);
  });

  test("a tap rescues a dropped record, and the keyboard stays shut", async ({ playground }) => {
    await playground.button(/^Keep it/).tap();
    await playground.expectCount("0 late");
    await expect(playground.editor).not.toBeFocused();
  });

  test("a finger drags a record only once it is selected", async ({ playground, page, context }) => {
    const touch = await context.newCDPSession(page);
    const { x, y } = await playground.selection("Windows");
    const slide = async (from: number, to: number) => {
      for (const [type, at] of [["touchStart", from], ["touchMove", (from + to) / 2], ["touchMove", to]] as const) {
        await touch.send("Input.dispatchTouchEvent", { type, touchPoints: [{ x: at, y }] });
      }
      await touch.send("Input.dispatchTouchEvent", { type: "touchEnd", touchPoints: [] });
    };
    await playground.button("Step back").tap();
    await expect(playground.why).not.toContainText("Dropped");
    await slide(x, x + 80);
    // A browser takes a tap that follows a swipe closely as stopping its fling.
    await expect(async () => {
      await playground.button("Fit").tap({ timeout: 1000 });
      await expect(playground.button("Fit")).toBeHidden({ timeout: 1000 });
    }).toPass();
    await playground.expectCount("1 late");

    await expect(async () => {
      await page.touchscreen.tap(x, y);
      await expect(playground.why).toContainText("Dropped", { timeout: 1000 });
    }).toPass();
    await slide(x, x + 80);
    await playground.expectCount("0 late");
  });
});
