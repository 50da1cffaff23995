import { constants, existsSync } from "node:fs";
import { copyFile, mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import path from "node:path";

export function binaryPath(): string {
  return path.resolve(process.env.SKILLDOCK_BIN || path.join(import.meta.dirname, "../../target/debug/skilldock"));
}

/** Global set-up: gives the run its own copy of the binary, so that a rebuild cannot change it halfway. */
export default async function copyBinary(): Promise<() => Promise<void>> {
  const built = binaryPath();
  if (!existsSync(built)) {
    throw new Error(`There is no binary at ${built}. Run \`cargo build -p skilldock\`, or set SKILLDOCK_BIN.`);
  }
  const folder = await mkdtemp(path.join(tmpdir(), "skilldock-bin-"));
  const copy = path.join(folder, "skilldock");
  await copyFile(built, copy, constants.COPYFILE_FICLONE);
  process.env.SKILLDOCK_BIN = copy;
  return () => rm(folder, { recursive: true, force: true });
}
