# The arguments that all plots take, checked.
figure_options <- function(smoothing = 0, log = FALSE, ncol = NULL, main = NULL, xlab = NULL,
                           ylab = NULL, xlim = NULL, ylim = NULL, outliers = TRUE) {
  check_number(smoothing, 0, 0.999)
  check_flag(outliers)
  if (!is.null(ncol)) {
    check_number(ncol, 1, 36, whole = TRUE)
  }
  axes <- if (isTRUE(log)) "y" else if (isFALSE(log)) "" else log
  if (!is_string(axes) || !axes %in% c("", "x", "y", "xy", "yx")) {
    stop_argument("log", 'TRUE, FALSE, "x", "y" or "xy"', log)
  }
  log_x <- grepl("x", axes, fixed = TRUE)
  log_y <- grepl("y", axes, fixed = TRUE)
  list(
    smoothing = smoothing, log_x = log_x, log_y = log_y, ncol = ncol, outliers = outliers,
    main = as_title(main), xlab = as_title(xlab), ylab = as_title(ylab),
    xlim = as_limits(xlim, log_x), ylim = as_limits(ylim, log_y)
  )
}

as_title <- function(x, arg = label(substitute(x))) {
  if (!is.null(x) && !is_string(x) && !is.language(x)) {
    stop_argument(arg, "a string, an expression or NULL", x)
  }
  if (is.language(x)) as.expression(x) else x
}

as_limits <- function(x, is_log, arg = label(substitute(x))) {
  ends <- if (is.numeric(x) || inherits(x, "POSIXct")) as.double(x)
  is_valid <- length(ends) == 2 && all(is.finite(ends), !is_log | ends > 0) && ends[[1]] < ends[[2]]
  if (!is.null(x) && !is_valid) {
    stop_argument(arg, paste("two rising", if (is_log) "positive numbers" else "numbers"), x)
  }
  ends
}
