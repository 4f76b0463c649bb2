# Histories whose truth is known: reruns, resumes, kills, rivals and skewed clocks.

# Its clock goes on by a second with each value that any of its processes logs.
# Without `stamps`, its files are like those of other programs and of earlier releases.
new_world <- function(logdir, stamps = TRUE) {
  list2env(list(logdir = logdir, time = 1.7e9, processes = 0, stamps = stamps))
}

# A process logs to a folder of its own until it ends. Its clock is off by `skew`.
new_process <- function(world, skew = 0) {
  world$processes <- world$processes + 1
  world$time <- world$time + 3
  list(world = world, id = world$processes, skew = skew, folder = tempfile(), born = world$time)
}

process_time <- function(process) {
  process$world$time <- process$world$time + 1
  process$world$time + process$skew
}

log_as <- function(process, ..., step) {
  with_logdir(process$folder, log_event(..., step = step, .wall_time = process_time(process)))
}

mark_as <- function(process, run, step) {
  if (process$world$stamps) {
    return(resume_training(process$folder, NULL, run, step))
  }
  folder <- file.path(process$folder, run)
  dir.create(folder, showWarnings = FALSE, recursive = TRUE)
  close_logdir(process$folder)
  path <- c(event_files(folder, recursive = FALSE), file.path(folder, "events.out.tfevents.0"))[[1]]
  mark <- record(pb_double(1, process_time(process)), pb_int(2, step), pb_bytes(7, pb_int(1, 1)))
  append_bytes(path, mark)
}

# Gives its files to the world's logdir, each named after those that are there, as the writer does.
end_process <- function(process) {
  close_logdir(process$folder)
  files <- files_below(process$folder)
  for (i in seq_along(files$path)) {
    folder <- file.path(process$world$logdir, files$run[[i]])
    dir.create(folder, showWarnings = FALSE, recursive = TRUE)
    others <- parse_event_names(event_files(folder, recursive = FALSE))$made
    made <- max(process$born + process$skew, others + 1)
    name <- sprintf("events.out.tfevents.%.0f.node.%d.%06d.v2", made, process$id, i)
    if (!process$world$stamps) writeBin(read_unstamped(files$path[[i]]), files$path[[i]])
    file.copy(files$path[[i]], file.path(folder, name))
  }
  unlink(process$folder, recursive = TRUE)
}

# Runs `code` as another process of another machine would, at the real time.
as_process <- function(logdir, code, stamps = TRUE) {
  world <- new_world(logdir, stamps)
  world$time <- floor(now()) - 3
  world$processes <- length(files_below(logdir)$path)
  process <- new_process(world)
  with_logdir(process$folder, code)
  end_process(process)
}

as_other_program <- function(logdir, code) as_process(logdir, code, stamps = FALSE)

pick <- function(x) x[[sample.int(length(x), 1)]]

# What a training logs: each series' run and tag, and after how many turns.
random_program <- function(runs, is_full = FALSE) {
  series <- data.frame(
    run = runs[c(1, 1, 2, 2)], tag = c("loss", "lr", "val_loss", "val_acc"),
    every = c(1, pick(1:2), pick(c(1, 3)), pick(c(2, 5)))
  )
  list(
    series = series[c(TRUE, runif(3) < 0.7) | is_full, ], stride = pick(c(1, 1, 2)),
    first = pick(0:1), length = pick(12:25)
  )
}

step_of_turn <- function(program, turn) (turn - 1 + program$first) * program$stride

# Logs these turns of the program, and returns the points. Their values tell whose they are.
run_program <- function(process, program, turns, label) {
  points <- merge(program$series, data.frame(turn = turns))
  points <- points[points$turn %% points$every == 0, ]
  points$step <- step_of_turn(program, points$turn)
  points$value <- label + points$turn / 1000
  for (i in seq_len(nrow(points))) {
    value <- named(list(points$value[[i]]), points$tag[[i]])
    value <- if (points$run[[i]] == ".") value else named(list(value), points$run[[i]])
    log_as(process, !!!value, step = points$step[[i]])
  }
  points[c("run", "tag", "step", "value")]
}

# Each episode adds one or more trainings to a history, and returns a list of their points.
episodes <- list(
  reruns = function(history, number) {
    process <- new_process(history$world, random_skew())
    on.exit(end_process(process))
    lapply(number - 1 + seq_len(pick(1:3)), function(number) {
      program <- history$program(number)
      history$describe(process, number)
      run_program(process, program, seq_len(program$length), number)
    })
  },
  resumes = function(history, number) {
    program <- history$program(number)
    points <- NULL
    from <- 1
    reached <- 0
    is_declared <- runif(1) < 0.5
    for (life in seq_len(pick(2:3))) {
      process <- new_process(history$world, random_skew())
      history$describe(process, number)
      step <- step_of_turn(program, from)
      if (is_declared) {
        for (run in unique(points$run)) mark_as(process, run, step)
      }
      killed <- max(reached + 5, from + pick(if (life == 1) 15:19 else 2:12))
      new <- run_program(process, program, from:killed, number + life / 10)
      end_process(process)
      is_repeated <- points$step >= step
      points$run[is_repeated] <- overtaken_run(resumed_run(points$run[is_repeated]))
      points <- rbind(points[!(is_declared & is_repeated), ], new)
      reached <- killed
      from <- killed + pick(c(-3:-1, 1))
    }
    list(points)
  },
  rivals = function(history, number) {
    program <- history$program(number)
    rivals <- list(new_process(history$world), new_process(history$world))
    on.exit(lapply(rivals, end_process))
    Map(history$describe, rivals, number + 0:1)
    turns <- lapply(seq_len(program$length), function(turn) {
      Map(run_program, rivals, list(program), turn, number + 0:1)
    })
    lapply(1:2, function(i) do.call(rbind, lapply(turns, `[[`, i)))
  }
)

random_skew <- function() pick(c(0, 0, 0, 3600, -3600, 2, -2))

# Writes a history to `logdir`/exp. Returns the `points` that count, and the names of the `trials`.
simulate_history <- function(logdir) {
  has_hparams <- runif(1) < 0.5
  stamps <- runif(1) < 0.5
  runs <- list(c(".", "."), c("train", "valid"), c(".", "valid"))
  runs <- pick(c(runs, if (stamps || has_hparams) list(c("actor", "critic"))))
  history <- list(
    world = new_world(file.path(logdir, "exp"), stamps),
    # The first has all runs, so that the files show which belong together.
    program = function(number) random_program(runs, is_full = number == 1),
    describe = function(process, number) {
      if (has_hparams) log_as(process, summary_hparams(number = number), step = 0)
    }
  )
  truth <- list()
  for (i in seq_len(pick(1:3))) {
    truth <- c(truth, pick(episodes)(history, length(truth) + 1))
  }
  homes <- c("exp", sprintf("exp (%d)", seq_along(truth)[-1]))
  points <- do.call(rbind, Map(truth, homes, f = function(points, home) {
    runs <- sub("/[.]$", "", file.path(home, resumed_run(points$run)))
    points$run <- ifelse(is_overtaken(points$run), overtaken_run(runs), runs)
    points
  }))
  list(points = points, trials = if (has_hparams) homes else character())
}

# One order for all, which leaves that of each series' points as it is.
by_series <- function(points) {
  points <- lapply(points[c("run", "tag", "step", "value")], as.vector)
  points$step <- as.double(points$step)
  new_data_frame(take(points, order(points$run, points$tag, method = "radix")))
}

board_points <- function(board) {
  series <- series_of_kind(board, "scalar")
  by_series(c(lapply(series[c("run", "tag")], rep, series$count), bind_points(series)))
}

# A board that has followed a copy of the logdir as it grew, in pieces cut at any byte.
follow_logdir <- function(logdir, env = parent.frame()) {
  live <- withr::local_tempdir(.local_envir = env)
  board <- new_board(live)
  files <- list_event_files(logdir)
  for (i in order(basename(files$path))) {
    bytes <- read_bytes(files$path[[i]])
    dir.create(file.path(live, files$run[[i]]), showWarnings = FALSE, recursive = TRUE)
    for (size in c(sample.int(length(bytes), 1), length(bytes))) {
      writeBin(bytes[seq_len(size)], file.path(live, files$run[[i]], basename(files$path[[i]])))
      read_whole_board(board)
    }
  }
  board
}

# No program would log like this: its steps, tags, records and marks come at random.
simulate_chaos <- function(logdir) {
  world <- new_world(file.path(logdir, "exp"), stamps = runif(1) < 0.5)
  processes <- replicate(pick(1:3), new_process(world, random_skew()), simplify = FALSE)
  on.exit(lapply(processes, end_process))
  step <- 0
  for (i in seq_len(pick(c(10, 30, 80)))) {
    process <- pick(processes)
    step <- pick(c(rep(step + 1, 12), step, step + 5, step - 3, 0, 1))
    value <- named(list(i), pick(c("loss", "loss", "val_loss", "final")))
    switch(pick(c(rep("train", 12), rep("top", 4), "hparams", "mark", "text")),
      train = log_as(process, !!pick(c("train", "train", "valid")) := value, step = step),
      top = log_as(process, !!!value, step = step),
      hparams = log_as(process, summary_hparams(lr = pick(1:2)), step = 0),
      mark = mark_as(process, "train", max(0, step)),
      text = log_as(process, note = "text", step = step)
    )
  }
}

# A program that does anything at all through the package's own functions. Each value is its number
# in the order of logging. Returns those values, and which of them a declared resume `may_replace`.
random_script <- function(logdir) {
  steps <- double()
  may_replace <- logical()
  log_one <- function(step, tag = pick(c("loss", "acc", "fold_loss")), run = pick(c("", "valid"))) {
    steps <<- c(steps, step)
    may_replace <<- c(may_replace, FALSE)
    log_event(!!!named(list(named(list(length(steps)), tag)), run), step = step)
  }
  loop <- function() {
    tags <- sample(c("loss", "acc", "epoch"), pick(1:2))
    from <- pick(c(0, 1, 1, 4, 9, 40))
    for (step in from + pick(c(1, 1, 5, -1)) * seq(0, pick(0:9))) {
      for (tag in tags) log_one(step, tag, if (tag == "acc") "valid" else "")
    }
  }
  resume <- function() {
    step <- pick(0:12)
    may_replace <<- may_replace | steps >= step
    resume_logdir(step)
  }
  actions <- list(
    loop, loop, loop, function() log_one(pick(0:20)), function() log_hparams(lr = pick(1:2)),
    close_logdir, if (runif(1) < 0.4) resume else loop
  )
  with_logdir(logdir, {
    loop()
    for (i in seq_len(pick(2:9))) pick(actions)()
  })
  list(values = seq_along(steps), may_replace = may_replace)
}
