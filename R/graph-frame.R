# The nodes of a graph that is given as a data frame.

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
