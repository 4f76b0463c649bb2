# The data flow of a traced module or function. torch gives it only as TorchScript text:
#
#   graph(%self : __torch__.net,
#         %x : Float(16, 4, strides=[4, 1], requires_grad=0, device=cpu)):
#     %dense : __torch__.nn_linear = prim::GetAttr[name="dense"](%self)
#     %weight : Tensor = prim::GetAttr[name="weight"](%dense)
#     %3 : NoneType = prim::Constant()
#     %4 : Float(16, 8, strides=[8, 1], ...) = aten::linear(%x, %weight, %3)
#     return (%4)

trace_module <- function(module, inputs) {
  check_input_order(names_or_blanks(inputs), names(formals(module$forward)))
  # Unless told otherwise, torch also runs the module in training mode.
  options <- list(strict = FALSE, respect_mode = FALSE)
  options <- options[names(options) %in% names(formals(torch::jit_trace))]
  without_side_effects(module, tryCatch(
    do.call(torch::jit_trace, c(list(module), unname(inputs), options)),
    error = function(error) {
      stop_tfevents(
        "argument", "Can't trace `x` on the example inputs in `...`.",
        sub("\n.*", "", conditionMessage(error)),
        "Pass tensors that its `forward()` takes, or none to log its modules alone."
      )
    }
  ))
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

traced_nodes <- function(traced) {
  module <- if (inherits(traced, "nn_module")) traced
  text <- tryCatch(utils::capture.output(print(traced$graph)), error = function(error) character())
  script_nodes(parse_script(readable_text(text)), module)
}

# Reading the text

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

# Making nodes of it. Only tensors are drawn: constants become a note on the operation that takes
# them, and a list stands for its elements. So each value of the script is known by:
# - `sources`: the outputs of the nodes that it comes from;
# - `text`: how to show it among an operation's arguments;
# - `boxes`: the modules that it belongs to, if it is a module or a parameter;
# - `path`: for a module, the names that lead to it.

script_nodes <- function(script, module = NULL) {
  graph <- new.env(parent = emptyenv())
  graph$nodes <- list()
  graph$fetched <- list()
  graph$values <- new.env(parent = emptyenv())
  graph$uses <- new.env(parent = emptyenv())
  graph$parameters <- module$parameters
  graph$buffers <- module$buffers

  for (name in names(script$inputs)) {
    if (is_module_type(script$inputs[[name]])) {
      graph$values[[name]] <- list(text = "self", path = character())
    } else {
      add_node(graph, "input", "Input", outputs = script$inputs[name])
    }
  }
  for (operation in script$operations) {
    add_operation(graph, operation)
  }
  for (source in gather(mget(script$outputs, graph$values), "sources")) {
    add_node(graph, "output", "Output", source)
  }
  graph$nodes
}

add_operation <- function(graph, operation) {
  arguments <- mget(operation$arguments, graph$values, ifnotfound = list(NULL))
  captured <- mget(operation$captured, graph$values, ifnotfound = list(NULL))
  sources <- unique(gather(c(arguments, captured), "sources"))
  boxes <- unique(gather(arguments, "boxes"))
  text <- paste(gather(arguments, "text"), collapse = ", ")
  op <- operation$op
  result <- names(operation$outputs)

  if (op == "prim::GetAttr") {
    path <- c(arguments[[1]]$path, operation$attribute)
    graph$values[[result]] <- attribute_value(graph, path, operation$outputs, boxes)
  } else if (op == "prim::Constant" && is.null(type_shape(operation$outputs))) {
    constant <- if (nzchar(operation$attribute)) operation$attribute else "None"
    graph$values[[result]] <- list(text = constant)
  } else if (op %in% c("prim::ListConstruct", "prim::TupleConstruct", "prim::DictConstruct")) {
    graph$values[[result]] <- list(sources = sources, text = sprintf("[%s]", text), boxes = boxes)
  } else {
    name <- paste(c(if (length(boxes) == 1) boxes, sub(".*::", "", op)), collapse = "/")
    add_node(graph, name, op, sources, operation$outputs, if (nzchar(text)) c(arguments = text))
  }
}

# The trace does not say in which module an operation ran. One that uses a module's parameters is
# drawn in a box with them. The boxes do not nest, or data would seem to leave and re-enter them.
attribute_value <- function(graph, path, type, boxes) {
  dotted <- paste(path, collapse = ".")
  if (is_module_type(type)) {
    # torch numbers the classes to make them distinct.
    class <- sub("(?<=[a-z_])[0-9]+$", "", sub(".*[.]", "", type), perl = TRUE)
    return(list(text = dotted, path = path, boxes = box_label(dotted, class)))
  }
  # The script fetches a parameter anew for each use.
  if (is.null(graph$fetched[[dotted]])) {
    name <- unused_name(graph, paste(c(boxes, as_node_name(path[[length(path)]])), collapse = "/"))
    buffer <- graph$buffers[[dotted]]
    op <- if (!is.null(buffer)) "Buffer" else if (type == "Tensor") "Parameter" else "Attribute"
    graph$nodes[[name]] <- tensor_node(name, op, dim(buffer %||% graph$parameters[[dotted]]))
    graph$fetched[[dotted]] <- list(sources = name, text = dotted, boxes = boxes)
  }
  graph$fetched[[dotted]]
}

# Not "_2": TensorBoard folds nodes that are numbered that way into one.
unused_name <- function(graph, name) {
  use <- graph$uses[[name]] <- (graph$uses[[name]] %||% 0) + 1
  if (use > 1) unused_name(graph, sprintf("%s.%.0f", name, use)) else name
}

add_node <- function(graph, name, op, inputs = NULL, outputs = character(), notes = NULL) {
  name <- unused_name(graph, name)
  graph$nodes[[name]] <- graph_node(name, op, inputs, lapply(outputs, type_shape), notes)
  for (i in seq_along(outputs)) {
    source <- if (i > 1) sprintf("%s:%d", name, i - 1) else name
    graph$values[[names(outputs)[[i]]]] <- list(sources = source, text = source)
  }
}
