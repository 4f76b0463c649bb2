# What a journal says of the random number generators, so that a rerun can draw the same numbers.

# The state of R's generator and of torch's for the CPU, at a `moment` that a rerun can know again,
# such as the second time that this run of the script starts a trial with the same `label`.
read_generators <- function(label, run = this_run()) {
  # R would seed itself in just this way at the first draw, but by then it is too late to record.
  is_seeded_by_us <- is.null(random_seed()) && !is.null(run$script)
  if (is_seeded_by_us) {
    set.seed(NULL)
  }
  run$labels[[label]] <- (run$labels[[label]] %||% 0) + 1
  moment <- paste0(label, " #", run$labels[[label]])
  for (hook in getHook("tfevents::moment")) hook(moment) # see inst/rerun.R
  list(moment = moment, r = random_seed(), torch = torch_state(), is_seeded_by_us = is_seeded_by_us)
}

random_seed <- function() get0(".Random.seed", globalenv(), inherits = FALSE)

# As integers, or NULL if torch is not at work.
torch_state <- function() {
  if (isNamespaceLoaded("torch")) {
    bytes <- catch_failure(as.raw(as.integer(torch::torch_get_rng_state())), \(error) NULL)
    if (!is.null(bytes)) readBin(bytes, "integer", length(bytes) / 4, endian = "little")
  }
}

generator_fields <- function(generators) {
  as_field <- function(numbers) if (!is.null(numbers)) paste(numbers, collapse = " ")
  list(
    moment = generators$moment, r_state = as_field(generators$r),
    torch_state = as_field(generators$torch),
    torch_seed = as_field(generators$torch[1]) # Its state begins with the seed that it came from.
  )
}

# Code that draws nothing finds the session as it would be without a trial. future checks that.
forget_unused_seed <- function(generators) {
  if (isTRUE(generators$is_seeded_by_us) && identical(random_seed(), generators$r)) {
    rm(".Random.seed", envir = globalenv())
  }
}
