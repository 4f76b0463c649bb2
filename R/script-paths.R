# The paths that R code names. They say which files a script needs, and where it may write.

# Each text between quotes. Code that does not parse has them too.
quoted_texts <- function(bytes) {
  texts <- grepRaw("\"[^\"\n]*\"|'[^'\n]*'", as.raw(bytes), all = TRUE, value = TRUE)
  unique(sub("^.(.*).$", "\\1", vapply(texts, bytes_as_text, "")))
}

# Those of the texts that could be a path: "/" and "." mostly join other texts.
path_texts <- function(texts) {
  has_name <- grepl("[[:alnum:]]|^[.][.](/|$)", texts)
  is_short <- nchar(texts, "bytes") <= longest_named_path
  unique(texts[has_name & is_short & !grepl("://", texts, fixed = TRUE)])
}

longest_named_path <- 250

# Where each text leads from a directory. Most are no path at all, and need no closer look.
resolve_paths <- function(texts, directory) {
  is_rooted <- is_absolute(texts) | startsWith(texts, "~/")
  paths <- replace(path_within(real_path(directory), texts), is_rooted, texts[is_rooted])
  may_turn <- is_rooted | grepl("(^|/)[.]", texts) | file.exists(paths)
  replace(paths, may_turn, vapply(paths[may_turn], \(path) real_path(as_path(path)), ""))
}

# The R files of a project that the code in `bytes` can reach from any of the `directories`: those
# that it names, those in the directories that it names or in R/, and so on from those.
reached_files <- function(bytes, root, directories) {
  r_files <- function(paths) {
    inside <- list.files(paths[paths != root & dir.exists(paths)], full.names = TRUE)
    paths <- c(paths, inside)
    paths[has_extension(paths, "r") & is_within(paths, root) & are_plain_files(paths)]
  }
  named_in <- function(texts) {
    r_files(unlist(lapply(directories, resolve_paths, texts = path_texts(texts))))
  }
  found <- character()
  new <- named_in(c("R", quoted_texts(bytes)))
  while (length(new <- setdiff(new, found)) > 0) {
    found <- c(found, new)
    new <- named_in(unlist(lapply(new, \(path) quoted_texts(read_both_ends(path)))))
  }
  as.character(lapply(found, path_below, root))
}

# How many levels above its directory the code's paths go.
levels_up <- function(bytes) {
  parents <- regexpr("^([.][.](/|$))+", quoted_texts(bytes))
  ceiling(max(0, attr(parents, "match.length")) / nchar("../"))
}
