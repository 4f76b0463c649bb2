# What the summaries of arrays and files share: shapes, repairs and batches.

most_in_batch <- 100000

# The extents of `x`, named by the one of `layouts` that has as many axes.
named_shape <- function(x, layouts, most_channels, arg) {
  shape <- shape_of(x)
  names(shape) <- unlist(layouts[lengths(layouts) == length(shape)])
  if (is.null(names(shape)) || any(shape == 0) || extent(shape, "channels") > most_channels) {
    stop_shape(
      arg, shape, vapply(layouts, paste, "", collapse = " x "),
      sprintf("No extent may be 0, and there can be 1 to %d channels.", most_channels)
    )
  }
  shape
}

# 1 for an axis that is not there.
extent <- function(shape, axes) prod(shape[names(shape) %in% axes])

stop_shape <- function(arg, shape, accepted, ...) {
  stop_tfevents(
    "argument", sprintf("`%s` has the shape %s.", arg, format_shape(shape)),
    sprintf("It must be an array with dimensions %s.", paste(accepted, collapse = ", or ")), ...
  )
}

# `subject` is one of those in `subjects()`.
check_samples <- function(count, subject) {
  if (count > limit("elements")) {
    stop_status("too_large", subject)
  }
}

check_batch <- function(size) {
  if (size > most_in_batch) {
    stop_tfevents(
      "limit", sprintf("The batch is beyond the limit of %s items.", format_count(most_in_batch)),
      "Log a sample of it."
    )
  }
}

# `converted` comes from r_with_repairs() in C. Returns its result.
warn_of_repairs <- function(converted, arg, range, cure) {
  values <- function(count) count_of(count, "value")
  if (converted$clamped + converted$missing > 0) {
    warn_tfevents(
      "clamped",
      if (converted$clamped > 0) {
        c(sprintf("Clamped %s of `%s` to %s.", values(converted$clamped), arg, range), cure)
      },
      if (converted$missing > 0) {
        sprintf("Logged %s of `%s` as 0 in place of NA or NaN.", values(converted$missing), arg)
      }
    )
  }
  converted$result
}

# A raw vector or a blob, as a list of the contents of files. `kind` names what `is_valid` accepts.
as_files <- function(x, is_valid, kind, arg) {
  files <- if (is.raw(x)) list(x) else unname(c(unclass(x)))
  check_batch(length(files))
  valid <- vapply(files, function(file) is.raw(file) && is_valid(file), TRUE)
  if (length(files) == 0 || !all(valid)) {
    element <- if (length(files) > 1) sprintf("[[%d]]", which.min(valid)) else ""
    stop_tfevents(
      "argument", sprintf("`%s%s` does not hold the bytes of a %s file.", arg, element, kind),
      'Read one with `readBin(path, "raw", file.size(path))`.'
    )
  }
  files
}

# With a tag for each file, each is a summary of its own.
batches_for <- function(files, tag) if (length(tag) > 1) lapply(files, list) else list(files)

# The strings of a tensor, as raw vectors.
stored_files <- function(payload, what) {
  files <- decode_tensor(payload, strings = "bytes")
  if (!is.list(files)) {
    stop_undecodable(what, "not a tensor of strings")
  }
  files
}
