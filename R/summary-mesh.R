#' Summarise a point cloud or a surface
#'
#' Makes points or triangles in three dimensions for TensorBoard's Mesh tab.
#'
#' A mesh is stored as up to three tensors, whose tags end in `_VERTEX`, `_FACE` and `_COLOR`.
#' [value()] gives each tensor as it is stored: an array of batch x rows x 3, in which faces count
#' from 0. If you give faces or colours at one step of a tag, give them at every step.
#'
#' `c()` can join a mesh only to other meshes. To log it beside other kinds of summary, use a list.
#'
#' @param vertices The x, y and z of each point: a matrix or data frame with three columns, an array
#'   of batch x points x 3, or a torch tensor.
#' @param faces The triangles, in the same form as `vertices`, or `NULL` to draw only points. Each
#'   row holds three row numbers of `vertices`, counted from 1. TensorBoard shows a triangle only
#'   from the side on which its corners run anticlockwise. One matrix can serve for every mesh of a
#'   batch.
#' @param colors A colour for each vertex. Give R's colour names or codes, or three columns of red,
#'   green and blue. Those columns go from 0 to 1. If they are integers, or whole numbers of which
#'   some are above 1, they go from 0 to 255.
#' @inheritParams summary_scalar
#' @inherit summary_scalar return
#' @family summaries
#' @examples
#' corners <- rbind(c(1, 1, 1), c(-1, -1, 1), c(1, -1, -1), c(-1, 1, -1))
#' sides <- rbind(c(1, 3, 4), c(1, 4, 2), c(1, 2, 3), c(2, 4, 3))
#' with_logdir(tempfile(), log_event(
#'   tetrahedron = summary_mesh(corners, sides, c("red", "green", "blue", "gold")),
#'   trees = summary_mesh(scale(trees))
#' ))
#' @export
summary_mesh <- function(vertices, faces = NULL, colors = NULL, ..., metadata = NULL, tag = NA) {
  check_dots_empty(...)
  vertices <- as_triples(vertices, "vertices")
  if (!fits_float32(vertices)) {
    stop_tfevents(
      "argument", "`vertices` has NA, infinite or huge values.", "Leave out those points."
    )
  }
  parts <- list(vertex = mesh_part(vertices, "float32"))
  if (!is.null(faces)) {
    parts$face <- mesh_part(face_indices(faces, dim(vertices)), "int32")
  }
  if (!is.null(colors)) {
    parts$color <- mesh_part(vertex_colors(colors, dim(vertices)), "uint8")
  }

  # Each part holds the mesh's name, which may be known only when it is logged. Until then a mesh is
  # one element, so that `[` cannot split it, and has a further field, so that c() cannot mix it.
  summary <- new_summary("mesh", metadata, tag, payload = parts$vertex$payload)
  fields <- c(unclass(summary), list(parts = rep(list(parts), length(summary))))
  new_rcrd(fields, c("tfevents_summary_mesh", "tfevents_summary_values"))
}

mesh_part <- function(x, dtype) list(shape = dim(x), payload = encode_tensor(x, dtype))

# An array of batch x rows x 3. A matrix is repeated to make a batch of that size.
as_triples <- function(x, arg, batch = NULL) {
  x <- if (is.data.frame(x)) as.matrix(x) else from_torch(x)
  if (!is_numbers(x) && !is.raw(x)) {
    stop_argument(arg, "a numeric matrix or array", x)
  }
  shape <- shape_of(x)
  rank <- length(shape)
  if (!rank %in% 2:3 || shape[[rank]] != 3 || any(shape == 0) ||
        (rank == 3 && shape[[1]] != (batch %||% shape[[1]]))) {
    accepted <- c("rows x 3", paste(batch %||% "batch", "x rows x 3"))
    stop_shape(arg, shape, accepted, "No extent may be 0.")
  }
  values <- if (is.integer(x) || is.raw(x)) as.integer(x) else as_doubles(x)
  copies <- if (rank == 2) batch %||% 1
  if (isTRUE(copies > 1)) {
    values <- rep(values, each = copies)
  }
  # In place: array() would copy what may be millions of points.
  attributes(values) <- list(dim = c(copies, shape))
  values
}

face_indices <- function(faces, vertex_shape) {
  faces <- as_triples(faces, "faces", batch = vertex_shape[[1]])
  points <- vertex_shape[[2]]
  wrong <- is.na(faces) | faces < 1 | faces > points | faces != trunc(faces)
  if (any(wrong)) {
    stop_tfevents(
      "argument",
      sprintf(
        "`faces` must hold row numbers of `vertices`, from 1 to %s, not %s.",
        format_count(points), describe(faces[wrong][[1]])
      ),
      "If they count from 0, add 1."
    )
  }
  faces - 1
}

vertex_colors <- function(colors, vertex_shape) {
  points <- vertex_shape[[2]]
  if (is.character(colors) || is.factor(colors)) {
    colors <- t(as_rgb(rep(as.character(colors), if (length(colors) == 1) points else 1), "colors"))
  }
  colors <- as_triples(colors, "colors", batch = vertex_shape[[1]])
  sizes <- c(vertices = points, colors = dim(colors)[[2]])
  check_same_size(sizes, "Give a colour for each vertex.", " points")
  are_bytes <- is.integer(colors) ||
    (any(colors > 1, na.rm = TRUE) && all(colors == trunc(colors), na.rm = TRUE))
  white <- if (are_bytes) 255 else 1
  levels <- warn_of_repairs(
    gather_pixels(colors, c(1, length(colors), 1, 1), c(1, 1, 1, 1), white),
    "colors", sprintf("the range 0 to %d", white), "Rescale them."
  )
  array(as.integer(levels), vertex_shape)
}

# The ordinary summaries of one mesh that has its tag.
mesh_tensors <- function(mesh) {
  parts <- field(mesh, "parts")[[1]]
  name <- field(mesh, "tag")
  components <- sum(c(vertex = 2, face = 4, color = 8)[names(parts)])
  contents <- lapply(names(parts), function(kind) {
    encode_message("MeshPluginData", list(
      name = name, content_type = kind, json_config = "{}", shape = parts[[kind]]$shape,
      components = components
    ))
  })
  metadata <- recycle(field(mesh, "metadata"), length(parts))
  suffixes <- c(vertex = "_VERTEX", face = "_FACE", color = "_COLOR")[names(parts)]
  new_summary(
    "mesh", with_fields(metadata, plugin_content = contents), paste0(name, suffixes),
    payload = unname(lapply(parts, `[[`, "payload"))
  )
}

mesh_values <- function(meshes) {
  lapply(field(meshes, "parts"), lapply, function(part) decode_tensor(part$payload))
}
