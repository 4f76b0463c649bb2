# A line that ends one chunk of a knitted script, and begins another.
next_chunk <- "# The next chunk"

# As RStudio runs a background job.
job_command <- paste(
  "(function() for (line in parse('train.R')) {",
  "result <- withVisible(eval(line, globalenv())); if (result$visible) print(result$value) })()"
)

# Runs the lines as "train.R" in the working directory, in the way that `how` names. Returns what R
# printed, with its exit `status`.
run_script <- function(lines, how = "Rscript", arguments = character()) {
  writeLines(lines, "train.R")
  chunks <- replace(lines, lines == next_chunk, "```\n```{r, error = FALSE}")
  writeLines(c("```{r, error = FALSE}", chunks, "```"), "train.Rmd")
  command <- switch(how,
    Rscript = c("Rscript", "train.R", arguments),
    source = c("Rscript", "-e", "source('train.R', print.eval = TRUE)"),
    try = c("Rscript", "-e", "try(source('train.R', print.eval = TRUE))"),
    call = c("Rscript", "-e", "as.function(list(as.call(c(`{`, parse('train.R')))))()"),
    job = c("Rscript", "-e", job_command),
    knit = c("Rscript", "-e", "invisible(knitr::knit('train.Rmd', quiet = TRUE))"),
    console = c("R", if (is_windows()) "--ess" else "--interactive", "--no-echo", "--no-save")
  )
  withr::local_envvar(R_TESTS = "")
  printed <- suppressWarnings(system2(
    file.path(R.home("bin"), command[[1]]), shQuote(command[-1]),
    stdout = TRUE, stderr = TRUE, stdin = if (how == "console") "train.R" else ""
  ))
  list(printed = c(printed), status = attr(printed, "status") %||% 0)
}

local_project <- function(env = parent.frame()) {
  withr::local_dir(withr::local_tempdir(.local_envir = env), .local_envir = env)
}

git <- function(...) {
  testthat::skip_if_not(nzchar(Sys.which("git")), "needs git")
  system2("git", c("-c user.name=a -c user.email=a@example.org", ...), stdout = TRUE)
}

commit_all <- function() {
  git("init -q")
  git("add -A")
  git("commit -q -m change")
  git("rev-parse HEAD")
}

# Runs the code without showing what it prints. Unlike capture.output() within a trial, this hides
# nothing from the trial.
offstage <- function(code) {
  utils::capture.output(value <- suppressWarnings(suppressMessages(code)))
  value
}

# For the rest of the test, each write samples the cost of the trials that are running.
local_eager_samples <- function(env = parent.frame()) {
  testthat::local_mocked_bindings(seconds_between_samples = function() 0, .env = env)
}
