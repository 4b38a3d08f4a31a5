/** Using VS Code as a person does: by keys, clicks and what is on the screen. */
import assert from "node:assert/strict";
import path from "node:path";
import type { FrameLocator, Locator, Page } from "playwright-core";
import { eventually, REPOSITORY } from "./machine";

/** How long to wait for a step that can be repeated if VS Code was not ready for it. */
export const RETRY = { timeout: 10_000 };

export const SQUIGGLE = ".squiggly-error, .squiggly-warning, .squiggly-info";

const plain = (text: string) => text.replaceAll("\u00a0", " ");

export class Workbench {
  constructor(readonly page: Page) {}

  get editor(): Locator {
    return this.page.locator(".editor-group-container.active");
  }

  get view(): FrameLocator {
    return this.page
      .frameLocator('iframe.webview[src*="extensionId=burnish.burnish"]')
      .frameLocator("#active-frame");
  }

  async press(...keys: string[]): Promise<void> {
    for (const key of keys) await this.page.keyboard.press(key);
  }

  async command(title: string): Promise<void> {
    await this.quickOpen(`>${title}`, title);
  }

  /** Open a file of the workspace, with the cursor at a line and column. */
  async open(name: string, line: number | null = 1, column = 1): Promise<void> {
    const label = path.basename(name);
    await this.quickOpen(line ? `${name}:${line}:${column}` : name, label);
    await this.page.locator(".tab.active", { hasText: label }).waitFor();
    if (line) await this.editor.locator(".view-line").first().waitFor();
  }

  async openView(): Promise<void> {
    await this.page.locator('.activitybar [aria-label^="Burnish"]').first().click();
  }

  async clearNotifications(): Promise<void> {
    await this.command("Notifications: Clear All Notifications");
  }

  async quickFix(title: RegExp, retry = RETRY): Promise<void> {
    const rows = this.page.locator(".action-widget .monaco-list-row");
    await this.squiggles.first().waitFor();
    await eventually(async () => {
      await this.press("Escape", "Control+.");
      await rows.filter({ hasText: title }).first().waitFor(retry);
    });
    await eventually(async () => {
      const focused = await rows.and(this.page.locator(".focused")).textContent();
      if (!title.test(focused ?? "")) await this.press("ArrowDown");
      assert.match(focused ?? "", title);
    });
    await this.press("Enter");
  }

  /** Choose from the quick pick that is open. */
  async pick(label: string, options?: typeof RETRY): Promise<void> {
    const exact = this.page
      .locator(".quick-input-list .label-name")
      .getByText(label, { exact: true });
    await exact.first().click(options);
  }

  notification(text: string | RegExp): Locator {
    return this.page
      .locator(".notifications-toasts .notification-list-item", { hasText: text })
      .first();
  }

  async answer(text: string | RegExp, button: string): Promise<void> {
    await this.notification(text).getByRole("button", { name: button, exact: true }).click();
  }

  async confirm(button: string): Promise<void> {
    await this.page
      .locator(".monaco-dialog-box")
      .getByRole("button", { name: button, exact: true })
      .click();
  }

  status(item: "score" | "model"): Locator {
    return this.page.locator(`.statusbar-item[id$="burnish.${item}"]`);
  }

  async statusShows(item: "score" | "model", text: string | RegExp): Promise<void> {
    await this.status(item).filter({ hasText: text }).waitFor();
  }

  get squiggles(): Locator {
    return this.editor.locator(SQUIGGLE);
  }

  get ghost(): Locator {
    return this.editor.locator(".ghost-text-decoration, .ghost-text-decoration-preview");
  }

  /** The first line of the ghost text, once there is some. */
  async ghostText(): Promise<string> {
    return eventually(async () => {
      const text = plain((await this.ghost.allTextContents()).join(""));
      assert.notEqual(text, "", "no ghost text");
      return text;
    });
  }

  /** The text of decorations, which is CSS content and not in the page's text. */
  async hint(): Promise<string> {
    const contents = await this.editor
      .locator('.view-line [class*="TextEditorDecorationType"]')
      .evaluateAll((spans) => spans.map((span) => getComputedStyle(span, "::after").content));
    return plain(contents.filter((content) => content !== "none").join(""));
  }

  async lenses(): Promise<string[]> {
    return (await this.editor.locator(".codelens-decoration a").allTextContents()).map(plain);
  }

  /** The lines on the screen, without ghost text. */
  async text(): Promise<string> {
    const lines = await this.editor
      .locator(".view-lines > .view-line")
      .evaluateAll((elements) =>
        elements
          .toSorted((a, b) => a.getBoundingClientRect().top - b.getBoundingClientRect().top)
          .map((line) =>
            [...line.querySelectorAll('span > span:not([class*="ghost-text"])')]
              .map((s) => s.textContent)
              .join(""),
          ),
      );
    return plain(lines.join("\n"));
  }

  async screenshot(name: string): Promise<void> {
    await this.page.screenshot({ path: path.join(REPOSITORY, "screenshots", `${name}.png`) });
  }

  private async quickOpen(query: string, label: string): Promise<void> {
    await eventually(async () => {
      await this.press("F1");
      await this.page.locator(".quick-input-box input").fill(query, RETRY);
      await this.pick(label, RETRY);
    });
  }
}
