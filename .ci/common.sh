# shellcheck shell=bash disable=SC2034
# Sourced by every stage.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."
eval "$(make -s env)"
. tools/installers.sh

strict=(-std=c11 -O2 -Wall -Wextra -Wconversion -Werror)
sanitize=(-g -O1 -fno-omit-frame-pointer '-fsanitize=address,undefined,float-cast-overflow'
  -fno-sanitize-recover=all)

r_include() { Rscript -e 'cat(R.home("include"))'; }

# Sets `out` to an empty folder under build/.
scratch() {
  out=$PWD/build/$1
  rm -rf "$out"
  mkdir -p "$out"
}
