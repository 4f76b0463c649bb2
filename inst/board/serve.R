# Run by view_logdir(), in a directory of its own.

start <- readRDS("start.rds")
.libPaths(start$libraries)
package <- loadNamespace("tfevents", lib.loc = c(start$home, .libPaths()))
do.call(package$serve_board, start$settings)
