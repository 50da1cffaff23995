# shellcheck shell=bash
# Folders and messages that every script shares. Messages go to standard error, which leaves
# standard output to the program that a script runs.

ROOT=$(CDPATH='' cd -- "$(dirname -- "${BASH_SOURCE[0]}")/../.." && pwd)
CACHE_DIR=${XDG_CACHE_HOME:-$HOME/.cache}/skilldock

# Absolute, so that it names the same folder after a `cd`.
CARGO_TARGET_DIR=${CARGO_TARGET_DIR:-$ROOT/target}
[[ $CARGO_TARGET_DIR == /* ]] || CARGO_TARGET_DIR=$PWD/$CARGO_TARGET_DIR
export ROOT CACHE_DIR CARGO_TARGET_DIR

heading() { printf '\n==> %s\n' "$*" >&2; }

note() { printf '%s\n' "$*" >&2; }

fail() {
  printf 'error: %s\n' "$*" >&2
  exit 1
}

have() { command -v "$1" >/dev/null 2>&1; }
