script <- c(
  "# A comment", "local_trial(name = name)", "cat('one\\n')", "message('two')",
  "fit <- function() if (name == 'crash') stop('three')", "fit()", "log_event(loss = 1)"
)

for (kernel in names(kernels)) {
  test_that(paste("a sourced script is a trial of its own in", kernel), {
    local_project()
    writeLines(script, "train.R")
    writeLines(sub("^local_trial.*", "invisible()", script), "twin.R")
    cells <- function(file) {
      c(
        "library(tfevents); set_default_logdir('logs')",
        sprintf("name <- '%s'; source('%s')", c("crash", "fine"), file),
        "cat(basename(get_default_logdir()), sink.number())"
      )
    }
    ran <- run_cells(kernel, cells("train.R"))
    expect_equal(statuses(), c(crash = "failure", fine = "success"))
    crash <- describe_trial("logs", "crash")
    expect_equal(crash$script, script)
    expect_match(crash$error, "three")
    if (kernel == "ark") {
      expect_equal(crash$console, c("one", "two", "Error in fit(): three"))
      expect_match(crash$traceback, "fit()", fixed = TRUE, all = FALSE)
      expect_null(crash$gaps)
    } else {
      expect_equal(crash[c("console", "gaps")], list(console = "one", gaps = "conditions"))
    }
    expect_equal(ran, run_cells(kernel, cells("twin.R")))
  })

  test_that(paste("local_logdir() lasts through a script, or for good, in", kernel), {
    local_project()
    writeLines(c("local_logdir('script')", "log_event(x = 1)"), "train.R")
    run_cells(kernel, c(
      "library(tfevents); local_logdir('top')", "source('train.R')", "log_event(x = 2)"
    ))
    scalars <- read_scalars(".")
    expect_equal(paste(scalars$run, scalars$value), c("script 1", "top 2"))
  })

  test_that(paste("with_trial() records all in", kernel), {
    local_project()
    writeLines(c("cat('one\\n')", "message('two')", "stop('three')"), "train.R")
    run_cells(kernel, "tfevents::with_trial('logs', list(), source('train.R'))")
    trial <- describe_trial("logs", "trial")
    expect_equal(
      trial[c("status", "error", "script", "gaps")],
      list(status = "failure", error = "three", script = readLines("train.R"), gaps = NULL)
    )
    expect_equal(trial$console[1:2], c("one", "two"))
  })

  test_that(paste("an error in a later cell is no success in", kernel), {
    local_project()
    ran <- run_cells(kernel, c(
      "library(tfevents); local_trial(name = 'crash')", "{log_event(x = 1); stop('NaN')}",
      "local_trial(name = 'ended')", "log_event(x = 1); print(1)", "end_trial()",
      "local_trial(name = 'last')", "log_event(x = 1)"
    ))
    expect_equal(ran$status == "error", 1:7 == 2)
    expect_equal(ran$shown[[4]], "[1] 1\n")
    expect_equal(read_scalars("logs")$run, c("crash", "ended", "last"))
    expect_equal(statuses(), switch(kernel,
      ark = c(crash = "failure", ended = "success", last = "success"),
      IRkernel = c(crash = "unknown", ended = "success", last = "unknown")
    ))
    ended <- describe_trial("logs", "ended")
    expect_null(c(ended$script, ended$arguments))
    expect_equal(ended$gaps, if (kernel == "IRkernel") c("conditions", "output"))
  })
}
