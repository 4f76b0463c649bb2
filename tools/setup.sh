#!/usr/bin/env bash
# Installs what a target of the Makefile needs:
# tools/setup.sh package|demo|test|docs|lint|types|cran|bench
set -euo pipefail
. tools/installers.sh

# TensorBoard 2.20 imports pkg_resources, which setuptools 81 dropped.
tensorboard=(tensorboard 'setuptools<81')

has_headers() {
  # shellcheck disable=SC2046,SC2086
  printf '#include <png.h>\n#include <zlib.h>\n' |
    $(R CMD config CC) $(R CMD config CPPFLAGS) ${PNG_CFLAGS:-} \
      $(pkg-config --cflags libpng 2>/dev/null) -E - >/dev/null 2>&1
}

# Debian's builds of R packages save many minutes, but fit only Debian's own R.
prebuilt() {
  if have apt-get && [ "$(R RHOME)" = /usr/lib/R ]; then
    apt_packages "${@/#/r-cran-}" || true
  fi
}

needs_package() {
  has_headers || system_packages 'libpng-dev zlib1g-dev' 'libpng-devel zlib-devel' 'libpng pkgconf'
  r_packages Imports
}

# The board takes its chart library from echarts4r.
needs_demo() {
  needs_package
  Rscript -e 'quit(status = !nzchar(system.file(package = "echarts4r")))' || {
    prebuilt broom commonmark corrplot dplyr htmlwidgets httpuv jsonlite rstudioapi scales shiny
    system_packages 'cmake libicu-dev libuv1-dev' 'cmake libicu-devel libuv-devel' \
      'cmake libuv' || true
  }
  quick_r_packages --no-byte-compile 'echarts4r (>= 0.5.0)' commonmark httpuv jsonlite processx ps
}

needs_suggests() {
  needs_demo
  prebuilt bit64 blob curl diffobj dplyr ggplot2 jsonlite knitr later png prettyunits progress \
    promises rcpp rmarkdown scales testthat tibble zeallot zip
  system_packages 'cmake libcurl4-openssl-dev libssl-dev libuv1-dev pandoc' \
    'cmake libcurl-devel openssl-devel libuv-devel pandoc' 'cmake openssl libuv pandoc' || true
  quick_r_packages --no-byte-compile Suggests
}

needs_test() {
  needs_suggests
  if [ "$TFEVENTS_TEST_PYTHON" = "$CACHE/tensorboard/bin/python" ]; then
    environment tensorboard "${tensorboard[@]}" ||
      echo "Without TensorBoard, the tests that use it are skipped." >&2
  fi
  if [ "$(uname)" = Linux ] && [ ! -d /usr/share/i18n/locales ]; then
    system_packages locales glibc-locale-source '' || true
  fi
  have chromium || have chromium-browser || have google-chrome ||
    system_packages chromium chromium chromium ||
    echo "Without Chromium, the tests that use a browser are skipped." >&2
  have firefox-esr || have firefox || system_packages firefox-esr firefox firefox ||
    echo "Without Firefox, its test is skipped." >&2
  if [ "$TFEVENTS_TEST_QUARTO" = "$CACHE/quarto/run" ]; then
    needs_quarto || echo "Without Quarto, its test is skipped." >&2
  fi
}

# conda-forge's Quarto finds its parts only once its environment is active.
needs_quarto() {
  local conda
  conda=$(find_conda) && environment quarto quarto || return
  [ -x "$TFEVENTS_TEST_QUARTO" ] && return
  printf '#!/usr/bin/env bash\nexec %q run -p %q quarto "$@"\n' "$conda" "$CACHE/quarto" \
    >"$TFEVENTS_TEST_QUARTO"
  chmod +x "$TFEVENTS_TEST_QUARTO"
}

needs_docs() {
  needs_package
  system_packages libxml2-dev libxml2-devel libxml2 || true
  quick_r_packages 'roxygen2 (>= 7.3.0)'
}

needs_lint() {
  prebuilt knitr rex xmlparsedata
  system_packages 'clang-format clang-tidy libxml2-dev shellcheck' \
    'clang-tools-extra libxml2-devel ShellCheck' 'clang-format llvm libxml2 shellcheck'
  quick_r_packages 'lintr (>= 3.4.0)'
  environment linters ruff mypy numpy
  # PyPI has neither, only unrelated packages of these names.
  find_conda >/dev/null || { echo "Biome and actionlint need micromamba or conda." >&2 && false; }
  environment biome biome
  environment actionlint actionlint
}

# TypeScript is not on PyPI, so no venv can stand in.
needs_types() {
  find_conda >/dev/null || { echo "Please install micromamba, for TypeScript." >&2 && return 1; }
  environment typescript typescript
}

needs_cran() {
  if [ -z "${TFEVENTS_CRAN_LIBRARY:-}" ]; then
    system_packages 'libprotobuf-dev protobuf-compiler' 'protobuf-devel' 'protobuf' || true
    prebuilt tidyr
    # It has this package's name, so it must not see a library that holds this package.
    DEPS_LIBRARY=$CRAN_LIBRARY R_LIBS=$CRAN_LIBRARY R_LIBS_USER=$CRAN_LIBRARY \
      r_packages tfevents tibble tidyr
  fi
}

# A peer that can't be installed is reported as absent by the benchmark.
needs_bench() {
  needs_test
  needs_cran || true
  if [ -z "${TFEVENTS_BENCH_PYTHON:-}" ]; then
    environment peers "${tensorboard[@]}" tensorboardx pytorch-cpu pillow || true
  fi
}

"needs_$1"
