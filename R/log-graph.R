#' Log a model's graph
#'
#' Writes a graph to the default logdir, for TensorBoard's Graphs tab. A run has room for one graph:
#' use [with_logdir()] to give each its own.
#'
#' * **A torch module** gives its modules as nested boxes, with their classes and the shapes of
#'   their parameters. There are no edges: a module does not say how data flows through it.
#' * **A module and example inputs** give the operations that ran on those inputs, and the shapes of
#'   the tensors between them. Each call of a module is a box, which opens on a double click.
#' * **The result of `torch::jit_trace()` or `torch::jit_load()`** gives the same, but knows only
#'   the modules that have parameters. Another operation is drawn in the innermost box that holds
#'   both its neighbours.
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
    frame_nodes(x)
  } else {
    stop_argument(
      "x", "a torch module or a data frame", x,
      if (inherits(x, "luz_module_fitted")) "Pass its `$model`.",
      if (is_tensor(x)) "Pass the module first, then its example inputs without names."
    )
  }
}
