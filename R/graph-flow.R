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
