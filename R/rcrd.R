# Summaries and events are rcrds, as vctrs calls a vector that is stored as a list of fields of one
# length. A field is a vector or another rcrd. With that layout, vctrs::field(), tibble and dplyr
# work on them. The methods here make them work the same whether or not vctrs is loaded.

new_rcrd <- function(fields, class) {
  class(fields) <- c(class, "tfevents_record", "vctrs_rcrd", "vctrs_vctr")
  fields
}

field <- function(x, name) .subset2(x, name)

with_fields <- function(x, ...) {
  fields <- unclass(x)
  fields[names(list(...))] <- list(...)
  like_rcrd(fields, x)
}

like_rcrd <- function(fields, x) {
  attr(fields, "package") <- attr(x, "package")
  class(fields) <- oldClass(x)
  fields
}

# Reading a saved rcrd that has this attribute loads the package, and with it these methods.
with_package <- function(x) {
  attr(x, "package") <- topenv()
  x
}

check_rcrd <- function(x) {
  if (!is.list(x) || is.null(names(unclass(x)))) {
    stop_corrupt_rcrd("metadata")
  }
  sizes <- vapply(unclass(x), length, 1L)
  if (any(sizes != max(sizes))) {
    stop_corrupt_rcrd(names(which.min(sizes)))
  }
}

check_same_rcrd <- function(x, other, arg) {
  if (!inherits(other, "tfevents_record") || !identical(names(unclass(x)), names(unclass(other)))) {
    stop_argument(arg, describe(x), other)
  }
}

#' @export
length.tfevents_record <- function(x) length(.subset2(x, 1))

#' @export
names.tfevents_record <- function(x) NULL

#' @export
`names<-.tfevents_record` <- function(x, value) x

#' @export
`[.tfevents_record` <- function(x, i, ...) {
  if (missing(i)) x else like_rcrd(take(unclass(x), i), x)
}

#' @export
`[[.tfevents_record` <- function(x, i, ...) {
  check_number(i, 1, length(x))
  x[i]
}

#' @export
`[<-.tfevents_record` <- function(x, i, value) {
  check_same_rcrd(x, value, "value")
  i <- if (missing(i)) seq_along(x) else i
  like_rcrd(Map(`[<-`, unclass(x), list(i), unclass(value)), x)
}

#' @export
`[[<-.tfevents_record` <- function(x, i, value) {
  x[i] <- value
  x
}

#' @export
`$.tfevents_record` <- function(x, name) unclass(x)[[name, exact = FALSE]]

#' @export
`$<-.tfevents_record` <- function(x, name, value) { # nolint: object_name.
  fields <- unclass(x)
  fields[[name]] <- value
  like_rcrd(fields, x)
}

#' @method lengths tfevents_record
#' @export
lengths.tfevents_record <- function(x, use.names = TRUE) { # nolint: object_name.
  rep.int(1L, length(x))
}

#' @export
`length<-.tfevents_record` <- function(x, value) x[seq_len(value)]

#' @export
c.tfevents_record <- function(...) {
  parts <- Filter(Negate(is.null), unname(list(...)))
  for (part in parts) {
    check_same_rcrd(parts[[1]], part, "...")
  }
  fields <- sapply(names(unclass(parts[[1]])), simplify = FALSE, function(name) {
    do.call(c, lapply(parts, field, name))
  })
  joined <- like_rcrd(fields, parts[[1]])
  class(joined) <- Reduce(intersect, lapply(parts, oldClass))
  joined
}

#' @export
rep.tfevents_record <- function(x, ...) x[rep(seq_along(x), ...)]

#' @export
as.list.tfevents_record <- function(x, ...) lapply(seq_along(x), function(i) x[[i]])

#' @export
duplicated.tfevents_record <- function(x, ...) duplicated(as.list(x), ...)

#' @export
anyDuplicated.tfevents_record <- function(x, ...) anyDuplicated(as.list(x), ...)

#' @export
unique.tfevents_record <- function(x, ...) x[!duplicated(x, ...)]

#' @export
is.na.tfevents_record <- function(x) is.na(.subset2(x, 1))

#' @export
anyNA.tfevents_record <- function(x, recursive = FALSE) any(is.na(x))

#' @export
as.character.tfevents_record <- function(x, ...) format(x)

#' @export
as.data.frame.tfevents_record <- function(x, ..., nm = label(substitute(x))) {
  new_data_frame(named(list(x), nm))
}

#' @export
format.tfevents_record <- function(x, ...) sprintf("<%s>", .subset2(x, 1))

#' @export
print.tfevents_record <- function(x, ...) {
  cat(sprintf("<%s[%s]>\n", class(x)[[1]], length(x)))
  if (length(x) > 0) {
    print(format(x), quote = FALSE)
  }
  invisible(x)
}

#' @exportS3Method utils::str
str.tfevents_record <- function(object, ...) {
  first <- format(object[seq_len(min(3, length(object)))])
  more <- if (length(object) > 3) "..."
  cat(sprintf(" %s [1:%s]", class(object)[[1]], length(object)), first, more, "\n")
}

# vctrs would refuse to join rcrds that differ in that `package`, or in their steps' type.

#' @rawNamespace S3method(vctrs::vec_ptype2, tfevents_event.tfevents_event,
#'   common_rcrd)
#' @rawNamespace S3method(vctrs::vec_ptype2, tfevents_summary.tfevents_summary,
#'   common_rcrd)
#' @rawNamespace S3method(vctrs::vec_ptype2, tfevents_summary_values.tfevents_summary_values,
#'   common_rcrd)
common_rcrd <- function(x, y, ...) c(x[0], y[0])

#' @rawNamespace S3method(vctrs::vec_cast, tfevents_event.tfevents_event,
#'   cast_rcrd)
#' @rawNamespace S3method(vctrs::vec_cast, tfevents_summary.tfevents_summary,
#'   cast_rcrd)
#' @rawNamespace S3method(vctrs::vec_cast, tfevents_summary_values.tfevents_summary_values,
#'   cast_rcrd)
cast_rcrd <- function(x, to, ...) c(to[0], x)
