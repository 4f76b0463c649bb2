trial_of_script <- function(lines = "1") {
  writeLines(lines, "train.R")
  with_trial("logs", list(), source("train.R", local = TRUE))
  describe_trial("logs")
}

test_that("a patch has the code first and applies, whatever else has changed", {
  local_project()
  write_table <- function(name, rows, seed) write_lines(sprintf("%d,%012d", seed, 1:rows), name)
  change <- function(seed) {
    writeBin(as.raw(c(0, seed)), "a.bin")
    write_table("b.csv", 25000, seed)
    write_table("c.csv", 26000, seed)
    write_table("d.csv", 1e5, seed)
    writeBin(charToRaw(sprintf("rate <- %d\r\n", seed)), "z.R")
  }
  change(1)
  commit_all()
  change(2)
  trial <- trial_of_script()
  expect_named(split_patch(trial$diff), c("z.R", "b.csv"))
  expect_setequal(trial$left_out, c("a.bin", "c.csv", "d.csv"))
  expect_output(print(trial), "Left out: +a.bin, c.csv")
  git("checkout -q .")
  write_lines(trial$diff, "patch")
  git("apply --whitespace=nowarn patch")
  expect_equal(rawToChar(read_bytes("z.R")), "rate <- 2\r\n")
})

test_that("R files are recorded whether or not they are tracked, but none that Git ignores", {
  local_project()
  dir.create("R")
  dir.create("logs")
  writeLines("secret.R", ".gitignore")
  git("init -q")
  for (name in c("R/a b.r", "secret.R", "logs/saved.R")) writeLines(name, name)
  file.create("empty.R")
  writeLines(strrep("#", 2e6), "large.R")
  trial <- trial_of_script()
  expected <- list(empty.R = character(), train.R = "1", "R/a b.r" = "R/a b.r")
  expect_equal(trial[c("sources", "left_out")], list(sources = expected, left_out = "large.R"))
})

test_that("with no repository, the R files are those in R/ and those that the script names", {
  local_project()
  dir.create("R")
  writeLines("", "R/model.R")
  writeLines("if (FALSE) source('./deeper.R')", "helper.R")
  writeLines("'helper.R'", "deeper.R")
  writeLines("", "unrelated.R")
  trial <- trial_of_script('source("helper.R")')
  expect_setequal(names(trial$sources), c("R/model.R", "helper.R", "deeper.R"))
})

test_that("the version changes with the code, and with nothing else", {
  local_project()
  for (name in c("model.R", "config.yml", "results.csv")) writeLines("1", name)
  writeLines("logs", ".gitignore")
  commit_all()
  versions <- trial_of_script()$code
  for (name in c("results.csv", "model.R", "config.yml", "new.R")) {
    writeLines("2", name)
    versions <- c(versions, trial_of_script()$code)
  }
  commit_all()
  versions <- c(versions, trial_of_script()$code, trial_of_script("2")$code)
  expect_equal(match(versions, unique(versions)), c(1, 1, 2, 3, 4, 4, 5))
})
