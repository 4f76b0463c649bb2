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
  text <- tryCatch(utils::capture.output(print(traced$graph)), error = function(error) character())
  parse_script(readable_text(text))
}
