#' Write a report that needs only a browser
#'
#' Writes what a logdir holds to one HTML file, which works offline and can be sent to anyone. It
#' needs neither Python nor pandoc. Its charts are drawn by Apache ECharts, which is copied into the
#' file from the echarts4r package.
#'
#' | Section | Shows |
#' |---|---|
#' | Scalars | A chart for each tag: point at it for values, and drag to zoom |
#' | Trials | [read_trials()], with the last value of up to 20 metrics, sorted by any column |
#' | Histograms | Up to 40 steps of each, spread evenly over the run |
#' | PR curves, images, audio, text | The latest of each run and tag; up to 64 of a batch |
#'
#' Runs can be switched off in all sections at once. What a restart superseded is left out, as in
#' TensorBoard. Long series are thinned, to 100,000 points in all, in a way that keeps their spikes
#' and `NaN`s. Text is shown as it was logged, with tables laid out; no HTML or link in it takes
#' effect.
#'
#' @inheritParams read_scalars
#' @param file The path to write to, or `NULL` for a temporary file, which goes when R ends. A file
#'   that is there is replaced once the new one is whole.
#' @param ... Must be empty.
#' @param browse Whether to open the report, in the Viewer if there is one, or else in the browser.
#' @return The file's path, invisibly. If there is nothing to show, a message says what the logdir
#'   holds, and so does the report.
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
                        browse = interactive()) {
  check_dots_empty(...)
  path <- as_existing_path(logdir)
  file <- if (is.null(file)) tempfile("report", fileext = ".html") else as_report_path(file)
  wants_run <- as_matcher(runs)
  wants_tag <- as_matcher(tags)
  check_flag(browse)
  chart_library <- find_chart_library()
  check_installed("jsonlite", "to write a report")

  content <- report_content(path, wants_run, wants_tag)
  replace_file(file, report_page(content, chart_library))
  if (browse) {
    open_report(file)
  }
  invisible(file)
}

as_report_path <- function(file) {
  path <- as_path(file)
  if (!dir.exists(dirname(path))) {
    stop_tfevents(
      "io", sprintf("Can't write %s: its directory does not exist.", quoted_path(path)),
      "Create it, or choose another `file`."
    )
  }
  if (dir.exists(path)) {
    stop_argument("file", "the path of a file", file, "That is a directory: add a name to it.")
  }
  if (grepl("tfevents", basename(path), fixed = TRUE)) {
    stop_argument(
      "file", 'a name without "tfevents"', file, "TensorBoard would take it for an event file."
    )
  }
  path
}

# The package is not loaded: that would take seconds, and only this one file of it is needed.
find_chart_library <- function(folder = system.file("htmlwidgets", "lib", package = "echarts4r")) {
  found <- list.files(folder, "^echarts\\.min\\.js$", recursive = TRUE, full.names = TRUE)
  if (length(found) == 0) {
    stop_tfevents(
      "missing", "The package echarts4r, 0.5.0 or later, is needed to write a report.",
      'Install it with `install.packages("echarts4r")`. `plot(read_scalars())` works without it.'
    )
  }
  found[[1]]
}

# The page's lines. All that was logged goes in as JSON, which the scripts turn into text nodes.
report_page <- function(content, chart_library) {
  read <- function(path) readLines(path, encoding = "UTF-8", warn = FALSE)
  own <- function(name) read(system.file("report", name, package = "tfevents", mustWork = TRUE))
  script <- function(lines) {
    c("<script>", gsub("</script", "<\\/script", lines, fixed = TRUE), "</script>")
  }
  json <- jsonlite::toJSON(content, auto_unbox = TRUE, digits = NA, na = "null", null = "null")
  c(
    own("head.html"), "<style>", own("report.css"), "</style>", own("body.html"),
    # With no `<` in it, nothing can end this element early.
    '<script type="application/json" id="content">',
    gsub("<", "\\u003c", json, fixed = TRUE), "</script>",
    script(read(chart_library)),
    script(unlist(lapply(c("page.js", "charts.js", "scalars.js", "sections.js", "main.js"), own)))
  )
}

open_report <- function(path) {
  viewer <- getOption("viewer")
  if (!is.function(viewer)) {
    return(utils::browseURL(path))
  }
  # The Viewer shows only files in the temporary directory.
  if (!startsWith(path, tempdir())) {
    copy <- tempfile("report", fileext = ".html")
    path <- if (file.copy(path, copy)) copy else path
  }
  viewer(path)
}
