// Long answers in Markdown, the same on every run.

const WORDS = `the server keeps each session in one task so that a change is stored before any client hears of it and
  when a model answers its words are passed on at once while tools wait for approval`.split(/\s+/);

function sentence(number: number): string {
  const word = (place: number): string => WORDS[(number * 7 + place * ((number % 5) + 1)) % WORDS.length]!;
  const words = Array.from({ length: 9 + (number % 7) }, (_, place) => word(place));
  if (number % 3 === 0) words[3] = `**${word(3)}**`;
  if (number % 4 === 0) words[5] = `\`${word(5)}\``;
  if (number % 11 === 0) words[7] = `[${word(7)}](https://example.com/${number})`;
  return `Then ${words.join(" ")}.`;
}

const item = (number: number): string => `- ${sentence(number)}\n`;
const row = (number: number): string => `| ${number} | \`step_${number}\` | ${sentence(number)} |\n`;
const TABLE_HEAD = "| Step | Name | What it does |\n|--:|---|---|\n";

const rustFunction = (number: number): string =>
  `// Adds up the items of group ${number}.\nfn total_${number}(items: &[Item]) -> u64 {\n` +
  `    let kept = items.iter().filter(|item| item.name != "skipped");\n` +
  `    kept.map(|item| item.size * ${number}).sum()\n}\n\n`;

function section(number: number): string {
  const some = (length: number, part: (number: number) => string): string[] =>
    Array.from({ length }, (_, place) => part(number * 5 + place));
  const blocks = [
    `## Part ${number + 1}\n`,
    `${some(4, sentence).join(" ")}\n`,
    "```rust\n" + rustFunction(number).trimEnd() + "\n```\n",
    some(4, item).join(""),
    number % 2 === 0 ? `> ${sentence(number)}\n` : TABLE_HEAD + some(3, row).join(""),
  ];
  return `${blocks.join("\n")}\n`;
}

/** Whole parts, until they have that many words. */
function parts(words: number, part: (number: number) => string): string {
  let text = "";
  for (let number = 0, written = 0; written < words; number++) {
    const next = part(number);
    written += next.trim().split(/\s+/).length;
    text += next;
  }
  return text;
}

export const mixed = (words: number): string => parts(words, section);

export const SHAPES: Record<string, (words: number) => string> = {
  "Mixed Markdown": mixed,
  "One list": (words) => parts(words, item),
  "One code block": (words) => "```rust\n" + parts(words, rustFunction) + "```\n",
  "One paragraph": (words) => parts(words, (number) => `${sentence(number)} `),
  "One table": (words) => TABLE_HEAD + parts(words, row),
};
