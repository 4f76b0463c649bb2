pipeline <- function(name = c("x", "box/a", "box/b, c"), inputs = c(NA, "x", "x, box/a:1, ^x")) {
  nodes <- data.frame(name = name, op = c("Table", "Dense", "Sum"))
  nodes$inputs <- inputs
  nodes
}

test_that("a data frame's graph is stored as given, and served", {
  logdir <- local_test_logdir()
  nodes <- cbind(pipeline(), units = c(NA, 8, 1))
  expect_identical(expect_invisible(log_graph(nodes)), nodes)

  stored <- stored_graphs(logdir)[[1]]
  expect_equal(
    node_inputs(stored), list(x = character(), "box/a" = "x", "box/b, c" = c("x", "box/a:1", "^x"))
  )
  expect_equal(unname(vapply(stored, `[[`, "", "op")), nodes$op)
  expect_equal(rawToChar(jsonlite::base64_dec(stored[["box/a"]]$attr$units$s)), "8")
  expect_null(stored$x$attr)
  for (loader in loaders) {
    expect_equal(
      rows_where(tb_dump(logdir, loader), plugin = "graphs")[[1]]$value, list(edges = 4, nodes = 3)
    )
  }
})

test_that("inputs can be a list, factors or all NA", {
  expected <- list(x = character(), "box/a" = "box/b, c", "box/b, c" = c("x", "box/a"))
  forms <- list(list(NULL, "box/b, c", c("x", "box/a")), factor(c("", "box/b, c", "x,box/a")))
  for (inputs in forms) {
    expect_equal(node_inputs(table_nodes(pipeline(inputs = inputs))), expected)
  }
  expect_length(unlist(node_inputs(table_nodes(pipeline(inputs = NA)))), 0)
})

test_that("a graph that TensorBoard could not draw is refused", {
  logdir <- local_test_logdir()
  bad <- list(
    "`inputs`" = pipeline()[1:2], "a row" = pipeline()[0, ], "x\\$name" = pipeline(c("x", NA, "y")),
    "more than once" = pipeline(c("x", "x", "y")), "misread" = pipeline(c("x", "a:1", "y")),
    'unknown node: "z"' = pipeline(inputs = c("z", NA, NA)),
    "names of nodes" = pipeline(inputs = 1:3),
    "a torch module or a data frame" = list()
  )
  for (message in names(bad)) {
    expect_error(log_graph(bad[[message]]), message, class = "tfevents_error_argument")
  }
  expect_error(log_graph(pipeline(), 1), "Unused", class = "tfevents_error_argument")
  expect_false(dir.exists(logdir))
})

test_that("a second graph in one run gives a warning", {
  local_test_logdir()
  log_graph(pipeline())
  expect_warning(log_graph(pipeline()), class = "tfevents_warning_second_graph")
})

test_that("a module is boxes with classes and shapes, and no edges", {
  local_stand_ins()
  dense <- torch::nn_module("dense", initialize = function() {
    self$register_parameter("weight", stand_in(matrix(0, 2, 3)))
    self$register_buffer("count", stand_in(0))
  })
  net <- torch::nn_module("net", initialize = function() {
    self$body <- torch::nn_sequential(dense(), torch::nn_relu())
    self[["in/out:1"]] <- torch::nn_identity()
  })
  nodes <- by_node_name(graph_nodes(net()))
  expect_equal(vapply(nodes, `[[`, "", "op"), c(
    "net/body (nn_sequential)/0 (dense)/weight" = "Parameter",
    "net/body (nn_sequential)/0 (dense)/count" = "Buffer",
    "net/body (nn_sequential)/1 (nn_relu)" = "nn_relu",
    "net/in_out_1 (nn_identity)" = "nn_identity"
  ))
  expect_equal(node_shapes(nodes[[1]]), list(c(2, 3)))
  expect_equal(node_attribute(nodes[[1]], "shape")$s, "2 x 3")
  expect_length(unlist(node_inputs(nodes)), 0)
  expect_error(log_graph(net), "call it first", class = "tfevents_error_argument")
})

test_that("TorchScript becomes the flow of its tensors", {
  nodes <- by_node_name(script_nodes(parse_script(c(
    "graph(%self : __torch__.net,",
    "      %7 : Float(4, 3, strides=[3, 1], requires_grad=0, device=cpu)):",
    '  %my l"x : __torch__.nn_linear12 = prim::GetAttr[name="my l\\"x"](%self)',
    '  %weight : Tensor = prim::GetAttr[name="weight"](%my l"x)',
    "  %8 : NoneType = prim::Constant()",
    "  %9 : Float(4, *, strides=[2, 1], device=cpu) = aten::linear(%7, %weight, %8) # a.R(2):0:0",
    '  %10 : str = prim::Constant[value="a = b::c(%9), [d]"]()',
    "  %11 : Float(4, strides=[1]), %12 : Long(requires_grad=0) = aten::max(%9, %10)",
    "  %13 : Tensor[] = prim::ListConstruct(%12, %7)",
    "  %14 : Float(2, strides=[1]) = prim::Constant[value= 1  2 [ CPUFloatType{2} ]]()",
    "  %15 : Tensor = aten::max(%13, %14)",
    "   = prim::Print(%15)",
    "  %16 : Tensor = prim::If(%11)",
    "    block0():",
    "      %17 : Tensor = aten::relu(%15)",
    "      -> (%17)",
    "  %18 : (Tensor, Tensor) = prim::TupleConstruct(%16, %9)",
    "  return (%18)"
  ))))
  linear <- 'my l"x (nn_linear)/linear'
  weight <- 'my l"x (nn_linear)/weight'
  expected <- list(
    character(), character(), c("input", weight), linear, character(),
    c("max:1", "input", "Constant"), "max (2)", c("max", "max (2)"), "If", linear
  )
  names(expected) <- c(
    "input", weight, linear, "max", "Constant", "max (2)", "Print", "If", "output", "output (2)"
  )
  expect_equal(node_inputs(nodes), expected)
  expect_equal(node_shapes(nodes[[linear]]), list(c(4, -1)))
  expect_equal(node_shapes(nodes$max), list(4, double()))
  expect_equal(node_attribute(nodes$max, "arguments")$s, paste0(linear, ", a = b::c(%9), [d]"))
  expect_error(parse_script("NULL"), class = "tfevents_error_argument")
})

test_that("a parameter is one node, whatever it is called and however often it is used", {
  nodes <- script_nodes(parse_script(c(
    "graph(%self : __torch__.net, %x : Tensor):",
    '  %1 : Tensor = prim::GetAttr[name="input"](%self)',
    '  %2 : Tensor = prim::GetAttr[name="input"](%self)',
    '  %3 : Tensor = prim::GetAttr[name="input (2)"](%self)',
    "  %4 : Tensor = aten::addmm(%x, %1, %2, %3)",
    "  return (%4)"
  )))
  expect_equal(node_inputs(nodes)$addmm, c("input", "input (2)", "input (2) (2)"))
})

real_network <- function() {
  self <- NULL # R6 supplies it.
  torch::nn_module(
    "net",
    initialize = function() {
      self$body <- torch::nn_sequential(torch::nn_linear(3, 3), torch::nn_batch_norm1d(3))
      self$drop <- torch::nn_dropout()
    },
    forward = function(x, y) {
      stats::runif(1)
      list(
        self$drop(self$body(x)) + y, torch::torch_randn_like(x) * torch::torch_tensor(c(1, 2, 3))
      )
    }
  )()
}

test_that("a module and its inputs give the real data flow, and stay as they were", {
  skip_without_real_tensors()
  withr::local_seed(1)
  logdir <- local_test_logdir()
  model <- real_network()
  model$body[[1]]$eval()
  x <- torch::torch_randn(4, 3)
  state <- function() {
    modes <- lapply(model$modules, function(module) module$training)
    list(
      modes, lapply(model$state_dict(), as.array), .Random.seed,
      as.array(torch::torch_get_rng_state())
    )
  }
  before <- state()
  log_graph(model, x, y = x + 1)
  expect_error(
    log_graph(model, torch::torch_ones(2, 9), x), "Can't trace",
    class = "tfevents_error_argument"
  )
  expect_error(log_graph(model, y = x, x), "order", class = "tfevents_error_argument")
  expect_error(log_graph(model, x = x), "without names", class = "tfevents_error_argument")
  expect_identical(state(), before)

  nodes <- stored_graphs(logdir)[[1]]
  inputs <- node_inputs(nodes)
  linear <- "body (nn_sequential)/0 (nn_linear)/"
  norm <- "body (nn_sequential)/1 (nn_batch_norm1d)/"
  dropout <- "drop (nn_dropout)/dropout"
  expect_equal(inputs[[paste0(linear, "linear")]], c("input", paste0(linear, c("weight", "bias"))))
  expect_equal(inputs[[dropout]], paste0(norm, "batch_norm"))
  expect_equal(inputs$add, c(dropout, "input (2)"))
  expect_equal(inputs[c("output", "output (2)")], list(output = "add", `output (2)` = "mul"))
  expect_equal(nodes[[paste0(norm, "running_mean")]]$op, "Buffer")
})

test_that("traced, loaded and scripted code can be logged", {
  skip_without_real_tensors()
  x <- torch::torch_randn(4, 3)
  traced <- torch::jit_trace(torch::nn_sequential(torch::nn_linear(3, 2), torch::nn_relu()), x)
  path <- withr::local_tempfile()
  torch::jit_save(traced, path)
  for (module in list(traced, torch::jit_load(path))) {
    nodes <- by_node_name(graph_nodes(module))
    expect_equal(
      node_inputs(nodes)[c("relu", "output")], list(relu = "0 (nn_linear)/linear", output = "relu")
    )
    expect_equal(node_shapes(nodes[["0 (nn_linear)/weight"]]), list(c(2, 3)))
  }
  nodes <- graph_nodes(torch::jit_trace(function(x) x$relu(), x))
  expect_equal(node_inputs(nodes), list(input = character(), relu = "input", output = "relu"))
  expect_error(log_graph(traced$children[[1]]), class = "tfevents_error_argument")
})

test_that("each call of a module is a box, and no marks are left", {
  skip_without_real_tensors()
  block <- torch::nn_module(
    "block",
    initialize = function() {
      self$dense <- torch::nn_linear(3, 3, bias = FALSE)
      self$relu <- torch::nn_relu()
    },
    forward = function(x) self$relu(x + self$dense(self$relu(x)))
  )
  nodes <- graph_nodes(torch::nn_sequential(block()), torch::torch_ones(2, 3))
  inner <- paste0("0 (block)/", c(
    "relu (nn_relu)/relu", "dense (nn_linear)/weight", "dense (nn_linear)/linear", "add",
    "relu (nn_relu) (2)/relu"
  ))
  expected <- list(
    character(), "input", character(), inner[1:2], c("input", inner[[3]]), inner[[4]], inner[[5]]
  )
  expect_equal(node_inputs(nodes), named(expected, c("input", inner, "output")))
  expect_named(graph_nodes(torch::nn_relu(), torch::torch_ones(1)), c("input", "relu", "output"))
})

test_that("no name ends in a number, which TensorBoard would fold", {
  relus <- sprintf("  %%%d : Tensor = aten::relu(%%%d)", 1:6, 0:5)
  nodes <- script_nodes(parse_script(c("graph(%0 : Tensor):", relus, "  return (%6)")))
  expect_length(nodes, 8)
  expect_no_match(names(nodes), "[0-9]$")
})

test_that("an inferred box holds its own operations, and is never entered twice", {
  withr::local_seed(1)
  owner <- function() {
    path <- sample(c("a", "b"), sample(0:3, 1), TRUE)
    paths <- Reduce(function(x, y) paste(x, y, sep = "."), path, accumulate = TRUE)
    if (stats::runif(1) < 0.6) named(path, as.character(paths))
  }
  for (round in 1:50) {
    owners <- replicate(12, owner(), simplify = FALSE)
    scopes <- infer_scopes(owners)
    is_known <- !vapply(owners, is.null, TRUE)
    expect_equal(lapply(scopes[is_known], scope_paths), lapply(owners[is_known], names_or_blanks))
    members <- split(rep(seq_along(scopes), lengths(scopes)), names(unlist(scopes)))
    expect_true(all(unlist(lapply(members, diff)) == 1))
  }
  between <- list(c(a = "A", a.x = "X"), NULL, c(a = "A", a.y = "Y"), NULL)
  expect_equal(lapply(infer_scopes(between), unname)[c(2, 4)], list("A", character()))
})
