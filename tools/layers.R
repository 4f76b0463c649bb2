# Checks the R code against the table of layers in CONTRIBUTING.md: Rscript tools/layers.R
#
# Each file must be in one layer, no call may go up, and no two files may call each other, even
# through others. Each test file is named after the file that it tests.

# A pattern for the files of each layer, from the top down.
read_layers <- function(lines) {
  table <- lines[cumsum(startsWith(lines, "| Layer |")) == 1]
  table <- table[cumsum(!startsWith(table, "|")) == 0][-(1:2)]
  cells <- strsplit(table, " *[|] *")
  files <- vapply(cells, `[[`, "", 3)
  globs <- regmatches(files, gregexpr("[a-z0-9*-]+", files))
  patterns <- vapply(globs, function(x) paste(utils::glob2rx(paste0(x, ".R")), collapse = "|"), "")
  names(patterns) <- vapply(cells, `[[`, "", 2)
  patterns
}

# A row for each top-level definition in a file and each name that it uses.
read_uses <- function(file) {
  is_definition <- function(x) is.call(x) && identical(x[[1]], quote(`<-`)) && is.symbol(x[[2]])
  do.call(rbind, lapply(Filter(is_definition, parse(file)), function(definition) {
    code <- definition[[3]]
    uses <- codetools::findGlobals(as.function(list(code)))
    data.frame(file = basename(file), name = as.character(definition[[2]]), uses = c("", uses))
  }))
}

# For each two files on a cycle, one call from the first to the second.
calls_on_cycles <- function(calls) {
  calls <- calls[!duplicated(calls[c("file", "to")]), ]
  leads_back <- function(file, reached) {
    further <- union(reached, calls$to[calls$file %in% reached])
    file %in% further || (length(further) > length(reached) && leads_back(file, further))
  }
  calls[mapply(leads_back, calls$file, calls$to), ]
}

describe_calls <- function(calls, what) {
  unique(sprintf("%s: %s() uses %s, %s", calls$file, calls$name, calls$uses, what))
}

layers <- read_layers(readLines("CONTRIBUTING.md"))
files <- list.files("R")
is_in_layer <- vapply(layers, grepl, logical(length(files)), files)
layer_of <- function(file) apply(is_in_layer, 1, which.max)[match(file, files)]

uses <- do.call(rbind, lapply(file.path("R", files), read_uses))
defined <- uses[uses$uses == "", ]
uses$to <- defined$file[match(uses$uses, defined$name)]
calls <- uses[!is.na(uses$to) & uses$to != uses$file, ]
upward <- calls[layer_of(calls$to) < layer_of(calls$file), ]
cycles <- calls_on_cycles(calls)

exports <- sub("^export[(](.*)[)]$", "\\1", readLines("NAMESPACE"))
default_logdir <- c(
  "default_logdir", "get_default_logdir", "set_default_logdir", "with_logdir", "local_logdir",
  "known_logdir", "logdir_to_write", "log_event"
)
may_use_default <- sub("[.]default$", "", calls$name) %in% exports |
  calls$file %in% c("tracker.R", "sweep.R")
# log_event() says why it is the exception.
is_io <- grepl("^ffi_(log|read|list|close|copy)_", uses$uses) & uses$name != "log_event"

# test-plot.R and test-plot-colours.R both test plot.R. Tests of the whole are test-package-*.R.
tests <- list.files(c("tests/testthat", "tests/boosting"), "^test-", full.names = TRUE)
subjects <- paste(c("package", tools::file_path_sans_ext(files)), collapse = "|")
is_mirror <- grepl(sprintf("^test-(%s)(-.+)?[.]R$", subjects), basename(tests))

problems <- c(
  sprintf("%s: must be named after a file in R/, or test-package-*.R", tests[!is_mirror]),
  sprintf("%s: must be in exactly one layer", files[rowSums(is_in_layer) != 1]),
  sprintf("%s is defined twice", defined$name[duplicated(defined$name)]),
  describe_calls(upward, paste("which is higher up, in", upward$to)),
  describe_calls(cycles, paste("on a cycle through", cycles$to)),
  describe_calls(calls[calls$uses %in% default_logdir & !may_use_default, ], "but is not exported"),
  describe_calls(uses[is_io & names(layers)[layer_of(uses$file)] != "store", ], "outside the store")
)
writeLines(problems)
cat(length(files), "files in", length(layers), "layers;", length(problems), "problems\n")
quit(status = as.integer(length(problems) > 0))
