# Vectors ------------------------------------------------------------------------------------------

`%||%` <- function(x, y) if (is.null(x)) y else x

unless_na <- function(x) if (!is_absent(x)) x

names_or_blanks <- function(x) names(x) %||% character(length(x))

shape_of <- function(x) if (is.null(dim(x))) length(x) else as.vector(dim(x))

named <- function(x, names) {
  names(x) <- names
  x
}

# One list of the elements of several.
concatenate <- function(lists) do.call(c, c(list(list()), unname(lists)))

gather <- function(values, member) unlist(lapply(values, `[[`, member), use.names = FALSE)

recycle <- function(x, size) if (length(x) == size) x else x[rep.int(1L, size)]

one_or_list <- function(values) if (length(values) == 1) values[[1]] else values

differs_from_previous <- function(x) c(rep_len(TRUE, min(1, length(x))), x[-1] != x[-length(x)])

# For each element, the position of the last one before it with the same id, or NA.
previous_of <- function(ids) {
  rows <- order(ids, method = "radix")
  before <- c(NA, rows)[seq_along(rows)]
  replace(rows, rows, replace(before, !(ids[before] == ids[rows]) %in% TRUE, NA))
}

# The `min` or `max` of the values in each of the groups from 1 to `count`, or NA.
extremes <- function(values, groups, which, count = max(0, groups)) {
  rows <- order(values, decreasing = identical(which, max), method = "radix")
  values[rows[match(seq_len(count), groups[rows])]]
}

# Doubles of whatever is_numbers() accepts, with no copy if they are that already.
as_doubles <- function(x) if (is.double(x) && !is.object(x)) x else .Call(ffi_as_doubles, x)

# The distinct names in the same order in any locale, with their numbers by size: "seed2" before
# "seed10", and "lr=1e-05" before "lr=0.05" before "lr=0.1". "body.1.10.bias" has no decimal.
sort_names <- function(names) {
  names <- unique(names)
  decimal <- "(?<==)-?[0-9]+(?:[.][0-9]+)?|(?<![0-9][.])[0-9]++[.][0-9]++(?![.])"
  number <- sprintf("((?:%s|[0-9]+)(?:e[-+][0-9]+)?)", decimal)
  marked <- gsub(number, "\n\\1\n", chartr("\n", " ", names), perl = TRUE)
  pieces <- strsplit(marked, "\n", fixed = TRUE)
  owner <- factor(rep(seq_along(names), lengths(pieces)), seq_along(names))
  is_number <- sequence(lengths(pieces)) %% 2 == 0
  pieces <- as.character(unlist(pieces))
  numbers <- as.double(pieces[is_number])
  pieces[is_number] <- sprintf("%010d", match(numbers, sort(numbers)))
  keys <- vapply(split(pieces, owner), paste, "", collapse = "", USE.NAMES = FALSE)
  names[order(keys, names, method = "radix")]
}

# At most so many elements, with the first and the last among them.
spread_evenly <- function(x, most) x[unique(round(seq(1, length(x), length.out = most)))]

# Predicates ---------------------------------------------------------------------------------------

is_string <- function(x) is.character(x) && length(x) == 1 && !is.na(x)

is_number <- function(x) is.numeric(x) && length(x) == 1 && !is.object(x) && is.finite(x)

# What C can read as numbers: not factors or dates, nor an object that only claims to be numeric.
is_numbers <- function(x) is.atomic(x) && (is.numeric(x) || is.logical(x))

is_plain_list <- function(x) is.list(x) && !is.object(x)

is_named_list <- function(x) is.list(x) && (length(x) == 0 || !is.null(names(x)))

# NULL or one NA: the two ways in which an argument says "none".
is_absent <- function(x) is.null(x) || (is.atomic(x) && length(x) == 1 && is.na(x))

has_full_names <- function(x) {
  names <- if (is.atomic(x)) names(x)
  length(names) > 0 && !anyNA(names) && all(nzchar(names))
}

is_tensor <- function(x) inherits(x, "torch_tensor")

# Whether all the numbers are finite, and stay so in 32 bits.
fits_float32 <- function(x) isTRUE(max(-min(x, 0), x) < 3.4e38)

# Tables -------------------------------------------------------------------------------------------

# Inside the package, a table is a plain list of columns.

# Unlike data.frame(), this neither checks nor copies its columns.
new_data_frame <- function(columns, class = NULL) {
  rows <- if (length(columns) > 0) length(columns[[1]]) else 0L
  structure(columns, class = c(class, "data.frame"), row.names = .set_row_names(rows))
}

take <- function(columns, rows) lapply(columns, `[`, rows)

# replace(), without its copy when there is nothing to replace.
fill <- function(x, rows, values) if (length(rows) > 0) replace(x, rows, values) else x

split_rows <- function(columns, groups) {
  lapply(split(seq_along(groups), groups), take, columns = columns)
}

# The rows of one or more tables, one after another.
bind_tables <- function(tables) {
  if (length(tables) == 1) tables[[1]] else do.call(Map, c(list(c), unname(tables)))
}

# Numbers the distinct rows, in order of appearance.
row_ids <- function(columns, count = length(columns[[1]])) {
  ids <- rep.int(1L, count)
  for (column in columns) {
    values <- match(column, column)
    rows <- order(ids, values, method = "radix")
    ids[rows] <- cumsum(differs_from_previous(ids[rows]) | differs_from_previous(values[rows]))
  }
  match(ids, unique(ids))
}

# For columns that users name, beside those that we do.
avoid_names <- function(names, taken, prefix) {
  for (i in which(names %in% taken)) {
    while (names[[i]] %in% c(taken, names[-i])) {
      names[[i]] <- paste0(prefix, names[[i]])
    }
  }
  names
}

# The session --------------------------------------------------------------------------------------

# The R session: its clock, and the state that logging must leave as it was, even where it runs a
# plot or the user's own code.

now <- function() as.double(Sys.time())

# As interactive(), but tests can replace it.
is_interactive <- function() interactive()

# Closes the devices that the code opens, and returns to the one that was current.
keeping_devices <- function(code) {
  before <- grDevices::dev.list()
  current <- grDevices::dev.cur()
  on.exit({
    for (device in setdiff(grDevices::dev.list(), before)) {
      grDevices::dev.off(device)
    }
    if (current %in% grDevices::dev.list()) {
      grDevices::dev.set(current)
    }
  })
  code
}

keeping_random_seed <- function(code) {
  global <- globalenv()
  seed <- global[[".Random.seed"]]
  on.exit(
    if (!is.null(seed)) {
      global[[".Random.seed"]] <- seed
    } else if (!is.null(global[[".Random.seed"]])) {
      rm(".Random.seed", envir = global)
    }
  )
  code
}

# NaN is a value.
is_missing <- function(values) is.na(values) & !is.nan(values)

# Has scripts find these functions in place of those of base R, while packages still find the
# originals. Returns a function that ends this. Autoloads comes just before base in search().
mask_base <- function(functions, place = .AutoloadEnv) {
  added <- functions[!names(functions) %in% names(place)]
  list2env(added, place)
  function() rm(list = intersect(names(added), names(place)), envir = place)
}

# The call stack -----------------------------------------------------------------------------------

# The innermost frame of any of these functions, or NULL.
last_frame_of <- function(functions) {
  for (i in rev(seq_len(sys.nframe()))) {
    running <- sys.function(i)
    if (any(vapply(functions, identical, TRUE, running))) {
      return(sys.frame(i))
    }
  }
}

# Has `handler()` called when the frame ends, before the handlers that it has already.
at_exit_of <- function(frame, handler) {
  do.call(on.exit, list(as.call(list(handler)), add = TRUE, after = FALSE), envir = frame)
}

# Has `handler()` called if the last of the frames is left by a jump that leaves all the others too.
on_jump_through <- function(frames, handler) {
  if (length(frames) == 0) {
    return(handler())
  }
  last <- length(frames)
  at_exit_of(frames[[last]], function() {
    # A function that is left by a jump has no value.
    if (identical(returnValue(handler), handler)) on_jump_through(frames[-last], handler)
  })
}

# The numbers of the frames that the code of `frame` has opened, down to the caller's.
frames_within <- function(frame) {
  is_frame <- vapply(sys.frames(), identical, TRUE, frame) & !identical(frame, globalenv())
  frames <- seq_len(sys.parent())
  frames[frames > match(TRUE, is_frame, nomatch = 0)]
}

# For a handler of the package: the same, without the handler's own.
signalling_frames <- function(frame) {
  frames <- frames_within(frame)
  package <- topenv()
  while (length(frames) > 0 && identical(topenv(sys.frame(max(frames))), package)) {
    frames <- frames[-length(frames)]
  }
  frames
}

is_running <- function(frame) any(vapply(sys.frames(), identical, TRUE, frame))

# Has `handler` called with each condition, as if the rest of the code of `frame` ran in
# withCallingHandlers(). Returns a function that ends this. See src/ffi/handlers.c.
handle_in <- function(frame, handler) {
  handlers_of <- function(i) {
    running <- sys.function(i)
    sets_some <- identical(running, tryCatch) || identical(running, withCallingHandlers)
    if (sets_some) length(sys.frame(i)$classes) else 0
  }
  count <- function(frames) sum(vapply(frames, handlers_of, 1))
  # Ours needs another to stand beside, so there is one for a class that is never signalled.
  if (!.Call(ffi_has_handlers) && count(seq_len(sys.nframe())) == 0) {
    if (!"tfevents_anchor" %in% names(globalCallingHandlers())) {
      globalCallingHandlers(tfevents_anchor = identity)
    }
  }
  inner <- count(frames_within(frame))
  place <- withCallingHandlers(.Call(ffi_lower_handler, inner), condition = handler)
  function() .Call(ffi_drop_handler, place)
}

# source() and knitr evaluate one expression at a time, and an exit handler set in their target
# environment would run straight after the line that set it.
exit_frame <- function(env) {
  knit <- if (isNamespaceLoaded("knitr") && identical(env, knitr::knit_global())) knitr::knit
  frames <- sys.frames()
  for (i in rev(seq_along(frames))) {
    caller <- sys.function(i)
    # eval() has a frame in its target too; any other is the function that `env` belongs to.
    if (identical(frames[[i]], env) && !is.primitive(caller)) {
      break
    }
    sources <- identical(caller, source) || identical(caller, sys.source)
    if (identical(caller, knit) || (sources && identical(frames[[i]]$envir, env))) {
      return(frames[[i]])
    }
  }
  env
}

# The innermost call that entered the package from outside it, or NULL.
users_call <- function() {
  package <- topenv()
  parents <- sys.parents()
  home_of <- function(frame) environment(sys.function(frame)) %||% .BaseNamespaceEnv
  is_called_by_package <- function(frame) {
    caller <- parents[[frame]]
    if (caller == 0 || caller >= frame) {
      # A frame is its own parent if the caller has none: here, if C calls back.
      return(identical(do.call(parent.frame, list(), envir = sys.frame(frame)), package))
    }
    home <- topenv(home_of(caller))
    identical(home, package) || (identical(home, .BaseNamespaceEnv) && is_called_by_package(caller))
  }
  for (frame in rev(seq_along(parents))) {
    if (identical(home_of(frame), package) && !is_called_by_package(frame)) {
      call <- sys.call(frame)
      generic <- sys.frame(frame)$.Generic
      if (is_string(generic)) {
        call[[1]] <- as.name(generic)
      }
      return(call)
    }
  }
}
