# Real TensorBoard is the judge of what we write. `make test` installs it and sets these variables.

loaders <- c("python", "rust")

tensorboard_python <- function() {
  python <- Sys.getenv("TFEVENTS_TEST_PYTHON")
  testthat::skip_if_not(file.exists(python), "needs TensorBoard")
  python
}

# A list of rows, each with `run`, `tag`, `plugin`, `step`, `wall_time`, and `value` or `error`.
# "python" and "rust" give what that loader serves, and take a second or two; "raw" what is stored.
tb_dump <- function(logdir, loader) {
  python <- tensorboard_python()
  testthat::skip_if_not_installed("processx")
  arguments <- c(Sys.getenv("TFEVENTS_TEST_TB_DUMP"), logdir, "--loader", loader)
  parse_json_lines(strsplit(processx::run(python, arguments, timeout = 300)$stdout, "\n")[[1]])
}

parse_json_lines <- function(lines) {
  testthat::skip_if_not_installed("jsonlite")
  lapply(lines, jsonlite::parse_json)
}

rows_where <- function(rows, ...) {
  wanted <- list(...)
  Filter(function(row) isTRUE(all.equal(unname(row[names(wanted)]), unname(wanted))), rows)
}

# JSON has no non-finite numbers, so they come as text.
json_numbers <- function(x) vapply(unname(as.list(unlist_once(x))), as.double, 1)

unlist_once <- function(x) {
  while (is.list(x) && any(vapply(x, is.list, TRUE))) x <- unlist(x, recursive = FALSE)
  x
}

# The scalars among the rows, as a data frame sorted by run and tag.
served_scalars <- function(rows) {
  rows <- rows_where(rows, plugin = "scalars")
  column <- function(name) lapply(rows, `[[`, name)
  sort_scalars(data.frame(
    run = as.character(column("run")), tag = as.character(column("tag")),
    step = json_numbers(column("step")), value = json_numbers(column("value"))
  ))
}

sort_scalars <- function(scalars) {
  scalars <- as.data.frame(scalars)[c("run", "tag", "step", "value")]
  scalars <- scalars[order(scalars$run, scalars$tag, method = "radix"), ]
  scalars$step <- as.double(scalars$step)
  `rownames<-`(scalars, NULL)
}

expect_no_serving_errors <- function(rows) {
  testthat::expect_equal(Filter(function(row) !is.null(row$error), rows), list())
}
