# Tracing ------------------------------------------------------------------------------------------

# Tracing a module, and learning in which of its modules each operation ran. A trace does not say,
# so each call of a module leaves a mark in it at its start and at its end: a tensor that is made
# there and returned with the results.

# As parse_script() gives it, but each operation has the `scope` that "Scopes" below describes.
trace_module <- function(module, inputs) {
  check_input_order(names_or_blanks(inputs), names(formals(module$forward)))
  log <- new.env(parent = emptyenv())
  # Unless told otherwise, torch also runs the module in training mode.
  options <- list(strict = FALSE, respect_mode = FALSE)
  options <- options[names(options) %in% names(formals(torch::jit_trace))]
  traced <- without_side_effects(module, catch_failure(
    do.call(torch::jit_trace, c(list(marking_module(module, log)), unname(inputs), options)),
    error = function(error) {
      stop_tfevents(
        "argument", "Can't trace `x` on the example inputs in `...`.",
        sub("\n.*", "", conditionMessage(error)),
        "Pass tensors that its `forward()` takes, or none to log its modules alone."
      )
    }
  ))
  without_marks(read_script(traced), log$scopes)
}

# torch passes example inputs by position only.
check_input_order <- function(given, formals) {
  position <- match(given, formals)
  if (any(position != seq_along(given), na.rm = TRUE)) {
    stop_tfevents(
      "argument", "The example inputs in `...` must be in the order of the module's `forward()`.",
      sprintf("Pass %s.", enumerate(sprintf("`%s`", formals)))
    )
  }
}

# Holds the module as its `model`. Leaves in `log$scopes` the scope that begins at each mark.
marking_module <- function(module, log) {
  marks <- list()
  scope <- character()
  mark <- function(entered) {
    scope <<- entered
    marks <<- c(marks, torch::torch_zeros(1))
    log$scopes <- c(log$scopes, list(entered))
  }
  listener <- function(.place, .forward, ...) {
    list(...) # The modules that give its arguments run before it, not within it.
    outer <- scope
    mark(enter_scope(outer, .place$path, .place$classes[-1], call = length(marks)))
    output <- .forward(...)
    mark(outer)
    output
  }
  run <- function(...) {
    marks <<- log$scopes <- list()
    taps <- tap_modules(module, listener)
    on.exit(taps$remove())
    results <- tensors_in(module(...))
    c(results, marks)
  }
  # A method gets a new environment, whose parent is this one.
  marking <- torch::nn_module("marking", forward = function(...) run(...))()
  marking$model <- module
  marking
}

without_marks <- function(script, scopes) {
  operations <- script$operations
  is_result_list <- function(operation) identical(names(operation$outputs), script$outputs)
  last <- Position(is_result_list, operations, right = TRUE)
  results <- operations[[last]]$arguments
  marks <- utils::tail(results, length(scopes))
  operations[[last]]$arguments <- setdiff(results, marks)

  is_mark <- vapply(operations, function(operation) any(names(operation$outputs) %in% marks), TRUE)
  scopes <- c(list(character()), scopes)[cumsum(is_mark) + 1]
  script$operations <- Map(with_scope, operations, scopes)[!is_mark]
  script$is_marked <- TRUE
  script
}

# Parsing ------------------------------------------------------------------------------------------

# Reading a trace. torch gives it only as TorchScript text:
#
#   graph(%self : __torch__.net,
#         %x : Float(16, 4, strides=[4, 1], requires_grad=0, device=cpu)):
#     %dense : __torch__.nn_linear = prim::GetAttr[name="dense"](%self)
#     %weight : Tensor = prim::GetAttr[name="weight"](%dense)
#     %3 : NoneType = prim::Constant()
#     %4 : Float(16, 8, strides=[8, 1], ...) = aten::linear(%x, %weight, %3)
#     return (%4)

# Returns the `inputs` as parse_values() does, the `operations`, and the names of the `outputs`.
parse_script <- function(lines) {
  header_end <- grep("[)]:$", lines)[1]
  end <- grep("^  return [(]", lines)[1]
  if (is.na(header_end) || is.na(end) || !startsWith(lines[[1]], "graph(")) {
    stop_tfevents(
      "argument", "`x` has no traced `forward()` that can be read.",
      "Pass the whole result of `torch::jit_trace()`, or a module and example inputs."
    )
  }
  header <- paste(trimws(lines[seq_len(header_end)]), collapse = " ")
  body <- lines[seq_len(end - 1)][-seq_len(header_end)]
  # The blocks of a loop or a branch are indented further, and count as part of it.
  statements <- split(body, cumsum(grepl("^  (%| = )", body)))
  list(
    inputs = parse_values(gsub("^graph[(]|[)]:$", "", header)),
    operations = lapply(unname(statements), parse_operation),
    outputs = split_values(gsub("^  return [(]|[)]$", "", lines[[end]]))
  )
}

parse_operation <- function(lines) {
  pattern <- paste0(
    "^ *(.*?) = ", # outputs
    "([\\w.]+::\\w+)(?:\\[(.*)\\])?", # the op and its attribute
    "\\(((?:%.*?)?)\\)", # its arguments
    "(?:, scope: .*| # .*)?$"
  )
  parts <- regmatches(lines[[1]], regexec(pattern, lines[[1]], perl = TRUE))[[1]]
  if (length(parts) == 0) {
    stop_tfevents(
      "argument", sprintf("Can't read this operation of `x`: %s.", quoted(lines[[1]])),
      "Log the module without example inputs, which shows its modules alone."
    )
  }
  used_in_blocks <- unlist(regmatches(lines[-1], gregexpr("%[^ ,()]+", lines[-1])))
  list(
    outputs = parse_values(parts[[2]]), op = parts[[3]],
    attribute = gsub("\\\\(.)", "\\1", gsub('^\\w+="?|"$', "", parts[[4]])),
    arguments = split_values(parts[[5]]), captured = substring(used_in_blocks, 2)
  )
}

split_values <- function(text) strsplit(sub("^%", "", text), ", %", fixed = TRUE)[[1]]

# The types of the values, named by the values.
parse_values <- function(text) {
  values <- split_values(text)
  types <- sub("^.*? : ", "", values, perl = TRUE)
  names(types) <- sub(" : .*", "", values)
  types
}

# The extents in a type such as "Float(16, 4, strides=[4, 1])", or NULL if it does not give them.
type_shape <- function(type) {
  if (grepl("^\\w+[(].*[)]$", type)) {
    items <- strsplit(gsub("^\\w+[(]|(, )?\\w+=.*|[)]$", "", type), ", ")[[1]]
    as.double(replace(items, !grepl("^[0-9]+$", items), "-1"))
  }
}

is_module_type <- function(type) startsWith(type, "__torch__.")

read_script <- function(traced) {
  text <- catch_failure(utils::capture.output(print(traced$graph)), function(error) character())
  parse_script(readable_text(text))
}

# Scopes -------------------------------------------------------------------------------------------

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

box_label <- function(name, class) as_node_name(sprintf("%s (%s)", name, class))

# Without the characters that mean something in a graph.
as_node_name <- function(text) gsub("[/:^]", "_", readable_text(text))
