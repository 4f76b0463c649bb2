# The index tells the page what a board has: all its runs, and the series of those that have changed
# `since` a version. Positions count from 0.

index_content <- function(board, since = 0) {
  runs <- board$runs[sort_names(as.character(names(board$runs)))]
  is_changed <- vapply(runs, `[[`, 1, "version") > since
  series <- all_series(board, gather(runs[is_changed], "ids"))
  tags <- unique(gather(series, "tag"))
  list(
    version = board$version, title = toString(readable_text(basename(board$logdir))),
    unread = length(board$unread),
    runs = runs_content(runs, is_changed, board$trials),
    tags = tags_content(tags),
    kinds = as_strings(gather(series, "kind")),
    series = pack_table(c(
      list(
        id = gather(series, "id"), version = gather(series, "version"),
        run = match(gather(series, "run"), names(runs)) - 1,
        tag = match(gather(series, "tag"), tags) - 1
      ),
      facts_table(series)
    )),
    restarts = pack_table(restarts_table(series)),
    trials = trials_content(board$trials),
    findings = findings_content(runs),
    notes = as_strings(if (is_blank(board)) describe_logdir(board$logdir))
  )
}

is_blank <- function(board) length(board$unread) == 0 && all(lengths(board$series) == 0)

runs_content <- function(runs, is_changed, trials) {
  names <- as.character(names(runs))
  trial <- trial_of(names, as.character(trials$run))
  list(
    id = I(as.double(gather(runs, "id"))), name = I(names), short = I(distinct_parts(names)),
    isChanged = I(unname(is_changed)), trial = as_strings(trial),
    # What goes before a tag to name it within the trial, such as "valid/".
    prefix = as_strings(ifelse(is.na(trial), "", metric_name(names, "", trial))),
    holdsRecord = I(names %in% trials$record)
  )
}

# A tag's `role` puts losses and scores first, and says which end of it is best.
tags_content <- function(tags) {
  tags <- as.character(tags)
  losses <- "loss|losses|error|r?mse|mae|nll|perplexity"
  is_loss <- grepl(sprintf("(^|[^a-z])(%s)($|[^a-z])|loss$", losses), lower_ascii(tags))
  role <- ifelse(reads_like_score(tags), "score", ifelse(is_loss, "loss", "other"))
  list(name = I(tags), role = as_strings(role))
}

# What check_logdir() finds, and why runs failed.
findings_content <- function(runs, most = 500) {
  columns <- c("run", "file", "offset", "what", "effect")
  found <- gather_columns(lapply(runs, `[[`, "findings"), columns)
  shown <- take(found, seq_len(min(most, length(found$run))))
  failed <- Filter(function(run) !is.null(run$error), runs)
  list(
    count = length(found$run),
    run = as_strings(shown$run), file = as_strings(shown$file), offset = pack_numbers(shown$offset),
    what = as_strings(shown$what), effect = as_strings(shown$effect),
    failed = as_strings(names(failed)), error = as_strings(gather(failed, "error"))
  )
}

# Checks the runs that have changed, until the time is up, and says whether any are left. A check
# reads the whole run, so one that is growing gets at most a twentieth of the time.
check_board <- function(board, seconds = Inf) {
  start <- now()
  is_due <- function(run) {
    is.null(run$check) || (run$check$version < run$version && run$check$again <= start)
  }
  for (run in Filter(is_due, board$runs)) {
    if (now() > start + seconds) {
      return(TRUE)
    }
    check_run(board, run)
  }
  FALSE
}

check_run <- function(board, run) {
  start <- now()
  problems <- find_problems(run$files)
  found <- if (length(problems$file) > 0) {
    c(problem_words(problems), list(
      run = rep(run$name, length(problems$file)), file = readable_text(basename(problems$file)),
      offset = problems$offset
    ))
  }
  if (!identical(found, run$findings)) {
    board$version <- board$version + 1
  }
  run$findings <- found
  run$check <- list(version = run$version, again = now() + 20 * (now() - start))
  board$runs[[run$name]] <- run
}
