corners <- rbind(c(1, 1, 1), c(-1, -1, 1), c(1, -1, -1), c(-1, 1, -1))
sides <- rbind(c(1, 3, 4), c(1, 4, 2), c(1, 2, 3), c(2, 4, 3))
tints <- c("red", "green", "blue", "magenta")

# The name that each stored part gives to its mesh, by the part's tag.
mesh_names <- function(logdir) {
  events <- collect_events(logdir, type = "summary")
  contents <- field(field(events$summary, "metadata"), "plugin_content")
  `names<-`(
    vapply(contents, function(content) decode_message("MeshPluginData", content)$name, ""),
    events$tag
  )
}

test_that("a mesh is stored as PyTorch stores it", {
  logdir <- local_test_logdir()
  log_event(tetra = summary_mesh(corners, sides, tints))
  parts <- function(logdir) {
    events <- collect_events(logdir, type = "summary")
    summaries <- events$summary[events$plugin == "mesh"]
    contents <- field(field(summaries, "metadata"), "plugin_content")
    list(
      field(summaries, "tag"), value(summaries, as_list = TRUE),
      lapply(contents, decode_message, schema = "MeshPluginData")
    )
  }
  expect_equal(parts(logdir), parts(fixture("torch")))
})

test_that("value() gives the parts of a mesh that was never written", {
  parts <- value(summary_mesh(as.data.frame(corners), sides))
  expect_equal(
    parts, list(vertex = array(corners, c(1, 4, 3)), face = array(sides - 1, c(1, 4, 3)))
  )
})

test_that("colours may be names, fractions or bytes", {
  bytes <- matrix(c(0L, 51L, 102L, 255L), 4, 3)
  expected <- summary_mesh(corners, colors = bytes)
  expect_identical(value(expected)$color[1, , ], bytes)
  codes <- grDevices::grey(bytes[, 1] / 255)
  for (colors in list(bytes / 255, bytes + 0, matrix(as.raw(bytes), 4), codes)) {
    expect_identical(summary_mesh(corners, colors = colors), expected)
  }
  expect_identical(
    summary_mesh(corners, colors = "red"), summary_mesh(corners, colors = rep("red", 4))
  )
  expect_warning(
    clamped <- summary_mesh(corners, colors = bytes + 1L), class = "tfevents_warning_clamped"
  )
  expect_identical(value(clamped)$color[1, , 1], c(1L, 52L, 103L, 255L))
})

test_that("a batch may share its faces and colours", {
  batch <- aperm(array(c(corners, 2 * corners), c(4, 3, 2)), c(3, 1, 2))
  parts <- value(summary_mesh(batch, sides, tints))
  expect_equal(parts$vertex, batch)
  expect_equal(parts$face[2, , ], sides - 1)
  expect_equal(parts$color[2, , ], unname(t(grDevices::col2rgb(tints))))
  expect_refused(summary_mesh(batch, array(1, c(3, 4, 3))), "3 x 4 x 3.*2 x rows x 3")
})

test_that("a mesh has its name however it reaches the log", {
  logdir <- local_test_logdir()
  mesh <- summary_mesh(corners, sides)
  points <- summary_mesh(corners, tag = c("b", "c"))
  log_event(a = c(mesh, mesh)[2:3], run = list(c(points[2], points[[1]])), none = mesh[0])
  log_result(list(d = list(e = mesh), g = summary_mesh(corners, tag = "f")))
  expect_mapequal(as.list(mesh_names(logdir)), list(
    a_VERTEX = "a", a_FACE = "a", b_VERTEX = "b", c_VERTEX = "c", `d/e_VERTEX` = "d/e",
    `d/e_FACE` = "d/e",
    "g/f_VERTEX" = "g/f"
  ))
})

test_that("a mesh cannot be mixed into other summaries, or logged without one tag", {
  local_test_logdir()
  mesh <- summary_mesh(corners, sides)
  scalar <- summary_scalar(1)
  expect_refused(c(mesh, scalar), "tfevents_summary_mesh")
  expect_refused(c(scalar, mesh), "tfevents_summary_mesh")
  expect_refused(scalar[1] <- mesh, "tfevents_summary_mesh")
  expect_refused(log_event(mesh), "must have a tag")
  expect_refused(log_event(a = summary_mesh(corners, tag = "b")), "two tags")
  skip_if_not_installed("vctrs")
  expect_error(vctrs::vec_c(scalar, mesh), "tfevents_summary_mesh")
})

test_that("bad meshes are refused", {
  expect_refused(summary_mesh(t(corners)), "3 x 4.*rows x 3")
  expect_refused(summary_mesh(corners[0, ]), "0 x 3")
  expect_refused(summary_mesh(replace(corners, 2, NA)), "`vertices` has NA")
  expect_refused(summary_mesh(iris[3:5]), "`vertices`")
  expect_refused(summary_mesh(corners, sides - 1), "from 1 to 4, not 0.*add 1")
  expect_refused(summary_mesh(corners, sides + 1), "not 5")
  expect_refused(summary_mesh(corners, replace(sides, 1, 1.5)), "not 1.5")
  expect_refused(summary_mesh(corners, replace(sides, 1, NA)), "not NA")
  expect_refused(summary_mesh(corners, colors = tints[-1]), "4 points, `colors` has 3")
  expect_refused(summary_mesh(corners, colors = "reddish"), "`colors`")
})

test_that("torch tensors are taken as arrays are", {
  skip_without_real_tensors()
  faces <- torch::torch_tensor(sides, dtype = torch::torch_int64())
  expect_identical(summary_mesh(torch::torch_tensor(corners), faces), summary_mesh(corners, sides))
})
