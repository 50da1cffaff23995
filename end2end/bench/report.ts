// What a measure gives back, and how that is printed.

/** A line of the table of targets. */
export interface Row {
  what: string;
  figure: string;
  /** Left out for a figure that is only there for scale. */
  target?: { text: string; met: boolean };
}

/** Figures that need columns of their own. */
export interface Table {
  columns: string[];
  rows: string[][];
}

export interface Report {
  rows?: Row[];
  tables?: Table[];
  /** What a reader must know to trust the figures, such as a part that could not run. */
  notes?: string[];
}

export interface Measure {
  /** What `scripts/bench NAME` calls it. */
  name: string;
  title: string;
  run(): Promise<Report>;
}

export type Unit = (value: number) => string;

export const count: Unit = (value) => Math.round(value).toLocaleString("en");
const rounded: Unit = (value) => (Math.abs(value) < 10 ? value.toFixed(1) : count(value));
export const ms: Unit = (value) => `${rounded(value)} ms`;
export const times: Unit = (value) => `${rounded(value)}×`;
/** Takes bytes, as `mb` does. */
export const kb: Unit = (bytes) => `${count(bytes / 1e3)} KB`;
export const mb: Unit = (bytes) => `${rounded(bytes / 1e6)} MB`;

/** A figure whose target is a ceiling. */
export function atMost(what: string, value: number, limit: number, unit: Unit): Row {
  return { what, figure: unit(value), target: { text: unit(limit), met: value <= limit } };
}

/** The figure for ten times the work, which may be ten times `before`. */
export function growth(what: string, before: number, after: number, unit: Unit): Row {
  const figure = `${unit(after)} (${times(after / before)})`;
  return { what, figure, target: { text: "10×", met: after <= 10 * before } };
}

function tableText({ columns, rows }: Table): string {
  const line = (cells: string[]): string => `| ${cells.join(" | ")} |`.replaceAll("  ", " ");
  return [line(columns), `|${"---|".repeat(columns.length)}`, ...rows.map(line)].join("\n");
}

export function markdown({ rows = [], tables = [], notes = [] }: Report): string {
  const targets = {
    columns: ["What", "Figure", "Target", "Result"],
    rows: rows.map(({ what, figure, target }) =>
      target ? [what, figure, target.text, target.met ? "met" : "**missed**"] : [what, figure, "", ""],
    ),
  };
  const filled = [targets, ...tables].filter((table) => table.rows.length > 0);
  return [...filled.map(tableText), ...notes].join("\n\n");
}
