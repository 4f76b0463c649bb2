# Encoding a picture, beside png::writePNG(), which uses libpng's defaults.

# Smooth shapes with a little grain, as a photograph has.
photo_like <- function(side = 512) {
  set.seed(1)
  at <- seq(0, 1, length.out = side)
  channels <- lapply(1:3, function(k) {
    outer(at, at, function(y, x) 0.5 + 0.25 * sin(9 * x + k * y) + 0.15 * cos(14 * y * x + k))
  })
  array(unlist(channels) + rnorm(3 * side^2, sd = 0.015), c(side, side, 3))
}

line_chart <- function() {
  set.seed(1)
  losses <- exp(-seq(0, 3, length.out = 200)) + matrix(rnorm(600, sd = 0.05), ncol = 3)
  value(summary_image(function() matplot(losses, type = "l", panel.first = grid()), width = 640))
}

size_ratio <- function(pixels) {
  ours <- vctrs::field(vctrs::field(summary_image(pixels), "image"), "buffer")[[1]]
  length(ours) / length(png::writePNG(pixels))
}

photo <- photo_like()
times <- fastest(ours = summary_image(photo), libpng = png::writePNG(photo), times = 15)
report(
  sprintf("512 x 512 photo (%s)", format_time(times[["ours"]])),
  times[["ours"]] / times[["libpng"]], "the time of png::writePNG()",
  at_most = 0.35
)
report("512 x 512 photo", size_ratio(photo), "the size from png::writePNG()", at_most = 1.1)
report("Line chart", size_ratio(line_chart()), "the size from png::writePNG()", at_most = 1.25)
