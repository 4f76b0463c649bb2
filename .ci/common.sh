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

# Runs R CMD check --as-cran on the tarball in `out`, and fails on any note. Arguments go to the check.
check_tarball() {
  system_packages 'devscripts qpdf' 'devscripts-checkbashisms qpdf' 'checkbashisms qpdf'
  export R_LIBS=$DEPS_LIBRARY
  # Leave out the checks that need the internet; without it they can only write a note.
  export _R_CHECK_CRAN_INCOMING_REMOTE_=false _R_CHECK_SYSTEM_CLOCK_=false
  export _R_CHECK_TESTS_NLINES_=0
  # With no repository set, the check asks CRAN and Bioconductor for their indexes.
  mkdir -p "$out/repository/src/contrib"
  touch "$out/repository/src/contrib/PACKAGES"
  echo "options(repos = c(CRAN = 'file://$out/repository'))" >"$out/profile.R"
  R_PROFILE_USER=$out/profile.R \
    R CMD check --as-cran --no-manual --output="$out" "$@" "$out"/tfevents_*.tar.gz
  Rscript tools/verdict.R "$out/tfevents.Rcheck/00check.log"
}
