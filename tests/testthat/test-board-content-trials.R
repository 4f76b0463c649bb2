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
sweep_page <- html_report(sweep, withr::local_tempfile(fileext = ".html"), details = TRUE)

trial_column <- function(page, at) {
  as.double(page$run("all('#trials tbody td:nth-child(%d)').map((x) => x.title)", at))
}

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
  expect_equal(states[1:2], c("failure", "success"))
  expect_equal(texts(page, "#trials .name")[[1]], "seed=2,lr=0.01")
  page$run("one('#trials .name').focus()")
  press_keys(page, "Enter")
  click(page, "#trial [name=Session]")
  expect_match(texts(page, "#trial"), R.version.string, fixed = TRUE)
  expect_equal(texts(page, "#trial pre.problem"), "out of memory")
  press_keys(page, "Escape")
  expect_null(texts(page, "#trial"))
  expect_true(page$run("document.activeElement === one('#trials .name')"))
  left <- "one('#trials tbody th').getBoundingClientRect().left"
  before <- page$run(left)
  expect_gt(page$run("(one('#trials').scrollLeft = 400, one('#trials').scrollLeft)"), 300)
  expect_equal(page$run(left), before)
  click(page, "#show-runs")
  expect_true(page$run("one('#sidebar').contains(
    document.elementFromPoint(50, one('thead').getBoundingClientRect().y + 5))"))
})

test_that("selecting rows shows their curves, and so does a drag in the parallel coordinates", {
  page <- open_page(chromium, sweep_page, 'tab="trials"')
  page$run("press('None', one('#panel'))")
  expect_length(trial_names(page), 6)
  expect_length(tracks_of(page, "loss"), 0)
  expect_match(notes_of(page, "loss"), "nothing to draw")
  empty <- open_page(chromium, sweep_page, page$run("location.hash.slice(1)"))
  expect_true(identical(pictures(page), pictures(empty)))
  click(page, "#trials tbody input")
  winner <- read_scalars(file.path(sweep, trial_names(page)[[1]]), tags = "loss")
  expect_equal(tracks_of(page, "loss"), unname(split(winner$value, winner$run)))

  title <- "Parallel coordinates"
  axes <- page$run("figure('%s').x.ticks.map((x) => x.label)", title)
  expect_equal(axes, c("seed", "lr", "best valid/loss"))
  drag(page, title, c(1, 0.7), c(1, 1.05))
  expect_equal(ticks(page, "#trials tbody input"), grepl("lr=0.1,", trial_names(page)))
  drag(page, title, c(0, 0.4), c(0, 1.05))
  expect_equal(ticks(page, "#trials tbody input"), grepl("seed=[23],lr=0.1,", trial_names(page)))
  drag(page, title, c(1, -0.1), c(1, 0.3))
  expect_equal(ticks(page, "#trials tbody input"), grepl("seed=[23],lr=0.01,", trial_names(page)))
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
  expect_match(texts(page, "#runs"), 'No run matches "absent".')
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
    await_page(page, "one('#groups [name=lr]') && one('#tab-trials span').textContent === '6'")
    await_page(page, "one('#run-count').textContent.endsWith('24 runs')")
    click(page, "#groups [name=lr]")
    scalars <- read_scalars(logdir, tags = "loss")
    trials <- subset(read_trials(logdir), status == "success", c(run, lr))
    summary <- suppressMessages(summarise_runs(scalars, trials))
    groups <- split(summary, factor(summary$group, unique(summary$group)))
    steps <- tracks_of(page, "loss", "x")
    expect_length(steps, 4)
    expect_gte(min(lengths(steps)), if (logdir == long) 1000 else 20)
    expected <- Map(function(group, step) group[match(step, group$step), ], unname(groups), steps)
    expect_equal(tracks_of(page, "loss"), lapply(expected, `[[`, "mean"))
    expect_equal(tracks_of(page, "loss", "upper"), lapply(expected, function(x) x$mean + x$sd))
    expect_match(notes_of(page, "loss"), "lr=0.01/valid [(]1 failed[)]")
    expect_clean_page(page)
  }
})

test_that("the page gives both leaderboards of any sweep", {
  skip_if_not_installed("ps")
  withr::local_seed(3)
  for (form in c("report", "report", "report", "live")) {
    logdir <- local_test_logdir()
    sweep <- log_random_sweep(logdir)
    sweep <- c(sweep, list(log_fated_trial(logdir, list(lr = 9, seed = 1), NULL, fate = "failure")))
    page <- open_logdir(chromium, logdir, form, 'tab="trials"&group=["lr"]', height = 1700)
    await_page(page, "all('#trials tbody tr').length === 17 && figure('loss')")
    for (goal in c("min", "max")) {
      trials <- read_trials(logdir, "valid/loss", goal)
      expect_equal(trial_names(page), trials$run)
      for (i in 1:3) {
        shown <- trial_column(page, i + 1)
        expected <- trials[[c("best", "best_step", "last")[[i]]]]
        expect_equal(replace(shown, is.nan(shown), NA), replace(expected, is.nan(expected), NA))
      }
      best <- suppressMessages(summarise_trials(logdir, "valid/loss", goal))[1, ]
      expect_equal(ring_of(page, "loss"), c(best$best_step, best$mean))
      settings <- suppressMessages(summarise_trials(logdir, "valid/loss", goal))
      shown <- settings_of(page)
      rows <- match(paste0("lr=", settings$lr), shown$setting)
      expect_equal(rows[!is.na(settings$mean)], seq_len(sum(!is.na(settings$mean))))
      expect_equal(unlist(shown[rows, -1]), unlist(settings[names(shown)[-1]]))
      click(page, "[name='goal:valid/loss']")
    }

    curves <- lapply(by_setting(sweep), plain_curve)
    expect_equal(tracks_of(page, "loss", "x"), lapply(curves, `[[`, "step"))
    expect_equal(tracks_of(page, "loss"), lapply(curves, `[[`, "mean"))
    expect_match(notes_of(page, "loss"), "No trial is left for .*lr=9/valid[.]")
    settings <- plain_settings(sweep, "min")
    settings <- settings[order(settings$lr), ]
    is_blank <- function(trial) trial$fate == "success" && length(trial$value) == 0
    blank <- vapply(by_setting(sweep), function(trials) length(Filter(is_blank, trials)), 1)
    counted <- function(count, what) ifelse(count > 0, sprintf(" (%d %s)", count, what), "")
    expect_equal(
      page$run("figure('loss').legend.map((x) => x.label)"),
      paste0(
        "lr=", settings$lr, "/valid", counted(settings$failed - blank, "failed"),
        counted(blank, "with no value"), counted(settings$unfinished, "unfinished")
      )
    )
    expect_clean_page(page)
  }
})

test_that("the means of thinned curves are exact, though each trial has steps of its own", {
  withr::local_seed(4)
  logdir <- local_test_logdir()
  for (seed in 1:3) {
    step <- sort(sample(20000 * (seed + 1), 15000, replace = seed == 1))
    log_fated_trial(logdir, list(lr = 1, seed = seed), runif(15000), step)
  }
  summary <- suppressMessages(summarise_runs(read_scalars(logdir), "(valid)"))
  zoom <- '&zoom=[["step:loss",[3e4,5e4]]]'
  for (state in list(c("report", ""), c("live", ""), c("live", zoom))) {
    page <- open_logdir(chromium, logdir, state[[1]], paste0('group=["lr"]', state[[2]]))
    await_page(page, "one('#run-count').textContent.endsWith('6 runs')")
    await_page(page, "one('#tab-trials span').textContent === '3' && figure('loss')")
    steps <- tracks_of(page, "loss", "x")[[1]]
    expect_gt(length(steps), 1000)
    expect_gt(max(steps), 49000)
    errors <- tracks_of(page, "loss")[[1]] - summary$mean[match(steps, summary$step)]
    expect_lt(max(abs(errors)), 1e-9)
  }
})

test_that("the table and the ring go by validation, and R says what each metric means", {
  logdir <- local_test_logdir()
  higher <- summary_metadata("scalars", description = "Higher is better.")
  for (lr in c(0.1, 0.005, 0.05)) {
    with_trial(logdir, list(all = 1, lr = lr, name = paste0("x", lr)), for (step in 1:3) {
      log_event(train = list(loss = -step, value_loss = 1), epoch = step, up = step, step = step)
      log_event(odd_error = summary_scalar(lr, metadata = higher), step = step)
      result <- list(valid = list(loss = lr + abs(step - 2)))
      if (lr == 0.005) log_result(result, step = step) else log_event(!!!result, step = step)
      if (lr == 0.1 && step == 3) log_event(test = list(loss = -9), step = step)
    })
  }
  page <- open_logdir(chromium, logdir, height = 2000)
  expect_length(tracks_of(page, "loss"), 7)
  expect_equal(ring_of(page, "loss"), c(2, 0.005))
  expect_match(notes_of(page, "loss"), "Lowest: 0.005 at step 2, in .*0.005/valid")
  expect_match(notes_of(page, "odd_error"), "Highest: 0.1 [^\n]*0.1[.]\n?$")
  expect_match(notes_of(page, "up"), "Highest: 3 .* a guess")
  expect_null(ring_of(page, "epoch"))
  expect_setequal(texts(page, ".card h3"), c("loss", "value_loss", "odd_error", "up", "epoch"))
  expect_equal(texts(page, "#tab-scalar span"), "5")

  click(page, "#tab-trials")
  expect_equal(page$run("one('[aria-label=\"Rank by\"]').value"), "valid/loss")
  expect_equal(trial_names(page), read_trials(logdir, "valid/loss")$run)
  for (column in c("name", "hparam:name")) {
    click(page, sprintf("[name='%s']", column))
    expect_equal(trial_column(page, 6), c(0.005, 0.05, 0.1))
  }
  set_control(page, "[aria-label='Rank by']", "{ value: 'epoch' }")
  expect_equal(texts(page, "[name$=':epoch']"), "last")
  expect_clean_page(page)
})

test_that("the axis of a hyperparameter gives whole numbers in full, and the table rounds", {
  logdir <- local_test_logdir()
  for (i in 1:2) {
    with_trial(logdir, list(units = 512 * i, lr = i / 3, eps = 1 + i / 1e6), log_event(loss = i))
  }
  page <- open_logdir(chromium, logdir, state = 'tab="trials"')
  expect_contains(texts(page, "#trials td"), c("1024", "0.3333", "1.000001"))
  expect_contains(page$run("figure('Parallel coordinates').layers.map((x) => x.text)"), "1024")
})

test_that("one click ranks the settings, each in the colour of its curve", {
  page <- open_page(chromium, sweep_page, 'tab="trials"')
  page$run("press('Rank settings')")
  expected <- paste0("lr=", suppressMessages(summarise_trials(sweep, "valid/loss"))$lr)
  expect_equal(texts(page, "#settings tbody th"), expected)
  colours <- "all('%s').filter((x) => x.textContent.match(/%s/))
    .map((x) => x.firstChild.style.color)"
  expect_setequal(
    page$run(colours, "#settings tbody th", "lr=0.1"),
    page$run(colours, ".legend > .key", "lr=0.1.valid")
  )
  expect_setequal(
    page$run("all('#runs [title*=\"lr=0.1,\"][title$=valid] .swatch').map((x) => x.style.color)"),
    page$run(colours, ".legend > .key", "lr=0.1.valid")
  )
  expect_clean_page(page)
})

test_that("a setting that lacks some of its folds is not ranked first, and training is named", {
  logdir <- local_test_logdir()
  grid <- data.frame(k = c(1, 2, 2), fold = c(1, 1, 2), folds = 2)
  with_trial(logdir, list(), name = "script", for (i in 1:3) {
    with_trial(get_default_logdir(), grid[i, ], log_event(train = list(loss = i)))
  })
  page <- open_logdir(chromium, logdir, state = 'tab="trials"')
  expect_match(texts(page, "#trials thead"), "(a training metric)", fixed = TRUE)
  expect_equal(texts(page, "#settings tbody th"), c("k=2", "k=1"))
})

test_that("scores are drawn against each hyperparameter, over time, and side by side", {
  logdir <- local_test_logdir()
  grid <- data.frame(lr = 10^-(1:4), depth = 4:1, kind = c("b", "a"), rmse = c(3, 4, 1, 2))
  for (i in 1:4) with_trial(logdir, grid[i, 1:3], log_event(rmse = grid$rmse[[i]]))
  page <- open_logdir(chromium, logdir, state = 'tab="trials"', height = 1600)
  dots <- function(title) {
    y <- unlist(tracks_of(page, title))
    unlist(tracks_of(page, title, "x"))[match(grid$rmse, y)]
  }
  expect_equal(dots("Score by lr"), grid$lr)
  expect_equal(dots("Score by kind"), c(1, 0, 1, 0))
  expect_true(page$run("figure('Score by lr').x.isLog && !figure('Score by depth').x.isLog"))
  expect_equal(dots("Best so far"), 1:4)
  expect_equal(page$run("figure('Best so far').layers[0].y.filter((_, i) => i % 2)"), c(3, 3, 1, 1))
  expect_equal(dots("rmse"), rank(grid$rmse))
  expect_equal(ring_of(page, "rmse"), c(1, 1))
  click(page, "#groups [name=kind]")
  expect_equal(c(tracks_of(page, "rmse", "x"), tracks_of(page, "rmse")), list(1, 2, 2, 3))
  expect_clean_page(page)
})

test_that("a tuning opens with its settings, and a metric may be best near zero", {
  logdir <- local_test_logdir()
  zero <- summary_metadata("scalars", description = "Closer to zero is better.")
  grid <- cbind(expand.grid(fold = 1:2, k = 1:3), folds = 2, mpe = c(-9, -7, 0.1, 6, -2, 1))
  for (i in 1:6) {
    with_trial(logdir, grid[i, 1:3], for (step in 1:3) {
      log_event(mpe = summary_scalar(grid$mpe[[i]] * c(2, 1, -3)[[step]], metadata = zero))
    })
  }
  log_event(final = list(mpe = 5))
  page <- open_logdir(chromium, logdir, state = 'tab="trials"')
  expect_equal(settings_of(page)$setting, c("k=3", "k=2", "k=1"))
  expect_settings(page, logdir, "mpe")
  expected <- suppressMessages(read_trials(logdir, "mpe"))
  expect_equal(trial_names(page), expected$run)
  expect_equal(trial_column(page, 2), expected$best)
  click(page, "#tab-scalar")
  expect_match(notes_of(page, "mpe"), "Nearest to zero mean: -0.5 at step 1, in k=3")
  expect_equal(tracks_of(page, "mpe")[[4]], 5)
})

test_that("a report of long curves ranks the settings as R does", {
  withr::local_seed(1)
  logdir <- local_test_logdir()
  for (i in 1:9) {
    steps <- sort(sample(40000, 20000, replace = i %in% c(1, 9)))
    history <- data.frame(step = steps, loss = replace(rnorm(20000), 2e4 * (i == 2), NaN))
    with_trial(logdir, list(lr = ceiling(i / 4), seed = i), warnings_of(log_history(history)))
  }
  page <- open_logdir(chromium, logdir, state = 'tab="trials"&rank="settings"')
  for (goal in c("min", "max")) {
    expect_settings(page, logdir, "loss", goal)
    expect_no_match(notes_of(page, "Settings"), "thinned")
    click(page, "[name='goal:loss']")
  }
  click(page, "[name='select:lr=1,seed=1']")
  expect_match(notes_of(page, "Settings"), "a better step may be missing")
})

test_that("the code parts settings as it does in R, and the table shows its version", {
  logdir <- local_test_logdir()
  script <- withr::local_tempfile(fileext = ".R")
  for (i in 1:4) {
    hparams <- list(lr = ceiling(i / 2), seed = max(i, 2))
    writeLines(c("local_trial(logdir, hparams)", sprintf("log_event(loss = %d)", i)), script)
    source(script, local = TRUE)
  }
  page <- open_logdir(chromium, logdir, state = 'tab="trials"&rank="settings"')
  expect_settings(page, logdir, "loss")
  code <- read_trials(logdir, "loss")$code
  expect_equal(settings_of(page)$setting, c(paste0("lr=1, code=", code[1:2]), "lr=2code differs"))
  expect_equal(texts(page, "#trials td[data-key=code]"), code)
})

test_that("folds have their weights in the settings, however long their curves are", {
  withr::local_seed(1)
  for (steps in c(1, 8000)) {
    logdir <- local_test_logdir()
    grid <- cbind(expand.grid(fold = 1:4, k = 1:2), folds = 4, fold_weight = c(0.1, 0.2, 0.3, 0.4))
    for (i in 1:8) {
      with_trial(logdir, grid[i, ], log_history(data.frame(step = 1:steps, loss = rnorm(steps))))
    }
    page <- open_logdir(chromium, logdir, state = 'tab="trials"')
    expect_settings(page, logdir, "loss")
    expect_setequal(settings_of(page)$setting, c("k=1", "k=2"))
  }
  df <- c(1, 1 + rexp(20, 0.1), 5000)
  quantiles <- page$run("use('t-quantile').then((x) => [%s].map(x.tQuantile))", toString(df))
  expect_equal(quantiles, qt(0.975, df))
})

test_that("the filter lists settings whole, and the best few trials are never averaged", {
  logdir <- local_test_logdir()
  for (lr in 1:3) {
    for (seed in 1:2) log_coded_trial(logdir, list(lr = lr, seed = seed), NA, lr + 10 * seed)
  }
  page <- open_logdir(chromium, logdir, state = 'tab="trials"&rank="settings"&where="lr>1 seed=1"')
  expect_equal(settings_of(page)$mean, c(17, 18))
  set_control(page, "#where", "{ value: '' }")
  page$run("press('Best 3')")
  expect_null(texts(page, "#settings"))
  page$run("press('Rank settings')")
  expect_settings(page, logdir, "loss")
})

test_that("long tables show their best rows, and more on request", {
  logdir <- local_test_logdir()
  for (lr in 1:101) log_coded_trial(logdir, list(lr = lr), NA, -lr)
  page <- open_logdir(chromium, logdir, state = 'tab="trials"&rank="settings"')
  expect_equal(settings_of(page)$mean, -(101:2))
  expect_length(trial_names(page), 100)
  page$run("all('.further').map((x) => x.click())")
  expect_settings(page, logdir, "loss")
  expect_length(trial_names(page), 101)
})

test_that("each metric has the goal that read_trials() gives it", {
  logdir <- local_test_logdir()
  higher <- summary_metadata("scalars", description = "Higher is better.")
  tags <- c("spec", "j_index", "mpe", "classif.ce", "regr.rsq", "rising", "layers/norm/loss_head")
  for (lr in 1:2) {
    with_trial(logdir, list(lr = lr), for (step in 1:9) {
      log_event(!!!setNames(as.list(step + seq_along(tags)), tags), step = step)
      log_event(layers = list("norm/a" = step), error = summary_scalar(1, metadata = higher))
    })
  }
  for (step in 1:9) log_event(a = list(rising = -step), b = list(rising = -step), step = step)
  metrics <- report_json(local_page_address(logdir))$index$metrics
  goal_of <- function(name) score_trials(logdir, name, NULL, NULL)$ranking$goal
  names <- c(tags, "layers/norm/a", "error")
  expected <- suppressMessages(vapply(names, goal_of, "", USE.NAMES = FALSE))
  expect_equal(unlist(metrics$goal)[match(names, metrics$name)], expected)
  expect_setequal(expected, c("min", "max", "zero"))
  expect_contains(texts(open_logdir(chromium, logdir), "section:first-child h3"), "mpe")
})

test_that("the table is filtered, counts its states, selects its best few, and sorts notes", {
  logdir <- local_test_logdir()
  fates <- c("success", "success", "killed", "success", "failure", "success")
  for (i in 1:6) log_fated_trial(logdir, list(lr = i / 10), 7 - i, fate = fates[[i]])
  for (i in 1:3) annotate_trials(logdir, paste0("lr=0.", i), note = c("b 10", "a", "b 9")[[i]])
  page <- open_logdir(chromium, logdir, "live", 'tab="trials"&sort="note"')
  await_page(page, "all('#trials tbody tr').length === 6")
  expect_equal(trial_names(page)[1:3], paste0("lr=0.", c(2, 3, 1)))
  expect_equal(texts(page, ".states button"), c("1 failure", "1 killed", "4 success"))
  click(page, ".states .killed")
  expect_equal(trial_names(page), "lr=0.3")
  filters <- list(
    "lr >= 0.5" = 5:6, "valid/loss<3 success" = 6, "lr=0.1 | killed" = c(1, 3), '"a"' = 2,
    "failed" = c(3, 5), "state == \"killed\"" = 3, "loss<2" = 6,
    "state!=failure lr<0.6" = 1:4
  )
  for (filter in names(filters)) {
    set_control(page, "#where", sprintf("{ value: '%s' }", filter))
    expect_setequal(trial_names(page), paste0("lr=0.", filters[[filter]]))
  }
  page$run("press('Best 3')")
  expect_equal(ticks(page, "#runs > ul > li > div input"), 1:6 %in% 2:4)
  click(page, "#tab-problems")
  expect_match(texts(page, "#problems"), "The trial was killed.*lr=0.3")
  expect_clean_page(page)
})
