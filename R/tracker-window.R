# A window is the updates since the last point under `batch/`. Its clock counts training only.

new_window <- function() list(start = now(), seconds = 0, updates = 0, losses = list())

pause_window <- function(window) {
  window$seconds <- window$seconds + now() - window$start
  window
}

resume_window <- function(window) {
  window$start <- now()
  window
}

window_speed <- function(window) window$updates / pause_window(window)$seconds

# Losses are kept as tensors, since reading one makes R wait for the GPU. Adding 0 makes a copy that
# the model's own code cannot change, and that holds on to no graph.
add_losses <- function(window, loss) {
  loss <- if (is_plain_list(loss) && length(loss) == 1) loss[[1]] else loss
  losses <- Filter(Negate(is.null), flatten_tags(list(loss = loss)))
  for (tag in names(losses)) {
    window$losses[[tag]] <- c(window$losses[[tag]], list(losses[[tag]] + 0))
  }
  window
}

# For each tag, a list of plain numbers.
window_losses <- function(window) {
  lapply(window$losses, function(losses) {
    is_unread <- vapply(losses, is_tensor, TRUE)
    losses[is_unread] <- tensor_items(losses[is_unread])
    losses
  })
}
