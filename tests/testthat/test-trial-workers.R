skip_on_cran() # eight processes
withr::local_envvar("_R_CHECK_LIMIT_CORES_" = "false")

grid <- expand.grid(a = 1:20, b = 1:10)
shares <- split(seq_len(nrow(grid)), rep(1:8, each = 25))

# The worker with the last share is killed in the middle of its last trial.
run_share <- function(share, grid, logdir) {
  for (i in share) {
    # Sharing a name makes the workers race for directories.
    tfevents::with_trial(logdir, grid[i, ], name = "trial", for (step in 1:10) {
      tfevents::log_event(loss = i + 1 / step)
      if (i == 200 && step == 4) tools::pskill(Sys.getpid(), 9)
    })
  }
}
environment(run_share) <- globalenv()

expect_whole_grid <- function(logdir) {
  wait_until(function() dir.exists(logdir) && sum(read_trials(logdir)$status == "success") == 199)
  wait_until(function() nrow(read_scalars(logdir)) == 1994)
  trials <- read_trials(logdir, "loss")
  expect_equal(trials[c("a", "b")], grid, ignore_attr = TRUE)
  expect_equal(trials$status, rep(c("success", "unfinished"), c(199, 1)))
  scalars <- read_scalars(logdir)
  expect_identical(sort(scalars$value), sort(outer(1 / 1:10, 1:200, `+`)[1:1994]))
  expect_equal(nrow(check_logdir(logdir)), 0)
}

test_that("a grid runs on forks, and a killed worker costs the others nothing", {
  skip_without_forks()
  logdir <- local_test_logdir()
  # In a child, because parallel and processx cannot both watch one process's children.
  in_child(function(...) parallel::mclapply(..., mc.cores = 8), shares, run_share, grid, logdir)
  expect_whole_grid(logdir)
  groups <- rows_where(tb_dump(logdir, "rust"), tag = "session_groups")
  expect_length(Filter(function(row) !is.null(row$value$sessions), groups), 200)
})

test_that("a grid runs on sockets", {
  logdir <- local_test_logdir()
  cluster <- parallel::makePSOCKcluster(8, master = "127.0.0.1")
  withr::defer({
    parallel::stopCluster(cluster[1:7])
    close(cluster[[8]]$con)
  })
  expect_error(parallel::clusterApply(cluster, shares, run_share, grid, logdir), "connection")
  expect_whole_grid(logdir)
})

test_that("a grid runs on mirai", {
  skip_if_not_installed("mirai")
  logdir <- local_test_logdir()
  mirai::daemons(url = "tcp://127.0.0.1:0")
  withr::defer(mirai::daemons(0))
  mirai::launch_local(8)
  wait_until(function() mirai::status()$connections == 8)
  outcomes <- mirai::mirai_map(shares, run_share, .args = list(grid = grid, logdir = logdir))[]
  expect_equal(unname(vapply(outcomes, mirai::is_error_value, TRUE)), 1:8 == 8)
  expect_whole_grid(logdir)
})

test_that("workers without a shared file system return summaries for the driver to log", {
  logdir <- local_test_logdir()
  cluster <- parallel::makePSOCKcluster(2, master = "127.0.0.1")
  withr::defer(parallel::stopCluster(cluster))
  train <- function(a) {
    lapply(1:3, function(i) {
      list(training_iteration = i, loss = a / i, weights = tfevents::summary_histogram(seq_len(a)))
    })
  }
  environment(train) <- globalenv()

  trials <- lapply(1:4, function(a) start_trial(logdir, list(a = a)))
  results <- parallel::parLapply(cluster, 1:4, train)
  for (a in 1:4) {
    for (result in results[[a]]) log_result(result, trial = trials[[a]])
    end_trial(trials[[a]])
  }
  expect_equal(read_trials(logdir, "loss")$best, 1:4 / 3)
  events <- collect_events(logdir, type = "summary")
  histograms <- value(events$summary[events$tag == "weights"], as_list = TRUE)
  expect_equal(vapply(histograms, function(x) sum(x$count), 1), rep(1:4, each = 3))
})
