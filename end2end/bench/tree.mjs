// Writes a seeded tree of skills with the sizes and habits of public collections.

import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";

const WORDS = `review draft deploy schema query report invoice migrate release design audit trace index render
  summarise translate backup monitor budget parser table chart issue branch service network when the user asks for
  with and then each every check before after files café naïve`.split(/\s+/);
const MEDIAN_BYTES = 7_000;
const LARGEST_BYTES = 294_000;
const SKILLS_A_COLLECTION = 700;

/**
 * A linear congruential generator, so that every run writes the same tree.
 * @param {number} seed
 * @returns {() => number} numbers between 0 and 1, both excluded
 */
function seeded(seed) {
  let state = seed;
  return () => {
    state = (state * 48_271) % 2_147_483_647;
    return state / 2_147_483_647;
  };
}

/**
 * @param {() => number} random
 * @param {number} count
 * @returns {string}
 */
function words(random, count) {
  return Array.from({ length: count }, () => WORDS[Math.floor(random() * WORDS.length)]).join(" ");
}

/**
 * @param {() => number} random
 * @param {string} name
 * @returns {string}
 */
function frontmatter(random, name) {
  const sentence = () => words(random, 6 + Math.floor(random() * 18));
  const style = random();
  let description = `${sentence()}. Use when ${sentence()}.`;
  if (style < 0.1) description = `${style < 0.05 ? "|" : ">-"}\n  ${sentence()}.\n  ${sentence()}.\n  ${sentence()}.`;
  // An unquoted colon is not valid YAML.
  else if (style < 0.11) description = `${sentence()}. Triggers: ${sentence()}.`;
  else if (style < 0.3) description = `"${description}"`;

  const extras = [
    `version: 1.2.0\ntags: [${words(random, 3).replaceAll(" ", ", ")}]\n`,
    `argument-hint: "[file]"\nuser-invocable: true\n`,
    `license: MIT\ncategory: ${words(random, 1)}\nmetadata:\n  author: example\n  version: "1.0"\n`,
  ];
  const extra = random() < 0.34 ? extras[Math.floor(random() * extras.length)] : "";
  return `---\nname: ${name}\ndescription: ${description}\n${extra}---\n`;
}

/**
 * Log-normal, which gives the long tail.
 * @param {() => number} random
 * @returns {number}
 */
function fileSize(random) {
  const normal = Math.sqrt(-2 * Math.log(random())) * Math.cos(2 * Math.PI * random());
  return Math.min(LARGEST_BYTES, Math.round(MEDIAN_BYTES * Math.exp(0.85 * normal)));
}

/**
 * @param {string} root
 * @param {number} count
 * @returns {void}
 */
export function writeTree(root, count) {
  const random = seeded(20_240_607);
  const prose = Array.from({ length: LARGEST_BYTES / 50 }, () => words(random, 12)).join(".\n");
  let parent = root;
  for (let number = 0; number < count; number++) {
    const name = `${words(random, 2).replace(" ", "-")}-${number}`;
    const collection = join(root, `collection-${Math.floor(number / SKILLS_A_COLLECTION)}`);
    const place = random();
    // A few skills sit beneath another skill, and many in a topic's folder.
    if (place >= 0.03) parent = place < 0.5 ? join(collection, words(random, 1)) : collection;
    const folder = join(parent, name);
    parent = folder;

    const head = frontmatter(random, name);
    mkdirSync(folder, { recursive: true });
    writeFileSync(join(folder, "SKILL.md"), `${head}${prose.slice(0, Math.max(0, fileSize(random) - head.length))}\n`);
    if (random() < 0.15) {
      mkdirSync(join(folder, "references"));
      writeFileSync(join(folder, "references", "guide.md"), prose.slice(0, 3_000));
      mkdirSync(join(folder, "scripts"));
      writeFileSync(join(folder, "scripts", "run.sh"), "#!/bin/sh\necho done\n");
    }
  }
}
