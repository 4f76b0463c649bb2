# What the page knows of runs: where each belongs, and which colour it has.

run_places <- function(board) {
  inputs <- list(board$runs$name, board$trials[c("run", "record")])
  remember(board, "places", inputs, place_runs(board$runs$name, board$trials))
}

# For each `run`, its `trial` or NA; the `prefix` that goes before a tag to name its metric, such as
# "valid/"; the `home` that it shares with the other parts of its training; and the `family` of runs
# that share a hue. Overtaken points have the hue of their training.
place_runs <- function(names, trials) {
  runs <- resumed_run(names)
  trial <- trial_of(runs, as.character(trials$run))
  own_name <- sub(".*/", "", runs)
  phase <- run_phase(runs)
  is_named <- !is.na(phase) | own_name %in% c("layers", "weights")
  is_beside_record <- runs %in% trials$record & !runs %in% trials$run
  prefix <- ifelse(is_named, paste0(own_name, "/"), "")
  prefix[!is.na(trial)] <- metric_name(runs, "", trial)[!is.na(trial)]
  is_part <- (is_part_name(runs) | is_beside_record) & !runs %in% trials$run
  home <- ifelse(is_part, parent_run(runs), runs)
  list(
    run = names, trial = trial, prefix = replace(prefix, is_beside_record, ""),
    home = ifelse(is_overtaken(names), overtaken_run(home), home),
    family = ifelse(trial %in% c(NA, "."), home, trial),
    is_beside_record = is_beside_record, phase = phase_number(phase),
    measure = replace(own_name, !own_name %in% c("weights", "gradients", "activations"), NA)
  )
}

# The name of each series' metric, such as "valid/loss".
metric_of <- function(board, series) {
  places <- run_places(board)
  paste0(places$prefix[match(series$run, places$run)], series$tag)
}

# For each run, the time of the first scalar of its family, so that a training has one clock.
run_starts <- function(board) {
  places <- run_places(board)
  is_scalar <- board$shown$kind == "scalar"
  family <- match(places$family, places$family)
  of_series <- family[match(board$shown$run[is_scalar], places$run)]
  extremes(board$shown$started[is_scalar], of_series, min, length(family))[family]
}

runs_content <- function(board) {
  places <- run_places(board)
  has_values <- places$run %in% board$shown$run[board$shown$kind != "layout"]
  lapply(FUN = I, c(colour_runs(board, places, has_values | !is.na(places$trial)), list(
    id = board$runs$id, name = places$run,
    short = remember(board, "run labels", places$run, distinct_parts(places$run)),
    home = as.character(places$home), trial = places$trial, prefix = as.character(places$prefix),
    phase = places$phase, measure = places$measure, start = run_starts(board),
    isBesideRecord = places$is_beside_record, isOvertaken = is_overtaken(places$run)
  )))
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
