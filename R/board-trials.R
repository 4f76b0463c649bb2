# A board's `trials`: a table of their `run`, `state`, `error` and `duration`, and `hparams`.

update_trials <- function(board) {
  if (!identical(board$trials_version, board$version)) {
    t <- suppressWarnings(read_trials(if (file.exists(board$logdir)) board$logdir else nullfile()))
    t <- t[t$run %in% names(board$runs), ]
    board$trials <- list(run = t$run, state = t$status, duration = t$duration, hparams = as.list(t[-(1:3)]))
    board$trials_version <- board$version
  }
}

trials_content <- function(trials) {
  column <- function(name, values) {
    if (is.numeric(values)) {
      is_missing <- is.na(values) & !is.nan(values)
      list(name = name, numbers = pack_numbers(values), missing = I(which(is_missing) - 1))
    } else {
      list(name = name, strings = as_strings(values))
    }
  }
  runs <- as.character(trials$run)
  list(
    run = I(runs), short = I(distinct_parts(runs)), state = as_strings(trials$state),
    duration = pack_numbers(trials$duration),
    hparams = unname(Map(column, names(trials$hparams), trials$hparams))
  )
}

session_content <- function(run) list(session = row_text(run$session))
