# shellcheck shell=bash
# Puts a Rust toolchain that can build the page on PATH.

WASM_TARGET=wasm32-unknown-unknown
# conda-forge has no wasm library for 1.95.
CONDA_RUST_VERSION=1.96.0

# rust_has PART...: a part is `wasm`, `clippy` or `rustfmt`.
rust_has() {
  local part
  for part in "$@"; do
    case $part in
      wasm) [[ -d $(rustc --print target-libdir --target "$WASM_TARGET" 2>/dev/null) ]] ;;
      # Rustup's stand-ins are on PATH even where the component is missing, so run them.
      clippy) clippy-driver --version >/dev/null 2>&1 ;;
      rustfmt) rustfmt --version >/dev/null 2>&1 ;;
    esac || return 1
  done
}

add_with_rustup() {
  local part
  have rustup || return 1
  for part in "$@"; do
    if rust_has "$part"; then
      continue
    elif [[ $part == wasm ]]; then
      rustup target add "$WASM_TARGET" >&2 || return 1
    else
      rustup component add "$part" >&2 || return 1
    fi
  done
}

# ensure_rust PART...
ensure_rust() {
  local cached=rust-$CONDA_RUST_VERSION
  # A shell that has not read its profile since Rust was installed lacks this folder.
  export PATH="$PATH:${CARGO_HOME:-$HOME/.cargo}/bin"
  # Huge pages for rustc's allocator save a tenth of its time, for a little more memory.
  [[ $OSTYPE != linux* ]] || export MALLOC_CONF=${MALLOC_CONF-thp:always,metadata_thp:always,narenas:1}

  rust_has "$@" && return
  # The cache exists only where rustup has failed before, so spare the wait for it to fail again.
  (use_cached "$cached" && rust_has "$@") && use_cached "$cached" && return
  add_with_rustup "$@" && rust_has "$@" && return
  install_with_micromamba "$cached" "rust=$CONDA_RUST_VERSION" "rust-std-$WASM_TARGET=$CONDA_RUST_VERSION" &&
    rust_has "$@" && return

  fail "Skilldock needs Rust 1.95 or later with: $*. Neither rustup nor micromamba could add what is missing.
Install Rust from https://rustup.rs, run \`rustup target add $WASM_TARGET\`, and try again."
}
