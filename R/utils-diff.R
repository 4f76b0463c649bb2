# Differences between lines of text, as in `diff -u`.

diff_lines <- function(old, new, context = 2) {
  if (identical(old, new)) {
    return(NULL)
  }
  check_installed("diffobj", "to show how code differs")
  edits <- diffobj::ses_dat(old, new, extra = FALSE, warn = FALSE)
  kinds <- c(Match = " ", Delete = "-", Insert = "+")[as.character(edits$op)]
  lines <- edits$val
  at <- list(old = cumsum(kinds != "+"), new = cumsum(kinds != "-"))
  near <- outer(which(kinds != " "), -context:context, "+")
  shown <- which(seq_along(kinds) %in% near & !is.na(lines))
  hunks <- split(shown, cumsum(diff(c(-1, shown)) > 1))
  unlist(use.names = FALSE, lapply(hunks, function(rows) {
    range <- function(side, other) {
      own <- rows[kinds[rows] != other]
      sprintf("%d,%d", at[[side]][[c(own, rows)[[1]]]], length(own))
    }
    c(sprintf("@@ -%s +%s @@", range("old", "+"), range("new", "-")), paste0(kinds, lines)[rows])
  }))
}

# The lines of a patch from Git, by file.
split_patch <- function(lines) {
  is_first <- startsWith(as.character(lines), "diff --git ")
  patches <- split(as.character(lines), factor(cumsum(is_first), seq_len(sum(is_first))))
  named(patches, patched_paths(lines[is_first]))
}

# From the lines that begin "diff --git".
patched_paths <- function(headings) sub('^.* "?b/(.*?)"?$', "\\1", headings, perl = TRUE)

# The diff between the results of two patches of one file, either of which may be NULL. The file is
# not at hand, but between them they quote all of it that matters. Its other lines are NA.
diff_patches <- function(old, new) {
  edits <- lapply(list(old, new), patch_edits)
  all <- bind_tables(edits)
  quoted <- take(all, all$kind != "+")
  base <- replace(rep(NA_character_, max(0, all$line)), quoted$line, quoted$text)
  results <- lapply(edits, function(edit) {
    kept <- setdiff(seq_along(base), edit$line[edit$kind == "-"])
    added <- take(edit, edit$kind == "+")
    c(base[kept], added$text)[order(c(kept, added$line + 0.5))]
  })
  # A patch only names a change to a binary file or to a mode.
  diff_lines(results[[1]], results[[2]]) %||% if (!identical(old, new)) "The file differs."
}

# The `kind` and `text` of each line of a patch, and the `line` of the file that it is or follows.
patch_edits <- function(patch) {
  patch <- as.character(patch)
  is_heading <- grepl("^@@ -[0-9]{1,7}[, ]", patch)
  first <- as.double(sub("^@@ -([0-9]+).*", "\\1", patch[is_heading]))
  hunk <- cumsum(is_heading)
  kind <- substr(patch, 1, 1)
  at <- which(hunk > 0 & kind %in% c(" ", "-", "+"))
  passed <- stats::ave(as.double(kind[at] != "+"), hunk[at], FUN = cumsum)
  line <- pmax(first[hunk[at]] - 1, 0) + passed
  list(kind = kind[at], text = substring(patch[at], 2), line = line)
}
