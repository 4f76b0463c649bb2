# Checks that the reference in _pkgdown.yml lists every help page once, and so every export:
# Rscript tools/reference.R

listed <- unlist(lapply(yaml::read_yaml("_pkgdown.yml")$reference, `[[`, "contents"))

pages <- lapply(list.files("man", "[.]Rd$", full.names = TRUE), tools::parse_Rd)
entries <- function(page, tag) unlist(page[vapply(page, attr, "", "Rd_tag") == tag])
pages <- Filter(function(page) !"internal" %in% entries(page, "\\keyword"), pages)
aliases <- lapply(pages, entries, "\\alias")
times_listed <- vapply(aliases, function(names) sum(listed %in% names), 1L)
exports <- parseNamespaceFile(basename(getwd()), dirname(getwd()))$exports

problems <- c(
  sprintf("%s must be listed once", vapply(aliases[times_listed != 1], `[[`, "", 1)),
  sprintf("%s has no public help page", setdiff(c(exports, listed), unlist(aliases)))
)
writeLines(sprintf("_pkgdown.yml: %s", problems))
cat(length(exports), "exports on", length(pages), "pages;", length(problems), "problems\n")
quit(status = as.integer(length(problems) > 0))
