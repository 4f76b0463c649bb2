# Installs the R packages that are missing or too old.
#
#   Rscript tools/deps.R LIBRARY [--option ...] WHAT ...
#
# WHAT is a field of DESCRIPTION (Imports, Suggests), a package, or "package (>= version)".
# Options go to R CMD INSTALL. LIBRARY must be in R_LIBS.

requirements <- function(what) {
  description <- read.dcf("DESCRIPTION")[1, ]
  is_field <- what %in% c("Imports", "Suggests")
  entries <- trimws(c(unlist(strsplit(description[what[is_field]], ",")), what[!is_field]))
  entries <- entries[nzchar(entries)]
  versions <- ifelse(grepl(">=", entries), gsub(".*>=|[[:space:])]", "", entries), "0.0")
  stats::setNames(versions, sub("[[:space:](].*", "", entries))
}

unmet <- function(wanted) {
  is_met <- function(name, version) {
    nzchar(system.file(package = name)) && utils::packageVersion(name) >= version
  }
  unique(names(wanted)[!mapply(is_met, names(wanted), wanted)])
}

repositories <- function() {
  repos <- getOption("repos")
  if (length(repos) == 0 || "@CRAN@" %in% repos) {
    repos <- c(CRAN = utils::getCRANmirrors(local.only = TRUE)$URL[[1]])
  }
  repos
}

args <- commandArgs(trailingOnly = TRUE)
lib <- args[[1]]
is_option <- startsWith(args[-1], "--")
wanted <- requirements(args[-1][!is_option])

dir.create(lib, recursive = TRUE, showWarnings = FALSE)
.libPaths(c(lib, .libPaths()))

if (length(unmet(wanted)) > 0) {
  message("Installing ", toString(unmet(wanted)), " into ", lib)
  # The tests need torch's R code only, not the native library that it would download.
  Sys.setenv(TORCH_INSTALL = "0")
  logs <- file.path(lib, ".logs")
  utils::install.packages(
    unmet(wanted),
    lib = lib, repos = repositories(), INSTALL_opts = args[-1][is_option],
    Ncpus = max(1, parallel::detectCores(), na.rm = TRUE), quiet = TRUE, keep_outputs = logs
  )
  if (length(unmet(wanted)) > 0) {
    stop("Can't install ", toString(unmet(wanted)), ". The logs are in ", logs, call. = FALSE)
  }
}
