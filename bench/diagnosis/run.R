# Runs the trainings on real torch, and keeps what the rules read of their logs as the tests'
# fixture. From the root of the checkout: Rscript bench/diagnosis/run.R [logdir]
# A training that the logdir already holds is not run again.

source("bench/diagnosis/trainings.R")

logdir <- c(commandArgs(trailingOnly = TRUE), tempfile())[[1]]
cases <- all_cases()
about <- do.call(rbind, lapply(cases, function(case) {
  run <- sprintf("%s/%s on %s", c("tuning", "report")[[case$half]], case$name, case$kind)
  data.frame(run = run, finding = case$finding, where = case$where)
}))

for (i in which(!dir.exists(file.path(logdir, about$run)))) {
  message(about$run[[i]])
  set.seed(i)
  torch_manual_seed(i)
  suppressMessages(suppressWarnings(
    tfevents::with_logdir(file.path(logdir, about$run[[i]]), train_case(cases[[i]])),
    classes = paste0("tfevents_warning_", c("non_finite", "no_gradient", "not_in_optimizer"))
  ))
}

scalars <- tfevents::read_scalars(logdir)[c("run", "tag", "step", "value")]
scalars <- scalars[!grepl("^(memory|weight_norm|activation_mean|saturated)/", scalars$tag), ]
scalars$value <- signif(scalars$value, 3)
fixtures <- "tests/testthat/fixtures/diagnosis"
dir.create(fixtures, showWarnings = FALSE)
utils::write.csv(about, file.path(fixtures, "trainings.csv"), row.names = FALSE)
utils::write.csv(scalars, xzfile(file.path(fixtures, "scalars.csv.xz")), row.names = FALSE)

findings <- tfevents::diagnose_logdir(logdir)
first <- findings[match(about$run, findings$run), ]
is_placed <- is.na(about$where) | mapply(grepl, about$where, first$where) %in% TRUE
about$found <- first$finding
about$is_right <- mapply(identical, about$finding, first$finding) & is_placed
print(about[!about$is_right, ])
print(stats::ftable(
  half = dirname(about$run), is_healthy = is.na(about$finding), is_right = about$is_right
))
