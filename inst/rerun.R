# To run the trial again: Rscript rerun.R
#
# Its script runs in a fresh R process, with the arguments and the random numbers that it had. The
# call at the end of this file has them all.

# `script` and `directory` are paths from this file's own. A `driver` is a function that runs the
# script, if Rscript cannot do that alone.
rerun <- function(script, directory, arguments, driver, random) {
  here <- dirname(normalizePath(this_file()))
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
  Sys.setenv(R_PROFILE_USER = script_that_calls(prepare_session, random, old_profile))
  if (system2(file.path(R.home("bin"), "Rscript"), shQuote(c(script, arguments))) != 0) {
    stop("The script has failed.", call. = FALSE)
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
prepare_session <- function(random, profile) {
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
