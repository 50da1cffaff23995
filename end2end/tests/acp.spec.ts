import { existsSync, readFileSync } from "node:fs";
import path from "node:path";
import { expect, SkillsRoot, type App } from "../support";
import { CODEX_ACP_SCRIPT, descendantsOf, killWithChildren, test, writeCodexHome } from "../support/codex";
import { RESPONSES_USAGE, type ResponsesModel } from "../support/responses-model";
import { SessionClient } from "../support/session-client";

const PLAIN_AGENT = path.join(import.meta.dirname, "../support/plain-acp-agent.js");
const OUR_TOOLS = "mcp__skilldock_chat";
const HAIKU = "Count five, seven and five.";
const LIMERICK = "Rhyme the fifth line with the first.";

async function start(app: App, script: string, chat: object): Promise<SessionClient> {
  const root = (folder: string): SkillsRoot => new SkillsRoot(path.join(app.workingDir, folder, "skills"));
  root(".agents").write("haiku", { description: "Write a haiku.", body: HAIKU });
  root(".claude").write("limerick", { description: "Write a limerick.", body: LIMERICK });
  const agent = {
    agentId: "other",
    systemPrompt: "You help with poems.",
    chat: { provider: "acp", command: process.execPath, args: [script], ...chat },
  };
  await app.start({ config: () => ({ agents: [agent] }) });
  return SessionClient.create(app);
}

function startAdapter(app: App, model: ResponsesModel, chat: object = {}): Promise<SessionClient> {
  return start(app, CODEX_ACP_SCRIPT, { env: { CODEX_HOME: writeCodexHome(app, model.baseUrl) }, ...chat });
}

const said = (session: SessionClient): string => String(session.all("text_done").at(-1)?.text);
const messages = (session: SessionClient, type: string): string =>
  session
    .all(type)
    .map((frame) => String(frame.message))
    .join("\n");
const occurrences = (text: string, part: string): number => text.split(part).length - 1;

test.describe("the Codex adapter", () => {
  test("gets skills from any root as resources, once, and a changed selection", async ({ app, responses }) => {
    const session = await startAdapter(app, responses);
    responses.thinking("Syllables first.", "An old pond.");
    const first = await session.ask("A poem", { skillIds: ["haiku", "limerick"], skillMode: "inline" });
    expect(first.status).toBe("completed");
    for (const part of [HAIKU, LIMERICK, "You help with poems.", "## Applets"]) {
      expect((await responses.request(0)).text).toContain(part);
    }
    expect(first.receipt).toMatchObject({
      delegated: true,
      usage: { inputTokens: RESPONSES_USAGE.input_tokens, outputTokens: RESPONSES_USAGE.output_tokens },
      skills: ["haiku", "limerick"].map((id) => ({ id, use: "inlined", delivery: "resource" })),
    });
    expect(said(session)).toBe("An old pond.");
    expect(session.all("thinking_done")[0]?.text).toContain("Syllables first.");

    const second = await session.ask("Another");
    expect(occurrences((await responses.request(1)).text, LIMERICK)).toBe(1);
    expect(second.receipt.skills.map((skill) => skill.delivery)).toEqual(["resource", "resource"]);

    const edited = { description: "Write a haiku.", body: "Name a season." };
    new SkillsRoot(path.join(app.workingDir, ".agents/skills")).write("haiku", edited);
    const third = await session.ask("One more", { skillIds: ["haiku"] });
    const { newText } = await responses.request(2);
    expect(newText).toContain("Name a season.");
    expect(newText).not.toContain("limerick");
    expect(third.receipt.skills.map((skill) => skill.id)).toEqual(["haiku"]);
  });

  test("reads a referenced skill and runs an intent with our tools, each shown once", async ({ app, responses }) => {
    const session = await startAdapter(app, responses);
    await session.setAttributes({ visiblePanelIds: ["taskboard"] });
    const intent = { panelId: "taskboard", intentName: "add_task", params: { title: "Buy ink" } };
    responses.toolCall("read_skill", { id: "limerick" }, OUR_TOOLS).toolCall("panel_intent", intent, OUR_TOOLS);
    await session.send("A poem", { skillIds: ["haiku", "limerick"], skillMode: "reference" });
    expect(await session.decide("once")).toMatchObject({ preview: { type: "intent" } });
    const { receipt } = await session.settled();

    const { text } = await responses.request(0);
    expect(text).toContain("- limerick: Write a limerick.");
    expect(text).toContain("## Panels");
    expect(text).not.toContain(LIMERICK);
    const { toolOutputs } = await responses.request(2);
    expect(toolOutputs).toEqual([expect.stringContaining(LIMERICK), expect.stringContaining("Buy ink")]);
    expect(session.all("tool_call").map((call) => call.name)).toEqual(["read_skill", "panel_intent"]);
    expect(receipt.skills).toMatchObject([
      { id: "haiku", use: "unread", delivery: "listed" },
      { id: "limerick", use: "read", delivery: "listed" },
    ]);
  });

  test("runs what is approved, and not what is declined", async ({ app, responses }) => {
    const session = await startAdapter(app, responses);
    const file = (name: string): string => path.join(app.workingDir, name);
    const patch = "apply_patch <<'END'\n*** Begin Patch\n*** Add File: poem.txt\n+An old pond\n*** End Patch\nEND";
    responses.escalatedCommand("echo ink | tee allowed.txt").toolCall("exec_command", { cmd: patch });
    await session.send("Write");
    const command = { type: "command", command: "echo ink | tee allowed.txt" };
    expect(await session.decide("once")).toMatchObject({ preview: command });
    const diff = expect.stringContaining("+An old pond");
    expect(await session.decide("once")).toMatchObject({ preview: { type: "diff", path: "poem.txt", diff } });
    expect((await session.settled()).status).toBe("completed");
    expect(session.all("tool_result")).toMatchObject([
      { ok: true, result: expect.stringContaining("ink") },
      { ok: true, diff },
    ]);
    expect(readFileSync(file("allowed.txt"), "utf8")).toBe("ink\n");
    expect(readFileSync(file("poem.txt"), "utf8")).toBe("An old pond\n");

    responses.escalatedCommand("touch declined.txt");
    await session.send("Again");
    await session.decide("deny");
    expect((await session.settled()).status).not.toBe("error");
    expect(session.all("tool_result").at(-1)).toMatchObject({ ok: false });
    expect(existsSync(file("declined.txt"))).toBe(false);
  });

  test("stops in an answer and at an approval, and goes on", async ({ app, responses }) => {
    const session = await startAdapter(app, responses);
    const reply = responses.held().send("Half a poem");
    await session.send("A poem");
    await expect.poll(() => JSON.stringify(session.all("text_delta"))).toContain("Half a poem");
    session.stop();
    expect((await session.settled()).status).toBe("interrupted");
    expect(said(session)).toBe("Half a poem");
    await reply.closed();

    responses.escalatedCommand("touch stopped.txt");
    await session.send("Write");
    await session.next("approval_request");
    session.stop();
    expect((await session.settled()).status).toBe("interrupted");

    responses.text("A whole poem.");
    expect((await session.ask("Again")).status).toBe("completed");
    expect(said(session)).toBe("A whole poem.");
    expect(existsSync(path.join(app.workingDir, "stopped.txt"))).toBe(false);
  });

  test("ends with the server, and resumes its session after a restart", async ({ app, responses }) => {
    const session = await startAdapter(app, responses);
    responses.text("An old pond.").toolCall("list_applets", {}, OUR_TOOLS).text("A frog jumps.");
    await session.ask("The first line");
    await killWithChildren(app);
    await app.restart();
    await session.join();

    expect((await session.ask("The second line")).status).toBe("completed");
    const resumed = await responses.request(1);
    expect(JSON.stringify(resumed.body.input.filter((item) => item.role === "assistant"))).toContain("An old pond.");
    expect(occurrences(resumed.text, "The first line")).toBe(1);
    expect(session.all("text_done").filter(({ text }) => String(text).includes("An old pond."))).toHaveLength(1);
    expect(session.all("tool_result")).toMatchObject([{ ok: true }]);
  });

  test("is started again after it is killed in mid-turn", async ({ app, responses }) => {
    const session = await startAdapter(app, responses);
    responses.held().send("Half a poem");
    await session.send("A poem");
    await expect.poll(() => JSON.stringify(session.all("text_delta"))).toContain("Half a poem");
    const adapter = descendantsOf(app).find(({ command }) => command === `${process.execPath} ${CODEX_ACP_SCRIPT}`);
    process.kill(adapter!.pid, "SIGKILL");
    expect((await session.settled()).status).toBe("error");
    expect(messages(session, "error")).toMatch(/SIGKILL|signal/);
    expect(said(session)).toBe("Half a poem");

    responses.text("A whole poem.");
    expect((await session.ask("Again")).status).toBe("completed");
    expect(said(session)).toBe("A whole poem.");
  });

  test("uses the model that is chosen, and refuses a mode that is not offered", async ({ app, responses }) => {
    const session = await startAdapter(app, responses, { models: ["gpt-6-luna"] });
    await session.ask("A poem");
    expect((await responses.request(0)).body.model).toBe("gpt-6-luna");

    const config = JSON.parse(readFileSync(app.configFile, "utf8")) as { agents: [{ chat: { mode?: string } }] };
    config.agents[0].chat.mode = "careful";
    await killWithChildren(app);
    await app.restart({ config: () => config });
    await session.join();
    expect((await session.ask("Another")).status).toBe("error");
    expect(messages(session, "error")).toMatch(/`careful`.*`read-only`/);
    expect(responses.requests).toHaveLength(1);
  });
});

test.describe("an agent with no optional capability", () => {
  test("gets skills as text, and a recap after a restart", async ({ app }) => {
    const session = await start(app, PLAIN_AGENT, {});
    const { receipt } = await session.ask("A poem about ink", { skillIds: ["limerick"], skillMode: "inline" });
    expect(said(session)).toContain('<skill name="limerick">');
    expect(said(session)).toContain(LIMERICK);
    expect(said(session)).not.toContain("[resource block]");
    expect(receipt.skills).toMatchObject([{ id: "limerick", use: "inlined", delivery: "text" }]);
    expect(messages(session, "notice")).toContain("mode");

    await session.ask("Another");
    expect(said(session)).not.toContain("A poem about ink");
    await app.restart();
    await session.join();
    await session.ask("One more");
    expect(said(session)).toContain("A poem about ink");
  });

  test("runs an intent by writing it, and learns its result", async ({ app }) => {
    const session = await start(app, PLAIN_AGENT, {});
    await session.setAttributes({ visiblePanelIds: ["quick-links"] });
    expect((await session.ask("Show the links")).status).toBe("completed");
    expect(session.all("tool_call")).toMatchObject([{ name: "panel_intent" }]);
    expect(session.all("tool_result")).toMatchObject([{ ok: true }]);
    expect(session.all("text_done")).toHaveLength(1);
    expect(said(session)).toContain(String(session.all("tool_result")[0]?.result));
  });

  test("is refused what we did not offer, and its plan and limit are shown", async ({ app }) => {
    const session = await start(app, PLAIN_AGENT, {});
    await session.ask("Read a file");
    expect(said(session)).toBe("The client said -32601.");
    await session.ask("Plan and run out");
    expect(session.all("tool_result")).toMatchObject([{ result: "[ ] Look around" }]);
    expect(messages(session, "notice")).toContain("cut short");
  });

  test("says so when it is not signed in", async ({ app }) => {
    const session = await start(app, PLAIN_AGENT, { env: { SIGNED_OUT: "1" } });
    expect((await session.ask("A poem")).status).toBe("error");
    expect(messages(session, "error")).toContain("not signed in");
  });
});
