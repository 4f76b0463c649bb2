#' @export
print.tfevents_runs <- function(x, ..., width = getOption("width")) {
  if (!identical(names(x), run_columns) || nrow(x) == 0) {
    return(NextMethod())
  }
  check_number(width, 1)
  shown <- x[seq_len(min(nrow(x), getOption("max.print") %/% length(x))), ]
  right <- function(header, cells) format(c(header, cells), justify = "right")
  others <- paste(
    format(c("state", shown$state)),
    right("started", format(shown$started, "%Y-%m-%d %H:%M")),
    right("last_write", format_age(now() - as.double(shown$last_write))),
    right("last_step", ifelse(is.na(shown$last_step), "", format_step(shown$last_step))),
    right("bytes", format_bytes(shown$bytes))
  )
  room <- max(12, width - nchar(others[[1]]) - 1)
  names <- shorten(encodeString(distinct_parts(shown$run, longer_than = room)), room)
  lines <- paste(format(c("run", names)), others)
  errors <- paste0("  ", cut_short(encodeString(gsub("\\s+", " ", shown$error)), width - 2))
  lines <- rbind(lines, c(NA, replace(errors, is.na(shown$error), NA)))
  writeLines(lines[!is.na(lines)])
  if (nrow(shown) < nrow(x)) {
    writeLines(sprintf("... and %s more", format_count(nrow(x) - nrow(shown))))
  }
  if (!identical(names, shown$run)) {
    writeLines("Names are shortened. The columns `run` and `path` have them whole.")
  }
  invisible(x)
}

format_age <- function(seconds) {
  units <- c(s = 1, min = 60, h = 3600, d = 86400)
  unit <- pmax(1, findInterval(seconds, c(0, 120, 7200, 172800)))
  ages <- sprintf("%.0f %s ago", pmax(0, seconds) %/% units[unit], names(units)[unit])
  replace(ages, is.na(seconds), "")
}

format_bytes <- function(bytes) {
  power <- pmin(findInterval(bytes, 999.5 * 1000^(0:3)), 4)
  sprintf("%.3g %s", bytes / 1000^power, c("B", "kB", "MB", "GB", "TB")[power + 1])
}
