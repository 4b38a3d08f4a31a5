/** Ghost text from the real model, and what is recorded of it. */
import assert from "node:assert/strict";
import { setTimeout } from "node:timers/promises";
import { eventually } from "./machine";
import type { Session } from "./session";
import type { Suite } from "./suite";
import type { Workbench } from "./workbench";

interface Exported {
  path: string;
  suggestion: string;
  outcome: string;
  kept: string | null;
}

/** The time on the screen is an input here: a suggestion that goes at once counts as unseen. */
const READING_MS = 1500;

const ADD = "def add(a, b):\n    return\n";
const USERS = "import requests\n\n\ndef get_users(url):\n    return requests.get(url)\n\n\n";
const PAIRS =
  "def first(pair):\n    return pair.strip().split(',')[0]\n\n\ndef second(pair):\n    return\n";

export function prepareSuggestions(session: Session): void {
  session.write("project/accept.py", ADD);
  session.write("project/reject.py", ADD);
  session.write("project/word.py", PAIRS);
  session.write("project/hint.py", `${USERS}def get_orders(url):\n    return \n`);
  session.write("project/parts.py", "def show(items):\n    for i,\n");
  session.write("project/needs.py", "def to_json(data):\n    return js\n");
  session.write("project/quiet.py", ADD);
  const enable = { type: "object", default: { "*": true } };
  session.addExtension(
    "Codeium.codeium",
    {
      configuration: { properties: { "codeium.enableConfig": enable } },
      commands: [{ command: "rival.wake", title: "Wake the Rival" }],
    },
    'exports.activate = () => require("vscode").commands.registerCommand("rival.wake", () => {});',
  );
}

/** Type a space at the end of a line, and wait for the suggestion that comes unasked. */
async function suggestionAtEnd(code: Workbench, file: string, line: number): Promise<string> {
  await code.open(file, line);
  await code.statusShows("model", "ready");
  await code.press("End", "Space");
  return code.ghostText();
}

/** Closing the file ends the watch on what is kept, and so writes the record. */
async function recordOf(code: Workbench, session: Session, file: string): Promise<Exported> {
  await code.press("Control+s");
  await code.page.locator(".tab.active.dirty").waitFor({ state: "detached" });
  await code.command("View: Close Editor");
  return eventually(async () => {
    const lines = (await session.burnish("feedback", "export")).split("\n").filter(Boolean);
    const records = lines.map((line) => JSON.parse(line) as Exported);
    return (
      records.find((r) => r.path.endsWith(file) && r.kept !== null) ?? assert.fail(lines.join("\n"))
    );
  });
}

async function why(code: Workbench, reason: RegExp): Promise<void> {
  await code.status("model").click();
  await code.pick("Why no suggestion?");
  await code.notification(reason).waitFor();
  await code.clearNotifications();
}

export function testSuggestions(test: Suite): void {
  test("asks whether it or a rival should suggest in Python", async (code, session) => {
    await code.open("accept.py");
    await code.statusShows("model", "ready");
    await code.command("Wake the Rival");
    await code.command("Burnish: Restart");
    await code.answer("Which should suggest in Python?", "Burnish");
    await eventually(() =>
      assert.deepEqual(session.userSettings()["codeium.enableConfig"], {
        "*": true,
        python: false,
      }),
    );
  });

  test("offers the next part after Tab, and adds a missing import", async (code) => {
    await suggestionAtEnd(code, "parts.py", 2);
    for (let parts = 0; parts < 3 && !(await code.text()).includes("enumerate(items):"); parts++) {
      const before = await code.text();
      await code.ghostText();
      await code.press("Tab");
      await eventually(async () => assert.notEqual(await code.text(), before));
    }
    assert.match(await code.text(), /for i, item in enumerate\(items\):/);
    await code.press("Escape", "Control+s");

    await code.open("needs.py", 2);
    await code.press("End", "Alt+\\");
    assert.match(await code.ghostText(), /^on\.dumps/);
    await code.press("Tab");
    await eventually(async () => assert.match(await code.text(), /^import json\n/));
    await code.press("Escape", "Control+s");
  });

  test("shows ghost text, and records that Tab accepted it", async (code, session) => {
    assert.equal(await suggestionAtEnd(code, "accept.py", 2), "a + b");
    await code.screenshot("ghost-text");
    await code.press("Tab");
    await eventually(async () => assert.match(await code.text(), /return a \+ b\n/));
    const { suggestion, outcome, kept } = await recordOf(code, session, "accept.py");
    assert.deepEqual([suggestion, outcome, kept], ["a + b", "accepted", "a + b"]);
  });

  test("records that one word was accepted", async (code, session) => {
    await code.open("word.py", 6);
    await code.press("End", "Space", "Alt+\\");
    assert.match(await code.ghostText(), /^pair\.strip/);
    await code.press("Control+ArrowRight");
    await eventually(async () => assert.match(await code.text(), /return pair\n/));
    await code.press("Escape");
    const { outcome, kept } = await recordOf(code, session, "word.py");
    assert.deepEqual([outcome, kept], ["partial", "pair"]);
  });

  test("records a rejection, with what was written instead", async (code, session) => {
    assert.equal(await suggestionAtEnd(code, "reject.py", 2), "a + b");
    await setTimeout(READING_MS);
    await code.press("Escape");
    await code.ghost.first().waitFor({ state: "detached" });
    await code.press("4", "2");
    const { suggestion, outcome, kept } = await recordOf(code, session, "reject.py");
    assert.deepEqual([suggestion, outcome, kept], ["a + b", "rejected", "42"]);
  });

  test("says beside a suggestion what it would add, until Escape", async (code) => {
    await code.open("hint.py", 9, 12);
    await code.press("Alt+\\");
    assert.match(await code.ghostText(), /^requests\.get/);
    await eventually(async () => assert.match(await code.hint(), /adds: \w+/));
    await code.screenshot("hint");
    await code.press("Escape");
    await code.ghost.first().waitFor({ state: "detached" });
    await eventually(async () => assert.equal(await code.hint(), ""));
  });

  test("stays snoozed after a reload, until that is ended", async (code) => {
    const snooze = async () => {
      await code.command("Burnish: Snooze Suggestions");
      await code.pick("5 minutes");
      await code.notification("Suggestions are snoozed until").waitFor();
      await code.statusShows("model", "snoozed");
    };
    await code.open("quiet.py", 2, 11);
    await snooze();
    await code.command("Burnish: End the Snooze");
    await code.statusShows("model", "ready");
    await snooze();
    await Promise.all([code.page.waitForEvent("load"), code.command("Developer: Reload Window")]);
    await code.statusShows("model", "snoozed");
    await why(code, /snoozed/);
    await code.command("Burnish: Turn Suggestions On");
    await code.statusShows("model", "ready");
  });

  test("excludes a file in this workspace, and speaks of the active file", async (code, session) => {
    const excluded = () => session.read("project/.vscode/settings.json").includes("/quiet.py");
    await code.open("quiet.py", 2, 11);
    await code.command("Burnish: Exclude Files from Suggestions");
    await code.page.locator(".quick-input-title", { hasText: "Exclude files" }).waitFor();
    await code.press("Enter");
    await code.statusShows("model", "excluded");
    assert.equal(excluded(), true);
    assert.equal(session.userSettings()["burnish.suggestions.exclude"], undefined);
    await code.command("Burnish: Suggest Here");
    await code.notification(/burnish\.suggestions\.exclude/).waitFor();
    await code.clearNotifications();

    await code.open("accept.py");
    await code.statusShows("model", "ready");
    await why(code, /asked for in this file yet/);
    const tooltip = await code.status("model").getAttribute("aria-label");
    assert.match(tooltip ?? "", /It runs on the [CG]PU/);

    await code.open("quiet.py");
    await code.command("Burnish: Stop Excluding Files");
    await code.pick("/quiet.py");
    await code.statusShows("model", "ready");
    assert.equal(excluded(), false);
  });

  test("says that it is off, and offers to turn on", async (code) => {
    await code.command("Burnish: Turn Suggestions Off");
    await code.statusShows("model", "off");
    await code.command("Burnish: Why No Suggestion?");
    await code.answer("Suggestions are turned off", "Turn On");
    await code.statusShows("model", "ready");
    assert.equal(await code.notification("Which should suggest").count(), 0);
  });
}
