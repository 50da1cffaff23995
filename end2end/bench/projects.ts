// What one more open project costs, beside many skills in the home folder.

import { mkdirSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import path from "node:path";
import { SkillsRoot } from "../support/skills";
import { Listener } from "./client";
import { count, mb, ms, type Measure } from "./report";
import { median, repeat, timed } from "./samples";
import { skillTree, withStoppedApp } from "./setup";
import { idleMemory } from "./usage";

const HOME_SKILLS = [1_000, 10_000];
const PROJECTS = 10;

function watches(pid: number): number {
  const read = (file: string): string => readFileSync(`/proc/${pid}/fdinfo/${file}`, "utf8");
  return readdirSync(`/proc/${pid}/fdinfo`).flatMap((file) => read(file).match(/^inotify /gm) ?? []).length;
}

function withHomeSkills(skills: number): Promise<string[]> {
  return withStoppedApp({}, async (app) => {
    mkdirSync(path.join(app.homeDir, ".claude"), { recursive: true });
    symlinkSync(skillTree(skills), path.join(app.homeDir, ".claude/skills"));
    await app.start({
      config: ({ agents: [agent] }) => Object.assign(agent, { skillsRoots: undefined, autoSkills: true }),
    });
    const openProject = async (number: number): Promise<number> => {
      const workingDir = path.join(app.dir, `project-${number}`);
      new SkillsRoot(path.join(workingDir, ".claude/skills")).write("own", { description: "Belongs to the project." });
      return timed(async () => {
        const { sessionId } = await app.api<{ sessionId: string }>("POST", "/api/sessions", { workingDir });
        await (await Listener.join(app, sessionId)).ask("Review the release");
      });
    };
    await openProject(PROJECTS);
    const before = { memory: (await idleMemory(app.pid)).resident, watches: watches(app.pid) };
    const time = median(await repeat(PROJECTS, openProject));
    const memory = ((await idleMemory(app.pid)).resident - before.memory) / PROJECTS;
    return [count(skills), ms(time), mb(memory), count(Math.round((watches(app.pid) - before.watches) / PROJECTS))];
  });
}

export const projects: Measure = {
  name: "projects",
  title: "One more project",
  run: async () => ({
    tables: [
      {
        columns: ["Skills in the home folder", "Until its first answer", "Memory", "Watches"],
        rows: await repeat(HOME_SKILLS.length, (index) => withHomeSkills(HOME_SKILLS[index]!)),
      },
    ],
  }),
};
