import { existsSync, mkdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import path from "node:path";
import { DEFAULT_REPLY, expect, SAMPLE_SKILLS, SkillsRoot, type App } from "../support";
import { CODEX_SCRIPT, descendantsOf, killWithChildren, test, writeCodexHome } from "../support/codex";
import { olderCodex } from "../support/older-codex";
import type { ResponsesModel } from "../support/responses-model";
import { SessionClient, type Settled } from "../support/session-client";

const TONE = SAMPLE_SKILLS["writing/tone"];
const REVIEW = SAMPLE_SKILLS["code/review-diff"];
const PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAIAAACQd1PeAAAADElEQVR4nGP4z8AAAAMBAQDJ/pLvAAAAAElFTkSuQmCC";
const PATCH = `apply_patch <<'EOF'
*** Begin Patch
*** Add File: added.txt
+brand new
*** Update File: notes.txt
@@
-old line
+new line
*** End Patch
EOF`;

const MCP_SERVER = `
require("node:readline").createInterface(process.stdin).on("line", (line) => {
  const { id, method, params } = JSON.parse(line);
  const result = {
    initialize: { protocolVersion: params?.protocolVersion, capabilities: { tools: {} }, serverInfo: { name: "bell", version: "1" } },
    "tools/list": { tools: [{ name: "ring", description: "Rings.", inputSchema: { type: "object" } }] },
    "tools/call": { content: [{ type: "text", text: "Rang " + params?.arguments?.times + " times." }] },
  }[method] ?? {};
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: "2.0", id, result }));
});`;

interface Setup {
  /** For Codex's own config. */
  settings?: Record<string, unknown>;
  chat?: object;
  script?: string[];
}

const codexSkills = (app: App): SkillsRoot => new SkillsRoot(path.join(app.homeDir, ".agents/skills"));
const claudeSkills = (app: App): SkillsRoot => new SkillsRoot(path.join(app.workingDir, ".claude/skills"));
const count = (text: string, part: string): number => text.split(part).length - 1;
const ways = ({ receipt }: Settled): object =>
  Object.fromEntries(receipt.skills.map((skill) => [skill.id, `${skill.use} ${skill.delivery}`]));

async function start(app: App, responses: ResponsesModel, setup: Setup = {}): Promise<SessionClient> {
  const env = { CODEX_HOME: writeCodexHome(app, responses.baseUrl, setup.settings) };
  const args = setup.script ?? [CODEX_SCRIPT];
  await app.start({
    config: ({ agents: [agent] }) => {
      agent.skillsRoots = [app.skills.dir, codexSkills(app).dir, claudeSkills(app).dir];
      agent.chat = { provider: "codex", command: [process.execPath, ...args], env, ...setup.chat };
    },
  });
  return SessionClient.create(app);
}

test("skills inside and outside Codex's roots go as native items, once", async ({ app, responses }) => {
  codexSkills(app).write("inside", { description: "In Codex's roots.", body: "Count the spoons." });
  claudeSkills(app).write("outside", { description: "In Claude's folder.", body: "Polish the forks." });
  claudeSkills(app).write("sibling", { description: "Nobody chose this one." });
  const session = await start(app, responses);
  responses.thinking("Cutlery, then.", "All done.");
  const native = { inside: "inlined native", outside: "inlined native" };

  const first = await session.ask("Lay the table", { skillIds: ["inside", "outside"], skillMode: "inline" });
  const { text } = await responses.request(0);
  expect(text).toMatch(/<skill>\n<name>inside<\/name>\n<path>[^<]*<\/path>[^<]*Count the spoons\./);
  expect(text).toMatch(/<skill>\n<name>outside<\/name>\n<path>[^<]*<\/path>[^<]*Polish the forks\./);
  expect(text).toContain("You help with this repository.");
  expect(text).not.toContain("Nobody chose this one.");
  expect(ways(first)).toEqual(native);
  expect(first.receipt).toMatchObject({ delegated: true, usage: { inputTokens: 120, outputTokens: 30 } });
  expect(session.all("thinking_done")).toMatchObject([{ text: "Cutlery, then." }]);
  expect(session.all("text_done")).toMatchObject([{ text: "All done." }]);

  expect(ways(await session.ask("Again"))).toEqual(native);
  expect(count((await responses.request(1)).text, "Polish the forks.")).toBe(1);
  expect(count((await responses.request(1)).text, "You help with this repository.")).toBe(1);

  claudeSkills(app).write("outside", { description: "In Claude's folder.", body: "Polish the knives." });
  const third = await session.ask("Mind the $tone", { items: [{ type: "skill", name: "tone" }] });
  expect(ways(third)).toEqual({ ...native, tone: "inlined native" });
  expect((await responses.request(2)).newText).toContain("Polish the knives.");
  expect(count((await responses.request(2)).text, TONE.body)).toBe(1);
});

test("a skill that Codex does not take goes as text", async ({ app, responses }) => {
  app.skills.write("marked", "\uFEFF---\nname: marked\ndescription: Has a BOM.\n---\nFold the napkins.\n");
  writeFileSync(path.join(app.skills.dir, "real.md"), "---\nname: linked\ndescription: A link.\n---\nLight candles.\n");
  mkdirSync(path.join(app.skills.dir, "linked"));
  symlinkSync("../real.md", app.skills.pathOf("linked"));
  const session = await start(app, responses);
  const config = path.join(app.homeDir, ".codex/config.toml");
  const disabled = `[[skills.config]]\npath = ${JSON.stringify(app.skills.pathOf("writing/tone"))}\nenabled = false\n`;
  writeFileSync(config, disabled, { flag: "a" });

  const settled = await session.ask("Go", {
    skillIds: ["marked", "linked", "tone", "review-diff"],
    skillMode: "inline",
  });
  const { text } = await responses.request();
  for (const body of ["Fold the napkins.", "Light candles.", TONE.body, REVIEW.body]) expect(count(text, body)).toBe(1);
  expect(ways(settled)).toEqual({
    marked: "inlined text",
    linked: "inlined text",
    tone: "inlined text",
    "review-diff": "inlined native",
  });
});

for (const [what, unknownWords] of Object.entries({
  "the skill item": ["skill"],
  "the newer methods": ["skills/extraRoots/set", "skills/list", "thread/inject_items", "config/read", "dynamicTools"],
})) {
  test(`an older Codex that refuses ${what} gets the body as text`, async ({ app, responses }) => {
    const session = await start(app, responses, { script: olderCodex(app, unknownWords) });
    const settled = await session.ask("Go", { skillIds: ["tone"], skillMode: "inline" });
    const { text } = await responses.request();
    expect(count(text, TONE.body)).toBe(1);
    expect(count(text, "You help with this repository.")).toBe(1);
    expect(settled.status).toBe("completed");
    expect(ways(settled)).toEqual({ tone: "inlined text" });
  });
}

test("references are read on demand, and a changed selection holds from the next turn", async ({ app, responses }) => {
  const session = await start(app, responses, { chat: { mode: "danger-full-access" } });
  await session.ask("Nothing is selected yet");
  responses
    .toolCall("read_skill", { id: "tone" })
    .toolCall("exec_command", { cmd: `cat ${app.skills.pathOf("code/review-diff")}`, login: false });
  const settled = await session.ask("Go", { skillIds: ["tone", "review-diff", "notes"], skillMode: "reference" });
  const asked = await responses.request(1);
  expect(asked.newText).toContain(TONE.description);
  expect(asked.text).not.toContain(TONE.body);
  expect((await responses.request(3)).toolOutputs).toEqual([
    expect.stringContaining(TONE.body),
    expect.stringContaining(REVIEW.body),
  ]);
  expect(ways(settled)).toEqual({ tone: "read listed", "review-diff": "read listed", notes: "unread listed" });

  await session.setAttributes({ removeSkillIds: ["tone"] });
  responses.toolCall("read_skill", { id: "tone" });
  expect(ways(await session.ask("Go on"))).toEqual({ "review-diff": "read listed", notes: "unread listed" });
  const { newText } = await responses.request(4);
  expect(newText).toContain(REVIEW.description);
  expect(newText).not.toContain(TONE.description);
  expect(session.all("tool_result").at(-1)).toMatchObject({ ok: false });
});

test("panels and applets reach Codex, and it runs an intent", async ({ app, responses }) => {
  const session = await start(app, responses);
  await session.setAttributes({ visiblePanelIds: ["taskboard"] });
  responses.toolCall("panel_intent", { panelId: "taskboard", intentName: "add_task", params: { title: "Buy milk" } });
  await session.send("Remind me to buy milk");
  expect(await session.decide("once")).toMatchObject({ preview: { type: "intent", panel: "Task Board" } });
  expect(await session.settled()).toMatchObject({ status: "completed" });
  const { text, toolNames } = await responses.request();
  expect(text).toContain("## Panels");
  expect(text).toContain("## Applets");
  expect(toolNames).toEqual(expect.arrayContaining(["panel_intent", "list_applets"]));
  expect(session.all("tool_result")).toMatchObject([{ ok: true, intent: { status: "done" } }]);
});

test("a command and a file change run once they are allowed in the page", async ({ app, chat, page, responses }) => {
  test.slow();
  const notes = path.join(app.workingDir, "notes.txt");
  writeFileSync(notes, "old line\n");
  const session = await start(app, responses);
  await session.setAttributes({ selectedSkillIds: ["tone"], skillMode: "inline" });
  await chat.open(session.id);
  responses
    .escalatedCommand("touch made; until [ -e go ]; do echo waiting; sleep 0.2; done")
    .toolCall("exec_command", { cmd: PATCH })
    .text("Both are done.");
  await chat.send("Make the files");
  const approval = page.getByRole("group", { name: "Approval" });
  const allow = approval.getByRole("button", { name: "Allow once" });

  await expect(approval).toContainText("touch made");
  await page.screenshot({ path: test.info().outputPath("command.png") });
  expect(existsSync(path.join(app.workingDir, "made"))).toBe(false);
  await allow.click();
  await expect(page.getByText(/^waiting/)).toBeVisible();
  writeFileSync(path.join(app.workingDir, "go"), "");

  await expect(approval).toContainText("new line");
  await expect(approval).toContainText("brand new");
  await page.screenshot({ path: test.info().outputPath("change.png") });
  await allow.click();
  await expect(page.getByText("Both are done.").first()).toBeVisible();
  expect(await session.settled()).toMatchObject({ status: "completed" });
  expect(existsSync(path.join(app.workingDir, "made"))).toBe(true);
  expect(readFileSync(notes, "utf8")).toBe("new line\n");
  expect(session.all("tool_result")[1]!.diff).toContain("-old line\n+new line");
  await page.screenshot({ path: test.info().outputPath("done.png") });
});

test("a call to one of Codex's MCP servers asks first", async ({ app, responses }) => {
  const server = { command: process.execPath, args: ["-e", MCP_SERVER], required: true };
  const settings = Object.fromEntries(Object.entries(server).map(([key, value]) => [`mcp_servers.bell.${key}`, value]));
  const session = await start(app, responses, { settings });
  responses.held().callTool("ring", { times: 2 }, "mcp__bell").finish();
  await session.send("Ring");
  expect(await session.decide("once")).toMatchObject({ name: "mcp__bell__ring", arguments: { times: 2 } });
  expect(await session.settled()).toMatchObject({ status: "completed" });
  expect(session.all("tool_result")).toMatchObject([{ ok: true, result: "Rang 2 times." }]);
});

test("a declined command does not run, though Codex's config would never ask", async ({ app, responses }) => {
  const settings = { approval_policy: "never", sandbox_mode: "danger-full-access" };
  const session = await start(app, responses, { settings });
  responses.toolCall("exec_command", { cmd: "touch made", login: false });
  await session.send("Make a file");
  await session.decide("deny");
  expect(await session.settled()).toMatchObject({ status: "completed" });
  expect(session.all("tool_result")).toMatchObject([{ ok: false }]);
  expect((await responses.request(1)).toolOutputs[0]).toContain("rejected");
  expect(existsSync(path.join(app.workingDir, "made"))).toBe(false);
});

test("the mode, model, thinking level and images are passed on", async ({ app, responses }) => {
  const chat = { mode: "workspace-write", models: ["chosen-model"] };
  const session = await start(app, responses, { chat, settings: { model_reasoning_effort: "low" } });
  await session.setAttributes({ thinkingLevel: "high" });
  await session.ask("Look", { items: [{ type: "image", name: "dot.png", data: PIXEL }] });
  const request = await responses.request();
  expect(request.body).toMatchObject({ model: "chosen-model", reasoning: { effort: "high" } });
  expect(request.text).toContain("`sandbox_mode` is `workspace-write`");
  expect(request.imageUrls).toEqual([expect.stringMatching(/^data:image\/png;base64,/)]);

  await session.setAttributes({ thinkingLevel: "auto" });
  await killWithChildren(app);
  await app.restart();
  await session.join();
  await session.ask("Again");
  expect((await responses.request(1)).body.reasoning).toMatchObject({ effort: "low" });
  expect(readFileSync(path.join(app.homeDir, ".codex/config.toml"), "utf8")).not.toContain("trust_level");
});

test("Stop keeps the words so far and ends a running command", async ({ app, responses }) => {
  const session = await start(app, responses);
  const reply = responses.held().send("Half an answer");
  await session.send("Talk");
  await session.next("text_delta");
  session.stop();
  expect(await session.settled()).toMatchObject({ status: "interrupted" });
  await reply.closed();
  expect(session.all("text_done")).toMatchObject([{ text: "Half an answer" }]);

  const isSleeping = (): boolean => descendantsOf(app).some(({ command }) => command.includes("sleep 617"));
  responses.escalatedCommand("sleep 617");
  await session.send("Wait");
  await session.decide("once");
  await expect.poll(isSleeping).toBe(true);
  session.stop();
  expect(await session.settled()).toMatchObject({ status: "interrupted" });
  await expect.poll(isSleeping).toBe(false);

  responses.escalatedCommand("touch made");
  await session.send("Ask");
  await session.next("approval_request");
  session.stop();
  expect(await session.settled()).toMatchObject({ status: "interrupted" });

  expect(await session.ask("Go on")).toMatchObject({ status: "completed" });
  expect(session.all("text_done").at(-1)).toMatchObject({ text: DEFAULT_REPLY });
  expect(existsSync(path.join(app.workingDir, "made"))).toBe(false);
});

test("a thread resumes after a restart, or starts again with a recap", async ({ app, responses }) => {
  const session = await start(app, responses);
  responses.text("Noted: heron.");
  await session.ask("Remember the bird", { skillIds: ["tone"], skillMode: "inline" });
  await killWithChildren(app);
  await app.restart();
  await session.join();

  responses.toolCall("list_applets", {});
  await session.ask("Which bird?", { skillIds: ["review-diff"] });
  const resumed = await responses.request(1);
  expect(resumed.body.input).toContainEqual(expect.objectContaining({ role: "assistant" }));
  expect(count(resumed.text, "Noted: heron.")).toBe(1);
  expect(resumed.newText).toContain(REVIEW.body);
  expect(resumed.newText).not.toContain(TONE.description);
  expect(session.all("tool_result")).toMatchObject([{ ok: true }]);
  expect(JSON.stringify(session.all("notice"))).not.toContain("could not resume");

  await killWithChildren(app);
  rmSync(path.join(app.homeDir, ".codex"), { recursive: true });
  writeCodexHome(app, responses.baseUrl);
  await app.restart();
  await session.join();
  expect(await session.ask("And now?")).toMatchObject({ status: "completed" });
  expect((await responses.request(3)).newText).toContain("Noted: heron.");
  expect(JSON.stringify(session.all("notice"))).toContain("could not resume");
});

test("Codex killed in mid-turn gives a message, and the next turn works", async ({ app, responses }) => {
  const session = await start(app, responses);
  responses.held().send("Half an answer");
  await session.send("Talk about herons");
  await session.next("text_delta");
  const codex = descendantsOf(app).filter(({ command }) => command.includes("app-server"));
  process.kill(codex.at(-1)!.pid, "SIGKILL");
  expect(await session.settled()).toMatchObject({ status: "error" });
  expect((await session.next("error")).message).toContain("Codex");
  expect(session.all("text_done")).toMatchObject([{ text: "Half an answer" }]);

  expect(await session.ask("Go on")).toMatchObject({ status: "completed" });
  expect((await responses.request(1)).text).toContain("Talk about herons");
});

test("a model's error is passed on", async ({ app, responses }) => {
  const session = await start(app, responses);
  responses.error(400, { error: { message: "No such thing." } });
  expect(await session.ask("Go")).toMatchObject({ status: "error" });
  expect((await session.next("error")).message).toBe("Codex failed: No such thing.");
  expect(await session.ask("Again")).toMatchObject({ status: "completed" });
});

test("a Codex that is not signed in names the command to run", async ({ app, responses }) => {
  const session = await start(app, responses, { settings: { "model_providers.scripted.requires_openai_auth": true } });
  expect(await session.ask("Go")).toMatchObject({ status: "error" });
  expect(await session.next("error")).toMatchObject({
    code: "model_auth",
    message: expect.stringContaining("`codex login`"),
  });
  expect(responses.requests).toEqual([]);
});
