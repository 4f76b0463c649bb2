#' Write a report that needs only a browser
#'
#' Writes the page of [view_logdir()] to one HTML file, with what the logdir holds now. The file
#' works offline, and needs neither Python nor pandoc. Its charts are drawn by Apache ECharts, which
#' is copied into the file from the echarts4r package. `vignette("board")` describes the page.
#'
#' The file is meant to be shared. It holds what `runs` and `tags` select, and the hyperparameters
#' and states of those runs' trials. A filter that selects nothing is an error. Run names,
#' hyperparameters and texts appear as you logged them, and the package adds no host name, user name
#' or path. [Archived][annotate_trials] trials are left out. Only with `details = TRUE` does the
#' file hold trials' error texts, session info, notes and labels, their
#' [code, packages and output][local_trial], and text hyperparameters that are named like a
#' password, a secret or an API key.
#'
#' To stay small, the file holds a part of a large log, and each card says what it left out:
#'
#' | Kind | The file holds |
#' |---|---|
#' | Scalars | 100,000 points in all and 6,000 of a curve, with its ends, spikes and `NaN`s |
#' | Histograms | The buckets of up to 30 steps and of the widest step; quantiles of all steps |
#' | Images, audio, text, PR curves | The first and last step, and others as far as 10 MB allow |
#'
#' In a knitr chunk with HTML output, the result prints as the page.
#'
#' @inheritParams read_scalars
#' @param file The path to write to, or `NULL` for a temporary file, which goes when R ends. An
#'   existing file is replaced only once the new one is complete.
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
  if (missing(logdir)) logdir <- logdir_to_read()
  path <- as_shared_path(logdir)
  file <- as_report_path(file %||% tempfile("report", fileext = ".html"))
  wants_run <- as_matcher(runs)
  wants_tag <- as_matcher(tags)
  check_flag(browse)
  check_flag(details)
  check_page_packages("to write a report")

  board <- read_whole_board(new_board(path, wants_run, wants_tag))
  check_selected(board$spans, wants_run, wants_tag, path)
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
  html <- sprintf('<iframe title="Training report" style="%s" srcdoc="%s"></iframe>', style, page)
  if (!is.null(knitr::pandoc_to())) {
    html <- paste0("\n```{=html}\n", html, "\n```\n")
  }
  knitr::asis_output(html)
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
  if (file.exists(path) && !are_plain_files(path)) {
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
  if (is.function(getOption("viewer")) && !is_within(path, as_path(tempdir()))) {
    copy <- tempfile("report", fileext = ".html")
    path <- if (file.copy(path, copy)) copy else path
  }
  open_in_viewer(path)
}

# Content ------------------------------------------------------------------------------------------

# What a report holds: the answers that the live page would ask its server for, within budgets.

# A thinned curve can't be smoothed in the page, so the report holds it at each of these.
report_weights <- c(0.6, 0.9, 0.97, 0.99)

report_content <- function(board, details) {
  update_trials(board)
  keys <- unique(gather(concatenate(board$trials$hparams), "key"))
  if (!details && any(is_secret_name(keys))) {
    board$trials$hparams <- lapply(board$trials$hparams, hide_secrets)
  }
  if (!is.null(board$wants_tag)) {
    board$runs <- take(board$runs, is_run_used(board))
  }
  diagnose_board(board)
  content <- list(
    written = format(Sys.time(), "%Y-%m-%d %H:%M %Z"),
    index = report_index(board, details),
    curves = report_curves(board, series_of_kind(board, "scalar")),
    histograms = report_histograms(board, series_of_kind(board, "histogram")),
    media = report_media(board, series_of_kind(board, slide_kinds())),
    details = if (details) report_details(board), leftOut = left_out_note
  )
  warn_of_damage(board, content)
  if (length(content$index$notes) > 0) {
    inform_tfevents("empty", "There is nothing to report.", describe_logdir(board$logdir))
  }
  content
}

# A run that has none of the wanted tags counts only if it is a trial's, or damage may hide them.
is_run_used <- function(board) {
  needed <- c(board$trials$run, board$trials$record, damaged_runs(board))
  board$runs$count > 0 | board$runs$name %in% needed
}

# The live page's index, without what tells where the log is.
report_index <- function(board, details) {
  index <- index_content(board)
  index$notes <- as_strings(if (length(index$notes) > 0) "Nothing had been logged.")
  # An event file is named for its host, and a home directory for its user.
  folders <- ifelse(dir.exists(board$logdir), board$logdir, dirname(board$logdir))
  is_home <- vapply(folders, real_path, "") == real_path(path.expand("~"))
  index$title <- toString(replace(readable_text(basename(folders)), is_home, "logs"))
  if (!details) {
    index$archived[] <- ""
    index$trials$note[] <- index$trials$labels[] <- NA
    index$trials$error[!is.na(index$trials$error)] <- left_out_note
    index$findings$what[index$findings$kind == "failure"] <- left_out_note
  }
  index
}

# A trial has about four long texts, and each of those gets an equal share.
report_details <- function(board, budget = 20e6) {
  count <- length(board$trials$run)
  lapply(seq_len(count), details_content, board = board, most = max(2000, budget / 4 / count))
}

# The most that each may have for all to fit the budget. Small ones leave room for the rest.
fair_share <- function(sizes, budget) {
  sizes <- sort(sizes)
  shares <- (budget - cumsum(sizes) + sizes) %/% rev(seq_along(sizes))
  min(Inf, utils::head(shares[shares < sizes], 1))
}

by_id <- function(contents, series) named(contents, as.character(series$id))

report_curves <- function(board, series, budget = 100000) {
  counts <- series$count
  most <- min(most_in_curve, fair_share(counts, budget))
  shared <- NULL
  # Trials can be grouped, for which a third of the budget goes to steps that all their runs keep.
  if (length(board$trials$run) > 0 && any(counts > most)) {
    chart <- common_tags(metric_of(board, series), series$tag)
    longest <- order(-counts)
    longest <- longest[!duplicated(chart[longest])]
    steps <- lapply(longest, function(at) shared_steps(take(series, at), max(2, most %/% 3)))
    shared <- list(
      steps = steps, of = match(chart, chart[longest]), best = best_mean_steps(board, series)
    )
    most <- most - most %/% 3
  }
  curves_content(board, series, max(5, most), report_weights, shared = shared)
}

report_histograms <- function(board, series, ridge_budget = 4000, band_budget = 50000,
                              bucket_budget = 100000) {
  ridges <- max(3, min(30, fair_share(series$count, ridge_budget)))
  bands <- max(10, min(1000, fair_share(series$count, band_budget)))
  buckets <- max(30, bucket_budget %/% sum(pmin(series$count, ridges)))
  by_id(lapply(locate_points(board, series), histograms_content, ridges, bands, buckets), series)
}

# Each series keeps its ends, and then steps spread between them as far as its share goes.
report_media <- function(board, series, budget = 10e6, least_cost = 4000) {
  points <- locate_points(board, series)
  costs <- lapply(points, function(rows) pmax(rows$size, least_cost))
  ends <- vapply(costs, function(cost) sum(cost[unique(c(1, length(cost)))]), 1)
  share <- fair_share(vapply(costs, sum, 1) - ends, max(0, budget - sum(ends)))
  contents <- Map(points, series$kind, costs, ends + share, f = function(rows, kind, cost, most) {
    held <- spread_within(cost, most)
    slides <- lapply(held, function(at) slide_content(kind, take(rows, at)))
    list(steps = pack_numbers(rows$step[held]), slides = slides)
  })
  list(budget = budget, series = by_id(contents, series))
}

spread_within <- function(cost, allowed) {
  count <- min(length(cost), floor(allowed / min(cost)))
  repeat {
    held <- spread_positions(length(cost), max(2, count))
    if (count <= 2 || sum(cost[held]) <= allowed) {
      return(held)
    }
    count <- min(count - 1, floor(count * 0.95))
  }
}

warn_of_damage <- function(board, content) {
  problems <- c(
    lapply(content$histograms, `[[`, "problem"),
    lapply(content$media$series, function(media) gather(media$slides, "problem")[1])
  )
  problems <- unlist(problems)
  series <- take(board$shown, match(as.integer(names(problems)), board$shown$id))
  lines <- c(
    sprintf("Run %s has bytes that cannot be read.", quoted(damaged_runs(board))),
    sprintf("%s of run %s: %s", quoted(series$tag), quoted(series$run), problems)
  )
  if (length(lines) > 0) {
    warn_tfevents(
      "damage", "The report leaves out a part of the log, and says so where it does:",
      utils::head(lines, 5), if (length(lines) > 5) sprintf("... and %d more.", length(lines) - 5)
    )
  }
}
