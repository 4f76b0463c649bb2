# The goal that a name gives, whichever way its curves go.
expect_goals <- function(goals) {
  expect_gt(length(goals), 40)
  for (prefix in c("", "valid/", "val_", "train.")) {
    for (trend in c(-1, 1)) {
      found <- lapply(metric_role(paste0(prefix, names(goals))), choose_goal, NA, trend)
      expect_equal(named(gather(found, "goal"), names(goals)), goals)
    }
  }
}

test_that("each metric of yardstick has the direction that it states", {
  exports <- mget(getNamespaceExports("yardstick"), asNamespace("yardstick"), inherits = TRUE)
  directions <- unlist(lapply(exports, attr, "direction"))
  goals <- c(minimize = "min", maximize = "max", zero = "zero")
  expect_goals(named(goals[directions], names(directions)))
})

test_that("each measure of mlr3 and mlr3measures has the direction that it states", {
  # The other two have no direction of their own.
  keys <- setdiff(mlr3::mlr_measures$keys(), c("debug_classif", "internal_valid_score"))
  for (measures in list(mlr3::msrs(keys), as.list(mlr3measures::measures))) {
    minimize <- vapply(measures, `[[`, TRUE, "minimize")
    goals <- ifelse(is.na(minimize), "zero", ifelse(minimize, "min", "max"))
    expect_goals(named(goals, vapply(measures, `[[`, "", "id")))
  }
})
