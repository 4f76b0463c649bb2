test_that("a comparison has only what differs, and the code as a diff", {
  skip_if_not_installed("diffobj")
  local_project()
  model <- paste("line", 1:30)
  write_lines(model, "model.py")
  run <- function(name, lr, extra = NULL) {
    writeLines(con = "train.R", c(
      "local_trial('logs', list(lr = lr, same = 1), name)",
      "for (loss in c(3, lr, 2)) log_event(valid = list(loss = loss), same = 1)", extra
    ))
    source("train.R", local = TRUE)
  }
  run("a", 1)
  commit_all()
  write_lines(replace(model, c(3, 20), c("both", "old")), "model.py")
  run("b", 1)
  write_lines(append(replace(model, 3, "both"), "new", 25), "model.py")
  local_mocked_bindings(loaded_packages = local({
    packages <- sub("^rlang .*", "rlang 0.1", split_lines(rawToChar(loaded_packages()$bytes)))
    function() new_text(lines_as_bytes(packages))
  }))
  run("c", 0.5, "# added")

  comparison <- compare_trials("logs", c("b", "c"))
  expect_equal(comparison$what, c(
    "lr", "best valid/loss", "code", "script", "uncommitted changes", "package rlang"
  ))
  expect_equal(comparison$c[-3], c("0.5", "0.5", "version 2", "version 2", "0.1"))
  expect_equal(grep("^[-+]", attr(comparison, "diff"), value = TRUE), c(
    "--- train.R in b", "+++ train.R in c", "+# added",
    "--- model.py in b", "+++ model.py in c", "-old", "+line 20", "+new"
  ))
  expect_output(print(comparison), "package rlang.*[+]# added")
  expect_named(compare_trials("logs", c("c", "a", "b")), c("what", "c", "a", "b"))

  git("commit -q -m next model.py")
  run("d", 0.5, "# added")
  run("e", 0.5, "# added")
  expect_contains(attr(compare_trials("logs", c("b", "d")), "diff"), c("+new", "Uncommitted in b:"))
  expect_output(print(compare_trials("logs", c("d", "e"))), "do not differ")
})

test_that("a diff leads from the old lines to the new, also from two patches of one file", {
  skip_if_not_installed("diffobj")
  withr::local_seed(1)
  edit <- function(x) append(x[runif(length(x)) > 0.1], sample(letters, rpois(1, 1)), rpois(1, 9))
  apply_diff <- function(lines, diff) {
    edits <- patch_edits(diff)
    kept <- setdiff(seq_along(lines), edits$line[edits$kind == "-"])
    added <- take(edits, edits$kind == "+")
    c(lines[kept], added$text)[order(c(kept, added$line + 0.5))]
  }
  for (i in 1:100) {
    base <- sample(letters, sample(0:40, 1), replace = TRUE)
    old <- edit(base)
    new <- edit(base)
    expect_equal(apply_diff(old, diff_lines(old, new)), new)
    expect_equal(apply_diff(old, diff_patches(diff_lines(base, old), diff_lines(base, new))), new)
  }
  diff <- diff_lines(letters, replace(letters, 9, "!"), context = 1)
  expect_equal(diff, c("@@ -8,3 +8,3 @@", " h", "-i", "+!", " j"))
})

test_that("a comparison says where the data differed, and shows an edit to an untracked file", {
  skip_if_not_installed("diffobj")
  local_project()
  writeLines("same", "both.csv")
  writeLines("for (file in c('data.csv', 'both.csv')) log_file(file, copy = FALSE)", "train.R")
  commit_all()
  for (version in c("one", "two")) {
    write_lines(version, "data.csv")
    writeLines(version, "new.R")
    with_trial("logs", list(), name = version, source("train.R"))
  }
  comparison <- compare_trials("logs", read_trials("logs"))
  expect_equal(comparison$what, c("file data.csv", "code"))
  expect_equal(comparison$two[[1]], paste0(substr(rlang::hash_file("data.csv"), 1, 7), ", 4 B"))
  expect_contains(attr(comparison, "diff"), c("+++ new.R in two", "-one", "+two"))
})
