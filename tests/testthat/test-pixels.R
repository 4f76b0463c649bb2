box <- function(xmin, ymin, xmax, ymax, ...) data.frame(xmin, ymin, xmax, ymax, ...)

drawn <- function(boxes, img = matrix(0, 40, 60)) value(summary_image(img, boxes = boxes))

is_painted <- function(picture) rowSums(picture[, , 1:3], dims = 2) > 0

test_that("a box outlines img[ymin:ymax, xmin:xmax] in its colour", {
  expected <- array(0, c(40, 60, 3))
  expected[5:20, 10:30, 3] <- 1
  expected[6:19, 11:29, 3] <- 0
  expect_identical(drawn(box(10, 5, 30, 20, color = "blue")), expected)
  expect_identical(is_painted(drawn(c(10, 5, 30, 20))), is_painted(expected))
  expect_identical(drawn(cbind(ymax = 20, xmax = 30, ymin = 5, xmin = 10)), drawn(c(10, 5, 30, 20)))
})

test_that("a box is opaque, and leaves the rest of the picture and the input as they were", {
  img <- array(as.raw(51), c(4, 4, 2))
  picture <- drawn(box(1, 1, 1, 1, color = "red"), img)
  expect_identical(picture[1, 1, ], c(1, 0, 0, 1))
  expect_identical(unique(c(picture[-1, , ])), 0.2)
  expect_identical(img, array(as.raw(51), c(4, 4, 2)))
})

test_that("a label is written on a plate above the box", {
  picture <- drawn(box(10, 20, 30, 30, label = "T", color = "white"))
  letter <- picture[12:18, 11:15, 1] == 0
  expect_identical(letter, row(letter) == 1 | col(letter) == 3)
  expect_true(all(picture[c(11, 19), 10:16, ] == 1))
  expect_identical(drawn(rbind(cat = c(1, 1, 9, 9))), drawn(box(1, 1, 9, 9, label = factor("cat"))))
  expect_identical(drawn(box(1, 1, 9, 9, label = NA)), drawn(box(1, 1, 9, 9)))
})

test_that("each printable character has its own glyph, and any other takes one place", {
  labelled <- function(label) {
    drawn(box(1, 1, 1, 1, label = label, color = "white"), matrix(0, 9, 20))
  }
  glyphs <- lapply(intToUtf8(c(32:126, 233), multiple = TRUE), labelled)
  expect_equal(anyDuplicated(glyphs), 0)
  expect_identical(labelled("\u4e2d"), labelled("\u00e9"))
})

test_that("boxes go on one picture of a batch, or on all", {
  batch <- array(0, c(3, 9, 9, 3))
  has_box <- function(boxes) vapply(drawn(boxes, batch), function(picture) any(picture > 0), TRUE)
  expect_identical(has_box(box(1, 1, 5, 5, image = c(3, 1))), c(TRUE, FALSE, TRUE))
  expect_identical(has_box(box(1, 1, 5, 5:6)), c(TRUE, TRUE, TRUE))
  expect_identical(has_box(box(1, 1, 5, 5)[0, ]), c(FALSE, FALSE, FALSE))
  expect_identical(has_box(matrix(0, 0, 4)), c(FALSE, FALSE, FALSE))
})

test_that("what lies outside the picture is cut off, and never reaches its neighbours", {
  withr::local_seed(1)
  for (i in 1:30) {
    x <- sort(sample(c(-1e300, -5:15, 1e300), 2))
    y <- sort(sample(c(-1e300, -5:15, 1e300), 2))
    boxes <- box(x[[1]], y[[1]], x[[2]], y[[2]], image = 2)
    at <- expand.grid(y = 1:8, x = 1:10)
    within <- at$x >= x[[1]] & at$x <= x[[2]] & at$y >= y[[1]] & at$y <= y[[2]]
    batch <- array(0, c(3, 8, 10, 3))
    expect_identical(c(is_painted(drawn(boxes, batch)[[2]])), within & (at$x %in% x | at$y %in% y))
    expect_true(all(unlist(drawn(cbind(boxes, label = strrep("W", 50)), batch)[-2]) == 0))
  }
})

test_that("bad boxes are refused", {
  expect_refused(drawn(data.frame(x = 1)), "`xmin`, `ymin`")
  expect_refused(drawn(matrix(1, 2, 3)), "2 x 3")
  expect_refused(drawn(box(5, 1, 2, 2)), "xmin <= xmax")
  expect_refused(drawn(box(NA, 1, 2, 2)), "finite")
  expect_refused(drawn(box("1", 1, 2, 2)), "finite")
  expect_refused(drawn(box(1, 1, 2, 2, image = 2)), "from 1 to 1")
  expect_refused(drawn(box(1, 1, 2, 2, color = "reddish")), "boxes[$]color")
  expect_refused(drawn(box(1, 1, 2, 2, color = I(matrix("red", 1, 2)))), "one value a row")
})
