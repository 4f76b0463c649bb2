# The rules for a training's losses. Each looks at all trainings at once, and gives new_findings().

# Of the series of so many trainings, `all` the losses and the `others`. Also the main loss on the
# `train` and on the `valid` data, with its course: a row for each training, which is all NA where
# there is any doubt which loss that is.
loss_curves <- function(series, count) {
  is_loss <- series$role == "loss"
  losses <- take(series, is_loss)
  is_train <- losses$phase %in% c(NA, "train")
  trained <- take(losses[c("training", "measure")], is_train)
  measure <- trained$measure[match(seq_len(count), trained$training)]
  measure[trained$training[trained$measure != measure[trained$training]]] <- NA
  measure[trained$training[trained$measure == "loss"]] <- "loss"
  measure[series$training[series$is_contest]] <- NA

  # Of those with enough points, the one with the fewest is of epochs, and has the least noise.
  ranked <- order(losses$phase %in% "test", losses$count < enough_points, losses$count)
  main <- function(is_phase) {
    is_main <- is_phase & losses$measure == measure[losses$training] & losses$count > 1
    rows <- ranked[which(is_main[ranked])]
    with_course(take(losses, rows[match(seq_len(count), losses$training[rows])]))
  }
  list(
    all = losses, others = take(series, !is_loss),
    train = main(is_train), valid = main(losses$phase %in% c("valid", "test"))
  )
}

# With fewer, a level can't be told from noise. A clear rise shows sooner.
enough_points <- 8
enough_for_a_rise <- 5

# As tfe_course_field in src/core/course.h.
course_names <- c(
  "finite", "stretches", "first_step", "last_step", "step_sum", "opening", "start", "end", "noise",
  "low", "low_at", "low_until", "later_low"
)

# Adds those fields, and the `levels` of each course.
with_course <- function(curves) {
  courses <- .Call(ffi_find_courses, curves$points)
  curves[course_names] <- courses$fields
  curves$levels <- courses$levels
  curves
}

# The curves for which a test holds.
where_true <- function(curves, holds) take(curves[names(curves) != "levels"], which(holds))

# A loss that comes back from a NaN has done no lasting harm.
find_non_finite_loss <- function(losses) {
  curves <- losses$all
  was_never_measured <- curves$phase %in% c("valid", "test") & is.na(curves$min)
  curves <- where_true(curves, !is.na(curves$non_finite_since) & !was_never_measured)
  evidence <- sprintf("%s has been NaN or infinite ever since.", quoted(curves$name))
  new_findings("non_finite", curves$name, curves$non_finite_since, evidence, curves)
}

find_divergence <- function(losses) {
  train <- losses$train
  can_tell <- train$finite >= enough_for_a_rise & train$min >= 0
  has_tripled <- train$end > 3 * train$low
  is_back_at_start <- train$end > 0.9 * train$start
  is_beyond_noise <- train$end - train$low > 5 * train$noise
  curves <- where_true(train, can_tell & has_tripled & is_back_at_start & is_beyond_noise)
  evidence <- sprintf(
    "%s has risen from %s to %s.", quoted(curves$name), rounded(curves$low), rounded(curves$end)
  )
  new_findings("diverging", curves$name, curves$low_until, evidence, curves)
}

find_overfitting <- function(losses) {
  train <- losses$train
  valid <- losses$valid
  can_tell <- pmin(train$finite, valid$finite) >= enough_points
  least_rise <- pmax(0.15 * abs(valid$low), 0.05 * abs(valid$start), 4 * valid$noise)
  has_risen <- valid$end - valid$low > least_rise & valid$low_at <= 0.75
  # The two may count different things, so they are compared by how far along they are.
  stretch <- 1 + round(valid$low_at * (train$stretches - 1))
  before <- train$levels[cbind(stretch, seq_along(stretch))]
  went_on_falling <- before - train$end > 0.1 * abs(before)

  valid$train_name <- train$name
  curves <- where_true(valid, can_tell & has_risen & went_on_falling)
  evidence <- sprintf(
    "%s has risen from %s to %s, while %s went on falling. Go back to the model of step %s.",
    quoted(curves$name), rounded(curves$min), rounded(curves$end), quoted(curves$train_name),
    format_step(curves$min_step)
  )
  new_findings("overfitting", curves$name, curves$min_step, evidence, curves)
}

find_no_learning <- function(losses) {
  train <- losses$train
  others <- losses$others
  # A few steps say enough only if each is an epoch.
  is_long <- counts_epochs(losses) | train$last_step >= 200
  is_rising_rate <- others$is_rate & others$last_change > 0
  is_warming_up <- train$training %in% others$training[which(is_rising_rate)]
  can_tell <- train$finite >= enough_points & is_long & !is_warming_up

  train$start <- pmax(train$start, train$opening)
  fall <- train$start - pmin(train$end, train$later_low + 2 * train$noise)
  is_flat <- fall < 0.03 * abs(train$start) & train$noise < 0.05 * abs(train$start)
  curves <- where_true(train, can_tell & is_flat)
  scores <- take(others, others$role == "score" & others$training %in% curves$training)
  curves <- take(curves, !curves$training %in% improved_trainings(scores))
  evidence <- sprintf(
    "%s began at %s, and is at %s by step %s.", quoted(curves$name), rounded(curves$start),
    rounded(curves$end), format_step(curves$last_step)
  )
  new_findings("not_learning", curves$name, curves$first_step, evidence, curves)
}

# Whether the steps of each training's loss are epochs: it is named so, or is logged with the
# validation loss, or comes from the callback for luz.
counts_epochs <- function(losses) {
  train <- losses$train
  steps <- c("finite", "first_step", "last_step", "step_sum")
  is_with_validation <- Reduce(`&`, Map(`==`, train[steps], losses$valid[steps])) %in% TRUE
  of_luz <- losses$others$training[losses$others$tag == "epoch_seconds"]
  is_luz_loss <- train$tag == "loss" & train$training %in% of_luz
  is_with_validation | grepl("epoch", train$tag) | is_luz_loss
}

# Those in which a score, such as an accuracy, has clearly risen.
improved_trainings <- function(scores) {
  scores <- with_course(scores)
  can_tell <- scores$count >= enough_for_a_rise & scores$finite == scores$count
  has_risen <- scores$end - scores$start > pmax(0.1 * abs(scores$end), 4 * scores$noise)
  scores$training[which(can_tell & has_risen)]
}
