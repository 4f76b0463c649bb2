# shellcheck shell=bash
# Functions that install only what is missing. They need the variables of `make env`.

have() { command -v "$1" >/dev/null; }

# Checkouts share the cache, so only one at a time may fill a folder in it.
locked() {
  local folder=$1
  shift
  mkdir -p "$(dirname "$folder")"
  if have flock; then flock "$folder.lock" "$@"; else "$@"; fi
}

as_root() {
  echo "+ $*"
  if [ "$(id -u)" = 0 ]; then "$@"; elif [ -t 0 ]; then sudo "$@"; else sudo -n "$@"; fi
}

apt_packages() {
  local name missing=()
  for name in "$@"; do
    dpkg-query -W -f '${Status}' "$name" 2>/dev/null | grep -q 'ok installed' || missing+=("$name")
  done
  [ ${#missing[@]} = 0 ] && return
  mkdir -p "$CACHE"
  (
    flock 9 # apt waits for dpkg's lock, but fails on those of its lists and downloads
    as_root apt-get update -qq &&
      as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends \
        -o DPkg::Lock::Timeout=300 -o Dpkg::Use-Pty=0 "${missing[@]}" 9>&-
  ) 9>"$CACHE/apt.lock"
}

# system_packages APT DNF BREW: the same software under each manager's names.
# shellcheck disable=SC2086
system_packages() {
  if have apt-get; then
    apt_packages $1 && return
  elif have dnf; then
    { rpm -q $2 >/dev/null || as_root dnf install -y $2; } && return
  elif have brew; then
    { brew list $3 >/dev/null 2>&1 || brew install $3; } && return
  fi
  printf 'Please install, with one of:\n  apt-get install %s\n  dnf install %s\n  brew install %s\n' \
    "$@" >&2
  return 1
}

r_packages() {
  locked "$DEPS_LIBRARY" Rscript tools/deps.R "$DEPS_LIBRARY" "$@"
}

quick_r_packages() {
  R_MAKEVARS_USER=${QUICK_MAKEVARS:-$PWD/tools/quick.mk} r_packages "$@"
}

find_conda() { command -v micromamba || command -v mamba || command -v conda; }

# environment NAME PACKAGE...: $CACHE/NAME from conda-forge, or else as a venv.
environment() {
  local prefix=$CACHE/$1
  shift
  mkdir -p "$CACHE"
  (
    if have flock; then flock 9; fi
    [ "$(cat "$prefix/.packages" 2>/dev/null)" = "$*" ] && exit
    echo "Installing $* into $prefix"
    rm -rf "$prefix"
    if conda=$(find_conda); then
      "$conda" create -q -y -p "$prefix" --override-channels -c conda-forge "$@" || exit
    else
      python3 -m venv "$prefix" && "$prefix/bin/pip" install -q "${@/pytorch-cpu/torch}" || exit
    fi
    echo "$*" >"$prefix/.packages"
  ) 9>"$prefix.lock"
}
