#' Go on with a training
#'
#' Without this, the [automatic step][get_global_step] of a new R process starts at 0 again, and so
#' begins another training. `resume_logdir()` makes it go on from the last step on disk.
#'
#' If you have chosen a [default logdir][get_default_logdir], the training goes on there. If you
#' have not, it goes on in the directory inside `logs` that was last logged to, and a message says
#' which one, or that there is nothing to resume. Trials and the directories of callbacks are never
#' picked. Whatever this process has already logged, such as its hyperparameters, is moved to that
#' directory.
#'
#' If you restart from a checkpoint that is older than the log, give the first `step` that you will
#' repeat. The new points then replace the old ones from that step on, in [read_scalars()], on the
#' board and in TensorBoard. The old files are not changed. A curve that had come further than those
#' that you resume at `step`, as one that counts batches does, is replaced only from the step at
#' which you log it again.
#'
#' # In TensorBoard
#'
#' TensorBoard has two loaders. The fast one, which it uses on x86-64 Linux and Intel Macs, replaces
#' a tag's points when that tag is logged again. The Python loader, which it uses everywhere else,
#' drops the points from `step` on at once. It does so for *all* tags in all runs of the logdir,
#' except for the trials inside it. So if some tags count batches and others count epochs, keep them
#' in separate logdirs. With `step = 0`, that loader also drops the graph and the hyperparameters.
#'
#' @param step The first step to log again, or `NULL` for the one after the last.
#' @return The next automatic step, invisibly.
#' @examples
#' logdir <- tempfile()
#' with_logdir(logdir, {
#'   for (step in 1:5) log_event(loss = 1, step = step)
#'   resume_logdir(4)
#'   for (i in 1:3) log_event(loss = 0.5)
#' })
#' read_scalars(logdir)
#' @export
resume_logdir <- function(step = NULL) {
  first <- if (!is.null(step)) as_counter(step)
  logdir <- default_logdir()
  if (!is_chosen(logdir)) {
    if (is.null(known_logdir())) adopt_forks_logdir(logdir)
    own <- known_logdir()
    stays <- !is.null(own) && (identical(own, logdir$resumed) || has_trained(own))
    latest <- if (stays) own else latest_logdir(logdir$path, own)
    if (is.null(latest)) {
      inform_tfevents("resume", sprintf(
        "There is nothing to resume in %s, so a new training begins.", quoted_path(logdir$path)
      ))
      set_global_step((first %||% (logdir$state$step + 1)) - 1)
      return(invisible(logdir$state$step + 1))
    }
    set_own_logdir(logdir, latest)
    logdir$resumed <- latest
    logdir <- logdir$own
    # Once the last step there has been found.
    on.exit(take_along(own, latest))
  }
  points <- if (dir.exists(logdir$path)) latest_training(logdir$path)
  first <- first %||% if (length(points$step) > 0) max(points$step) + 1 else 0
  resume_training(logdir$path, points$id, unique(points$run[points$step >= first - 1]), first)
  state <- logdir$state
  state$step <- first - 1
  invisible(first)
}

take_along <- function(own, latest) {
  if (!is.null(own) && own != latest) {
    move_events(own, latest)
    remove_if_empty(own)
  }
  inform_tfevents("resume", sprintf("Going on in %s.", quoted_path(latest)))
}

# Of the directories in `root` that other processes logged to by default, the last that was written
# to, or NULL. Earlier releases logged to `root` itself.
latest_logdir <- function(root, own) {
  files <- files_below(root)
  top <- sub("/.*", "", files$run)
  directories <- ifelse(is_dated(top), join_path(root, top), root)
  is_candidate <- (is_dated(top) | files$run %in% c(".", "train", "valid")) & !directories %in% own
  # A file's name keeps its time when it is copied, but has only whole seconds.
  by_time <- order(parse_event_names(files$path)$made, file.mtime(files$path), na.last = FALSE)
  Find(x = unique(rev(directories[by_time[is_candidate[by_time]]])), function(directory) {
    is_fit_or_trial <- isTRUE(latest_start(directory)$by != "user")
    !is_fit_or_trial && holds_values(take(files, is_candidate & directories == directory))
  })
}

# The `id` of a logdir's latest training, and the `run` and last `step` of each of its curves.
# Trials below it count for themselves.
latest_training <- function(logdir) {
  files <- list_event_files(logdir)
  # Other processes and callbacks make dated directories in it.
  files <- take(files, !is_dated(sub("/.*", "", files$run)))
  spans <- read_outline(files)$spans
  spans$training_id <- identify_trainings(spans)$id
  spans <- take(spans, !is_overtaken(spans$run))
  trials <- find_trials(spans)
  apart <- trials$run[trials$is_apart & !is.na(parent_run(trials$run))]
  spans <- take(spans, has_points(spans) & is.na(trial_of(spans$run, apart)))
  # What this process logged before it came to resume is no training yet.
  is_own <- parse_event_names(spans$path)$process %in% Sys.getpid()
  is_older <- !is_own | shows_training(spans)
  if (any(is_older)) {
    spans <- take(spans, is_older)
  }
  home <- match(spans$home, spans$home)
  latest <- take(spans, spans$training == extremes(spans$training, home, max)[home])
  id <- unless_na(latest$training_id[latest$home == "."][1])
  list(id = id, run = latest$directory, step = last_steps(latest))
}

# Which spans go beyond what describes a training: text, and values at step 0.
shows_training <- function(spans) {
  spans$last != 0 & !spans$kind %in% c("text", "mark") & !is_system(spans)
}

# Used directories ---------------------------------------------------------------------------------

# The latest start record of a directory's own run, or NULL. It has the decoded `record` and its
# `wall_time`; who it is `by`, "trial", "fit" or "user"; and whether it `is_open`, with no end yet.
# `given` has the record's hyperparameters or, in a trial, those that the trial began with.
latest_start <- function(directory) {
  files <- files_below(directory)
  spans <- scan_spans(take(files, files$run == "."))
  last_of <- function(is_wanted) max(0, which(is_wanted))
  start <- last_of(is_record(spans, "start"))
  if (start == 0) {
    return(NULL)
  }
  record_at <- function(at) {
    tryCatch(
      decode_message("HParamsPluginData", spans$content[[at]])$session_start_info,
      tfevents_error = function(error) NULL
    )
  }
  record <- record_at(start)
  is_end <- is_record(spans, "end")
  # The code of a trial may log further start records.
  is_trial <- last_of(spans$is_session_info) > last_of(is_end[seq_len(start)])
  # Only log_hparams() names a group.
  by <- if (is_trial) "trial" else if (isTRUE(nzchar(record$group_name))) "user" else "fit"
  list(
    record = record, wall_time = spans$first_time[[start]], by = by,
    is_open = start > last_of(is_end),
    given = (if (is_trial) record_at(last_of(spans$is_session_info) - 1) else record)$hparams
  )
}

files_below <- function(directory) {
  list_event_files(if (dir.exists(directory)) directory else nullfile())
}

holds_values <- function(files) {
  # The first row of any other tag settles it, however large the files are.
  is_other <- function(tag) !tag %in% c(reserved_tags, session_info_tag)
  length(scan_files(files, n = 1, wants_tag = is_other)$rows$tag) > 0
}

has_trained <- function(directory, since = -Inf) {
  spans <- scan_spans(files_below(directory))
  any(shows_training(spans) & spans$last_time >= since)
}

# Moves the event files in and below a directory to the same runs of another, where they come last.
# Other files stay, since the user's code may know their paths.
move_events <- function(from, to) {
  close_writers(from)
  close_writers(to)
  files <- files_below(from)
  for (i in seq_along(files$path)) {
    move_event_file(files$path[[i]], path_within(to, files$run[[i]]))
  }
  if (dir.exists(from)) {
    lapply(rev(list.dirs(from)[-1]), remove_if_empty)
  }
}

move_event_file <- function(path, directory) {
  target <- new_event_file(directory)
  with_io_errors("write", target, file.rename(path, target))
  note_written(target)
}

# The path of a closed file with no events, which the writer has named to sort after all others.
new_event_file <- function(directory) {
  our_files <- function() {
    list.files(directory, sprintf("[.]%d[.][0-9]+[.]v2$", Sys.getpid()), full.names = TRUE)
  }
  before <- our_files()
  write_messages(directory, "", "SessionLog", list())
  close_writers(directory)
  setdiff(our_files(), before)
}
