# A two-way table, drawn as a confusion matrix.

#' @rdname summary_image
#' @export
summary_image.table <- function(img, ..., width = 480, height = 480, res = NA, metadata = NULL,
                                tag = NA) {
  wants_pixels <- any(c("grid", "boxes", "normalize") %in% ...names())
  if (length(dim(img)) != 2 || wants_pixels) {
    return(NextMethod())
  }
  if (!is_numbers(img) || length(img) == 0) {
    stop_argument("img", "a table of numbers with at least one cell", img)
  }
  files <- draw_pages(function() draw_table(img), width, height, res, list(...))
  image_summary(files, metadata, tag)
}

# As it prints: rows from the top down, and the columns' labels above them.
draw_table <- function(x) {
  labels <- lapply(1:2, function(i) table_labels(dimnames(x)[[i]] %||% seq_len(dim(x)[[i]])))
  titles <- table_labels(names(dimnames(x)) %||% c("", ""))
  size <- graphics::par("din")
  line <- graphics::par("csi")

  # Labels shrink until each has a line of its own, and they take a quarter of the picture at most.
  widest <- vapply(labels, function(text) max(graphics::strwidth(text, "inches")), 1)
  cex <- min(1, 0.25 * size / widest, 0.6 * rev(size) / dim(x) / line)
  left <- cex * widest[[1]] + 2.5 * line
  is_upright <- cex * widest[[2]] > 0.8 * (size[[1]] - left) / ncol(x)
  top <- cex * (if (is_upright) widest[[2]] else line) + 2.5 * line
  graphics::par(mai = c(line, left, top, line))
  graphics::plot.new()
  graphics::plot.window(c(0, ncol(x)) + 0.5, c(nrow(x), 0) + 0.5, xaxs = "i", yaxs = "i")

  has_counts <- draw_cells(matrix(as_doubles(x), nrow(x)))
  graphics::box(col = "grey60")
  graphics::mtext(labels[[1]], 2, 0.4, at = seq_len(nrow(x)), las = 1, cex = cex)
  graphics::mtext(labels[[2]], 3, 0.4, at = seq_len(ncol(x)), las = 1 + is_upright, cex = cex)
  graphics::mtext(titles, 2:3, c(left, top) / line - 1.4, font = 2)
  if (!has_counts) {
    graphics::mtext("Too small for the counts: raise `width` and `height`.", 1, 0, cex = 0.8)
  }
}

table_labels <- function(labels) {
  labels <- as.character(labels)
  readable_text(replace(labels, is.na(labels), "<NA>"))
}

# Returns whether there was room for the counts.
draw_cells <- function(counts) {
  shades <- grDevices::hcl.colors(101, "Blues 3", rev = TRUE)
  finite <- replace(counts, !is.finite(counts), 0)
  depth <- stretched(c(0, finite))[-1] * any(finite != 0)
  x <- c(col(counts))
  y <- c(row(counts))
  graphics::rect(x - 0.5, y - 0.5, x + 0.5, y + 0.5, col = shades[1 + 100 * depth], border = NA)

  is_whole <- finite == round(finite)
  text <- ifelse(is_whole, sprintf("%.0f", counts), sprintf("%.3g", counts))
  cex <- min(1.2, 0.85 / max(graphics::strwidth(text)), 0.7 / abs(graphics::strheight("0")))
  if (cex >= 0.4) {
    graphics::text(x, y, text, cex = cex, col = ifelse(depth > 0.55, "white", "black"))
  }
  cex >= 0.4
}
