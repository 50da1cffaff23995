import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import path from "node:path";

export interface Skill {
  /** The folder's name unless given. */
  name?: string;
  description: string;
  body?: string;
  /** Bundled files, by their path within the skill's folder. */
  files?: Record<string, string>;
}

/** The skills that every test starts with, by their path beneath the root. */
export const SAMPLE_SKILLS = {
  "personal/assistant/lists": {
    description: "Keep shopping and to-do lists with items and tags.",
    body: "# Lists\n\nPut each item on its own line, and its tags after it.",
  },
  "personal/assistant/notes": {
    description: "Write down and find dated notes.",
    body: "# Notes\n\nStart every note with the day on which it was taken.",
  },
  "code/explore-repo": {
    description: "Find your way around an unfamiliar repository.",
    body: "# Explore a repository\n\nRead the manifest first, then follow references/checklist.md.",
    files: { "references/checklist.md": "# Checklist\n\nFind the entry point before the tests.\n" },
  },
  "code/review-diff": {
    description: "Review a change for bugs and missing tests.",
    body: "# Review a diff\n\nName the riskiest line before anything else.",
  },
  "writing/tone": {
    description: "Make prose plain, warm and brief.",
    body: "# Tone\n\nPrefer the shorter word.",
  },
} satisfies Record<string, Skill>;

function skillFile(folderName: string, { name = folderName, description, body = "" }: Skill): string {
  // JSON strings are valid YAML, so any text survives.
  return `---\nname: ${JSON.stringify(name)}\ndescription: ${JSON.stringify(description)}\n---\n\n${body}\n`;
}

/** A folder of skills, which a test may change before or while Skilldock runs. */
export class SkillsRoot {
  constructor(readonly dir: string) {
    mkdirSync(dir, { recursive: true });
  }

  /** The absolute path of a skill's SKILL.md. */
  pathOf(relativePath: string): string {
    return path.join(this.dir, relativePath, "SKILL.md");
  }

  /** Adds or replaces a skill. A string is the whole SKILL.md, which may be broken. */
  write(relativePath: string, skill: Skill | string): void {
    const files =
      typeof skill === "string"
        ? { "SKILL.md": skill }
        : { ...skill.files, "SKILL.md": skillFile(path.basename(relativePath), skill) };
    for (const [name, content] of Object.entries(files)) {
      const file = path.join(this.dir, relativePath, name);
      mkdirSync(path.dirname(file), { recursive: true });
      writeFileSync(file, content);
    }
  }

  remove(relativePath: string): void {
    rmSync(path.join(this.dir, relativePath), { recursive: true });
  }

  clear(): void {
    rmSync(this.dir, { recursive: true });
    mkdirSync(this.dir);
  }
}
