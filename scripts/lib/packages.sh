# shellcheck shell=bash
# Ways to install a program. Each returns failure where it cannot, so that a caller can try the next.

as_root() {
  if [[ $EUID -eq 0 ]]; then
    "$@"
  else
    have sudo && sudo "$@"
  fi
}

# install_with_apt PACKAGE...
install_with_apt() {
  have apt-get || return 1
  note "Installing $* with apt"
  # One unreachable source fails the update, though the others may hold the package.
  as_root apt-get update -qq >&2 || true
  as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "$@" >&2
}

# install_with_brew PACKAGE...
install_with_brew() {
  have brew && brew install "$@" >&2
}

# use_cached NAME: puts what `install_with_micromamba NAME` left behind first on PATH.
use_cached() {
  [[ -d $CACHE_DIR/$1/bin ]] && export PATH="$CACHE_DIR/$1/bin:$PATH"
}

# install_with_micromamba NAME PACKAGE...
install_with_micromamba() {
  local name=$1
  shift
  have micromamba || return 1
  note "Installing $* into $CACHE_DIR/$name"
  # Micromamba refuses a folder that an interrupted install left half made.
  rm -rf "${CACHE_DIR:?}/${name:?}"
  mkdir -p "$CACHE_DIR"
  micromamba create --yes --quiet --prefix "$CACHE_DIR/$name" --override-channels --channel conda-forge "$@" >&2 &&
    use_cached "$name"
}
