# A line that says how far the reading is, once it has taken a while.
new_progress <- function(total_bytes, delay = 2) {
  start <- now()
  shown <- ""
  show <- function(text) {
    if (text != shown) {
      message("\r", strrep(" ", nchar(shown)), "\r", text, appendLF = FALSE)
    }
    shown <<- text
  }
  list(
    update = function(bytes) {
      if (now() - start >= delay) {
        show(sprintf("Reading events: %.0f%%", 100 * min(1, bytes / max(1, total_bytes))))
      }
    },
    done = function() show("")
  )
}
