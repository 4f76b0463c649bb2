# The home of a run is the directory of its training: "adam" for "adam/train" and "adam/valid".

# Whether a run is named for its part in a training, by this package or by custom.
is_part_name <- function(runs) {
  names <- sub("-[0-9]+$", "", sub(".*/", "", runs))
  distinct <- unique(names)
  is_part <- !is.na(run_phase(distinct)) | distinct %in% c(watched_runs, "system")
  is_part[match(names, distinct)]
}

# One home for each climb.
find_homes <- function(climbs) {
  recorded <- unique(climbs$run[is_record(climbs, "start") & !is_passenger(climbs)])
  may_rise <- function(homes) homes != climbs$root & !homes %in% recorded & !is.na(parent_run(homes))
  homes <- climbs$run
  rises <- may_rise(homes) & (is_part_name(homes) | is_passenger(climbs))
  homes[rises] <- parent_run(homes[rises])

  parents <- parent_run(homes)
  writer <- parse_event_names(climbs$path)
  at_record <- series_ids(list(run = c(parents, homes), tag = rep(writer$origin, 2)))
  is_own <- seq_along(at_record) <= length(homes)
  is_by_same_writer <- at_record[is_own] %in% at_record[!is_own][homes %in% recorded]
  is_in_trial <- parents %in% climbs$run[climbs$is_session_info]
  joins <- is_by_same_writer | is_in_trial | is_written_beside(climbs, homes, writer)
  rises <- may_rise(homes) & homes %in% homes[joins]
  replace(homes, rises, parents[rises])
}

# add_hparams() of PyTorch and tensorboardX writes its records to a directory of their own, below
# the curves. Such a directory goes with the training that was under way, and decides nothing.
is_passenger <- function(climbs) {
  has <- function(is) climbs$directory %in% climbs$directory[is]
  has(is_record(climbs, "config")) & has(is_record(climbs, "end")) & !has(climbs$is_session_info) &
    !has(climbs$steps > 1) & parent_run(climbs$directory) %in% climbs$directory[climbs$steps > 1]
}

# Whether one process wrote this climb side by side with one in the directory above, or in another
# directory in that, as log_event(generator = list(...), critic = list(...)) does.
is_written_beside <- function(climbs, homes, writer) {
  at <- which(climbs$steps > 1 & writer$has_process & has_true_times(climbs, writer))
  rows <- list(
    id = c(at, at), home = homes[c(at, at)], origin = writer$origin[c(at, at)],
    around = c(parent_run(homes[at]), homes[at]), is_inner = rep(c(TRUE, FALSE), each = length(at))
  )
  rows$group <- row_ids(rows[c("around", "origin")])
  rows <- take(rows, order(rows$group, climbs$first_time[rows$id]))
  before <- previous_of(rows$group)
  meets <- which(
    rows$home != rows$home[before] & climbs$first_time[rows$id] <= climbs$last_time[rows$id[before]]
  )
  met <- c(meets, before[meets])
  seq_along(homes) %in% rows$id[met[rows$is_inner[met]]]
}

# Whether its times can be those of its writing. A history that is imported has older ones.
has_true_times <- function(climbs, writer) !(climbs$last_time < writer$made - 60) %in% TRUE

# Which files must be known, besides those that are wanted, to tell the trainings of those apart.
# The `recorded` runs are known to have hyperparameters, and so to be homes.
may_share_home <- function(files, is_wanted, recorded) {
  if (all(is_wanted)) {
    return(is_wanted)
  }
  is_part <- is_part_name(files$run) & !files$run %in% recorded & files$run != files$root
  places <- replace(files$run, is_part, parent_run(files$run[is_part]))
  wanted <- unique(places[is_wanted])
  outer <- parent_run(setdiff(wanted, c(recorded, files$root)))
  origins <- parse_event_names(files$path)$origin
  is_kin <- origins %in% origins[is_wanted] & parent_run(places) %in% c(wanted, outer)
  places %in% c(wanted, outer) | is_kin
}
