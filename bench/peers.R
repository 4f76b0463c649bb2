# The same work through other loggers and readers, each in its own process. `make bench` installs
# them. Here a ratio says how many times faster this package is.

cran_library <- Sys.getenv("TFEVENTS_CRAN_LIBRARY")
has_cran <- dir.exists(file.path(cran_library, "tfevents"))
python <- Sys.getenv("TFEVENTS_BENCH_PYTHON")

parse_times <- function(lines) {
  words <- strsplit(lines, " ")
  stats::setNames(as.double(vapply(words, `[[`, "", 2)), vapply(words, `[[`, "", 1))
}

in_python <- function(peer, directory) {
  if (file.exists(python)) {
    parse_times(system2(python, shQuote(c("bench/peers/peers.py", peer, directory)), stdout = TRUE))
  }
}

# `peers` has the seconds of each, or nothing for one that is absent.
compare <- function(work, ours, peers, at_least) {
  work <- sprintf("%s (%s)", work, format_time(ours))
  for (peer in names(peers)) {
    time <- unname(peers[[peer]])
    if (length(time) == 0 || is.na(time)) {
      cat(sprintf("%-46s %7s   %s\n", work, "absent", peer))
    } else {
      report(work, time / ours, sprintf("%s (%s)", peer, format_time(time)), at_least = at_least)
    }
    work <- ""
  }
}

# Writing. The picture is like a photograph: smooth shapes under a little noise.
inputs <- scratch_path()
dir.create(inputs)
writeBin(rnorm(1e7), file.path(inputs, "numbers"))
at <- expand.grid(channel = 1:3, x = 1:512, y = 1:512)
shade <- 128 + 60 * sin(at$x / 37 + at$channel) + 50 * cos(at$y * at$x / 9000)
shade <- shade + rnorm(nrow(at), sd = 3)
writeBin(as.raw(pmin(255, pmax(0, round(shade)))), file.path(inputs, "pixels"))

in_r <- function(calls, ...) parse_times(rscript(c("bench/peers/write.R", inputs, calls), ...))
# The close rivals take turns, since a machine's pace drifts within a minute.
turns <- replicate(3, list(
  ours = in_r(calls = 200000),
  tensorboardX = in_python("tensorboardX", inputs),
  PyTorch = in_python("PyTorch", inputs)
))
best <- apply(turns, 1, function(times) Reduce(pmin, times), simplify = FALSE)
ours <- best$ours
writers <- c(list("CRAN's tfevents" = if (has_cran) in_r(calls = 200, cran_library)), best[-1])
compare("One scalar a call", ours[["scalar"]], lapply(writers, `[`, "scalar"), 7)
compare("Ten scalars a step", ours[["ten"]], lapply(writers, `[`, "ten"), 20)
compare("Histogram of 1e7 values", ours[["histogram"]], lapply(writers, `[`, "histogram"), 8)
compare("512 x 512 image", ours[["image"]], lapply(writers, `[`, "image"), 1.3)

# Reading
run <- file.path(scalar_logdir(1e6), "run1")
ours <- fastest(read = read_scalars(run))[["read"]]
compare("Reading 1e6 scalars", ours, list("Rust data server" = in_python("server", run)), 8)
compare("Reading 1e6 scalars", ours, list(EventAccumulator = in_python("accumulator", run)), 100)
spread <- scalar_logdir(1e7, runs = 100)
ours <- fastest(read = read_scalars(spread))[["read"]]
compare("1e7 scalars in 100 runs", ours, list("Rust data server" = in_python("server", spread)), 10)

# Loading and installing
load_time <- function(libraries = character()) {
  code <- "start <- Sys.time(); library(tfevents); cat(as.double(Sys.time()) - as.double(start))"
  min(replicate(7, as.double(rscript(c("-e", code), libraries))))
}
theirs <- if (has_cran) load_time(cran_library)
compare("library()", load_time(), list("CRAN's tfevents" = theirs), 10)

# With one compiler process, and with the packages that it needs already there.
install_time <- function(tarball) {
  target <- scratch_path()
  dir.create(target)
  code <- sprintf(
    "install.packages(%s, %s, repos = NULL, type = 'source', quiet = TRUE)",
    deparse(tarball), deparse(target)
  )
  time <- seconds(rscript(c("-e", paste("Sys.setenv(MAKEFLAGS = '-j1');", code)), cran_library))
  if (dir.exists(file.path(target, "tfevents"))) time
}
ours <- install_time(list.files("build", "^tfevents_.*[.]tar[.]gz$", full.names = TRUE)[[1]])
downloaded <- if (has_cran) {
  tryCatch(download.packages("tfevents", tempdir(), quiet = TRUE)[1, 2], error = function(e) NULL)
}
theirs <- if (!is.null(downloaded)) install_time(downloaded)
compare("Installing from source", ours, list("CRAN's tfevents" = theirs), 4)
