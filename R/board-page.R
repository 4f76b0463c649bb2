# The page, which is one document whether it holds its content or asks a server for it.

# Without `content`, it is the live page.
board_page <- function(content = NULL) {
  folder <- system.file("board", package = "tfevents", mustWork = TRUE)
  own <- function(name) bytes_as_text(read_whole_file(file.path(folder, name)))
  library <- bytes_as_text(read_whole_file(find_chart_library()))
  policy <- paste(
    "default-src 'none'; script-src 'unsafe-inline' data:; style-src 'unsafe-inline';",
    "img-src data:; media-src data:; base-uri 'none'; form-action 'none';",
    if (is.null(content)) "connect-src 'self'"
  )
  # Editors add scripts and wrappers at the first tags that they find for the head and the body.
  # Firefox ignores an import map that comes after another module.
  c(
    '<!DOCTYPE html>\n<html lang="en">\n<head>\n<meta charset="utf-8">',
    sprintf('<meta http-equiv="Content-Security-Policy" content="%s">', policy),
    json_element('type="importmap"', list(imports = module_addresses(folder))),
    own("head.html"),
    "<style>", vapply(paste0(style_sheets, ".css"), own, ""), "</style>",
    "</head>\n<body>",
    own("body.html"),
    json_element('type="application/json" id="content"', content),
    "<script>", replace_all(library, "</(?=script|head|body)", "<\\\\/"), "</script>",
    '<script type="module">import "board/main.js";</script>',
    "</body>\n</html>"
  )
}

# Later ones go over earlier ones.
style_sheets <- c("theme", "icons", "layout", "cards", "trials")

read_whole_file <- function(path) {
  with_file(path, "rb", function(file) readBin(file, "raw", file.size(path)))
}

# With no `<` in it, nothing can end the element early.
json_element <- function(attributes, content) {
  json <- gsub("<", "\\u003c", as_json(content), fixed = TRUE)
  c(sprintf("<script %s>", attributes), json, "</script>")
}

# Each module is held in its own address, so that they import each other with no bundler.
module_addresses <- function(folder) {
  files <- list.files(folder, "[.]js$")
  addresses <- lapply(files, function(file) {
    label <- charToRaw(paste0("//# sourceURL=", file))
    code <- c(read_whole_file(file.path(folder, file)), label)
    paste0("data:text/javascript;base64,", as_base64(code))
  })
  named(addresses, paste0("board/", files))
}

# Loading echarts4r, or htmlwidgets to ask it, would take longer than starting the board.
find_chart_library <- function(folder = system.file("htmlwidgets", package = "echarts4r")) {
  paths <- list.files(folder, "^echarts[.]min[.]js$", recursive = TRUE, full.names = TRUE)
  if (length(paths) > 0 && utils::packageVersion("echarts4r") >= "0.5.0") {
    return(paths[[length(paths)]])
  }
  stop_tfevents(
    "missing", "The package echarts4r, 0.5.0 or later, is needed to draw the page.",
    'Install it with `install.packages("echarts4r")`. `plot(read_scalars())` works without it.'
  )
}

# Only those that are missing are looked at closely, as loading them all would take seconds.
check_page_packages <- function(purpose, also = NULL) {
  for (package in c("echarts4r", "jsonlite", "commonmark", also)) {
    if (!nzchar(system.file(package = package))) {
      check_installed(package, purpose)
    }
  }
}
