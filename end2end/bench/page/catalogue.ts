// Skills to search. The tree that the other measures use has only 40 words, which would flatter an index.

import { SkillsRoot } from "../../support/skills";
import { keptTree } from "../setup";

const GLUE = "the and to for with when a of or use user in this that from asks".split(" ");
const TOPICS = `code review test data api design create python report document security deploy database analysis git
  react performance migration debug workflow content pdf search agent query schema release docker kubernetes typescript
  frontend accessibility marketing research spreadsheet email invoice translate monitoring refactor architecture
  authentication terraform postgres playwright changelog presentation diagram benchmark incident`.split(/\s+/);
const SYLLABLES = `al an ar ber ca com con de di en er ex fi ga in is ka la li lo ma mi mo na ne or pa per pro ra re ri
  sa se so sta ta ter ti tion to tra un ver vi`.split(/\s+/);
const VOCABULARY = 30_000;
const SKILLS_A_FOLDER = 40;

function wordOfRank(rank: number): string {
  let word = TOPICS[rank] ?? "";
  if (word) return word;
  for (let rest = rank * 7; rest > 0; rest = Math.floor(rest / SYLLABLES.length)) {
    word += SYLLABLES[rest % SYLLABLES.length];
  }
  return word;
}

/** Descriptions of 15 to 60 words, whose frequencies follow Zipf's law. */
function writeCatalogue(folderPath: string, skills: number): void {
  const root = new SkillsRoot(folderPath);
  let state = 20_240_607;
  const random = (): number => (state = (state * 48_271) % 2_147_483_647) / 2_147_483_647;
  const topic = (): string => wordOfRank(Math.floor(VOCABULARY ** random()) - 1);
  const word = (): string => (random() < 0.35 ? GLUE[Math.floor(random() * GLUE.length)]! : topic());
  const some = (least: number, most: number, of: () => string): string[] =>
    Array.from({ length: least + Math.floor(random() * (most - least + 1)) }, of);
  const names = new Set<string>();
  let folder = "";
  for (let number = 0; number < skills; number++) {
    if (number % SKILLS_A_FOLDER === 0) folder = `${topic()}-skills/${topic()}`;
    let name = some(2, 3, topic).join("-");
    if (names.has(name)) name += `-${number}`;
    names.add(name);
    const description = `Helps ${some(7, 30, word).join(" ")}. Use when ${some(5, 27, word).join(" ")}.`;
    root.write(`${folder}/${name}`, { description });
  }
}

export const catalogue = (skills: number): string => keptTree(import.meta.filename, skills, writeCatalogue);
