#' @section Conditions:
#' Every error has the class `tfevents_error`, and one of these:
#'
#' | Class | Cause |
#' |---|---|
#' | `tfevents_error_argument` | An argument or a logged value that cannot be used |
#' | `tfevents_error_encoding` | Text that cannot be converted to UTF-8 |
#' | `tfevents_error_limit` | Something beyond the limits in `vignette("guarantees")` |
#' | `tfevents_error_io` | The system refused to read or write |
#' | `tfevents_error_decode` | A stored value that cannot be decoded |
#' | `tfevents_error_missing` | A package or program that is not installed |
#' | `tfevents_error_launch` | TensorBoard did not start |
#'
#' Warnings have the class `tfevents_warning`, and messages `tfevents_message`.
#' @keywords internal
#' @useDynLib tfevents, .registration = TRUE
"_PACKAGE"

# All the state that R holds. The open files belong to the C core.
the <- new.env(parent = emptyenv())
the$logdir <- NULL
the$logdirs <- new.env(parent = emptyenv())
the$trial <- NULL
the$tensorboards <- list()
the$hidden_runs <- character()

.onUnload <- function(libpath) {
  .Call(ffi_shut_down)
  library.dynam.unload("tfevents", libpath)
}

`%||%` <- function(x, y) if (is.null(x)) y else x

now <- function() as.double(Sys.time())

# As interactive(), but tests can replace it.
is_interactive <- function() interactive()

names_or_blanks <- function(x) names(x) %||% character(length(x))

shape_of <- function(x) unname(dim(x) %||% length(x))

# Unlike data.frame(), this neither checks nor copies its columns.
new_data_frame <- function(columns, class = NULL) {
  rows <- if (length(columns) > 0) length(columns[[1]]) else 0L
  structure(columns, class = c(class, "data.frame"), row.names = .set_row_names(rows))
}

# Some rows of a table that is a plain list of columns.
take <- function(columns, rows) lapply(columns, `[`, rows)
