# Checking a batch's output, target and loss against each other.
#
# The user's loss function is never called again, as it may have side effects. Instead, the usual
# losses are computed here from the output and the target, and the one that gives the batch's loss
# is the user's. That tells what the loss expects of the output, and what a constant would score.

# So that a check takes milliseconds, however large the data.
most_outputs <- 1e6
most_targets <- 1e5
most_batches <- 500

# Two losses are the same if they differ by less than this part. torch computes in 32 bits.
loss_tolerance <- 1e-5

# For each, its `terms` for a matrix of outputs and one of targets, with a row for each example; and
# the `constant` output that suits a column of targets best.
usual_losses <- list(
  squared = list(terms = function(x, y) (x - y)^2, constant = mean),
  root_squared = list(terms = function(x, y) sqrt(mean((x - y)^2)), constant = mean),
  absolute = list(terms = function(x, y) abs(x - y), constant = stats::median),
  huber = list(
    terms = function(x, y) ifelse(abs(x - y) < 1, (x - y)^2 / 2, abs(x - y) - 0.5),
    constant = stats::median
  ),
  binary = list(
    terms = function(x, y) -y * safe_log(x) - (1 - y) * safe_log(1 - x),
    constant = mean
  ),
  binary_logits = list(
    terms = function(x, y) pmax(x, 0) - x * y + log1p(exp(-abs(x))),
    constant = function(y) safe_log(mean(y)) - safe_log(1 - mean(y))
  ),
  cross_entropy = list(terms = function(x, y) log_sum_exp(x) - rowSums(x * y)),
  nll = list(terms = function(x, y) -rowSums(x * y))
)

class_losses <- c("cross_entropy", "nll") # which get their targets one-hot
regression_losses <- c("squared", "root_squared", "absolute", "huber")

# As in torch's binary cross entropy.
safe_log <- function(x) pmax(log(pmax(x, 0)), -100)

log_sum_exp <- function(x) {
  largest <- x[cbind(seq_len(nrow(x)), max.col(x, "first"))]
  largest + log(rowSums(exp(x - largest)))
}

# The checks of a fit ------------------------------------------------------------------------------

new_batch_checks <- function(tracker) {
  list2env(parent = emptyenv(), list(
    tracker = tracker,
    batches = 0,
    next_check = 1, # the number of that batch
    loss = NULL, # of the first batch; see recognise_loss()
    input_size = NULL, # of the first batch
    kept = list(), # by phase, until its baseline is taken; see new_keeper()
    constant = NULL, # the best output that ignores the input
    baseline = NULL # its loss on the training data
  ))
}

# After each training batch, of which an epoch has `count`. The arguments are evaluated only for the
# few batches that are looked at.
check_training_batch <- function(checks, update, input, output, target, loss, count) {
  checks$batches <- checks$batches + 1
  if (checks$batches == checks$next_check) {
    run_check(checks$tracker, examine_batch(checks, update, input, output, target, loss))
  }
  keep_target(checks$kept$train, target, count)
}

examine_batch <- function(checks, update, input, output, target, loss) {
  tracker <- checks$tracker
  arrays <- lapply(list(output, target, loss), small_array)
  loss <- if (all(lengths(arrays) > 0)) do.call(recognise_loss, arrays)
  if (is.null(loss)) {
    return()
  }
  faults <- batch_faults(loss, last_operation(output))
  for (finding in setdiff(names(faults), names(tracker$troubles))) {
    report_fault(tracker, finding, update, faults[[finding]])
  }
  if (is.na(loss$is_broadcast)) {
    checks$next_check <- 2 * checks$batches
  }
  if (checks$batches == 1) {
    checks$loss <- c(loss[c("name", "is_mean")], columns = ncol(loss$target))
    checks$input_size <- root_mean_square(input)
    checks$kept <- list(train = new_keeper(), valid = new_keeper())
  }
}

# NULL for anything but a tensor of a moderate size with finite, real numbers.
small_array <- function(x) {
  if (is_tensor(x) && length(x) <= most_outputs) {
    values <- catch_failure(tensor_array(x), error = function(error) NULL)
    if (all(is.finite(values))) values
  }
}

# Batches of the same data differ by less than this factor.
largest_shift <- 5

# After each validation batch.
check_valid_batch <- function(checks, update, input, target, count) {
  if (identical(checks$kept$valid$seen, 0)) {
    run_check(checks$tracker, {
      shift <- root_mean_square(input) / checks$input_size
      if (isTRUE(is.finite(shift) & abs(log(shift)) > log(largest_shift))) {
        mark_fault(checks$tracker, "shifted_inputs", update, shift)
      }
    })
  }
  keep_target(checks$kept$valid, target, count)
}

# The baseline -------------------------------------------------------------------------------------

# Holds the targets of batches that are spread evenly over an epoch. They are read at its end, as
# reading makes R wait for the device.
new_keeper <- function() list2env(list(seen = 0, stride = 1, room = 1, targets = list()))

keep_target <- function(keeper, target, count) {
  if (is.null(keeper)) {
    return()
  }
  if (keeper$seen %% keeper$stride == 0 && keeper$room > 0 && is_tensor(target)) {
    if (length(keeper$targets) == 0) {
      keeper$room <- min(most_batches, ceiling(most_targets / length(target)))
      keeper$stride <- max(1, ceiling(count / keeper$room), na.rm = TRUE)
    }
    keeper$targets <- c(keeper$targets, target)
    keeper$room <- keeper$room - 1
  }
  keeper$seen <- keeper$seen + 1
}

# After the first epoch of this phase: the loss of the constant output that suits the training
# targets best. NULL if that is not known.
take_baseline <- function(checks, phase, update) {
  targets <- checks$kept[[phase]]$targets
  checks$kept[[phase]] <- NULL
  if (length(targets) == 0) {
    return(NULL)
  }
  values <- tensor_array(join_tensors(targets))
  loss <- checks$loss
  if (phase == "train") {
    check_targets(checks$tracker, update, loss, values, batches = length(targets))
    checks$constant <- best_constant(loss, values)
  }
  baseline <- constant_loss(loss, checks$constant, values)
  if (loss$is_mean && is.finite(baseline)) baseline
}

# Beyond this root mean square, targets take a model long to reach, or make its updates too large.
largest_target <- 50

check_targets <- function(tracker, update, loss, values, batches) {
  size <- sqrt(mean(values^2))
  if (!loss$name %in% regression_losses) {
    if (batches > 1 && is_sorted_by_class(values)) report_fault(tracker, "sorted_classes", update)
  } else if (isTRUE(size > largest_target)) {
    mark_fault(tracker, "unscaled_targets", update, size)
  }
}

# Each class comes in one stretch. With a few examples of each, that could be chance.
is_sorted_by_class <- function(values) {
  runs <- rle(values)
  length(runs$values) > 1 && !anyDuplicated(runs$values) && stats::median(runs$lengths) >= 10
}

# `values` are targets in torch's order. This gives a number for each class or column.
best_constant <- function(loss, values) {
  if (loss$name %in% class_losses) {
    return(tabulate(values, loss$columns) / length(values))
  }
  # With few rows, a constant for each column would fit them too well.
  rows <- length(values) / loss$columns
  columns <- if (rows %% 1 == 0 && rows >= 30) loss$columns else 1
  apply(matrix(values, nrow = columns), 1, usual_losses[[loss$name]]$constant)
}

constant_loss <- function(loss, constant, values) {
  if (loss$name %in% class_losses) {
    # Neither a class that training lacks, nor one that the loss ignores.
    shares <- constant[values[values >= 1]]
    return(-mean(log(shares[shares > 0])))
  }
  mean(usual_losses[[loss$name]]$terms(rep_len(constant, length(values)), values))
}

# Recognising the loss -----------------------------------------------------------------------------

# What is known of the loss of a batch, or NULL if it is none of the usual ones: its `name`; whether
# it `is_mean`, and not a sum; whether it `is_broadcast`, which is NA if this batch can't tell; and
# the `output` and the `target` as matrices.
recognise_loss <- function(output, target, loss) {
  classes <- class_dimension(output, target)
  has_classes <- !is.null(classes)
  if (length(loss) != 1 || (!has_classes && length(output) != length(target))) {
    return(NULL)
  }
  x <- if (has_classes) as_last(output, classes) else matrix(output, shape_of(output)[[1]])
  y <- if (has_classes) one_hot(target, ncol(x)) else matrix(target, nrow(x))
  names <- if (has_classes) class_losses else setdiff(names(usual_losses), class_losses)
  found <- c(closest_loss(names, x, y, loss), is_broadcast = FALSE)
  if (would_broadcast(output, target)) {
    found <- paired_or_broadcast(found, x, y, loss)
  }
  if (found$error < loss_tolerance) c(found, list(output = x, target = y))
}

# While all outputs are alike, it hardly matters which target each is compared with.
paired_or_broadcast <- function(paired, x, y, loss) {
  count <- length(x)
  crossed <- if (count^2 <= most_outputs) {
    closest_loss(regression_losses, rep(x, count), rep(y, each = count), loss)
  }
  if (is.null(crossed) || max(paired$error, crossed$error) < loss_tolerance) {
    return(replace(paired, "is_broadcast", NA))
  }
  if (crossed$error < paired$error) c(crossed, is_broadcast = TRUE) else paired
}

# The `name` of the one among these that comes closest to `loss`, with its relative `error`.
closest_loss <- function(names, x, y, loss) {
  values <- vapply(usual_losses[names], FUN.VALUE = c(1, 1), function(candidate) {
    terms <- candidate$terms(x, y)
    c(mean(terms), sum(terms))
  })
  errors <- abs(values / as.vector(loss) - 1)
  errors[is.na(errors)] <- Inf
  at <- which.min(errors)
  list(name = names[[col(values)[[at]]]], is_mean = row(values)[[at]] == 1, error = errors[[at]])
}

# The dimension of the output that has a score for each class, or NULL. torch takes the second, and
# the loss of a sequence model often moves the last one there.
class_dimension <- function(output, target) {
  shape <- shape_of(output)
  fits <- function(at) {
    at > 1 && isTRUE(shape[at] > 1) && length(output) == shape[[at]] * length(target) &&
      all(target %in% seq_len(shape[[at]]))
  }
  Find(fits, c(2, length(shape)))
}

# One of the two is `[n]`, and the other `[n, 1]`.
would_broadcast <- function(output, target) {
  shapes <- list(shape_of(output), shape_of(target))
  count <- length(output)
  setequal(lengths(shapes), 1:2) && all(gather(shapes, 1) == count) && count > 1
}

# A matrix with this dimension of the array as its columns.
as_last <- function(x, at) matrix(aperm(x, c(seq_along(dim(x))[-at], at)), ncol = dim(x)[[at]])

one_hot <- function(classes, count) 1 * outer(as.vector(classes), seq_len(count), `==`)

# Faults -------------------------------------------------------------------------------------------

# What these functions give, by the names that last_operation() has for them.
output_ranges <- list(
  Sigmoid = c(0, 1), Softmax = c(0, 1), Tanh = c(-1, 1), Relu = c(0, Inf), Softplus = c(0, Inf)
)

# The numbers of the evidence, named for the faults. `operation` is the last that made the output.
batch_faults <- function(batch, operation) {
  takes_logits <- batch$name %in% c("cross_entropy", "binary_logits")
  c(
    broadcast_target = if (isTRUE(batch$is_broadcast)) nrow(batch$output),
    extra_activation = if (takes_logits && operation %in% names(output_ranges)) 1,
    missing_log_softmax = if (batch$name == "nll" && !are_log_probabilities(batch$output)) 1,
    unreachable_targets = if (batch$name %in% regression_losses) {
      unreachable_percent(batch$target, output_ranges[[operation]])
    }
  )
}

are_log_probabilities <- function(x) all(abs(log_sum_exp(x)) < 0.01)

# Noise may put a few targets just outside a range that is right for them.
least_unreachable <- 0.1

unreachable_percent <- function(target, range) {
  share <- if (!is.null(range)) mean(target < range[[1]] | target > range[[2]])
  if (isTRUE(share >= least_unreachable)) round(100 * share)
}
