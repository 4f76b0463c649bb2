# The boxes of a traced graph. A scope is the calls of modules within which an operation ran,
# outermost first. It holds their labels, named by the modules' paths and the numbers of the calls,
# such as c("body#1" = "body (nn_sequential)", "body.0#2" = "0 (nn_linear)").
#
# Each call is a box of its own, or data would seem to leave a box and enter it again.

scope_paths <- function(scope) sub("#[0-9]+$", "", names_or_blanks(scope))

with_scope <- function(operation, scope) c(operation, list(scope = scope))

enter_scope <- function(scope, path, classes, call) {
  dotted <- readable_text(paste(path, collapse = "."))
  label <- box_label(name_within(scope, dotted), classes[[length(classes)]])
  c(scope, named(label, paste0(dotted, "#", call)))
}

# "0.weight" for "body.0.weight" in the scope of "body".
name_within <- function(scope, dotted) {
  prefix <- paste0(utils::tail(scope_paths(scope), 1), ".")
  is_inside <- length(scope) > 0 && startsWith(dotted, prefix)
  if (is_inside) substring(dotted, nchar(prefix) + 1) else dotted
}

# For a trace without marks. `owners` has for each operation, in order, the labels of the modules
# that lead to its parameters, named by their paths; or NULL if it takes none. Such an operation ran
# within whatever holds those before and after it.
infer_scopes <- function(owners) {
  known <- which(!vapply(owners, is.null, TRUE))
  bounds <- c(list(character()), owners[known], list(character()))
  previous <- character()
  lapply(seq_along(owners), function(i) {
    before <- findInterval(i, known) + 1
    owner <- owners[[i]] %||% common_start(bounds[before + 0:1])
    kept <- length(common_start(list(owner, named(previous, scope_paths(previous)))))
    entered <- owner[seq_along(owner) > kept]
    names(entered) <- paste0(names(entered), "#", i, recycle0 = TRUE)
    previous <<- c(previous[seq_len(kept)], entered)
    previous
  })
}

# The elements with which all the vectors begin, judged by their names.
common_start <- function(vectors) {
  Reduce(x = vectors, function(x, y) {
    shared <- seq_len(min(length(x), length(y)))
    x[shared[cumsum(names_or_blanks(x)[shared] != names_or_blanks(y)[shared]) == 0]]
  })
}
