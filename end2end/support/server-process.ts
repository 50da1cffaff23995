import { spawn, type ChildProcessWithoutNullStreams } from "node:child_process";
import { createInterface } from "node:readline";
import { binaryPath } from "./binary";
import { WAIT_MS } from "./timeouts";

const LINK = /http:\/\/127\.0\.0\.1:\d+\/\?token=\S+/;

/** One run of the Skilldock binary. */
export class ServerProcess {
  stderr = "";
  /** The link that the server prints once it listens. */
  readonly link: Promise<URL>;
  private readonly child: ChildProcessWithoutNullStreams;
  private readonly closed: Promise<void>;

  constructor(args: string[], cwd: string, env: NodeJS.ProcessEnv) {
    const child = (this.child = spawn(binaryPath(), args, { cwd, env }));
    child.stderr.setEncoding("utf8").on("data", (text: string) => (this.stderr += text));

    // An interrupted run skips the fixtures' teardown.
    const killChild = (): void => void child.kill("SIGKILL");
    process.once("exit", killChild);
    this.closed = new Promise((resolve) => {
      child.once("close", () => {
        process.off("exit", killChild);
        resolve();
      });
    });

    this.link = new Promise((resolve, reject) => {
      const fail = (what: string): void => reject(new Error(`Skilldock ${what}:\n${this.stderr}`));
      setTimeout(() => fail(`printed no link in ${WAIT_MS} ms`), WAIT_MS).unref();
      child.once("error", reject);
      child.once("close", (status, signal) => fail(`ended with ${status ?? signal} before it printed its link`));
      createInterface(child.stdout).on("line", (line) => {
        const link = LINK.exec(line)?.[0];
        if (link) resolve(new URL(link));
      });
    });
  }

  get pid(): number {
    return this.child.pid!;
  }

  get isRunning(): boolean {
    return this.child.exitCode === null && this.child.signalCode === null;
  }

  async kill(): Promise<void> {
    this.child.kill("SIGKILL");
    await this.closed;
  }
}
