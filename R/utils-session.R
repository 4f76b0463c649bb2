# The R session: its clock, and the state that logging must leave as it was, even where it runs a
# plot or the user's own code.

now <- function() as.double(Sys.time())

# As interactive(), but tests can replace it.
is_interactive <- function() interactive()

# Closes the devices that the code opens, and returns to the one that was current.
keeping_devices <- function(code) {
  before <- grDevices::dev.list()
  current <- grDevices::dev.cur()
  on.exit({
    for (device in setdiff(grDevices::dev.list(), before)) {
      grDevices::dev.off(device)
    }
    if (current %in% grDevices::dev.list()) {
      grDevices::dev.set(current)
    }
  })
  code
}

keeping_random_seed <- function(code) {
  global <- globalenv()
  seed <- global[[".Random.seed"]]
  on.exit(
    if (!is.null(seed)) {
      global[[".Random.seed"]] <- seed
    } else if (!is.null(global[[".Random.seed"]])) {
      rm(".Random.seed", envir = global)
    }
  )
  code
}
