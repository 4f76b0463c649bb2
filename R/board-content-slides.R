# A slide is one value of a series of images, audio, text or PR curves. It is read when wanted.

# A slide that can't be shown has a `problem`, and one that is cut a `note`.
slide_content <- function(kind, row) {
  build <- switch(kind,
    pr_curve = pr_curve_slide,
    text = text_slide,
    function(payload) files_slide(payload, kind)
  )
  slide <- or_problem(build(check_expansion(read_payloads(row)[[1]])))
  c(list(step = pack_numbers(row$step)), slide)
}

or_problem <- function(content) {
  tryCatch(content, tfevents_error = function(error) {
    # Such an error names the file, which a report must not.
    is_io <- inherits(error, "tfevents_error_io")
    text <- if (is_io) "Its file can't be read." else conditionMessage(error)
    list(problem = sub("\n.*", "", text))
  })
}

pr_curve_slide <- function(payload, most = 2000) {
  curve <- pr_curve_value(payload)
  # Precision means nothing at a threshold that no prediction reaches.
  reached <- which(curve$tp + curve$fp > 0)
  shown <- reached[spread_positions(length(reached), most)]
  list(
    curve = pack_table(take(curve[c("threshold", "precision", "recall")], shown)),
    note = if (length(reached) > most) {
      sprintf("%s thresholds, thinned to %s.", format_count(length(reached)), format_count(most))
    }
  )
}

# The media type is one that we recognise, never one that was logged.
files_slide <- function(payload, name, most = 64) {
  kind <- kinds()[[name]]
  files <- kind$files(payload)
  as_address <- function(file) {
    sprintf("data:%s/%s;base64,%s", name, kind$format(file), as_base64(file))
  }
  list(
    files = I(vapply(utils::head(files, most), as_address, "")),
    note = cut_note(min(most, length(files)), length(files), "of the batch")
  )
}

text_slide <- function(payload, most_cells = 10000, most_characters = 500000) {
  text <- text_value(payload)
  if (length(text) == 1) {
    shown <- substr(text, 1, most_characters)
    return(list(
      html = markdown_as_html(shown), note = cut_note(nchar(shown), nchar(text), "characters")
    ))
  }
  cells <- matrix(text, NROW(text))
  columns <- min(ncol(cells), 100)
  rows <- min(nrow(cells), most_cells %/% max(1, columns))
  list(
    cells = cells[seq_len(rows), seq_len(columns), drop = FALSE],
    note = cut_note(rows * columns, length(cells), "cells")
  )
}

# A code point that Unicode sets aside for such uses stands in for `<`, so that no logged HTML is
# taken for markup. inst/board/markdown.js puts it back. As in TensorBoard, tildes do not strike
# text through, so that formulas stay as they are.
markdown_as_html <- function(text) {
  # Python programs keep the lines of a text with <pre>, which is a block of code here.
  fence <- strrep("`", 20)
  block <- sprintf("\n\n%1$s\n\\1\n%1$s\n\n", fence)
  text <- gsub("(?si)(?<!`)<pre>\n?(.*?)\n?</pre>", block, text, perl = TRUE)
  text <- gsub("<(?!https?://[^\\s<>]*>)", "\ufdd0", text, perl = TRUE)
  commonmark::markdown_html(text, extensions = c("table", "autolink"))
}

row_text <- function(row) {
  read <- or_problem(list(text = text_value(check_expansion(read_payloads(row)[[1]]))))
  paste(read$text %||% read$problem, collapse = "\n")
}

slide_kinds <- function() setdiff(kinds_with("shown"), c("scalar", "histogram"))
