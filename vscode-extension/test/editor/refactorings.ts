/** Each kind of refactoring, and a rewrite by the model. */
import assert from "node:assert/strict";
import { eventually } from "./machine";
import type { Session } from "./session";
import type { Suite } from "./suite";
import type { Workbench } from "./workbench";

const DEEP = `def ship(orders):
    for order in orders:
        if order.paid:
            if order.boxes:
                with order.open():
                    weights = []
                    for box in order.boxes:
                        weights.append(box.weight)
                    order.send(weights)
                    order.log()
`;
const COPY = `def NAME(source):
    rows = [row.strip() for row in source.read("NAME") if row]
    rows.sort(key=len)
    if len(rows) > 9:
        rows = rows[:9]
    print(", ".join(rows))
`;
const SAVE = 'def save(path, text):\n    with open(path, "w") as out:\n        out.write(text)\n';

export function prepareRefactorings(session: Session): void {
  session.write("project/refactor.py", DEEP);
  const copies = ["users", "jobs"].map((name) => COPY.replaceAll("NAME", name));
  session.write("project/copies.py", copies.join("\n\n"));
  session.write("project/rewrite.py", SAVE);
}

async function applyPreview(code: Workbench, screenshot: string): Promise<void> {
  const apply = code.page.locator(".bulk-edit-panel").getByRole("button", { name: "Apply" });
  await apply.waitFor();
  await code.screenshot(screenshot);
  await apply.click();
}

async function shows(code: Workbench, text: RegExp): Promise<void> {
  await eventually(async () => assert.match(await code.text(), text));
}

export function testRefactorings(test: Suite): void {
  const kinds = {
    "guard clauses": /if not order.paid:\n +continue/,
    conditions: /if order.paid and order.boxes:/,
    comprehension: /weights = \[box.weight for box in order.boxes\]/,
  };
  test("previews each refactoring with its score, and one undo takes it back", async (code) => {
    for (const [kind, result] of Object.entries(kinds)) {
      await code.open("refactor.py", 7, 22);
      await code.quickFix(new RegExp(`${kind} .*score 91 → 100`));
      await applyPreview(code, "refactoring");
      await shows(code, result);
      await code.editor.locator(".view-lines").click();
      await code.press("Control+z");
      await eventually(async () => assert.equal(await code.text(), DEEP));
    }
  });

  test("extracts a function, with its name selected to type over", async (code) => {
    await code.open("refactor.py", 7, 22);
    await code.quickFix(/extract .*score 91 → 100/);
    await applyPreview(code, "extraction");
    await eventually(async () => assert.equal(await code.editor.locator(".cursor").count(), 2));
    await code.page.keyboard.insertText("send_boxes");
    await shows(code, /^def send_boxes\(order\):[^]* send_boxes\(order\)/);
    await code.screenshot("extraction-named");
    await code.press("Escape", "Control+s");
  });

  test("puts one function in the place of two copies", async (code) => {
    await code.open("copies.py", 10, 6);
    await code.quickFix(/in place of 2 copies/);
    await applyPreview(code, "shared-function");
    await eventually(async () => assert.equal(await code.editor.locator(".cursor").count(), 3));
    await code.page.keyboard.insertText("show");
    await shows(code, /^def show\(source, name\):[^]* show\(source, "jobs"\)/);
    await code.press("Escape", "Control+s");
  });

  test("previews the model's rewrite, and applies it only when told to", async (code) => {
    await code.open("rewrite.py", 2, 11);
    await code.statusShows("model", "ready");
    await code.command("Burnish: Improve with the Model");
    await code.notification(/the model's rewrite .*may change behaviour/).waitFor();
    assert.equal(await code.text(), SAVE);
    await applyPreview(code, "rewrite");
    await shows(code, /open\(path, "w", encoding=/);
    await code.press("Control+1", "Control+s");
    await code.clearNotifications();
  });
}
