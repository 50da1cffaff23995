import { checkAccessibility, expect, test, type App, type Skill } from "../support";
import { checkColours } from "../support/accessibility";

const LOOKS = {
  desktop: { viewport: { width: 1440, height: 820 }, otherSchemes: ["dark"] },
  phone: { viewport: { width: 390, height: 780 }, otherSchemes: [] },
} as const;

const MORE_SKILLS: Record<string, Skill> = {
  "code/write-tests": {
    description: "Turn a bug report into a failing test, then a fix.",
    body: "Test first. ".repeat(260),
  },
  "code/sql-tuning": { description: "Read a query plan and choose the right index.", body: "Measure. ".repeat(610) },
  "writing/release-notes": { description: "Sum up merged changes for their users.", body: "Be brief. ".repeat(190) },
};

const EARLIER_CHATS = ["Release notes for 2.4", "Why is the orders query slow?", "Packing list for Lisbon"];

const ANSWER = `The riskiest line is the delay: \`1 << attempt\` overflows once a server has been down for long enough. Cap the exponent before you shift.

\`\`\`rust
fn delay(attempt: u32) -> Duration {
    // Past six doublings the wait is long enough.
    Duration::from_millis(250 << attempt.min(6))
}
\`\`\`

Two cases have no test yet:

| Case | Expected |
|---|---|
| The 64th attempt | Waits 16 s, and does not panic |
| A \`Retry-After\` header | Wins over the computed delay |`;

async function addChat(app: App, title: string): Promise<void> {
  const { sessionId } = await app.api<{ sessionId: string }>("POST", "/api/sessions", {});
  await app.api("POST", `/api/sessions/${sessionId}/messages`, { text: title });
}

for (const [look, { viewport, otherSchemes }] of Object.entries(LOOKS)) {
  test(`the ${look} chat is accessible in each state, and pictured`, async ({ app, chat, model, page }, testInfo) => {
    test.slow();
    await page.setViewportSize(viewport);
    const picture = async (state: string): Promise<void> => {
      for (const colorScheme of otherSchemes) {
        await page.emulateMedia({ colorScheme });
        await checkColours(page);
        await page.screenshot({ path: testInfo.outputPath(`${colorScheme}-${state}.png`) });
        await page.emulateMedia({ colorScheme: "light" });
      }
      await checkAccessibility(page);
      await page.screenshot({ path: testInfo.outputPath(`${look}-${state}.png`) });
    };
    for (const [relativePath, skill] of Object.entries(MORE_SKILLS)) app.skills.write(relativePath, skill);
    for (const [index, title] of EARLIER_CHATS.entries()) {
      await addChat(app, title);
      await model.request(index);
    }
    await chat.open();
    await picture("empty");

    const addSkillIds = ["review-diff", "write-tests", "tone"];
    await app.api("PATCH", `/api/sessions/${chat.sessionId}/attributes`, { addSkillIds });
    await expect(page.locator(".selected-skills strong")).toHaveText(addSkillIds);
    await picture("attached");

    model.toolCalls(["review-diff", "write-tests"].map((id) => ({ name: "read_skill", arguments: { id } })));
    model.text(ANSWER);
    await chat.send("Review my change to the retry logic");
    await expect(page.locator(".receipt")).toContainText("review-diff read");
    await picture("chat");

    await page.getByRole("button", { name: "Skills (3)" }).click();
    await expect(page.getByText("Find your way around an unfamiliar repository.")).toBeVisible();
    await picture("skills");
    await page.keyboard.press("Escape");

    model.error(400, { error: { message: "This model is not loaded." } });
    await chat.send("Write those tests");
    await expect(page.locator(".answer .callout")).toBeVisible();
    model.held().think("Start with the overflow.").send("Here is the first test");
    await chat.send("Try once more");
    await chat.send("Then update the changelog");
    await expect(page.getByText("Here is the first test")).toBeVisible();
    await expect(page.getByText("Queued", { exact: true })).toBeVisible();
    await picture("busy");
  });
}
