#' @section By task:
#' | To | Use |
#' |---|---|
#' | Log | [log_event()], [log_history()], [metric_logger()], [with_trial()] |
#' | Log a fit | [luz_callback_tensorboard()], [xgb_callback_tensorboard()] |
#' | Record | [local_trial()], [describe_trial()], [compare_trials()], [annotate_trials()] |
#' | Reproduce | [log_file()], [list_files()], [restore_trial()] |
#' | Watch | [view_logdir()], [tail_logdir()], [html_report()], [launch_tensorboard()] |
#' | Compare | [read_scalars()], [summarise_runs()], [read_trials()], [summarise_trials()] |
#' | Diagnose | [diagnose_logdir()], [watch_model()], [list_runs()], [check_logdir()] |
#' | Manage | [new_logdir()], [resume_logdir()], [copy_logdir()], [export_media()] |
#'
#' @section Conditions:
#' Every error that the package raises has the class `tfevents_error`, and one of these:
#'
#' | Class | Cause |
#' |---|---|
#' | `tfevents_error_argument` | An argument or a logged value that cannot be used |
#' | `tfevents_error_encoding` | Text that cannot be converted to UTF-8 |
#' | `tfevents_error_limit` | Something beyond the limits in `vignette("guarantees")` |
#' | `tfevents_error_io` | The system refused to read or write |
#' | `tfevents_error_decode` | A stored value that cannot be decoded |
#' | `tfevents_error_missing` | A package or program that is not installed |
#' | `tfevents_error_non_finite` | A NaN in training, with `on_non_finite = "stop"` |
#' | `tfevents_error_launch` | TensorBoard or the board did not start |
#'
#' Warnings have the class `tfevents_warning`, and messages `tfevents_message`.
#' @keywords internal
#' @useDynLib tfevents, .registration = TRUE
"_PACKAGE"

# All the state that R holds. The open files belong to the C core.
the <- new.env(parent = emptyenv())
the$default <- NULL # see default_logdir()
the$unchosen <- NULL # see unchosen_logdir()
the$logdir <- NULL # see logdir_to_write()
the$states <- new.env(parent = emptyenv()) # see logdir_state()
the$trials <- list() # those of with_trial() and local_trial() that are running, outermost first
the$trial <- NULL # the last of them
the$journals <- list() # those that are being kept; see start_journal()
the$outputs <- list() # those that are over, but whose sink is under another: see close_output()
the$unrecorded <- character() # directories; see recording()
the$run <- NULL # of the script that is running; see this_run()
the$listeners <- list() # see listen()
the$packages <- NULL # see loaded_packages()
the$has_finalizer <- FALSE # see await_exit()
the$awaits_torch <- FALSE # see await_torch()
the$hashes <- list() # see hash_of()
the$quit_status <- NULL # see quit_for_scripts()
the$last_stack <- NULL # see note_last_stack()
the$on_timer <- NULL # see set_timer()
the$record_writes <- 0 # see count_logging()
the$fit <- NULL # the tracker of a fit that is running, unless a trial began inside it
the$session <- NULL # in the board's server, the one that started it: see rested_at()
the$blank_summaries <- list() # see new_summary()
the$limits <- NULL # see limit()
the$watchers <- list() # weak references; see replace_watchers()
the$measures <- NULL # compiled TorchScript; see measure()
the$has_torch <- FALSE # until torch has said that it has its native library
the$servers <- list() # see launch_server()
the$unappendable <- character() # paths; see append_text()
the$hidden_runs <- character() # those that have been warned about
the$loaded_in <- character() # see first_directory()

.onLoad <- function(libname, pkgname) {
  the$loaded_in <- as.character(getwd())
}

.onUnload <- function(libpath) {
  .Call(ffi_shut_down)
  library.dynam.unload("tfevents", libpath)
}
