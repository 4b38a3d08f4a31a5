/** The next edit: its mark, Tab and Escape, and the keys that it must leave alone. */
import assert from "node:assert/strict";
import { eventually } from "./machine";
import type { Session } from "./session";
import type { Suite } from "./suite";
import type { Workbench } from "./workbench";

/** The type error is drawn once the project is indexed. Until then, other files are not searched. */
const PRICES = 'def net(price):\n    return price * 0.8\n\n\nLOW = net(price=1)\nTOP: int = "9"\n';
const TILL = "from tariff import net\n\nHIGH = net(price=9)\n";
const ALERTS = "import logging\n\nlogging.warn(1)\nlogging.warn(2)\nlogging.warn(3)\n";
const STOCK = "def count(shelf):\n    size = len(shelf)\n    return size + size\n";

export function prepareNextEdit(session: Session): void {
  session.write("project/till/setup.py", "");
  session.write("project/till/tariff.py", PRICES);
  session.write("project/till/checkout.py", TILL);
  session.write("project/till/defaults.py", "def add(x, items=[]):\n    items.append(x)\n");
  session.write("project/till/alerts.py", ALERTS);
  session.write("project/.vscode/till.code-snippets", { plural: { body: "${1:s}$2" } });
  session.write("project/till/shelves.py", STOCK);
}

const notes = (code: Workbench, text: RegExp) =>
  eventually(async () => assert.match(await code.hint(), text));
const reads = (code: Workbench, text: string) =>
  eventually(async () => assert.equal(await code.text(), text));

export function testNextEdit(test: Suite): void {
  test("records a fix that is discarded at its preview", async (code, session) => {
    await code.open("defaults.py", 1, 19);
    await code.quickFix(/new one in each call/);
    await code.page.locator(".bulk-edit-panel").getByRole("button", { name: "Discard" }).click();
    await eventually(async () =>
      assert.match(await session.burnish("feedback", "show"), /rejected .*defaults.py.*\n.*fix\./),
    );
  });

  test("follows a rename with Tab, into a file that is not open", async (code, session) => {
    session.configure({ "burnish.suggestions.enabled": false });
    await code.open("tariff.py", 1, 14);
    await code.squiggles.first().waitFor();
    await code.statusShows("model", /off/i);
    await code.page.keyboard.type("_eur");
    await notes(code, /Tab: price → price_eur · line 2/);
    await code.screenshot("next-edit");
    await code.press("Tab", "Tab");
    await reads(code, PRICES.replaceAll("price", "price_eur"));
    await notes(code, /checkout\.py:3/);
    await code.screenshot("next-edit-elsewhere");
    await code.press("Tab");
    await reads(code, TILL.replace("price", "price_eur"));
    await notes(code, /^$/);
  });

  test("selects a new argument to type over", async (code) => {
    await code.open("tariff.py", 1, 18);
    await code.page.keyboard.type(", vat");
    await notes(code, /Tab: add vat=vat · line 5/);
    await code.press("Tab");
    await eventually(async () => assert.match(await code.text(), /vat=vat/));
    await notes(code, /checkout\.py:3/);
    await code.page.keyboard.type("2");
    await eventually(async () => assert.match(await code.text(), /net\(price_eur=1, vat=2\)/));
    await notes(code, /checkout\.py:3/);
    await code.press("Escape");
    await notes(code, /^$/);
  });

  test("repeats a change that was made twice, but not in place of a completion", async (code) => {
    await code.open("alerts.py", 3, 13);
    await code.page.keyboard.type("ing");
    await code.press("ArrowRight", "ArrowDown", "End", "ArrowLeft", "ArrowLeft", "ArrowLeft");
    await code.page.keyboard.type("in");
    await code.press("Control+Space");
    await code.editor.locator(".suggest-widget.visible", { hasText: "warning" }).waitFor();
    await code.press("Tab");
    await notes(code, /warn → warning · line 5/);
    await code.press("Tab");
    await reads(code, ALERTS.replaceAll("warn", "warning"));
  });

  test("leaves Tab to a snippet and to indentation, and undo ends it", async (code, session) => {
    await code.open("shelves.py", 2, 9);
    await code.command("Snippets: Insert Snippet");
    await code.page.locator(".quick-input-list").getByText("plural").first().click();
    await notes(code, /size → sizes/);
    await code.press("Tab", "Tab");
    await notes(code, /size → sizes/);
    assert.equal(await code.text(), STOCK.replace("size =", "sizes ="));
    await code.press("Tab");
    await reads(code, STOCK.replace("size =", "sizes =").replace("size +", "sizes +"));
    await code.press("Home");
    await notes(code, /^$/);
    await code.press("Tab");
    await eventually(async () => assert.match(await code.text(), /\n {8}return sizes \+ size\n/));
    await code.press("Control+z", "Control+z", "End", "Tab");
    await eventually(async () =>
      assert.match(await code.text(), /len\(shelf\) +\n +return size \+ size\n/),
    );
    session.configure({ "burnish.suggestions.enabled": undefined });
  });
}
