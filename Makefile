# What the checkout builds goes in build/. What it needs from others goes in CACHE, which
# checkouts share.
CACHE ?= $(HOME)/.cache/tfevents
R_BUILD := $(shell Rscript -e 'cat("R-", format(getRversion()[, 1:2]), "-", R.version$$platform, sep = "")')
DEPS_LIBRARY := $(CACHE)/$(R_BUILD)
CRAN_LIBRARY := $(CACHE)/$(R_BUILD)-peer
USER_LIBRARY = $(shell Rscript -e 'cat(path.expand(sub(":.*", "", Sys.getenv("R_LIBS_USER"))))')

R_LIBS := $(CURDIR)/build/library:$(DEPS_LIBRARY)
NOT_CRAN := true
TORCH_INSTALL := 0
TFEVENTS_TEST_PYTHON ?= $(CACHE)/tensorboard/bin/python
TFEVENTS_TEST_QUARTO ?= $(CACHE)/quarto/run
TFEVENTS_TEST_TB_DUMP := $(CURDIR)/tools/tb_dump.py
TFEVENTS_CRAN_LIBRARY ?= $(patsubst %/tfevents,%,$(wildcard $(CRAN_LIBRARY)/tfevents))
TFEVENTS_BENCH_PYTHON ?= $(wildcard $(CACHE)/peers/bin/python)

SHARED := CACHE DEPS_LIBRARY CRAN_LIBRARY R_LIBS NOT_CRAN TORCH_INSTALL \
	TFEVENTS_TEST_PYTHON TFEVENTS_TEST_QUARTO TFEVENTS_TEST_TB_DUMP
export $(SHARED)

.PHONY: help demo install test docs format lint check bench env clean tarball scratch-install

help:
	@sed -n 's/^\([a-z]*\):.*## /make \1	/p' Makefile | expand -t 14

demo: needs-demo ## Install the package, train a small network, and say how to look at the run
	@$(MAKE) --no-print-directory install
	R_LIBS="$(USER_LIBRARY):$(DEPS_LIBRARY)" Rscript inst/examples/demo.R

install: DEPS_LIBRARY = $(USER_LIBRARY)
install: R_LIBS = $(USER_LIBRARY)
install: tarball ## Install the package in your own R library
	R CMD INSTALL -l "$(USER_LIBRARY)" build/tfevents_*.tar.gz

test: needs-test scratch-install ## Run the tests; FILTER=regex picks files
	Rscript tools/test.R '$(FILTER)'

# Unless this package is installed, roxygen links value() to the package future.
docs: needs-docs scratch-install ## Write man/ and NAMESPACE
	Rscript -e 'roxygen2::roxygenise(load_code = "source")'

format: needs-lint ## Format the C, Python and JavaScript code
	find src tests -name '*.[ch]' -exec clang-format -i {} +
	"$(CACHE)/linters/bin/ruff" format
	"$(CACHE)/biome/bin/biome" check --write

lint: ## Run the linters
	.ci/lint

check: ## Run R CMD check --as-cran
	.ci/check

bench: needs-bench scratch-install ## Time the package beside its peers
	TFEVENTS_CRAN_LIBRARY="$(TFEVENTS_CRAN_LIBRARY)" \
	TFEVENTS_BENCH_PYTHON="$(TFEVENTS_BENCH_PYTHON)" Rscript bench/run.R

env: ## Print the variables that the tests run with, for eval
	@$(foreach name,$(SHARED),echo "export $(name)='$($(name))'";)

clean: ## Remove build/
	rm -rf build

needs-%:
	@tools/setup.sh $*

# Installing from a tarball keeps objects, which go stale when a header changes, out of src/.
tarball: needs-package
	mkdir -p build && rm -f build/tfevents_*.tar.gz
	cd build && R CMD build --no-build-vignettes --no-manual .. >/dev/null

scratch-install: tarball
	mkdir -p build/library
	R CMD INSTALL -l build/library build/tfevents_*.tar.gz
