#' Log a model's graph
#'
#' Writes a graph to the default logdir, for TensorBoard's Graphs tab. TensorBoard shows one graph
#' for each run, so use [with_logdir()] to give each graph its own directory. What is drawn depends
#' on `x`:
#'
#' * **A torch module** is drawn as nested boxes, one for each of its modules, with their classes
#'   and the shapes of their parameters. There are no arrows, because the flow of data is known only
#'   once the module runs.
#' * **A module and example inputs** are drawn as the operations that ran on those inputs, with the
#'   shapes of the tensors between them. Each call of a module is a box, which opens on a double
#'   click.
#' * **The result of `torch::jit_trace()` or `torch::jit_load()`** is drawn in the same way, but
#'   only modules with parameters get a box. An operation without parameters goes in the innermost
#'   box that holds both the operation before it and the one after it.
#' * **A data frame** is drawn with a node for each row.
#'
#' A module runs on its example inputs in evaluation mode. Its modes and buffers, and the random
#' number generators of R and torch, are left as they were.
#'
#' # Data frames
#'
#' The data frame needs these columns:
#'
#' * `name` is the node's name, which no other node may have. A `/` puts the node in a box, as in
#'   `"encoder/dense"`.
#' * `op` says what kind of node it is.
#' * `inputs` names the nodes that feed it, as a list of character vectors or as strings with commas
#'   between the names. Use `NA` or `""` for none. `"name:1"` means a node's second output, and
#'   `"^name"` means that the node only has to run first.
#'
#' Any other column is shown as an attribute when you select a node.
#'
#' @param x A torch module, a traced module or function, or a data frame.
#' @param ... For a module that is not traced, example inputs to its `forward()`, in order.
#' @return `x`, invisibly.
#' @examples
#' pipeline <- data.frame(
#'   name = c("data", "prepare/impute", "prepare/scale", "model"),
#'   op = c("Table", "Median", "Standardise", "Ridge"),
#'   inputs = c(NA, "data", "prepare/impute", "prepare/scale, data")
#' )
#' with_logdir(tempfile(), log_graph(pipeline))
#' @examplesIf requireNamespace("torch", quietly = TRUE) && torch::torch_is_installed()
#' model <- torch::nn_sequential(torch::nn_linear(4, 8), torch::nn_relu(), torch::nn_linear(8, 1))
#' with_logdir(tempfile(), log_graph(model))
#' with_logdir(tempfile(), log_graph(model, torch::torch_zeros(16, 4)))
#' @export
log_graph <- function(x, ...) {
  nodes <- graph_nodes(x, ...)
  logdir <- logdir_to_write()$path
  is_second <- has_graph(logdir)
  write_graph(logdir, nodes)
  if (is_second) {
    warn_tfevents(
      "second_graph", sprintf("The run %s now holds two graphs.", quoted_path(logdir)),
      "TensorBoard shows only one. Give each its own directory with `with_logdir()`."
    )
  }
  invisible(x)
}

graph_nodes <- function(x, ...) {
  if (inherits(x, c("script_module", "script_function"))) {
    check_dots_empty(...)
    script_nodes(read_script(x), if (inherits(x, "nn_module")) x)
  } else if (inherits(x, c("nn_module_generator", "luz_module_generator"))) {
    stop_argument("x", "a module", x, "That is the function that makes one: call it first.")
  } else if (inherits(x, "nn_module")) {
    if (...length() == 0) module_nodes(x) else script_nodes(trace_module(x, list(...)), x)
  } else if (is.data.frame(x)) {
    check_dots_empty(...)
    table_nodes(x)
  } else {
    stop_argument(
      "x", "a torch module or a data frame", x,
      if (inherits(x, "luz_module_fitted")) "Pass its `$model`.",
      if (is_tensor(x)) "Pass the module first, then its example inputs without names."
    )
  }
}

# Nodes --------------------------------------------------------------------------------------------

# One node of a graph, as a NodeDef message.

# `shapes` has the extents of each output, or NULL where they are not known. `notes` is named text.
graph_node <- function(name, op, inputs = NULL, shapes = list(), notes = NULL) {
  entry <- function(key, value) list(key = key, value = value)
  attributes <- unname(Map(function(key, text) entry(key, list(s = text)), names(notes), notes))
  if (length(shapes) > 0) {
    shapes <- list(list = list(shape = lapply(unname(shapes), shape_message)))
    attributes <- c(attributes, list(entry("_output_shapes", shapes)))
  }
  list(name = name, op = op, input = inputs, attr = attributes)
}

shape_message <- function(extents) {
  if (is.null(extents)) {
    return(list(unknown_rank = TRUE))
  }
  list(dim = lapply(extents, function(size) list(size = size)))
}

tensor_node <- function(name, op, shape) {
  text <- if (length(shape) > 0) format_shape(shape) else if (!is.null(shape)) "scalar"
  graph_node(name, op, shapes = list(shape), notes = c(shape = text))
}

# From a data frame --------------------------------------------------------------------------------

table_nodes <- function(x) {
  absent <- setdiff(c("name", "op", "inputs"), names(x))
  if (length(absent) > 0 || nrow(x) == 0) {
    stop_tfevents(
      "argument", "`x` must have a row for each node, and the columns `name`, `op` and `inputs`.",
      sprintf("Add %s.", if (length(absent) > 0) enumerate(sprintf("`%s`", absent)) else "a row")
    )
  }
  names <- as_node_text(x[["name"]], "x$name")
  ops <- as_node_text(x[["op"]], "x$op")
  check_node_names(names)
  inputs <- as_node_inputs(x[["inputs"]], names)
  others <- as.list(x)[!names(x) %in% c("name", "op", "inputs")]
  names(others) <- readable_text(names(others))
  lapply(seq_along(names), function(i) {
    cells <- Filter(Negate(is_absent), lapply(others, `[[`, i))
    graph_node(names[[i]], ops[[i]], inputs[[i]], notes = lapply(cells, short_text, width = 500))
  })
}

as_node_text <- function(column, arg) {
  text <- if (is.factor(column)) as.character(column) else column
  if (!is.character(text) || anyNA(text) || !all(nzchar(text))) {
    stop_argument(arg, "strings that are neither empty nor NA", column)
  }
  as_utf8(text, arg)
}

check_node_names <- function(names) {
  repeated <- names[duplicated(names)]
  if (length(repeated) > 0) {
    stop_tfevents(
      "argument", sprintf("`x$name` has %s more than once.", quoted(repeated[[1]])),
      "Give each node its own name."
    )
  }
  misread <- grep("^[/^]|//|/$|:", names, value = TRUE)
  if (length(misread) > 0) {
    stop_tfevents(
      "argument",
      sprintf("TensorBoard would misread the name %s in `x$name`.", quoted(misread[[1]])),
      "Use no `:`, no `^` at the start, and `/` only between two names."
    )
  }
}

as_node_inputs <- function(column, names) {
  cells <- lapply(as.list(column), function(cell) {
    if (length(cell) > 0 && !is_absent(cell) && !is.character(cell) && !is.factor(cell)) {
      stop_argument("x$inputs", "names of nodes", cell)
    }
    text <- as_utf8(plain_strings(cell), "x$inputs")
    text[!is.na(text) & nzchar(text)]
  })
  if (!is.list(column)) {
    is_list <- lengths(cells) > 0 & !as.character(column) %in% names
    cells[is_list] <- lapply(cells[is_list], function(text) trimws(strsplit(text, ",")[[1]]))
  }
  unknown <- setdiff(gsub("^\\^|:[0-9]+$", "", unlist(cells)), names)
  if (length(unknown) > 0) {
    stop_tfevents(
      "argument", sprintf("`x$inputs` has an unknown node: %s.", enumerate(quoted(unknown))),
      "Add a row for each, or check the spelling."
    )
  }
  cells
}

# From a module ------------------------------------------------------------------------------------

# The nodes of a module: what holds what. There are no edges, since only running it would tell them.

module_nodes <- function(module) {
  unlist(recursive = FALSE, lapply(module_tree(module), function(place) {
    labels <- c(as_node_name(place$classes[[1]]), box_label(place$path, place$classes[-1]))
    box <- paste(labels, collapse = "/")
    private <- module_private(place$module)
    nodes <- c(
      tensor_nodes(private$parameters_, box, "Parameter"),
      tensor_nodes(private$buffers_, box, "Buffer")
    )
    # A box exists only through the nodes in it.
    is_empty <- length(nodes) == 0 && length(module_children(place$module)) == 0
    if (is_empty) list(graph_node(box, readable_text(class(place$module)[[1]]))) else nodes
  }))
}

tensor_nodes <- function(tensors, box, op) {
  tensors <- Filter(Negate(is.null), tensors)
  Map(function(name, tensor) {
    tensor_node(paste(box, as_node_name(name), sep = "/"), op, dim(tensor))
  }, names(tensors), tensors, USE.NAMES = FALSE)
}

# From a trace -------------------------------------------------------------------------------------

# The nodes of a trace. Only tensors are drawn: constants become a note on the operation that takes
# them, and a list stands for its elements. So each value of the script is known by:
# - `sources`: the outputs of the nodes that it comes from;
# - `text`: how to show it among an operation's arguments;
# - `attributes`: the parameters and buffers in it, which get their nodes where they are first used.

container_ops <- c("prim::ListConstruct", "prim::TupleConstruct", "prim::DictConstruct")

script_nodes <- function(script, module = NULL) {
  graph <- new.env(parent = emptyenv())
  graph$nodes <- list()
  graph$values <- new.env(parent = emptyenv())
  graph$uses <- new.env(parent = emptyenv()) # of each name
  graph$boxes <- list() # the name of each call's box
  graph$drawn <- list() # the name of each attribute's node
  graph$attributes <- read_attributes(script)
  graph$parameters <- module$parameters
  graph$buffers <- module$buffers

  for (name in names(script$inputs)) {
    if (!is_module_type(script$inputs[[name]])) {
      add_node(graph, "input", "Input", outputs = script$inputs[name])
    }
  }
  for (operation in scoped_operations(script, graph$attributes)) {
    add_operation(graph, operation)
  }
  for (source in sources_of(graph, mget(script$outputs, graph$values), character())) {
    add_node(graph, "output", "Output", source)
  }
  graph$nodes
}

# For each value that is fetched from the module: its `dotted` name, its `type`, and as its `owner`
# the labels of the modules that lead to it, named by their dotted names.
read_attributes <- function(script) {
  attributes <- list()
  for (operation in Filter(function(x) x$op == "prim::GetAttr", script$operations)) {
    parent <- attributes[[operation$arguments[[1]]]]
    type <- operation$outputs[[1]]
    # In a marked trace, the first step only leads to the model.
    is_model <- isTRUE(script$is_marked) && is.null(parent)
    dotted <- if (!is_model) paste(c(parent$dotted, operation$attribute), collapse = ".")
    owner <- c(character(), parent$owner)
    if (is_module_type(type) && !is_model) {
      # torch numbers the classes to make them distinct.
      class <- sub("(?<=[a-z_])[0-9]+$", "", sub(".*[.]", "", type), perl = TRUE)
      owner[[dotted]] <- box_label(operation$attribute, class)
    }
    attributes[[names(operation$outputs)]] <- list(dotted = dotted, type = type, owner = owner)
  }
  attributes
}

# The operations, each that is drawn with a `scope`.
scoped_operations <- function(script, attributes) {
  operations <- script$operations
  if (isTRUE(script$is_marked)) {
    return(operations)
  }
  is_drawn <- !gather(operations, "op") %in% c("prim::GetAttr", "prim::Constant")
  owners <- lapply(operations[is_drawn], function(operation) {
    used <- attributes[intersect(operation$arguments, names(attributes))]
    common_start(lapply(used, `[[`, "owner"))
  })
  operations[is_drawn] <- Map(with_scope, operations[is_drawn], infer_scopes(owners))
  operations
}

add_operation <- function(graph, operation) {
  arguments <- mget(operation$arguments, graph$values, ifnotfound = list(NULL))
  captured <- mget(operation$captured, graph$values, ifnotfound = list(NULL))
  text <- paste(gather(arguments, "text"), collapse = ", ")
  op <- operation$op
  result <- names(operation$outputs)

  if (op == "prim::GetAttr") {
    attribute <- graph$attributes[[result]]
    is_data <- !is_module_type(attribute$type)
    graph$values[[result]] <- list(text = attribute$dotted, attributes = if (is_data) result)
  } else if (op == "prim::Constant" && is.null(type_shape(operation$outputs))) {
    constant <- if (nzchar(operation$attribute)) operation$attribute else "None"
    graph$values[[result]] <- list(text = constant)
  } else if (op %in% container_ops) {
    graph$values[[result]] <- list(
      sources = gather(arguments, "sources"), text = sprintf("[%s]", text),
      attributes = gather(arguments, "attributes")
    )
  } else {
    sources <- unique(sources_of(graph, c(arguments, captured), operation$scope))
    name <- name_in_box(graph, operation$scope, sub(".*::", "", op))
    add_node(graph, name, op, sources, operation$outputs, if (nzchar(text)) c(arguments = text))
  }
}

sources_of <- function(graph, values, scope) {
  unlist(use.names = FALSE, lapply(values, function(value) {
    c(value$sources, vapply(graph$attributes[value$attributes], attribute_node, "", graph, scope))
  }))
}

# Returns its name. The script fetches a parameter anew for each use.
attribute_node <- function(attribute, graph, scope) {
  dotted <- attribute$dotted
  if (is.null(graph$drawn[[dotted]])) {
    name <- unused_name(graph, name_in_box(graph, scope, as_node_name(name_within(scope, dotted))))
    buffer <- graph$buffers[[dotted]]
    kind <- if (attribute$type == "Tensor") "Parameter" else "Attribute"
    op <- if (is.null(buffer)) kind else "Buffer"
    graph$nodes[[name]] <- tensor_node(name, op, dim(buffer %||% graph$parameters[[dotted]]))
    graph$drawn[[dotted]] <- name
  }
  graph$drawn[[dotted]]
}

name_in_box <- function(graph, scope, name) {
  if (length(scope) == 0) {
    return(name)
  }
  last <- length(scope)
  call <- names(scope)[[last]]
  if (is.null(graph$boxes[[call]])) {
    box <- unused_name(graph, name_in_box(graph, scope[-last], scope[[last]]))
    graph$boxes[[call]] <- box
  }
  paste0(graph$boxes[[call]], "/", name)
}

# Not ".2" or "_2": TensorBoard folds five nodes whose names end in a number into one.
unused_name <- function(graph, name) {
  use <- graph$uses[[name]] <- (graph$uses[[name]] %||% 0) + 1
  if (use > 1) unused_name(graph, sprintf("%s (%.0f)", name, use)) else name
}

add_node <- function(graph, name, op, inputs = NULL, outputs = character(), notes = NULL) {
  name <- unused_name(graph, name)
  graph$nodes[[name]] <- graph_node(name, op, inputs, lapply(outputs, type_shape), notes)
  for (i in seq_along(outputs)) {
    source <- if (i > 1) sprintf("%s:%d", name, i - 1) else name
    graph$values[[names(outputs)[[i]]]] <- list(sources = source, text = source)
  }
}
