/** A package index on loopback, over a folder of wheels. */
import { readdirSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import path from "node:path";

const projectOf = (file: string) => file.split("-")[0]?.toLowerCase().replace(/[_.]/g, "-");

export class PackageIndex {
  /** Where each request for uv's wheel began. One from the start is broken off half way. */
  readonly uvStarts: number[] = [];

  private readonly server = createServer((request, response) => {
    const [, kind, name = ""] = decodeURIComponent(request.url ?? "").split("/");
    const files = readdirSync(this.folder).filter((file) => file.endsWith(".whl"));
    if (kind === "files") {
      const content = readFileSync(path.join(this.folder, path.basename(name)));
      const isUv = name.startsWith("uv-");
      const start = isUv ? Number(/\d+/.exec(request.headers.range ?? "0")?.[0]) : 0;
      response.writeHead(start ? 206 : 200, { "Content-Length": content.length - start });
      if (isUv) this.uvStarts.push(start);
      if (isUv && start === 0)
        response.write(content.subarray(0, content.length / 2), () => response.destroy());
      else response.end(content.subarray(start));
      return;
    }
    const links = files
      .filter((file) => projectOf(file) === name)
      .map((file) => `<a href="/files/${file}">${file}</a>`);
    response.writeHead(links.length > 0 ? 200 : 404, { "Content-Type": "text/html" });
    response.end(links.join("\n"));
  });

  constructor(private readonly folder: string) {}

  /** Gives its address. It does not keep the process alive. */
  async start(): Promise<string> {
    await new Promise<void>((resolve) => this.server.unref().listen(0, "127.0.0.1", resolve));
    return `http://127.0.0.1:${(this.server.address() as AddressInfo).port}/simple`;
  }
}
