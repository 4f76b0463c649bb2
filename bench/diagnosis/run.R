# Runs the trainings on real torch, with the default luz callback and watched, and prints how often
# the diagnosis is right. What the rules read of the logs is kept as the tests' fixture.
# From the root of the checkout: Rscript bench/diagnosis/run.R [logdir]
# A training that the logdir already holds is not run again.
#
# In labels.csv, `outcome` compares each training's held-out loss with that of its twin without the
# bug (`fixed = TRUE`), and `finding` is the one that names its cause. Both are model-labelled.
# The rates count only for rules that were fixed without a look at these trainings. After a change
# to the rules, they need a new set.

library(torch)
library(luz)

trainings <- list()
training <- function(name, bug, fit) trainings[[name]] <<- fit
for (file in list.files("bench/diagnosis/trainings", full.names = TRUE)) source(file)

logdir <- c(commandArgs(trailingOnly = TRUE), tempfile())[[1]]
labels <- utils::read.csv("bench/diagnosis/labels.csv", na.strings = "")
cases <- merge(labels, data.frame(mode = c("default", "watched")))
cases$run <- file.path(cases$mode, cases$name)

for (i in which(!dir.exists(file.path(logdir, cases$run)))) {
  message(cases$run[[i]])
  callback <- tfevents::luz_callback_tensorboard(
    file.path(logdir, cases$run[[i]]),
    watch = cases$mode[[i]] == "watched"
  )
  suppressMessages(suppressWarnings(trainings[[cases$name[[i]]]](list(callback))))
}

findings <- tfevents::diagnose_logdir(logdir)
cases$found <- findings$finding[match(cases$run, findings$run)]
cases$is_flagged <- !is.na(cases$found)
cases$is_named <- (cases$found == cases$finding) %in% TRUE
is_wrong <- ifelse(cases$outcome == "healthy", cases$is_flagged, !cases$is_named)
print(cases[is_wrong, c("run", "outcome", "cause", "found")], row.names = FALSE)
print(stats::aggregate(cbind(trainings = 1, is_flagged, is_named) ~ mode + outcome, cases, sum))

scalars <- tfevents::read_scalars(logdir)[c("run", "tag", "step", "value")]
unread <- "^(memory|weight_norm|activation_[a-z]+|input_[a-z]+|saturated)/|^(update|grad).*bias"
scalars <- scalars[!grepl(unread, scalars$tag), ]
scalars$value <- signif(replace(scalars$value, scalars$tag == "epoch_seconds", 1), 3)
fixtures <- "tests/testthat/fixtures/diagnosis"
dir.create(fixtures, showWarnings = FALSE)
about <- cases[c("run", "outcome", "finding", "found")]
utils::write.csv(about, file.path(fixtures, "trainings.csv"), row.names = FALSE)
utils::write.csv(scalars, xzfile(file.path(fixtures, "scalars.csv.xz")), row.names = FALSE)
