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

box_label <- function(name, class) as_node_name(sprintf("%s (%s)", name, class))

# Without the characters that mean something in a graph.
as_node_name <- function(text) gsub("[/:^]", "_", readable_text(text))
