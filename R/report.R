#' Write a report that needs only a browser
#'
#' Writes the page of [view_logdir()] to one HTML file, with what the logdir holds now. The file
#' works offline, and needs neither Python nor pandoc. Its charts are drawn by Apache ECharts, which
#' is copied into the file from the echarts4r package. `vignette("board")` describes the page.
#'
#' The file is meant to be shared. It holds what `runs` and `tags` select, and the hyperparameters
#' and states of those runs' trials. It is an error if they select nothing. Run names,
#' hyperparameters and texts are as you logged them; the package adds no host, user or path. Trials'
#' error texts and session info, and the names of damaged files, go in only with `details = TRUE`.
#'
#' To stay small, the file holds a part of a large log, and each card says what it left out:
#'
#' | Kind | The file holds |
#' |---|---|
#' | Scalars | 100,000 points in all and 6,000 of a series, with its ends, spikes and `NaN`s |
#' | Histograms | The buckets of up to 30 steps and of the widest; quantiles over all steps |
#' | Images, audio, text, PR curves | The first and last step, and as many between as fit in 10 MB |
#'
#' A report with unfinished trials needs the ps package, to tell which are still running.
#'
#' In a knitr chunk with HTML output, the result prints as the page.
#'
#' @inheritParams read_scalars
#' @param file The path to write to, or `NULL` for a temporary file, which goes when R ends. A file
#'   that is there is replaced once the new one is whole.
#' @param ... Must be empty.
#' @param browse Whether to open the report, in the Viewer if there is one, or else in the browser.
#' @param details Whether to include what describes your machine and code, such as error texts.
#' @return The file's path, invisibly except in a knitr chunk. If there is nothing to show, a
#'   message says what the logdir holds.
#' @family views
#' @examplesIf nzchar(system.file(package = "echarts4r"))
#' logdir <- tempfile()
#' with_logdir(logdir, for (step in 1:20) {
#'   log_event(
#'     train = list(loss = 1 / step, weights = summary_histogram(rnorm(500, sd = step))),
#'     valid = list(loss = 1.2 / step)
#'   )
#' })
#' path <- html_report(logdir)
#' file.size(path)
#' @export
html_report <- function(logdir = get_default_logdir(), file = NULL, ..., runs = NULL, tags = NULL,
                        browse = interactive(), details = FALSE) {
  check_dots_empty(...)
  path <- as_shared_path(logdir)
  file <- if (is.null(file)) tempfile("report", fileext = ".html") else as_report_path(file)
  wants_run <- as_matcher(runs)
  wants_tag <- as_matcher(tags)
  check_flag(browse)
  check_flag(details)
  check_page_packages("to write a report")

  board <- read_whole_board(new_board(path, wants_run, wants_tag))
  check_selected(board$climbs, wants_run, wants_tag, path)
  content <- report_content(board, details)
  if (is_off(file)) {
    return(invisible(file))
  }
  replace_lines(file, board_page(content))
  is_knitting <- isTRUE(getOption("knitr.in.progress"))
  if (browse && !(is_knitting && missing(browse))) {
    open_report(file)
  }
  if (is_knitting) structure(file, class = c("tfevents_report", "character")) else invisible(file)
}

#' @exportS3Method knitr::knit_print
knit_print.tfevents_report <- function(x, ...) { # nolint: object_name_linter.
  if (!knitr::is_html_output() && !identical(knitr::opts_knit$get("out.format"), "html")) {
    return(knitr::knit_print(unclass(x), ...))
  }
  page <- bytes_as_text(read_whole_file(x))
  page <- gsub("&", "&amp;", page, fixed = TRUE)
  page <- gsub('"', "&quot;", page, fixed = TRUE)
  page <- gsub("\n", "&#10;", page, fixed = TRUE)
  style <- "width: 100%; height: 720px; border: 1px solid #8884"
  frame <- sprintf('<iframe title="Training report" style="%s" srcdoc="%s"></iframe>', style, page)
  if (!is.null(knitr::pandoc_to())) {
    frame <- paste0("\n```{=html}\n", frame, "\n```\n")
  }
  knitr::asis_output(frame)
}

as_report_path <- function(file) {
  path <- as_path(file)
  if (is_off(path)) {
    return(path)
  }
  if (!dir.exists(dirname(path))) {
    stop_tfevents(
      "io", sprintf("Can't write %s: its directory does not exist.", quoted_path(path)),
      "Create it, or choose another `file`."
    )
  }
  if (dir.exists(path)) {
    stop_argument("file", "the path of a file", file, "That is a directory: add a name to it.")
  }
  if (file.exists(path) && !.Call(ffi_is_plain_file, path)) {
    stop_argument("file", "the path of a file", file, "That is a device or a pipe.")
  }
  if (grepl("tfevents", basename(path), fixed = TRUE)) {
    stop_argument(
      "file", 'a name without "tfevents"', file, "TensorBoard would take it for an event file."
    )
  }
  path
}

open_report <- function(path) {
  # The Viewer shows only files in the temporary directory.
  if (is.function(getOption("viewer")) && !startsWith(path, tempdir())) {
    copy <- tempfile("report", fileext = ".html")
    path <- if (file.copy(path, copy)) copy else path
  }
  open_in_viewer(path)
}
