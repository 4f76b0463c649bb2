#' Log a model's graph
#'
#' Writes a graph to the default logdir, for TensorBoard's Graphs tab. A run has room for one graph:
#' use [with_logdir()] to give each its own.
#'
#' * **A torch module** gives its modules as nested boxes, with their classes and the shapes of
#'   their parameters. There are no edges: a module does not say how data flows through it.
#' * **A module and example inputs** give the operations that ran on those inputs, and the shapes of
#'   the tensors between them. So does the result of `torch::jit_trace()` or `torch::jit_load()`.
#' * **A data frame** gives a node for each row.
#'
#' A module runs on its example inputs in evaluation mode. Its modes and buffers, and the random
#' number generators of R and torch, are left as they were.
#'
#' # Data frames
#'
#' * `name`: a name of its own for each node. A `/` puts it in a box, as in `"encoder/dense"`.
#' * `op`: what kind of node it is.
#' * `inputs`: the names of the nodes that feed it, as a list of character vectors or as strings
#'   with commas between the names. `NA` or `""` is none. `"name:1"` is a node's second output, and
#'   `"^name"` a dependency without data.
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
  logdir <- get_default_logdir()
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
    traced_nodes(x)
  } else if (inherits(x, c("nn_module_generator", "luz_module_generator"))) {
    stop_argument("x", "a module", x, "That is the function that makes one: call it first.")
  } else if (inherits(x, "nn_module")) {
    if (...length() == 0) module_nodes(x) else traced_nodes(trace_module(x, list(...)))
  } else if (is.data.frame(x)) {
    check_dots_empty(...)
    frame_nodes(x)
  } else {
    stop_argument(
      "x", "a torch module or a data frame", x,
      if (inherits(x, "luz_module_fitted")) "Pass its `$model`.",
      if (is_tensor(x)) "Pass the module first, then its example inputs without names."
    )
  }
}

write_graph <- function(directory, nodes) {
  write_messages(directory, "", "GraphDef", list(list(node = unname(nodes))))
  state <- logdir_state(directory)
  state$has_graph <- TRUE
}

# As far as this process knows.
has_graph <- function(directory) isTRUE(logdir_state(directory)$has_graph) && dir.exists(directory)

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

# From a data frame

frame_nodes <- function(x) {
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
    text <- as_utf8(as.character(cell), "x$inputs")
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

# From a module: what holds what. There are no edges, since only running it would tell them.

module_nodes <- function(module) {
  unlist(recursive = FALSE, lapply(module_tree(module), function(place) {
    labels <- c(as_node_name(place$classes[[1]]), box_label(place$path, place$classes[-1]))
    box <- paste(labels, collapse = "/")
    nodes <- c(
      tensor_nodes(place$module$named_parameters(recursive = FALSE), box, "Parameter"),
      tensor_nodes(place$module$named_buffers(recursive = FALSE), box, "Buffer")
    )
    # A box exists only through the nodes in it.
    is_empty <- length(nodes) == 0 && length(place$module$children) == 0
    if (is_empty) list(graph_node(box, readable_text(class(place$module)[[1]]))) else nodes
  }))
}

tensor_nodes <- function(tensors, box, op) {
  tensors <- Filter(Negate(is.null), tensors)
  Map(function(name, tensor) {
    tensor_node(paste(box, as_node_name(name), sep = "/"), op, dim(tensor))
  }, names(tensors), tensors, USE.NAMES = FALSE)
}

tensor_node <- function(name, op, shape) {
  text <- if (length(shape) > 0) format_shape(shape) else if (!is.null(shape)) "scalar"
  graph_node(name, op, shapes = list(shape), notes = c(shape = text))
}

box_label <- function(name, class) as_node_name(sprintf("%s (%s)", name, class))

# Without the characters that mean something in a graph.
as_node_name <- function(text) gsub("[/:^]", "_", readable_text(text))
