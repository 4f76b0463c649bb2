# Each fixture's raw.jsonl lists its values as TensorBoard's own protobuf classes decode them.

implied_plugins <- c(
  simple_value = "scalars", histo = "histograms", image = "images", audio = "audio"
)

in_r_order <- function(data, shape) {
  if (length(shape) > 1) aperm(array(data, rev(unlist(shape)))) else data
}

expect_picture <- function(picture, blob) {
  if (blob$format == "png") {
    expect_equal(dim(picture)[1:2], c(blob$height, blob$width))
  } else {
    expect_true(is.raw(picture) && length(picture) == blob$bytes)
  }
}

expect_sound <- function(sound, blob) {
  expect_equal(dim(sound), c(blob$channels, blob$frames))
  expect_equal(c(attr(sound, "sample_rate"), attr(sound, "bit_depth")), c(blob$rate, blob$bits))
}

expect_batch <- function(actual, data, expect_one) {
  blobs <- Filter(is.list, data)
  actual <- if (length(blobs) == 1) list(actual) else actual
  expect_length(actual, length(blobs))
  Map(expect_one, actual, blobs)
}

expect_tensor <- function(actual, tensor, plugin) {
  numbers <- function() in_r_order(json_numbers(tensor$data), tensor$shape)
  switch(plugin,
    images = expect_batch(actual, tensor$data, expect_picture),
    audio = expect_batch(actual, tensor$data, expect_sound),
    histograms = expect_identical(unname(as.matrix(actual)), numbers()),
    pr_curves = expect_identical(unname(t(actual[names(actual) != "threshold"])), numbers()),
    custom_scalars = expect_named(actual, "Overview"),
    if (tensor$dtype == 7) {
      expect_identical(actual, in_r_order(unlist(tensor$data), tensor$shape))
    } else {
      expect_identical(actual + 0, numbers())
    }
  )
}

expect_hparams <- function(actual, content) {
  by_name <- function(x) x[order(names(x))]
  if (!is.null(content$session_start_info)) {
    expect_equal(by_name(actual), by_name(content$session_start_info$hparams))
  } else if (!is.null(content$session_end_info)) {
    expect_equal(paste0("STATUS_", toupper(actual$status)), content$session_end_info$status)
  } else {
    member <- function(items, name) lapply(items, `[[`, name)
    expect_equal(member(actual$hparams, "name"), member(content$experiment$hparam_infos, "name"))
    metrics <- member(content$experiment$metric_infos, "name")
    expect_equal(member(actual$metrics, "tag"), member(metrics, "tag"))
  }
}

expect_stored_value <- function(summary, row) {
  plugin <- row$plugin %||% unname(implied_plugins[row$kind])
  expect_identical(field(summary, "tag"), row$tag)
  expect_identical(plugin_of(summary), plugin)
  actual <- value(summary)
  if (identical(plugin, "hparams")) {
    return(expect_hparams(actual, row$metadata$plugin_data$content))
  }
  switch(row$kind,
    simple_value = expect_identical(actual, json_numbers(row$value)),
    image = expect_picture(actual, row$value$encoded_image_string),
    audio = expect_sound(actual, row$value$encoded_audio_string),
    tensor = expect_tensor(actual, row$value, plugin),
    histo = {
      ends <- c(row$value$min %||% 0, row$value$max %||% 0) + 0
      inner <- utils::head(json_numbers(row$value$bucket_limit), -1)
      inner <- pmin(pmax(inner, ends[[1]]), ends[[2]])
      expect_identical(actual$count, json_numbers(row$value$bucket))
      expect_identical(actual$lower, c(ends[[1]], inner))
      expect_identical(actual$upper, c(inner, ends[[2]]))
    }
  )
}

for (name in dirname(list.files(fixture(), "^raw[.]jsonl$", recursive = TRUE))) {
  test_that(paste("the fixture", name, "reads back as TensorBoard decodes it"), {
    rows <- parse_json_lines(readLines(fixture(name, "raw.jsonl"), encoding = "UTF-8"))
    rows <- rows[order(vapply(rows, `[[`, "", "run"), method = "radix")]
    events <- expect_no_warning(collect_events(fixture(name)))

    expect_identical(events$run, vapply(rows, `[[`, "", "run"))
    expect_equal(events$step, json_numbers(lapply(rows, `[[`, "step")))
    expect_identical(events$wall_time, json_numbers(lapply(rows, `[[`, "wall_time")))
    for (i in seq_along(rows)) {
      if (is.null(rows[[i]]$tag)) {
        expect_null(events$summary[[i]])
        version <- if (identical(rows[[i]]$kind, "file_version")) rows[[i]]$value else NA_character_
        expect_identical(field(events$event, "file_version")[[i]], version)
      } else {
        expect_stored_value(events$summary[[i]], rows[[i]])
      }
    }
  })

  test_that(paste("purged, the scalars of", name, "are what the default loader serves"), {
    served <- served_scalars(parse_json_lines(readLines(fixture(name, "expected-rust.jsonl"))))
    scalars <- read_scalars(fixture(name), purge = TRUE)
    # That loader leaves out 64-bit scalars.
    expect_identical(sort_scalars(scalars[scalars$tag != "double", ]), served)
  })
}

test_that("pixels and samples are the ones that the writers were given", {
  ramp <- aperm(array((7 * 0:71) %% 256, c(3, 6, 4))) / 255
  tone <- 0.5 * sin(2 * pi * 440 * 0:399 / 8000)
  expect_equal(logged_value(fixture("torch"), "rgb"), ramp)
  expect_equal(logged_value(fixture("tensorflow"), "batch"), list(ramp, 1 - ramp))
  expect_lt(max(abs(logged_value(fixture("torch"), "tone") - tone)), 1e-4)
})

test_that("PyTorch's buckets rise, and stay within the data", {
  for (writer in c("torch", "tensorboardX")) {
    histogram <- logged_value(fixture(writer), "default_bins")
    expect_true(all(histogram$lower <= histogram$upper))
    expect_equal(histogram$lower[-1], histogram$upper[-nrow(histogram)])
    expect_equal(range(histogram[c("lower", "upper")]), c(1, 3))
    expect_equal(sum(histogram$count), 4)
  }
})
