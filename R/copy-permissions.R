# For copy_logdir(): who may read the copy.

# The `output` was made private. This opens its `files` and their directories to those who can read
# the originals from the top of their logdir, as far as the user's `umask` allows.
open_like_originals <- function(files, from, output, umask) {
  tops <- ifelse(dir.exists(from), from, dirname(from))[match(files$root, names(from), 1L)]
  reach <- octal("777")
  modes <- list()
  for (level in rev(levels_above(files, tops, output$directory))) {
    level$mode <- bitwAnd(shared_modes(level$path, level$target), reach)
    modes <- c(modes, list(level))
    # Those who may not enter a directory can read nothing in it.
    reach <- bitwAnd(level$mode, octal("111")) * 7L
  }
  modes <- bind_tables(modes)
  modes <- vapply(split(modes$mode, modes$target), function(x) Reduce(bitwAnd, unique(x)), 1L)

  made <- output$made[file.exists(output$made)]
  # The directories above `to` stand for no original.
  shared <- c(modes, octal("777"))[match(sub("/+$", "", made), names(modes), length(modes) + 1)]
  shared <- bitwAnd(shared, ifelse(dir.exists(made), octal("077"), octal("066")))
  shared <- bitwAnd(shared, bitwNot(as.integer(umask)))
  Sys.chmod(made, file.mode(made) | shared, use_umask = FALSE)
}

octal <- function(digits) strtoi(digits, 8)

# The `path` of the originals and their `target` in the copy; then their directories; and so on up.
levels_above <- function(files, tops, to) {
  up <- function(paths, tops) {
    tops <- sub("(.)/+$", "\\1", tops)
    ifelse(nchar(dirname(paths), "bytes") > nchar(tops, "bytes"), dirname(paths), tops)
  }
  levels <- list(files[c("path", "target")])
  repeat {
    last <- levels[[length(levels)]]
    level <- list(path = up(last$path, tops), target = up(last$target, to))
    if (identical(level, last)) {
      return(levels)
    }
    levels <- c(levels, list(level))
  }
}

# The permissions of the originals. Where a copy has another group, that gets only what all have.
shared_modes <- function(paths, targets) {
  info_of <- function(paths) take(file.info(unique(paths)), match(paths, unique(paths)))
  original <- info_of(paths)
  modes <- replace(as.integer(original$mode), is.na(original$mode), 0L)
  other <- which(original$gid != info_of(targets)$gid)
  modes[other] <- bitwAnd(modes[other], octal("707") + bitwAnd(modes[other], 7L) * 8L)
  modes
}
