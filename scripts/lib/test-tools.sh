# shellcheck shell=bash
# Installs what the checks need besides Rust.

node_is_usable() {
  have node && have npm && node -e 'process.exit(parseInt(process.versions.node) >= 20 ? 0 : 1)'
}

ensure_node() {
  node_is_usable && return
  use_cached node && node_is_usable && return
  # Before apt, whose Node.js is too old on many systems.
  install_with_micromamba node 'nodejs>=20' && node_is_usable && return
  { install_with_apt nodejs npm || install_with_brew node; } && node_is_usable && return
  fail "The browser tests need Node.js 20 or later, with npm. Install it from https://nodejs.org and try again."
}

ensure_shellcheck() {
  have shellcheck && return
  use_cached shellcheck && have shellcheck && return
  install_with_apt shellcheck || install_with_brew shellcheck || install_with_micromamba shellcheck shellcheck ||
    fail "The checks need shellcheck. Install it from https://www.shellcheck.net and try again."
}

ensure_node_modules() (
  cd "$ROOT/end2end" || exit
  local installed=node_modules/.installed-lock.json
  cmp -s package-lock.json "$installed" && exit
  npm ci --no-audit --no-fund && cp package-lock.json "$installed"
)

playwright_chromium_starts() (
  cd "$ROOT/end2end" &&
    node -e 'require("@playwright/test").chromium.launch().then((browser) => browser.close())' 2>/dev/null
)

# Keep the names in step with end2end/support/chromium.ts.
chromium_is_on_path() { have chromium-headless-shell || have chromium || have chromium-browser; }

ensure_browser() {
  [[ -n ${SKILLDOCK_CHROMIUM:-} ]] && return
  have chromium-headless-shell && return
  # The tests take a third less time in the headless shell, so root installs it even beside a whole Chromium.
  [[ $EUID -eq 0 ]] && install_with_apt chromium-headless-shell && return
  chromium_is_on_path && return
  playwright_chromium_starts && return
  note "Installing Playwright's Chromium"
  (cd "$ROOT/end2end" && npx playwright install --only-shell chromium) && playwright_chromium_starts && return
  install_with_apt chromium && chromium_is_on_path && return
  fail "The browser tests need Chromium. Install it, or set SKILLDOCK_CHROMIUM to its path, and try again."
}
