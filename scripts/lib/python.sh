# shellcheck shell=bash
# The Python that checks requests against the providers' SDKs and makes the table of models.

PYTHON_DIR=$CACHE_DIR/python-tools
export PYTHONDONTWRITEBYTECODE=1 RUFF_CACHE_DIR=$PYTHON_DIR/ruff-cache MYPY_CACHE_DIR=$PYTHON_DIR/mypy-cache

python_is_usable() {
  have python3 && python3 -c 'import ensurepip, sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null
}

ensure_python() {
  python_is_usable && return
  use_cached python && python_is_usable && return
  { install_with_apt python3-venv || install_with_brew python; } && python_is_usable && return
  install_with_micromamba python 'python>=3.11' && python_is_usable && return
  fail "This needs Python 3.11 or later. Install it from https://www.python.org and try again."
}

# Leaves the packages of scripts/python/requirements.txt in $PYTHON_DIR.
ensure_python_tools() {
  local wanted=$ROOT/scripts/python/requirements.txt installed=$PYTHON_DIR/installed-requirements.txt
  cmp -s "$wanted" "$installed" && "$PYTHON_DIR/bin/python" -c '' && return
  ensure_python
  note "Installing the providers' SDKs, ruff and mypy into $PYTHON_DIR"
  python3 -m venv --clear "$PYTHON_DIR"
  "$PYTHON_DIR/bin/pip" install --quiet --requirement "$wanted"
  cp "$wanted" "$installed"
}
