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
