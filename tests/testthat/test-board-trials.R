skip_without_report()
chromium <- local_browser()

# The winner by its best value is not the winner by its last. One trial fails early.
log_sweep <- function(logdir, steps = 20) {
  grid <- expand.grid(seed = 1:3, lr = c(0.01, 0.1), optimizer = "a-long-name-that-all-share")
  for (i in seq_len(nrow(grid))) {
    try(silent = TRUE, with_trial(logdir, grid[i, ], {
      step <- seq_len(if (i == 2) steps / 2 else steps)
      loss <- runif(length(step)) + i * abs(step / steps - 0.4)
      log_history(data.frame(step, loss = loss / 2), run = "train")
      log_history(data.frame(step, loss, accuracy = 1 - loss), run = "valid")
      log_event(layers = setNames(as.list(1:30), paste0("a_norm/", 1:30)))
      if (i == 2) stop("out of memory")
    }))
  }
}

sweep <- local_test_logdir()
withr::with_seed(1, log_sweep(sweep))
sweep_page <- local_page_address(sweep)

trial_names <- function(page) sub("only:", "", page$run("all('[name^=only]').map((x) => x.name)"))
trial_column <- function(page, at) {
  as.double(page$run("all('#trials tbody td:nth-child(%d)').map((x) => x.title)", at))
}
ticks <- function(page, selector) page$run("all('%s').map((x) => x.checked)", selector)

test_that("the table agrees with read_trials(), for either goal, in both forms", {
  for (address in c(sweep_page, local_page_address(sweep, "live"))) {
    page <- open_page(chromium, address, 'tab="trials"')
    await_page(page, "all('#trials tbody tr').length === 6")
    for (goal in c("min", "max")) {
      expected <- read_trials(sweep, "valid/loss", goal)
      expect_equal(trial_names(page), expected$run)
      expect_equal(trial_column(page, 2), expected$best)
      expect_equal(trial_column(page, 3), expected$best_step)
      expect_equal(trial_column(page, 4), expected$last)
      click(page, "[name='goal:valid/loss']")
    }
    expect_clean_page(page)
  }
})

test_that("losses and scores are shown, the rest on request, and any column sorts", {
  page <- open_page(chromium, sweep_page, 'tab="trials"')
  metrics <- function() sub("goal:", "", page$run("all('[name^=goal]').map((x) => x.name)"))
  expect_equal(metrics(), c("valid/loss", "valid/accuracy", "train/loss"))
  set_control(page, "[aria-label='Add a metric']", "{ value: 'layers/a_norm/7' }")
  expect_contains(metrics(), "layers/a_norm/7")
  set_control(page, "[aria-label='Rank by']", "{ value: 'valid/accuracy' }")
  expect_equal(trial_names(page), read_trials(sweep, "valid/accuracy", "max")$run)
  for (i in 1:2) click(page, "[name='hparam:seed']")
  expect_equal(trial_column(page, 6), rep(3:1, each = 2))
})

test_that("a row has its state, error and session info, and a short name that stays in view", {
  page <- open_page(chromium, sweep_page, 'tab="trials"&sort="state"', width = 500)
  states <- texts(page, "#trials tbody td:nth-child(5)")
  expect_equal(states[1:2], c("failure out of memory", "success"))
  expect_equal(texts(page, "#trials tbody th")[[1]], "seed=2,lr=0.01")
  click(page, "#trials .failure")
  expect_match(texts(page, ".details"), R.version.string, fixed = TRUE)
  left <- "one('#trials tbody th').getBoundingClientRect().left"
  before <- page$run(left)
  expect_gt(page$run("(one('#trials').scrollLeft = 400, one('#trials').scrollLeft)"), 300)
  expect_equal(page$run(left), before)
})

test_that("selecting rows shows their curves, and so does a drag in the parallel coordinates", {
  page <- open_page(chromium, sweep_page, 'tab="trials"')
  page$run("press('none', one('#panel'))")
  expect_length(trial_names(page), 6)
  expect_length(tracks_of(page, "loss"), 0)
  click(page, "#trials tbody input")
  winner <- read_scalars(file.path(sweep, trial_names(page)[[1]]), tags = "loss")
  expect_equal(tracks_of(page, "loss"), unname(split(winner$value, winner$run)))

  title <- "Parallel coordinates"
  axes <- page$run("figure('%s').x.ticks.map((x) => x.label)", title)
  expect_equal(axes, c("seed", "lr", "min valid/loss"))
  drag(page, title, c(1, 0.7), c(1, 1.05))
  expect_equal(ticks(page, "#trials tbody input"), grepl("lr=0.1,", trial_names(page)))
})

test_that("runs are a tree, which a filter only narrows", {
  page <- open_page(chromium, sweep_page)
  click(page, "#runs input")
  expect_equal(ticks(page, "#runs input"), rep(c(FALSE, TRUE), c(4, 20)))
  expect_length(tracks_of(page, "loss"), 10)

  set_control(page, "#filter", "{ value: 'VALID' }")
  expect_equal(ticks(page, "#runs ul ul input"), rep(c(FALSE, TRUE), c(1, 5)))
  expect_length(tracks_of(page, "loss"), 10)
  click(page, "#no-runs")
  set_control(page, "#filter", "{ value: 'absent' }")
  expect_equal(texts(page, "#runs"), 'No run matches "absent".')
  expect_match(page$run("figure('loss').legend.map((x) => x.label)"), "train$")
  expect_length(tracks_of(page, "loss"), 5)
})

test_that("trials have hues of their own, which their train and valid share", {
  page <- open_page(chromium, sweep_page)
  colours <- page$run("figure('loss').legend.map((x) => x.colour)")
  hues <- matrix(as.double(sub("hsl[(]([0-9]+).*", "\\1", colours)), 2)
  expect_equal(anyDuplicated(colours), 0)
  expect_equal(hues[1, ], hues[2, ])
  expect_gte(min(dist(hues[1, ])), 20)
})

test_that("groups have the means and bands of summarise_runs(), even if curves are thinned", {
  long <- local_test_logdir()
  withr::with_seed(2, log_sweep(long, steps = 16000))
  for (case in list(c(sweep, "report"), c(long, "report"), c(long, "live"))) {
    logdir <- case[[1]]
    page <- open_logdir(chromium, logdir, case[[2]], 'search="loss"')
    await_page(page, "one('#groups [name=lr]')")
    click(page, "#groups [name=lr]")
    scalars <- read_scalars(logdir, tags = "loss")
    summary <- suppressMessages(summarise_runs(scalars, read_trials(logdir)[c("run", "lr")]))
    groups <- split(summary, factor(summary$group, unique(summary$group)))
    steps <- tracks_of(page, "loss", "x")
    expect_length(steps, 4)
    expect_gte(min(lengths(steps)), if (logdir == long) 1000 else 20)
    expected <- Map(function(group, step) group[match(step, group$step), ], unname(groups), steps)
    expect_equal(tracks_of(page, "loss"), lapply(expected, `[[`, "mean"))
    expect_equal(tracks_of(page, "loss", "upper"), lapply(expected, function(x) x$mean + x$sd))
    expect_match(notes_of(page, "loss"), "some of the runs have ended")
    expect_clean_page(page)
  }
})
