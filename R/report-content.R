# What a report holds: the answers that the live page would ask its server for, within budgets.

# A thinned curve can't be smoothed in the page, so the report holds it at each of these.
report_weights <- c(0.6, 0.9, 0.97, 0.99)

report_content <- function(board, details) {
  update_trials(board)
  if (!is.null(board$wants_tag)) {
    board$runs <- board$runs[is_run_used(board)]
  }
  check_board(board)
  series <- all_series(board)
  of_kinds <- function(kinds) series[gather(series, "kind") %in% kinds]
  trials <- board$runs[intersect(board$trials$run, names(board$runs))]
  content <- list(
    written = format(Sys.time(), "%Y-%m-%d %H:%M %Z"),
    index = report_index(board, details),
    curves = report_curves(board, of_kinds("scalar")),
    histograms = report_histograms(of_kinds("histogram")),
    media = report_media(of_kinds(frame_kinds())),
    sessions = by_id(lapply(trials, report_session, details), trials)
  )
  warn_of_damage(board, content)
  if (is_blank(board)) {
    inform_tfevents("empty", "There is nothing to report.", describe_logdir(board$logdir))
  }
  content
}

# A run that has none of the wanted tags counts only if it is a trial's, or damage may hide them.
is_run_used <- function(board) {
  damaged <- names(Filter(function(directory) directory$is_damaged, board$directories))
  needed <- c(board$trials$run, board$trials$record, damaged)
  vapply(board$runs, function(run) length(run$ids) > 0 || run$name %in% needed, TRUE)
}

# Less what the live page says of where the log is.
report_index <- function(board, details) {
  index <- index_content(board)
  index$notes <- as_strings(if (is_blank(board)) "Nothing had been logged.")
  # An event file is named for its host, and a home directory for its user.
  folders <- ifelse(dir.exists(board$logdir), board$logdir, dirname(board$logdir))
  is_home <- vapply(folders, real_path, "") == real_path(path.expand("~"))
  index$title <- toString(replace(readable_text(basename(folders)), is_home, "logs"))
  if (!details) {
    index$findings$file[] <- "An event file"
    index$findings$error[] <- left_out_note
  }
  index
}

report_session <- function(run, details) {
  if (details || is.null(run$session)) session_content(run) else list(session = left_out_note)
}

by_id <- function(contents, records) named(contents, sprintf("%.0f", gather(records, "id")))

report_curves <- function(board, series, budget = 100000) {
  counts <- facts_table(series)$count
  most <- min(most_in_curve, fair_share(counts, budget))
  shared <- NULL
  # Trials can be grouped, for which a third of the budget goes to steps that all their runs keep.
  if (length(board$trials$run) > 1 && any(counts > most)) {
    places <- run_places(gather(series, "run"), board$trials)
    tags <- gather(series, "tag")
    chart <- common_tags(paste0(places$prefix, tags), tags)
    longest <- order(-counts)
    longest <- longest[!duplicated(chart[longest])]
    steps <- lapply(series[longest], shared_steps, most = max(2, most %/% 3))
    shared <- list(steps = steps, of = match(chart, chart[longest]))
    most <- most - most %/% 3
  }
  curves_content(board, series, max(5, most), report_weights, shared = shared)
}

report_histograms <- function(series, ridge_budget = 4000, band_budget = 50000) {
  counts <- facts_table(series)$count
  ridges <- max(3, min(30, fair_share(counts, ridge_budget)))
  bands <- max(10, min(1000, fair_share(counts, band_budget)))
  contents <- lapply(series, histograms_content, ridges, bands)
  by_id(contents, series)
}

# Each series keeps its ends, and then steps spread between them as far as its share goes.
report_media <- function(series, budget = 10e6, least_cost = 4000) {
  costs <- lapply(series, function(one) pmax(one$points$size, least_cost))
  ends <- vapply(costs, function(cost) sum(cost[unique(c(1, length(cost)))]), 1)
  share <- fair_share(vapply(costs, sum, 1) - ends, max(0, budget - sum(ends)))
  contents <- Map(series, costs, ends + share, f = function(one, cost, allowed) {
    held <- spread_within(cost, allowed)
    frames <- lapply(held, function(at) frame_content(one$kind, take(one$points, at)))
    list(steps = pack_numbers(one$points$step[held]), frames = frames)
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
  damaged <- Filter(function(directory) directory$is_damaged, shown_directories(board))
  problems <- c(
    lapply(content$histograms, `[[`, "problem"),
    lapply(content$media$series, function(media) gather(media$frames, "problem")[1])
  )
  problems <- unlist(problems)
  series <- board$series[as.double(names(problems))]
  lines <- c(
    sprintf("Run %s has bytes that cannot be read.", quoted(as.character(names(damaged)))),
    sprintf(
      "%s of run %s: %s", quoted(as.character(gather(series, "tag"))),
      quoted(as.character(gather(series, "run"))), problems
    )
  )
  if (length(lines) > 0) {
    warn_tfevents(
      "damage", "The report leaves out a part of the log, and says so where it does:",
      utils::head(lines, 5), if (length(lines) > 5) sprintf("... and %d more.", length(lines) - 5)
    )
  }
}
