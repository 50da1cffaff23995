import { MODEL_NAMES } from "./model";

export interface ChatConfig {
  provider: string;
  baseUrl?: string;
  apiKeyEnv?: string;
  models?: string[];
  contextTokens?: number;
  [key: string]: unknown;
}

export interface AgentConfig {
  agentId: string;
  displayName?: string;
  systemPrompt?: string;
  toolExposure?: string;
  skillsRoots?: string[];
  defaultSkillIds?: string[];
  autoSkills?: boolean;
  chat?: ChatConfig;
  [key: string]: unknown;
}

export interface Config {
  /** The first is the `coding` agent. */
  agents: [AgentConfig & { chat: ChatConfig }, ...AgentConfig[]];
  [key: string]: unknown;
}

export function defaultConfig(modelUrl: string, skillsRoot: string): Config {
  return {
    agents: [
      {
        agentId: "coding",
        displayName: "Coding",
        systemPrompt: "You help with this repository.",
        skillsRoots: [skillsRoot],
        // So that each test says which skills its chat has.
        autoSkills: false,
        chat: { provider: "openai-compatible", baseUrl: modelUrl, models: [...MODEL_NAMES], contextTokens: 8000 },
      },
    ],
  };
}
