# The hyperparameters of a luz fit: those of its module, its optimizers and its callbacks.

log_fit_hparams <- function(fit) {
  ctx <- fit$ctx
  own <- if (is.list(fit$options$hparams)) fit$options$hparams
  given <- c(ctx$hparams, ctx$opt_hparams, own)
  loader <- ctx$train_data
  found <- list(
    optimizer = one_or_list(lapply(ctx$optimizers, function(optimizer) class(optimizer)[[1]])),
    batch_size = loader$batch_sampler$batch_size %||% loader$batch_size,
    epochs = ctx$max_epochs
  )
  found <- c(
    default_arguments(fit$tracker$frame$module, ctx$hparams), found[lengths(found) > 0],
    concatenate(lapply(ctx$callbacks, callback_hparams))
  )
  track_hparams(fit$tracker, c(given, found[!names(found) %in% names(given)]), own)
}

# Those of the module that were not `given`. To run code might change the training, so a default
# that is more than a constant stays as it is written.
default_arguments <- function(module, given) {
  if (!is.function(module)) {
    return(NULL)
  }
  matched <- match.call(module, as.call(c(quote(module), lapply(given, function(x) TRUE))))
  defaults <- as.list(formals(module))
  defaults <- defaults[!names(defaults) %in% names(matched)]
  lapply(Filter(function(x) !rlang::is_missing(x), defaults), function(default) {
    is_constant <- all(all.names(default) %in% c("c", "list", "(", "-", "+", "*", "/", "^", ":"))
    if (is_constant) catch_failure(eval(default, baseenv()), error = \(error) default) else default
  })
}

# The settings of those of luz's callbacks that change the training.
callback_hparams <- function(callback) {
  fields <- function(...) Filter(length, mget(c(...), callback, ifnotfound = list(NULL)))
  if (inherits(callback, "lr_scheduler_callback")) {
    made_with <- environment(callback$lr_scheduler_fn)
    arguments <- eval(quote(list(...)), made_with)
    settings <- c(arguments, call_on = made_with$call_on, fields("opt_name"))
    list(scheduler = class(made_with$lr_scheduler)[[1]], scheduler = settings)
  } else if (inherits(callback, "early_stopping_callback")) {
    list(early_stopping = fields("monitor", "mode", "min_delta", "patience", "baseline"))
  } else if (inherits(callback, "keep_best_model_callback")) {
    list(keep_best_model = fields("monitor", "mode", "min_delta"))
  } else if (inherits(callback, "mixup_callback")) {
    list(mixup = fields("alpha"))
  } else if (inherits(callback, "mixed_precision_callback")) {
    list(mixed_precision = TRUE)
  } else if (length(fields("max_norm", "norm_type")) == 2) { # It has no class of its own.
    list(gradient_clip = fields("max_norm", "norm_type"))
  }
}
