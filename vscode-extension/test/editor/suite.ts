/** Tests that share one start of VS Code, and so run in order. */
import { after, before, it } from "node:test";
import { Session } from "./session";
import { Workbench } from "./workbench";

export type Suite = (
  name: string,
  test: (code: Workbench, session: Session) => Promise<void>,
) => void;

/** Call inside `describe`. A test that fails leaves a screenshot, and prints the extension's log. */
export function inVsCode(
  options: { trusted: boolean },
  prepare: (session: Session) => Promise<void>,
): Suite {
  let session: Session | undefined;
  let code: Workbench;
  before(async () => {
    session = new Session();
    await prepare(session);
    code = new Workbench(await session.start(options));
  });
  after(() => session?.end());
  return (name, test) => {
    it(name, async () => {
      try {
        await test(code, session as Session);
      } catch (error) {
        await code.screenshot(`failed-${name.replace(/\W+/g, "-")}`);
        await code.press("Escape", "Escape");
        throw new Error(`The extension's log ends:\n${session?.log().slice(-2000)}`, {
          cause: error,
        });
      }
    });
  };
}
