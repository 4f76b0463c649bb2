# The index ----------------------------------------------------------------------------------------

# The index tells the page what a board has: all its runs, and the series of those that have changed
# `since` a version. Positions count from 0.

index_content <- function(board, since = 0) {
  is_changed <- board$runs$version > since
  series <- take(board$shown, board$shown$run %in% board$runs$name[is_changed])
  tags <- unique(series$tag)
  places <- run_places(board$runs$name, board$trials)
  trials <- trials_content(board$trials)
  metrics <- metrics_content(board, places)
  list(
    version = board$version, title = toString(readable_text(basename(board$logdir))),
    unread = count_unread(board),
    runs = runs_content(board, is_changed, places),
    tags = list(name = as_strings(tags)),
    metrics = metrics, layout = layout_content(board),
    order = as_strings(sorted_words(board, metrics, trials)),
    kinds = as_strings(series$kind),
    series = pack_table(c(
      list(run = match(series$run, board$runs$name) - 1, tag = match(series$tag, tags) - 1),
      named(series[series_columns], names(series_columns))
    )),
    trials = trials, archived = as_strings(sort_names(board$archived)),
    findings = findings_content(board),
    notes = as_strings(if (is_blank(board)) describe_logdir(board$logdir))
  )
}

# What the page knows of a series, under the names that it uses.
series_columns <- c(
  id = "id", version = "version", givesWay = "gives_way", count = "count", replaced = "replaced",
  started = "started", firstStep = "first_step", lastStep = "last_step", last = "last",
  min = "min", max = "max", minStep = "min_step", maxStep = "max_step"
)

is_blank <- function(board) length(board$shown$id) == 0 && count_unread(board) == 0

# For each `run`, its `trial` or NA; the `prefix` that goes before a tag to name its metric, such as
# "valid/"; the `home` that it shares with the other parts of its training; and the `family` of runs
# that share a hue. Overtaken points have the hue of their training.
run_places <- function(names, trials) {
  runs <- resumed_run(names)
  trial <- trial_of(runs, as.character(trials$run))
  own_name <- sub(".*/", "", runs)
  is_named <- !is.na(run_phase(runs)) | own_name %in% c("layers", "weights")
  is_beside_record <- runs %in% trials$record & !runs %in% trials$run
  prefix <- ifelse(is_named, paste0(own_name, "/"), "")
  prefix[!is.na(trial)] <- metric_name(runs, "", trial)[!is.na(trial)]
  is_part <- (is_part_name(runs) | is_beside_record) & !runs %in% trials$run
  home <- ifelse(is_part, parent_run(runs), runs)
  list(
    run = names, trial = trial, prefix = replace(prefix, is_beside_record, ""),
    home = ifelse(is_overtaken(names), overtaken_run(home), home),
    family = ifelse(trial %in% c(NA, "."), home, trial),
    is_beside_record = is_beside_record,
    measure = replace(own_name, !own_name %in% c("weights", "gradients", "activations"), NA)
  )
}

runs_content <- function(board, is_changed, places) {
  has_values <- places$run %in% board$shown$run[board$shown$kind != "layout"]
  c(lapply(colour_runs(board, places, has_values | !is.na(places$trial)), I), list(
    id = I(board$runs$id), name = I(places$run),
    short = I(distinct_parts(places$run)), isChanged = I(is_changed),
    home = as_strings(places$home), trial = as_strings(places$trial),
    prefix = as_strings(places$prefix),
    phase = I(phase_number(run_phase(resumed_run(places$run)))),
    isBesideRecord = I(places$is_beside_record),
    measure = as_strings(places$measure)
  ))
}

# A family has a `hue`, and each of its homes a `shade`. The board remembers the order in which it
# first saw them, so that no run ever takes the colour of another.
colour_runs <- function(board, places, is_drawn) {
  board$families <- union(board$families, places$family[is_drawn])
  board$homes <- union(board$homes, places$home)
  hue <- match(places$family, board$families, nomatch = 0)
  age <- match(places$home, board$homes)
  rows <- order(hue, age)
  homes <- cumsum(differs_from_previous(age[rows]))
  list(hue = hue - 1, shade = replace(homes, rows, homes - homes[match(hue[rows], hue[rows])]))
}

# Every metric, from the one that best suits a leaderboard on, with the `tag` of its chart.
metrics_content <- function(board, places) {
  series <- series_of_kind(board, "scalar")
  tag <- series$tag
  place <- take(places, match(series$run, places$run))
  metric <- paste0(place$prefix, tag)
  is_first <- !duplicated(metric)
  names <- metric[is_first]
  id <- match(metric, names)

  is_layer <- is_layer_series(place$run[is_first], tag[is_first])
  role <- replace(rep("layer", length(names)), !is_layer, metric_role(names[!is_layer]))
  is_cost <- is_system(list(run = place$run, tag = tag))[is_first]
  role[is_cost] <- "bookkeeping"
  trial <- replace(match(place$trial, board$trials$run), series$gives_way, NA)
  is_scored <- !is.na(trial) & is.finite(series$min)
  # As in read_trials(), other runs have no say in a metric that trials have.
  has_say <- !is.na(trial) | !id %in% id[!is.na(trial)]
  by_metric <- function(x, is_kept) split(x[is_kept], factor(id[is_kept], seq_along(names)))
  recorded <- by_metric(series$goal, has_say)
  trends <- by_metric(series$trend, has_say & !has_failed(board$trials)[trial] %in% TRUE)
  goals <- Map(choose_goal, role, recorded, trends)
  basis <- gather(goals, "basis")
  # A metric that records its goal has a best point, whatever its name.
  goal <- gather(goals, "goal")
  # The page knows only the two ends, so it marks no best point where zero is best.
  roles <- c(min = "loss", max = "score", zero = "bookkeeping")
  role[basis == "record"] <- roles[goal[basis == "record"]]

  share <- tabulate(id[is_scored], length(names)) / max(1, length(unique(trial[is_scored])))
  main <- which(!is_layer)
  layers <- match(sort_names(names[is_layer]), names)
  charts <- common_tags(metric, tag)[is_first]
  charts[main] <- without_phases(charts[main])
  columns <- list(
    name = names, tag = charts, role = role, goal = goal,
    phase = replace(integer(length(names)), main, phase_number(metric_phase(names[main]))),
    isTraining = replace(logical(length(names)), main, metric_phase(names[main]) %in% "train"),
    isGuess = is_guess(basis), isCost = is_cost,
    isFraction = is_layer & grepl("^(dead|saturated(_outputs)?|zero_gradients)/", tag[is_first])
  )
  rows <- c(main[order_metrics(names[main], role[main], share[main])], layers)
  lapply(take(columns, rows), function(column) I(c(logical(), column)))
}

# "train.loss" and "valid.loss" share the chart "loss", and so do "loss" and "val_loss". A tag that
# would be alone on such a chart stays as it is.
without_phases <- function(tags) {
  distinct <- unique(tags)
  phase <- paste(phase_words, collapse = "|")
  pattern <- sprintf("(?i)(?<![[:alnum:]])(?:%1$s)[/._ -](?=.)|(?<=.)[/._ -](?:%1$s)$", phase)
  bare <- sub(pattern, "", distinct, perl = TRUE)
  is_shared <- bare %in% bare[duplicated(bare)]
  is_shared[is_shared] <- !is.na(metric_phase(distinct[is_shared]))
  ifelse(is_shared, bare, distinct)[match(tags, distinct)]
}

# The charts of each run's latest layout, with the `tags` that their patterns match. As in
# TensorBoard, the first chart of a title in its category counts.
layout_content <- function(board) {
  layouts <- series_of_kind(board, "layout")
  keys <- paste(layouts$id, layouts$version)
  is_new <- !keys %in% names(board$layouts)
  decoded <- named(lapply(locate_points(board, take(layouts, is_new)), layout_charts), keys[is_new])
  board$layouts <- c(board$layouts[keys[!is_new]], decoded)
  charts <- unlist(unname(board$layouts[keys]), recursive = FALSE)
  charts <- charts[!duplicated(lapply(charts, `[`, c("category", "title")))]
  tags <- unique(board$shown$tag[board$shown$kind == "scalar"])
  charts <- lapply(charts, function(chart) {
    matched <- unlist(lapply(chart$patterns, tags_starting_with, tags))
    shown <- unique(c(matched, intersect(gather(chart$bands, "value"), tags)))
    c(chart[c("category", "title", "bands")], list(tags = as_strings(shown)))
  })
  Filter(function(chart) length(chart$tags) > 0, charts)
}

# None, if it can't be read.
layout_charts <- function(points) {
  decoded <- or_problem({
    payload <- read_payloads(take(points, length(points$step)))[[1]]
    lapply(stored_files(check_expansion(payload), "layout"), decode_message, schema = "Layout")
  })
  categories <- if (is.null(decoded$problem) && length(decoded) == 1) decoded[[1]]$category
  unlist(recursive = FALSE, lapply(categories, function(category) {
    lapply(category$chart, function(chart) {
      list(
        category = category$title, title = chart$title,
        patterns = chart$multiline$tag, bands = as.list(chart$margin$series)
      )
    })
  }))
}

# Another writer's pattern may be one that R can't use.
tags_starting_with <- function(pattern, tags) {
  none <- function(condition) character()
  at_start <- sprintf("^(?:%s)", pattern)
  tryCatch(grep(at_start, tags, perl = TRUE, value = TRUE), warning = none, error = none)
}

# All the names and words that the page sorts: tags, their headings, and the texts of trials.
sorted_words <- function(board, metrics, trials) {
  tags <- unique(board$shown$tag)
  texts <- c(trials$run, trials$state, gather(trials$hparams, "strings"))
  words <- c(tags, sub("/.*", "", tags), metrics$tag, texts)
  sort_names(words[!is.na(words)])
}

# For the Problems tab: for each kind of problem, a table of `run`, `what` is wrong and a `hint`.
findings_content <- function(board, most = 500) {
  failed <- take(board$trials[c("run", "error")], !is.na(board$trials$error))
  cycles <- cycle_words(cycling_spans(board))
  sections <- list(
    failures = list(run = failed$run, what = failed$error),
    trainings = diagnosis_findings(board),
    values = non_finite_findings(board),
    steps = list(run = cycles$run, what = cycles$what, hint = rep(cycles$cure, length(cycles$run))),
    files = file_findings(board)
  )
  as_table <- function(rows) {
    count <- length(rows$run)
    c(list(count = count), lapply(take(rows, seq_len(min(most, count))), as_strings))
  }
  errors <- list(failed = as_strings(failed$run), error = as_strings(failed$error))
  c(errors, lapply(sections, as_table))
}

# Each has the `tab` and the `search` that show its chart. A NaN in a curve is listed apart.
diagnosis_findings <- function(board) {
  found <- board$diagnosis
  found <- take(found, found$finding != "non_finite" | is_alarm(found))
  is_layer <- is_layer_series(found$chart_run, found$chart_tag)
  list(
    run = found$run, what = sprintf("%s. %s", finding_titles(found), found$evidence),
    hint = found$advice, tab = ifelse(is_layer, "layers", "scalar"),
    search = ifelse(is_layer, sub("/.*", "/", found$chart_tag), found$chart_tag)
  )
}

# Each run's first value that is not finite. An update's ratio to weights of 0 is rightly infinite.
non_finite_findings <- function(board) {
  found <- take(board$shown, !is.na(board$shown$non_finite_step))
  found <- take(found, !found$gives_way & !startsWith(found$tag, "update_ratio/"))
  runs <- sort_names(found$run)
  others <- tabulate(match(found$run, runs), length(runs)) - 1
  hints <- sprintf("Such values are in %s too.", count_of(others, "other tag"))
  by_step <- order(found$non_finite_step)
  first <- take(found, by_step[match(runs, found$run[by_step])])
  list(
    run = runs,
    what = sprintf(
      "%s is NaN or infinite, first at step %s.",
      quoted(first$tag), format_count(first$non_finite_step)
    ),
    hint = replace(hints, others == 0, NA)
  )
}

file_findings <- function(board) {
  problems <- shown_problems(board)
  found <- list(run = problems$run, what = problem_sentences(problems))
  found <- take(found, !duplicated(row_ids(found)))
  hint <- "check_logdir() names the file, and says what TensorBoard makes of it."
  found$hint <- rep(hint, length(found$run))
  take(found, order(match(found$run, sort_names(found$run))))
}

# What each problem of a file means for the values that the board shows.
problem_sentences <- function(problems) {
  words <- c(
    unreadable = "One of its files can't be opened, so the values in that file are missing.",
    cut = "The last value in one of its files is not complete, and is left out.",
    label_encoding = "The tag %s, or its description, has characters that are not valid.",
    text_encoding = "The text of %s has characters that are not valid.",
    two_kinds = "The tag %s was used for two kinds of value."
  )[problems$kind]
  words[is.na(words)] <- "One of its files is damaged, so some values may be missing."
  names_tag <- grepl("%s", words, fixed = TRUE)
  unname(replace(words, names_tag, sprintf(words[names_tag], quoted(problems$detail[names_tag]))))
}

trials_content <- function(trials) {
  column <- function(name, values) {
    if (is.numeric(values)) {
      list(name = name, numbers = pack_numbers(values), missing = I(which(is_missing(values)) - 1))
    } else {
      list(name = name, strings = as_strings(values))
    }
  }
  runs <- as.character(trials$run)
  hparams <- hparam_columns(trials$hparams)
  is_wrapper <- holds_trials(trials) & is.na(trials$last_step)
  is_varied <- varies(take(hparams, !is.na(trials$record) & !is_wrapper))
  list(
    run = I(runs), short = I(distinct_parts(runs)), state = as_strings(trials$state),
    started = pack_numbers(trials$started), duration = pack_numbers(trials$duration),
    hasFailed = I(has_failed(trials)), isUnderWay = I(is_under_way(trials)),
    hasRecord = I(!is.na(trials$record)), holdsTrials = I(holds_trials(trials)),
    note = as_strings(trials$note), labels = as_strings(trials$labels),
    varied = as_strings(names(hparams)[is_varied]),
    settingNames = as_strings(names(hparams)[is_varied & !marks_repeats(hparams)]),
    tQuantiles = pack_numbers(stats::qt(0.975, seq_along(runs))),
    hparams = unname(Map(column, names(hparams), hparams))
  )
}

# The details of the trial at a position. Its `texts` have at `most` so many bytes each.
details_content <- function(board, at, most = most_in_text) {
  story <- trial_story(take(board$trials, at))
  facts <- story_facts(story)
  session <- match(TRUE, board$spans$is_session_info & board$spans$run == story$run)
  texts <- list(
    Output = story$console, Traceback = story$traceback, Script = story$script,
    Changes = story$diff, Packages = paste(names(story$packages), story$packages),
    Session = if (!is.na(session)) row_text(first_values(take(board$spans, session)))
  )
  texts <- vapply(lapply(Filter(length, texts), paste, collapse = "\n"), both_ends, "", most)
  pairs <- function(x) cbind(names(x), unname(x))
  list(facts = pairs(facts), texts = if (length(texts) > 0) pairs(texts) else list())
}

# How the code of the trials at two positions differs.
comparison_content <- function(board, at) {
  stories <- lapply(split_rows(take(board$trials, at), 1:2), trial_story)
  rows <- Filter(function(row) length(unique(row)) > 1, code_rows(stories))
  list(
    rows = unname(Map(c, names(rows), lapply(rows, unname))),
    diff = as_strings(code_diff(stories[[2]], stories[[1]], board$logdir))
  )
}

# Curves -------------------------------------------------------------------------------------------

# The points of scalar series, for the page to draw.
#
# The curves follow each other in columns. Each has at most `most` of its points in the `window` on
# the `axis`.
#
# The page averages thinned curves at the `shared` steps: `shared$steps` has some sets of steps, and
# `shared$of` the set of each series. So a curve also keeps its points at or around those steps, and
# if it has several values at a step, it comes with their `means`.
#
# The page can't smooth a curve that is not whole. Such a curve comes with the `shifts` by which
# each of `weights` moves its values. Unlike the values, those need only 32 bits.
curves_content <- function(board, series, most, weights = double(), window = c(-Inf, Inf),
                           axis = "step", shared = NULL) {
  set <- rep_len(shared$of %||% 0, length(series$id))
  curves <- list(
    points = series$points, start = run_starts(board, series$run),
    shared = if (is.null(shared)) vector("list", length(set)) else shared$steps[set]
  )
  chart <- list(most = most, window = window, is_by_time = axis != "step", weights = weights)
  drawn <- .Call(ffi_draw_curves, curves, chart)
  shifts <- drawn[-seq_along(drawn_columns)]
  drawn <- named(drawn[seq_along(drawn_columns)], drawn_columns)
  about <- c(list(series = series$id, shared = set - 1), drawn[drawn_columns[1:4]])
  c(pack_table(drawn[c("step", "value", "means")]), list(
    curves = pack_table(about), shared = lapply(unname(shared$steps), pack_numbers),
    elapsed = pack_numbers(drawn$elapsed, 4), weights = I(weights),
    shifts = lapply(shifts, function(shift) pack_numbers(shift, if (fits_float32(shift)) 4 else 8))
  ))
}

# As tfe_drawn in src/core/drawing.h. The first four have a number for each curve.
drawn_columns <- c("logged", "kept", "isWhole", "hasMeans", "step", "value", "elapsed", "means")

# The time of each run's first scalar.
run_starts <- function(board, runs) {
  distinct <- unique(runs)
  run <- match(board$shown$run, distinct)
  at <- which(!is.na(run) & board$shown$kind == "scalar")
  extremes(board$shown$started[at], run[at], min)[match(runs, distinct)]
}

# Steps spread over one series, for all the series of its tag to keep.
shared_steps <- function(series, most, window = c(-Inf, Inf)) {
  steps <- bind_points(series)$step
  steps <- steps[steps >= window[[1]] & steps <= window[[2]]]
  steps[spread_positions(length(steps), most)]
}

# At most `most` positions from 1 to `count`, with both ends.
spread_positions <- function(count, most) {
  if (count <= most) seq_len(count) else spread_evenly(seq_len(count), most)
}

# The most that each may have for all to fit the budget. Small ones leave room for the rest.
fair_share <- function(sizes, budget) {
  sizes <- sort(sizes)
  shares <- (budget - cumsum(sizes) + sizes) %/% rev(seq_along(sizes))
  min(Inf, utils::head(shares[shares < sizes], 1))
}

# Histograms ---------------------------------------------------------------------------------------

# A series of histograms, for the page to draw: `bands` of quantiles over all its steps, and
# `ridges` with the buckets of some of them.

histograms_content <- function(points, most_ridges = 30, most_bands = 1000) {
  count <- length(points$step)
  # A few megabytes at a time.
  pieces <- lapply(split_rows(points, cumsum(points$size) %/% 4e6), measure_histograms)
  bands <- gather_columns(pieces, c("step", names(band_levels), "repeats", "isValid"))

  # A blow-up is in the outline of an end, and the widest step is always a ridge.
  ids <- rep.int(1L, count)
  is_banded <- is_in_outline(ids, bands$min, most_bands %/% 2) |
    is_in_outline(ids, bands$max, most_bands %/% 2)
  valid <- which(bands$isValid)
  widest <- which.max(bands$max / 2 - bands$min / 2)
  ridges <- sort(union(valid[spread_positions(length(valid), most_ridges)], widest))
  c(
    list(bands = pack_table(take(bands[c("step", names(band_levels))], is_banded))),
    ridges_content(take(points, ridges)),
    list(problem = histograms_problem(bands))
  )
}

# As bind_tables(), for tables that may be NULL, or none.
gather_columns <- function(tables, columns) named(lapply(columns, gather, values = tables), columns)

measure_histograms <- function(rows) {
  repeats <- count_repeats(read_payloads(rows))
  is_read <- repeats <= limit("repeats")
  buckets <- read_buckets(take(rows, is_read))
  is_valid <- replace(is_read, is_read, !is.na(buckets$sizes))
  sizes <- buckets$sizes[!is.na(buckets$sizes)]
  quantiles <- matrix(NaN, length(repeats), length(band_levels))
  quantiles[is_valid, ] <- .Call(
    ffi_bucket_quantiles, buckets$lower, buckets$upper, buckets$count, sizes, band_levels
  )
  columns <- named(asplit(quantiles, 2), names(band_levels))
  c(list(step = rows$step, repeats = repeats, isValid = is_valid), columns)
}

histograms_problem <- function(bands) {
  if (all(bands$isValid)) {
    return(NULL)
  }
  first <- which.min(bands$isValid)
  repeats <- bands$repeats[[first]]
  sprintf(
    "%s left out, first at step %s. %s",
    count_of(sum(!bands$isValid), "step"), format_step(bands$step[[first]]),
    if (repeats > limit("repeats")) expansion_words(repeats) else "It is not a valid histogram."
  )
}

ridges_content <- function(rows) {
  buckets <- read_buckets(rows)
  ridge <- factor(rep(seq_along(rows$step), buckets$sizes), seq_along(rows$step))
  ridges <- lapply(split_rows(buckets[bucket_columns], ridge), ridge_buckets, most = 200)
  about <- list(step = rows$step, size = lengths(lapply(ridges, `[[`, "count")))
  list(
    ridges = pack_table(c(about, gather_columns(ridges, c("isShared", "isCut")))),
    buckets = pack_table(gather_columns(ridges, bucket_columns))
  )
}

# Slides -------------------------------------------------------------------------------------------

# A slide is one value of a series of images, audio, text or PR curves. It is read when wanted.

# A slide that can't be shown has a `problem`, and one that is cut a `note`.
slide_content <- function(kind, row) {
  build <- switch(kind,
    pr_curve = pr_curve_slide,
    text = text_slide,
    function(payload) files_slide(payload, kind)
  )
  slide <- or_problem(build(check_expansion(read_payloads(row)[[1]])))
  c(list(step = pack_numbers(row$step)), slide)
}

or_problem <- function(content) {
  tryCatch(content, tfevents_error = function(error) {
    # Such an error names the file, which a report must not.
    is_io <- inherits(error, "tfevents_error_io")
    text <- if (is_io) "Its file can't be read." else conditionMessage(error)
    list(problem = sub("\n.*", "", text))
  })
}

pr_curve_slide <- function(payload, most = 2000) {
  curve <- pr_curve_value(payload)
  # Precision means nothing at a threshold that no prediction reaches.
  reached <- which(curve$tp + curve$fp > 0)
  shown <- reached[spread_positions(length(reached), most)]
  list(
    curve = pack_table(take(curve[c("threshold", "precision", "recall")], shown)),
    note = if (length(reached) > most) {
      sprintf("%s thresholds, thinned to %s.", format_count(length(reached)), format_count(most))
    }
  )
}

# The media type is one that we recognise, never one that was logged.
files_slide <- function(payload, name, most = 64) {
  kind <- kinds()[[name]]
  files <- kind$files(payload)
  as_address <- function(file) {
    sprintf("data:%s/%s;base64,%s", name, kind$format(file), as_base64(file))
  }
  list(
    files = I(vapply(utils::head(files, most), as_address, "")),
    note = cut_note(min(most, length(files)), length(files), "of the batch")
  )
}

text_slide <- function(payload, most_cells = 10000, most_characters = 500000) {
  text <- text_value(payload)
  if (length(text) == 1) {
    shown <- substr(text, 1, most_characters)
    return(list(
      html = markdown_as_html(shown), note = cut_note(nchar(shown), nchar(text), "characters")
    ))
  }
  cells <- matrix(text, NROW(text))
  columns <- min(ncol(cells), 100)
  rows <- min(nrow(cells), most_cells %/% max(1, columns))
  list(
    cells = cells[seq_len(rows), seq_len(columns), drop = FALSE],
    note = cut_note(rows * columns, length(cells), "cells")
  )
}

# A code point that Unicode sets aside for such uses stands in for `<`, so that no logged HTML is
# taken for markup. inst/board/markdown.js puts it back. As in TensorBoard, tildes do not strike
# text through, so that formulas stay as they are.
markdown_as_html <- function(text) {
  text <- gsub("<(?!https?://[^\\s<>]*>)", "\ufdd0", text, perl = TRUE)
  commonmark::markdown_html(text, extensions = c("table", "autolink"))
}

row_text <- function(row) {
  read <- or_problem(list(text = text_value(check_expansion(read_payloads(row)[[1]]))))
  paste(read$text %||% read$problem, collapse = "\n")
}

slide_kinds <- function() setdiff(kinds_with("shown"), c("scalar", "histogram"))

# Packing ------------------------------------------------------------------------------------------

# How content reaches the page; inst/board/packing.js is the other end. I() keeps a vector of length
# 1 an array.

as_json <- function(content) {
  json <- jsonlite::toJSON(content, auto_unbox = TRUE, digits = NA, na = "null", null = "null")
  enc2utf8(as.character(json))
}

as_base64 <- function(bytes) gsub("\n", "", jsonlite::base64_enc(bytes), fixed = TRUE)

# As bytes, numbers stay exact and short, and may be NaN. The first character is the size of each.
pack_numbers <- function(x, size = exact_size(x)) {
  sprintf("%d%s", size, as_base64(writeBin(as.double(x), raw(), size, endian = "little")))
}

pack_table <- function(columns) lapply(columns, pack_numbers)

exact_size <- function(x) {
  narrowed <- readBin(writeBin(as.double(x), raw(), 4), "double", length(x), 4)
  if (all(narrowed == x, na.rm = TRUE)) 4 else 8
}

as_strings <- function(x) I(as.character(x))
