# brulee keeps one loss: that of its validation set, if it has one. As in its own plot, the first is
# that of epoch 0, before any training.
#' @export
model_histories.brulee_mlp <- function(model) {
  set <- if (model$parameters$validation > 0) "valid" else "train"
  as_histories(named(list(list(loss = model$loss)), set), seq_along(model$loss) - 1)
}

#' @export
model_histories.brulee_linear_reg <- model_histories.brulee_mlp

#' @export
model_histories.brulee_logistic_reg <- model_histories.brulee_mlp

#' @export
model_histories.brulee_multinomial_reg <- model_histories.brulee_mlp

#' @export
model_histories.brulee_resnet <- model_histories.brulee_mlp

#' @export
model_histories.brulee_auto_int <- model_histories.brulee_mlp

#' @export
model_histories.brulee_saint <- model_histories.brulee_mlp

#' @export
model_histories.brulee_rln <- model_histories.brulee_mlp
