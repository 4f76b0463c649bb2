# The rules for the harm that a training's losses show. Each looks at all trainings at once, and
# gives new_findings(). vignette("watching") states each rule.

# With fewer, a level can't be told from noise.
enough_points <- 5

# A loss within this part of its baseline is as good as no better.
least_gain <- 0.05

# A loss that falls by less than this part is flat.
least_fall <- 0.03

# Noise of more than this part could hide a useful fall.
most_noise <- 0.07

# A change of so many times the noise is seldom chance.
clear_change <- 4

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
  add_luz_facts(count, list(
    all = losses, others = take(series, !is_loss),
    train = main(is_train), valid = main(losses$phase %in% c("valid", "test"))
  ))
}

# The luz callback logs a baseline for each loss in the first epoch, and that of the training loss
# again once the fit `has_ended`.
add_luz_facts <- function(count, losses) {
  others <- losses$others[c("training", "part", "tag", "count", "last", "last_step")]
  logged <- function(part, tag) {
    rows <- which(others$tag == tag & others$part == part)
    take(others, rows[match(seq_len(count), others$training[rows])])
  }
  baseline <- logged("train", luz_tags[["baseline"]])
  change <- logged("train", luz_tags[["change"]])
  losses$train$baseline <- baseline$last
  losses$valid$baseline <- logged("valid", luz_tags[["baseline"]])$last
  losses$has_ended <- (baseline$count > 1 & baseline$last_step >= change$last_step) %in% TRUE
  losses$keeps_best <- !is.na(logged("train", luz_tags[["best"]])$last)
  losses$has_timed_epochs <- !is.na(logged("train", "epoch_seconds")$last)
  losses$is_wired <- !is.na(change$count)
  losses
}

# As tfe_course_field in src/core/course.h.
course_names <- c(
  "finite", "stretches", "step_sum", "opening", "start", "end", "noise", "low", "low_at",
  "low_until", "later_low"
)

# Adds those fields, and the `levels` of each course.
with_course <- function(curves) {
  courses <- .Call(ffi_find_courses, curves$points)
  curves[course_names] <- courses$fields
  curves$levels <- courses$levels
  # A long curve may have done all its falling within its first stretch.
  opening <- curves$opening - curves$noise * sqrt(curves$finite / curves$stretches)
  is_long <- which(curves$finite > curves$stretches)
  curves$start[is_long] <- pmax(curves$start, opening)[is_long]
  # The last three points of a short one are much of it.
  is_short <- which(curves$count < 2 * enough_points & is.finite(curves$last))
  curves$end[is_short] <- curves$last[is_short]
  curves
}

# The level of each course when it is so far `along`, from 0 to 1.
level_at <- function(curves, along) {
  stretch <- 1 + round(along * (curves$stretches - 1))
  curves$levels[cbind(stretch, seq_along(stretch))]
}

# The curves for which a test holds.
where_true <- function(curves, holds) take(curves[names(curves) != "levels"], which(holds))

# The first harm that the losses of each training show, other than overfitting.
find_harm <- function(losses) {
  first_findings(
    find_non_finite_loss(losses), find_divergence(losses), find_no_learning(losses),
    find_no_generalising(losses)
  )
}

# A loss that comes back from a NaN has done no lasting harm.
find_non_finite_loss <- function(losses) {
  curves <- losses$all
  was_never_measured <- curves$phase %in% c("valid", "test") & is.na(curves$min)
  curves <- where_true(curves, !is.na(curves$non_finite_since) & !was_never_measured)
  evidence <- sprintf("%s has been NaN or infinite ever since.", quoted(curves$name))
  new_findings("non_finite", curves$name, curves$non_finite_since, evidence, curves)
}

# What a model that has learnt nothing scores: its baseline, or else what it began with.
untrained_loss <- function(curves) ifelse(is.na(curves$baseline), curves$start, curves$baseline)

find_divergence <- function(losses) {
  train <- losses$train
  has_doubled <- train$min >= 0 & train$end > 2 * train$low
  has_lost_all <- train$end > 0.9 * pmin(train$start, train$baseline, na.rm = TRUE)
  matters <- is.na(train$baseline) | train$end - train$low > least_gain * train$baseline
  is_beyond_noise <- train$finite >= enough_points & train$end - train$low > 5 * train$noise
  never_came_back <- train$min_step == train$first_step & train$later_low > 2 * train$start
  is_real <- is_beyond_noise | never_came_back
  curves <- where_true(train, has_doubled & has_lost_all & matters & is_real)
  evidence <- sprintf(
    "%s has risen from %s to %s.", quoted(curves$name), rounded(curves$low), rounded(curves$end)
  )
  new_findings("diverging", curves$name, curves$low_until, evidence, curves)
}

find_no_learning <- function(losses) {
  train <- losses$train
  train$classes <- guessed_classes(losses)
  train$baseline <- ifelse(is.na(train$baseline), log(train$classes), train$baseline)
  is_at_baseline <- train$end > (1 - least_gain) * train$baseline
  leeway <- pmin(train$noise, least_gain * train$baseline)
  has_levelled <- level_at(train, 0.5) - train$end < least_fall * train$baseline + leeway
  is_stuck <- ifelse(is.na(train$baseline), never_fell(losses), is_at_baseline & has_levelled)
  curves <- where_true(train, (losses$has_ended & is_at_baseline) | (had_time(losses) & is_stuck))

  comparison <- ifelse(
    is.na(curves$classes),
    sprintf("The best constant output would give %s.", rounded(curves$baseline)),
    sprintf("A cross entropy gives that for guessing among %.0f classes.", curves$classes)
  )
  began <- sprintf("It began at %s.", rounded(curves$start))
  evidence <- sprintf(
    "%s is at %s by step %s. %s", quoted(curves$name), rounded(curves$end),
    format_step(curves$last_step), ifelse(is.na(curves$baseline), began, comparison)
  )
  new_findings("not_learning", curves$name, curves$first_step, evidence, curves)
}

# Whether the training loss could be expected to fall by now. A few steps say enough only if each
# is an epoch.
had_time <- function(losses) {
  train <- losses$train
  others <- losses$others
  is_long <- counts_epochs(losses) | train$last_step >= 200
  is_rising_rate <- others$is_rate & others$last_change > 0
  is_warming_up <- train$training %in% others$training[which(is_rising_rate)]
  train$finite >= enough_points & is_long & !is_warming_up
}

# Whether the steps of each training's loss are epochs: it is named so, or is logged with the
# validation loss, or comes from a callback of ours.
counts_epochs <- function(losses) {
  train <- losses$train
  steps <- c("finite", "first_step", "last_step", "step_sum")
  is_with_validation <- Reduce(`&`, Map(`==`, train[steps], losses$valid[steps])) %in% TRUE
  is_with_validation | grepl("epoch", train$tag) | (train$tag == "loss" & losses$has_timed_epochs)
}

# Whether each training loss is flat from its start, and no other metric has clearly improved.
never_fell <- function(losses) {
  train <- losses$train
  fall <- train$start - pmin(train$end, train$later_low + 2 * train$noise)
  size <- abs(train$start)
  is_flat <- fall < least_fall * size + train$noise & train$noise < most_noise * size

  others <- losses$others
  scores <- take(others, others$role == "score" & others$training %in% which(is_flat))
  risen <- which(has_risen(with_course(scores)))
  improving <- c(which(has_fallen(losses$valid)), scores$training[risen])
  is_flat & !train$training %in% improving
}

has_fallen <- function(curves) {
  least <- least_fall * abs(curves$start) + clear_change * curves$noise
  curves$finite >= enough_points & curves$start - curves$end > least
}

has_risen <- function(curves) {
  can_tell <- curves$count >= enough_points & curves$finite == curves$count
  can_tell & curves$end - curves$start > pmax(0.1 * abs(curves$end), clear_change * curves$noise)
}

# Guessing among k classes gives a cross entropy of log(k). Where a log has no baseline, this is the
# k that its loss ends at, or NA. A regression may end there too, so there must be a second sign: an
# accuracy of about 1 / k, or else a fall to it at once from far above, as after a blow-up.
guessed_classes <- function(losses) {
  train <- losses$train
  classes <- round(exp(train$end))
  is_near <- classes >= 2 & abs(train$end / log(classes) - 1) < least_gain

  scores <- take(losses$others[c("training", "measure", "last")], losses$others$role == "score")
  is_accuracy <- grepl(whole_words("acc|accuracy"), scores$measure, perl = TRUE)
  accuracy <- scores$last[is_accuracy][match(train$training, scores$training[is_accuracy])]
  blew_up <- train$start > 5 * train$end & train$levels[2, ] < 1.5 * train$end &
    classes <= 10 & train$finite == train$stretches & !train$training %in% scores$training
  is_classifier <- train$measure == "loss" & (accuracy < 1.3 / classes | blew_up)
  ifelse(is.na(train$baseline) & is_near & is_classifier, classes, NA)
}

find_no_generalising <- function(losses) {
  train <- losses$train
  valid <- losses$valid
  has_learnt <- train$end < 0.8 * untrained_loss(train) & train$min >= 0
  chance <- ifelse(is.na(valid$baseline), train$start, valid$baseline)
  was_never_good <- valid$low > (1 - least_gain) * chance
  never_improved <- valid$finite >= enough_points & valid$low > (1 - least_gain) * valid$start

  valid[c("train_name", "train_end")] <- train[c("name", "end")]
  curves <- where_true(valid, has_learnt & was_never_good & (never_improved | losses$has_ended))
  evidence <- sprintf(
    "%s has stayed at about %s or more, while %s fell to %s.",
    quoted(curves$name), rounded(curves$low), quoted(curves$train_name), rounded(curves$train_end)
  )
  new_findings("not_generalising", curves$name, curves$first_step, evidence, curves)
}

find_overfitting <- function(losses) {
  train <- losses$train
  valid <- losses$valid
  can_tell <- pmin(train$finite, valid$finite) >= enough_points & !losses$keeps_best
  rise <- valid$end - valid$low
  is_large <- rise > pmax(0.15 * abs(valid$low), 0.05 * abs(valid$start))
  undoes_gain <- rise > pmax((valid$baseline - valid$low) / 3, least_gain * valid$baseline)
  is_worse <- (is_large | undoes_gain) & rise > clear_change * valid$noise & valid$low_at <= 0.75
  # The two may count different things, so they are compared by how far along they are.
  before <- level_at(train, valid$low_at)
  went_on_falling <- before - train$end > 0.1 * abs(before)

  valid$train_name <- train$name
  curves <- where_true(valid, can_tell & is_worse & went_on_falling)
  evidence <- sprintf(
    "%s has risen from %s to %s, while %s went on falling. Go back to the model of step %s.",
    quoted(curves$name), rounded(curves$min), rounded(curves$end), quoted(curves$train_name),
    format_step(curves$min_step)
  )
  new_findings("overfitting", curves$name, curves$min_step, evidence, curves)
}

# Hard data may leave much of the loss, so a fit that `lags` is a finding only with a cause. Each
# column has a row for each training.
describe_pace <- function(losses) {
  train <- losses$train
  lags <- function(curves) (losses$has_ended & curves$end > curves$baseline / 2) %in% TRUE
  list(
    lags = lags(train),
    valid_lags = lags(losses$valid),
    started_badly = (level_at(train, 0.2) > train$baseline) %in% TRUE,
    is_falling = (level_at(train, 0.5) - train$end > (train$start - train$end) / 4) %in% TRUE,
    end = train$end, baseline = train$baseline,
    valid_end = losses$valid$end, valid_baseline = losses$valid$baseline
  )
}
