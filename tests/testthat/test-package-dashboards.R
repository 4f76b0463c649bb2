# One logdir with every kind of summary, as each of TensorBoard's loaders serves it.

sha256 <- function(bytes) {
  path <- withr::local_tempfile()
  writeBin(bytes, path)
  code <- "import hashlib, sys; print(hashlib.sha256(open(sys.argv[1], 'rb').read()).hexdigest())"
  trimws(processx::run(tensorboard_python(), c("-c", code, path))$stdout)
}

# Any tag but <br> is left in, and so fails the comparison.
html_text <- function(html) {
  entities <- c(`<br>` = "\n", `&lt;` = "<", `&gt;` = ">", `&quot;` = '"', `&amp;` = "&")
  Reduce(
    function(text, entity) gsub(entity, entities[[entity]], text, fixed = TRUE), names(entities),
    html
  )
}

contents_of <- function(element, html) {
  regmatches(html, gregexpr(sprintf("(?s)<%s>\\K.*?(?=</%1$s>)", element), html, perl = TRUE))[[1]]
}

awkward_text <- function(count) {
  pieces <- c(
    "|", "*", "**", "_", "__", "___", "`", "```", "\\", "<b>", "</td>", "&amp;", "&", "[a](b)",
    "![a](b)", "<http://a.b>", "a", "1", "\u00e9", "#", "- ", "> ", "~~~", "\n", "---", '"',
    "{: .a}", "[^1]", "<!--"
  )
  trimws(
    replicate(count, paste(sample(pieces, sample(6, 1), replace = TRUE), collapse = "")),
    whitespace = " "
  )
}

for (loader in loaders) {
  test_that(sprintf("the %s loader serves every kind", loader), {
    logdir <- local_test_logdir()
    withr::local_seed(1)
    media <- list(
      batch = summary_image(random_bytes(2, 3, 300, 3)),
      video = summary_video(random_bytes(2, 3, 4, 1)),
      clips = summary_audio(array(runif(200), c(2, 50, 2)), sample_rate = 8000)
    )
    cells <- awkward_text(400)
    .S3method("print", "verbatim", function(x, ...) writeLines(unclass(x)))
    printed <- structure(awkward_text(100), class = "verbatim")
    curve <- summary_pr_curve(c(0, 1, 1, 0), c(0.2, 0.6, 1, 0.7), num_thresholds = 3)
    log_event(
      !!!media,
      table = stats::setNames(data.frame(cells[1:200], cells[201:400]), c("a|b", "*c*")),
      printed = summary_text(printed), lines = summary_text(c("**a**", "b")), curve = curve,
      mesh = summary_mesh(diag(3), rbind(3:1), c("red", "green", "blue")),
      kept = summary_tensor(diag(2)), step = 3
    )
    close_logdir(logdir)
    log_event(clips = media$clips, step = 4)
    log_layout(Replaced = list(one = chart_lines("a")))
    log_layout(Losses = list(both = chart_lines(c("a.b", "c")), ci = chart_band("m", "lo", "hi")))
    log_embedding(
      diag(2) / 4, '../"\u00e9"\\\n', labels = c("", "a\tb"), images = array(0, c(2, 3, 5))
    )
    with_logdir(file.path(logdir, "only"), log_embedding(matrix(1:2), step = 7))

    rows <- tb_dump(logdir, loader)
    expect_no_serving_errors(rows)
    served <- function(...) lapply(rows_where(rows, ...), `[[`, "value")
    expect_length(served(tag = "kept"), 0)

    for (tag in names(media)) {
      hashes <- vapply(served(tag = tag, step = 3), `[[`, "", "sha256")
      expect_identical(hashes, vapply(files_of(media[[tag]]), sha256, ""))
    }
    expect_equal(served(tag = "batch")[[1]][c("width", "height")], list(width = 300, height = 3))
    expect_equal(
      served(tag = "clips", step = 4)[[2]][c("mime", "rate", "channels", "frames", "bits")],
      list(mime = "audio/wav", rate = 8000, channels = 2, frames = 50, bits = 16)
    )

    expect_identical(served(tag = "lines"), list("<p><strong>a</strong><br>\nb</p>"))
    table <- served(tag = "table")[[1]]
    expect_identical(contents_of("th", table), c("a|b", "*c*"))
    expect_identical(html_text(contents_of("td", table)), c(t(matrix(cells, ncol = 2))))
    expect_identical(
      html_text(contents_of("code", served(tag = "printed")[[1]])),
      paste0(capture.output(printed), "\n", collapse = "")
    )

    expect_equal(lapply(served(tag = "curve")[[1]], unlist), tolerance = 1e-6, list(
      false_negatives = c(0, 0, 1), false_positives = c(2, 1, 0), precision = c(1 / 2, 2 / 3, 1),
      recall = c(1, 1, 1 / 2), thresholds = c(0, 0.5, 1), true_negatives = c(0, 1, 2),
      true_positives = c(2, 2, 1)
    ))
    parts <- lapply(served(tag = "mesh"), function(part) unlist(part$first_sample))
    expect_equal(parts, list(c(diag(3)), 2:0, c(255 * diag(3))))

    charts <- served(plugin = "custom_scalars")[[1]]$category[[1]]$chart
    expect_identical(charts[[1]]$multiline$tag, list("a\\.b$", "c$"))
    expect_identical(charts[[2]]$margin$series, list(list(lower = "lo", upper = "hi", value = "m")))

    embeddings <- served(plugin = "projector")
    expect_identical(
      vapply(embeddings, `[[`, "", "tensorName"), c('../"\u00e9"\\\n:00000', "default:00007")
    )
    expect_equal(
      lapply(embeddings, function(each) unlist(each$tensor)), list(c(0.25, 0, 0, 0.25), 1:2)
    )
    expect_identical(embeddings[[1]]$metadata, "(blank)\na b\n")
    expect_equal(embeddings[[1]]$sprite[c("width", "height")], list(width = 10, height = 6))
  })
}

test_that("other writers' pictures and sound decode to what they were given", {
  ramp <- aperm(array((7 * 0:71) %% 256, c(3, 6, 4))) / 255
  tone <- sin(2 * pi * 440 * 0:399 / 8000) / 2
  for (writer in c("torch", "tensorboardX", "tensorflow", "r-package")) {
    events <- collect_events(fixture(writer), type = "summary")
    decoded <- function(plugin) {
      values <- value(events$summary[events$plugin == plugin], as_list = TRUE)
      do.call(c, lapply(values, function(each) if (is.list(each)) each else list(each)))
    }
    if (writer == "r-package") {
      expect_equal(decoded("images")[[3]], array(round(0:71 / 71 * 255) / 255, c(4, 6, 3)))
    } else {
      expect_identical(decoded("images")[[1]], ramp)
    }
    clip <- decoded("audio")[[1]]
    expect_equal(c(clip), tone, tolerance = 1e-3)
    expect_identical(
      attributes(clip), list(dim = c(1L, 400L), sample_rate = 8000L, bit_depth = 16L)
    )
  }
})
