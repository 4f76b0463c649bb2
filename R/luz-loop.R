# What the callback logs in each epoch and each update. `fit$epoch` and `fit$update` are the ones
# in progress, and `fit$window` is the updates since the last point under `batch/`.

# Epochs

begin_epoch <- function(fit) {
  log_new_metrics(fit)
  # A checkpoint may have brought metrics of this epoch along, which are not to be logged again.
  known <- lengths(epoch_metrics(fit$ctx, fit$ctx$epoch))
  fit$epoch <- list(
    number = fit$ctx$epoch, start = now(), logged = known, is_trained = FALSE
  )
  if (!fit$is_open) {
    open_fit(fit)
  }
}

begin_training <- function(fit) {
  fit$window$start <- now()
  fit$update <- NULL
  fit$epoch$batches <- tryCatch(length(fit$ctx$data), error = function(error) NA)
}

end_training <- function(fit) {
  fit$window$seconds <- window_seconds(fit$window)
  fit$epoch$is_trained <- TRUE
  log_new_metrics(fit)
  log_in_epoch(fit, "train", fit$update$rates)
  if (fit$options$gradients) {
    attempt(fit, "gradients", log_in_epoch(fit, "train", epoch_norms(fit)))
  }
  attempt(fit, "histograms", log_histograms(fit))
}

end_epoch <- function(fit) {
  log_new_metrics(fit)
  if (isTRUE(fit$epoch$is_trained)) {
    fit$epoch$is_trained <- FALSE
    seconds <- list(epoch_seconds = now() - fit$epoch$start)
    log_in_epoch(fit, "train", c(seconds, if (is.null(fit$options$every)) extra_leaves(fit)))
  }
}

epoch_metrics <- function(ctx, epoch) {
  list(train = ctx$get_metrics("train", epoch), valid = ctx$get_metrics("valid", epoch))
}

# Any callback can add a metric at any time, also after this one has had its turn.
log_new_metrics <- function(fit) {
  sets <- if (!is.null(fit$epoch)) epoch_metrics(fit$ctx, fit$epoch$number)
  for (set in names(sets)) {
    is_new <- seq_along(sets[[set]]) > fit$epoch$logged[[set]]
    fit$epoch$logged[[set]] <- length(sets[[set]])
    attempt(fit, "a metric", log_in_epoch(fit, set, metric_leaves(sets[[set]][is_new])))
  }
}

# A second value for a tag and step would hide the first, so it gets a tag of its own.
log_in_epoch <- function(fit, run, leaves) {
  taken <- fit$epoch$tags[[run]]
  tags <- make.unique(c(taken, names_or_blanks(leaves)), sep = "_")
  fit$epoch$tags[[run]] <- tags
  if (length(leaves) > 0) {
    log_leaves(fit, run, `names<-`(leaves, tags[seq_along(tags) > length(taken)]), fit$epoch$number)
  }
}

# Updates

new_window <- function() list(start = now(), seconds = 0, updates = 0, losses = list())

# Counts training only: the clock stops for validation.
window_seconds <- function(window) window$seconds + now() - window$start

begin_update <- function(fit) {
  every <- fit$options$every
  fit$update <- list(
    ends_window = !is.null(every) && (fit$updates + 1) %% every == 0,
    # If the data does not know its length, any batch may be the last.
    ends_epoch = !isTRUE(fit$ctx$iter < fit$epoch$batches)
  )
  if (is_measured(fit$update)) {
    # Now, because a scheduler may have moved on by the end of the update.
    fit$update$rates <- learning_rates(fit$ctx$optimizers)
  }
}

is_measured <- function(update) !is.null(update) && (update$ends_window || update$ends_epoch)

end_update <- function(fit) {
  fit$updates <- fit$updates + 1
  if (is.null(fit$options$every)) {
    return()
  }
  fit$window$updates <- fit$window$updates + 1
  attempt(fit, "the loss", keep_losses(fit))
  if (fit$update$ends_window) {
    log_window(fit)
  }
}

# Kept as tensors, since reading one makes R wait for the GPU. Adding 0 makes a copy that the
# model's own code cannot change, and that holds on to no graph.
keep_losses <- function(fit) {
  loss <- fit$ctx$loss
  losses <- if (is_plain_list(loss) && length(loss) == 1) loss[[1]] else loss
  losses <- tagged_leaves(list(loss = losses))
  for (tag in names(losses)) {
    fit$window$losses[[tag]] <- c(fit$window$losses[[tag]], list(losses[[tag]] + 0))
  }
}

loss_number <- function(loss) if (is_numbers(loss) && !is.object(loss)) loss else loss$item()

log_window <- function(fit) {
  window <- fit$window
  speed <- window$updates / window_seconds(window)
  fit$window <- new_window()
  mean_loss <- function(losses) mean(vapply(losses, loss_number, 1))
  leaves <- c(
    attempt(fit, "the loss", lapply(window$losses, mean_loss)),
    fit$update$rates,
    list(updates_per_second = speed),
    if (fit$options$gradients) attempt(fit, "gradients", overall_norms(fit, weight_norms(fit))),
    extra_leaves(fit)
  )
  names(leaves) <- paste0("batch/", make.unique(names(leaves), sep = "_"))
  log_leaves(fit, "train", leaves, fit$updates)
}
