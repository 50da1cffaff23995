import { mkdirSync, mkdtempSync, realpathSync, writeFileSync } from "node:fs";
import { rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import path from "node:path";
import { defaultConfig, type Config } from "./config";
import { ServerProcess } from "./server-process";
import { SAMPLE_SKILLS, SkillsRoot } from "./skills";

export interface StartOptions {
  /** Edits the default config in place, or returns another with `agents`. `null` means no config file. */
  config?: ((config: Config) => object | void) | null;
  /** Added to the server's otherwise clean environment. */
  env?: Record<string, string>;
}

/** The real binary, in a scratch folder of its own. */
export class App {
  // The real path, because the temporary folder is behind a link on macOS.
  readonly dir = realpathSync(mkdtempSync(path.join(tmpdir(), "skilldock-test-")));
  readonly homeDir = path.join(this.dir, "home");
  readonly dataDir = path.join(this.dir, "data");
  readonly workingDir = path.join(this.dir, "project");
  readonly configFile = path.join(this.dir, "config.json");
  readonly skills = new SkillsRoot(path.join(this.dir, "skills"));
  private readonly runs: ServerProcess[] = [];
  private options: StartOptions = {};
  private printedLink?: URL;

  constructor(private readonly modelUrl: string) {
    mkdirSync(this.homeDir);
    mkdirSync(this.workingDir);
    for (const [relativePath, skill] of Object.entries(SAMPLE_SKILLS)) this.skills.write(relativePath, skill);
  }

  /** The link that the server printed, which signs a browser in. */
  get link(): string {
    if (!this.printedLink) throw new Error("Skilldock has not started. Call `await app.start()` first.");
    return this.printedLink.href;
  }

  /** The same link to another address of the page, such as `/library?q=pdf`. */
  linkTo(address: string): string {
    const link = new URL(address, this.origin);
    link.searchParams.set("token", this.token);
    return link.href;
  }

  get origin(): string {
    return new URL(this.link).origin;
  }

  get port(): number {
    return Number(new URL(this.link).port);
  }

  get token(): string {
    return new URL(this.link).searchParams.get("token")!;
  }

  /** The latest run's process. */
  get pid(): number {
    return this.runs.at(-1)!.pid;
  }

  get isRunning(): boolean {
    return this.runs.at(-1)?.isRunning ?? false;
  }

  /** The standard error of every run so far. */
  get stderr(): string {
    return this.runs.map((run) => run.stderr).join("\n--- restarted ---\n");
  }

  async start(options: StartOptions = {}): Promise<void> {
    if (this.runs.length > 0) throw new Error("Skilldock has already started. Use `app.restart(options)`.");
    await this.launch(options, 0);
  }

  /** Starts with the defaults, unless the test has started it. */
  async ensureStarted(): Promise<void> {
    await (this.runs[0]?.link ?? this.start());
  }

  /** Ends the server with SIGKILL. */
  async kill(): Promise<void> {
    await this.runs.at(-1)?.kill();
  }

  /** Kills the server if it runs, and starts it on the same port and data. */
  async restart(options: StartOptions = this.options): Promise<void> {
    await this.kill();
    await this.launch(options, this.port);
  }

  /** Calls a route with the bearer token, whatever the answer's status. */
  async fetch(method: string, route: string, body?: unknown): Promise<Response> {
    await this.ensureStarted();
    return fetch(this.origin + route, {
      method,
      headers: { authorization: `Bearer ${this.token}`, "content-type": "application/json" },
      body: JSON.stringify(body),
    });
  }

  /** Calls a route that should succeed, and gives its JSON. */
  async api<Answer = unknown>(method: string, route: string, body?: unknown): Promise<Answer> {
    const response = await this.fetch(method, route, body);
    const text = await response.text();
    if (!response.ok) throw new Error(`${method} ${route} answered ${response.status}: ${text}`);
    return (text ? JSON.parse(text) : undefined) as Answer;
  }

  async dispose(): Promise<void> {
    await this.kill();
    // A program that the server started may still be writing there as it ends. Unlike `rmSync`, this looks again.
    await rm(this.dir, { recursive: true, force: true, maxRetries: 10 });
  }

  private async launch(options: StartOptions, port: number): Promise<void> {
    this.options = options;
    const args = ["serve", "--data-dir", this.dataDir, "--port", String(port), "--no-open"];
    if (options.config !== null) {
      const config = defaultConfig(this.modelUrl, this.skills.dir);
      const returned = options.config?.(config);
      // An edit such as `(c) => (c.agents[0].skillsRoots = [])` returns a value too, which is no config.
      const chosen = returned instanceof Object && "agents" in returned ? returned : config;
      writeFileSync(this.configFile, JSON.stringify(chosen, null, 2));
      args.push("--config", this.configFile);
    }
    const run = new ServerProcess(args, this.workingDir, {
      PATH: process.env.PATH,
      HOME: this.homeDir,
      XDG_CACHE_HOME: path.join(this.homeDir, ".cache"),
      XDG_CONFIG_HOME: path.join(this.homeDir, ".config"),
      XDG_DATA_HOME: path.join(this.homeDir, ".local/share"),
      XDG_STATE_HOME: path.join(this.homeDir, ".local/state"),
      NO_COLOR: "1",
      SKILLDOCK_PROBE_URLS: "",
      SKILLDOCK_AGENT_PATH: "",
      ...options.env,
    });
    this.runs.push(run);
    this.printedLink = await run.link;
  }
}
