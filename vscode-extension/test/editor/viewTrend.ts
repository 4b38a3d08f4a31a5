/** The view's trend, and the marks of the audit. */
import assert from "node:assert/strict";
import { rmSync } from "node:fs";
import path from "node:path";
import { output, PYTHON, REPOSITORY } from "./machine";
import type { Session } from "./session";
import type { Suite } from "./suite";

const WRITE_ARCHIVE = `
import runpy, sys
open(sys.argv[2], "wb").write(runpy.run_path(sys.argv[1])["archive"]())`;

export function prepareViewTrend(session: Session): void {
  session.write("project/requirements.txt", "web-kit==1.10\nweb-kit==1.0\n");
}

async function commitWeekly(session: Session, texts: string[]): Promise<void> {
  const who = ["-c", "user.name=Test", "-c", "user.email=test@example.com"];
  for (const [week, text] of texts.entries()) {
    const env = { ...session.env, GIT_COMMITTER_DATE: `2026-01-${10 + 7 * week}T12:00:00Z` };
    session.write("project/busy.py", text);
    for (const command of [["init"], ["add", "busy.py"], ["commit", "-m", "Change"]])
      await output("git", ["-C", session.workspace, ...who, ...command], env);
  }
}

export function testViewTrend(test: Suite): void {
  test("draws the trend when asked, and opens a hot spot", async (code, session) => {
    const bodies = ["int(text)", "eval(text)", "eval(text) + 1"];
    await commitWeekly(
      session,
      bodies.map((body) => `def busy(text):\n    return ${body}\n`),
    );
    if (!(await code.page.locator(".activitybar .checked [aria-label^=Burnish]").count()))
      await code.openView();
    await code.view.getByRole("button", { name: "Show the trend" }).click();
    const trend = code.view.locator("#trend");
    await trend.locator("tr", { hasText: "Security" }).getByText("100 → 67").waitFor();
    await trend.locator(".row", { hasText: "2 changes" }).click();
    await code.page.locator(".tab.active", { hasText: "busy.py" }).waitFor();
    await code.screenshot("trend");
    await code.view.getByRole("button", { name: "Hide the trend" }).click();
    rmSync(path.join(session.workspace, ".git"), { recursive: true });
  });

  test("marks a vulnerable dependency", async (code, session) => {
    const archive = path.join(session.root, "all.zip");
    const records = path.join(REPOSITORY, "tests/audit/records.py");
    await output(PYTHON, ["-c", WRITE_ARCHIVE, records, archive]);
    const clean = session.write("safe.txt", "web-kit==1.10\n");
    await session.burnish("audit", "--from", archive, clean);
    await code.open("requirements.txt");
    const marks = code.page.locator(".squiggly-warning");
    await marks.first().waitFor();
    assert.equal(await marks.count(), 1);
    await code.press("F8");
    await code.page.locator(".marker-widget", { hasText: "Fixed in 1.2" }).waitFor();
    await code.screenshot("audit");
    await code.press("Escape");
  });
}
