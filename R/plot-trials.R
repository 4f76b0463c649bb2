#' Plot trials or settings against each other
#'
#' Draws a leaderboard, with its first row at the top. `plot()` uses base graphics, and
#' `ggplot2::autoplot()` gives the same figure as a ggplot.
#'
#' * For [read_trials()], a row shows a trial's best value. Only the first 20 rows are drawn.
#' * For [summarise_trials()], a row shows a setting's mean, its confidence interval, and a dot for
#'   each of the values in that mean. Its label counts its failed and unfinished trials.
#'
#' A trial that failed or diverged is a red cross at its best value, if it has one.
#'
#' @param x,object The result of [read_trials()] with a `metric`, or of [summarise_trials()], or
#'   some of its rows.
#' @param ... Must be empty.
#' @param main,xlab,ylab,xlim,ylim A title, the labels of the axes, and their limits. For `ylim`,
#'   the bottom row is 1.
#' @param log `"x"` or `TRUE` for a logarithmic axis of the metric.
#' @param outliers With `FALSE`, values far beyond the rest are left off the scale, with a note.
#' @return `plot()` returns `x`, invisibly, and `autoplot()` a ggplot.
#' @family views
#' @examples
#' logdir <- tempfile()
#' for (rate in c(0.01, 0.1, 1)) {
#'   for (seed in 1:4) {
#'     with_trial(logdir, list(rate = rate, seed = seed), log_event(loss = rate + runif(1)))
#'   }
#' }
#' plot(read_trials(logdir, "loss"))
#' plot(summarise_trials(logdir, "loss"))
#' @export
plot.tfevents_trial_summary <- function(x, ..., main = NULL, xlab = NULL, ylab = NULL, xlim = NULL,
                                        ylim = NULL, log = "", outliers = TRUE) {
  if (!inherits(x, "tfevents_trials") && !all(trial_summary_columns %in% names(x))) {
    return(NextMethod())
  }
  check_dots_empty(...)
  options <- figure_options(0, log, NULL, main, xlab, ylab, xlim, ylim, outliers, log_axis = "x")
  draw_settings(settings_figure(x, options, arg = "x"))
  invisible(x)
}

#' @rdname plot.tfevents_trial_summary
#' @export
plot.tfevents_trials <- plot.tfevents_trial_summary

#' @rdname plot.tfevents_trial_summary
#' @exportS3Method ggplot2::autoplot
autoplot.tfevents_trial_summary <- function(object, ..., main = NULL, # nolint: object_name.
                                            xlab = NULL, ylab = NULL, xlim = NULL, ylim = NULL,
                                            log = "", outliers = TRUE) {
  check_dots_empty(...)
  options <- figure_options(0, log, NULL, main, xlab, ylab, xlim, ylim, outliers, log_axis = "x")
  settings_ggplot(settings_figure(object, options, arg = "object"))
}

#' @rdname plot.tfevents_trial_summary
#' @exportS3Method ggplot2::autoplot
autoplot.tfevents_trials <- autoplot.tfevents_trial_summary # nolint: object_name.

# The options, with `settings` and `trials`: data frames whose `y` is the row, from the bottom.
settings_figure <- function(table, options, arg) {
  if (options$log_y) {
    stop_argument("log", '"x" or ""', "y", "The y axis holds the rows of the table.")
  }
  if (nrow(table) == 0) {
    inform_no_scalars(table, "plot", "trials")
    return(NULL)
  }
  rows <- if (inherits(table, "tfevents_trials")) trial_rows(table, arg) else mean_rows(table, arg)
  settings <- rows$settings
  trials <- rows$trials
  names <- shared_names(settings$label)
  if (is.null(options$ylab) && !is.null(names)) {
    options$ylab <- toString(names)
    settings$label <- gsub(label_name, "", settings$label, perl = TRUE)
  }
  settings$label <- shorten_apart(settings$label, 60)
  trials$shape <- ifelse(trials$counts, 1, 4)
  trials$colour <- ifelse(trials$counts, "grey30", "#D55E00")

  values <- c(trials$x, settings$mean, settings$lower, settings$upper)
  values <- values[is.finite(values) & (!options$log_x | values > 0)]
  fit <- if (options$outliers) range else inlier_range
  options$xlim <- options$xlim %||% if (length(values) == 0) 1:2 else fit(values)
  options$ylim <- options$ylim %||% c(0.6, length(settings$y) + 0.4)
  options$xlab <- options$xlab %||% rows$xlab
  off_scale <- sum(rows$values < options$xlim[[1]] | rows$values > options$xlim[[2]], na.rm = TRUE)
  if (options$log_x) {
    trials <- take(trials, trials$x > 0)
    settings$mean[settings$mean <= 0] <- NA
    settings[c("lower", "upper")] <- lapply(settings[c("lower", "upper")], pmax, 1e-300)
  }
  notes <- c(rows$note, if (off_scale > 0) paste(count_of(off_scale, "trial"), "off the scale."))
  c(options, list(
    settings = new_data_frame(settings), trials = new_data_frame(trials),
    colour = run_colours(1), note = paste(notes, collapse = " ")
  ))
}

# In a label such as "lr=0.1, optimizer=sgd".
label_name <- "(?<=^|, )[^=,]+="

# Long labels leave the data no room, so the axis gets their names. NULL if they are short.
shared_names <- function(labels, longest = 30) {
  names <- unique(regmatches(labels, gregexpr(label_name, labels, perl = TRUE)))
  is_shared <- length(names) == 1 && length(names[[1]]) > 0
  if (is_shared && max(nchar(labels)) > longest) sub("=$", "", names[[1]])
}

# Each of these gives the `settings` and `trials` to draw, all trials' `values`, `xlab` and `note`.

trial_rows <- function(table, arg, most = 20) {
  if (is.null(table[["best"]])) {
    stop_tfevents(
      "argument", sprintf("`%s` has no scores to plot.", arg),
      'Give it a `metric`, as in `read_trials(logdir, "valid/loss")`.'
    )
  }
  shown <- utils::head(table, most)
  y <- rev(seq_len(nrow(shown)))
  has_failed <- shown$status %in% "failure" | (is.finite(shown$best) & !is.finite(shown$last))
  remarks <- ifelse(shown$status == "success", "", sprintf(" (%s)", shown$status))
  trials <- list(x = shown$best, y = y, counts = !has_failed)
  none <- rep(NA_real_, length(y))
  list(
    settings = list(
      mean = replace(shown$best, has_failed, NA), lower = none, upper = none, y = y,
      label = paste0(trial_labels(shown), remarks)
    ),
    trials = take(trials, has_failed & !is.na(shown$best)),
    values = shown$best, xlab = paste("Best", attr(table, "ranking")$metric %||% "value"),
    note = if (nrow(table) > most) sprintf("The first %d of %d trials.", most, nrow(table))
  )
}

mean_rows <- function(summary, arg) {
  if (!all(trial_summary_columns %in% names(summary))) {
    stop_argument(arg, "all the columns that `summarise_trials()` gives", summary)
  }
  about <- attr(summary, "trials")
  y <- rev(seq_len(nrow(summary)))
  trials <- trials_of_settings(summary, y - 0.2)
  end <- if (identical(about$at, "last")) "Last" else "Best"
  list(
    settings = c(summary[trial_summary_columns], list(y = y, label = setting_labels(summary))),
    trials = trials, values = trials$x, xlab = paste(end, about$ranking$metric %||% "value"),
    note = if (!is.null(about)) sprintf("Means, %g%% intervals and trials.", 100 * about$level)
  )
}

# By the hyperparameters that vary.
setting_labels <- function(summary) {
  further <- attr(summary, "trials")$ranking$further
  hparams <- as.list(summary)[setdiff(names(summary), c(own_summary_columns, further))]
  hparams <- hparams[varies(hparams) | !any(varies(hparams))]
  labels <- if (length(hparams) > 0) setting_names(hparams) else "All trials"
  for (what in intersect(c("failed", "unfinished"), names(summary))) {
    count <- summary[[what]]
    labels <- paste0(labels, ifelse(count > 0, sprintf(" (%d %s)", count, what), ""))
  }
  labels
}

# Those that have a value, as `x`, and belong to a row of the summary.
trials_of_settings <- function(summary, heights) {
  trials <- attr(summary, "trials")
  if (is.null(trials) || !all(names(trials$settings) %in% names(summary))) {
    return(list(x = double(), y = double(), counts = logical()))
  }
  columns <- Map(c, as.list(summary)[names(trials$settings)], trials$settings)
  ids <- row_ids(columns, nrow(summary) + length(trials$value))
  is_setting <- seq_along(ids) <= nrow(summary)
  y <- heights[match(ids[!is_setting], ids[is_setting])]
  take(list(x = trials$value, y = y, counts = trials$counts), !is.na(y) & is.finite(trials$value))
}
