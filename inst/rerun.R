# To run the trial again: Rscript rerun.R
#
# Its script runs in a fresh R process, with the arguments and the random numbers that it had. The
# call at the end of this file has them all.

# `script` and `directory` are paths from this file's own. A `driver` is a function that runs the
# script, if Rscript cannot do that alone. `original` has the `project` that this one was restored
# from, and the `paths` that lead there or to its log.
rerun <- function(script, directory, arguments, driver, original, random) {
  here <- dirname(normalizePath(this_file(), "/"))
  check_paths(original$paths, file.path(here, original$named_in), arguments)
  script <- file.path(here, script)
  if (!is.null(driver)) {
    script <- script_that_calls(driver, script)
  }
  old_profile <- Sys.getenv("R_PROFILE_USER")
  old_directory <- setwd(file.path(here, directory))
  on.exit({
    setwd(old_directory)
    if (nzchar(old_profile)) Sys.setenv(R_PROFILE_USER = old_profile)
    if (!nzchar(old_profile)) Sys.unsetenv("R_PROFILE_USER")
  })
  profile <- script_that_calls(prepare_session, random, original$project, here, old_profile)
  Sys.setenv(R_PROFILE_USER = profile)
  if (system2(file.path(R.home("bin"), "Rscript"), shQuote(c(script, arguments))) != 0) {
    stop("The script has failed.", call. = FALSE)
  }
}

check_paths <- function(paths, files, arguments) {
  code <- chartr("'", '"', unlist(lapply(files, readLines, warn = FALSE)))
  for (path in paths) {
    if (path %in% arguments || any(grepl(paste0('"', path, '"'), code, fixed = TRUE))) {
      stop(
        "The path \"", path, "\" leads to the original project or log, which a rerun could change.",
        "\nChange it in the code, or in `arguments` at the end of rerun.R.",
        call. = FALSE
      )
    }
  }
}

this_file <- function() {
  sourced <- unlist(lapply(sys.frames(), function(frame) frame$ofile))
  given <- sub("^--file=", "", grep("^--file=", commandArgs(), value = TRUE))
  Find(file.exists, c(rev(sourced), gsub("~+~", " ", given, fixed = TRUE), "rerun.R"))
}

script_that_calls <- function(f, ...) {
  path <- tempfile(fileext = ".R")
  code <- call("invisible", as.call(list(f, ...)))
  writeLines(deparse(code, control = c("digits17", "keepInteger", "niceNames")), path)
  path
}

# Runs before the script, in place of the user's own profile.
prepare_session <- function(random, project, here, profile) {
  # A script that goes to the original project comes to the same place in this one.
  assign("setwd", envir = .AutoloadEnv, function(dir) {
    path <- paste0(normalizePath(dir, "/", mustWork = FALSE), "/")
    is_within <- function(root) startsWith(path, paste0(root, "/"))
    is_original <- is_within(project) && !is_within(here)
    base::setwd(if (is_original) paste0(here, substring(path, nchar(project) + 1)) else dir)
  })

  # These two are for what the script drew before the trial began.
  if (!is.null(random$r_seed)) {
    set.seed(random$r_seed)
  }
  if (!is.null(random$torch_seed)) {
    setHook(packageEvent("torch", "onLoad"), function(...) {
      torch::torch_manual_seed(random$torch_seed)
    })
  }

  setHook("tfevents::moment", function(moment) {
    if (identical(moment, random$moment) && !is.null(random$torch_state)) {
      bytes <- writeBin(random$torch_state, raw(), endian = "little")
      torch::torch_set_rng_state(torch::torch_tensor(as.integer(bytes), torch::torch_uint8()))
    }
    if (identical(moment, random$moment) && !is.null(random$r_state)) {
      list2env(list(.Random.seed = random$r_state), globalenv())
    }
  })

  # The script's own workers must not get these seeds.
  if (nzchar(profile)) Sys.setenv(R_PROFILE_USER = profile) else Sys.unsetenv("R_PROFILE_USER")
  profile <- Find(file.exists, if (nzchar(profile)) profile else c(".Rprofile", "~/.Rprofile"))
  if (!is.null(profile)) {
    sys.source(profile, globalenv())
  }
}
