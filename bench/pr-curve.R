# A PR curve is one pass over the cases, whatever the number of thresholds.

set.seed(1)
scores <- runif(2e7)
labels <- runif(2e7) < scores
few_scores <- scores[1:2e6]
few_labels <- labels[1:2e6]

times <- fastest(
  few = for (i in 1:10) summary_pr_curve(few_labels, few_scores),
  many = summary_pr_curve(labels, scores),
  fine = summary_pr_curve(labels, scores, num_thresholds = 1270)
)
report(
  sprintf("PR curve of 2e7 cases (%s)", format_time(times[["many"]])),
  times[["many"]] / times[["few"]], "the time of ten curves of 2e6",
  at_most = 1.3
)
report(
  "PR curve with 1270 thresholds", times[["fine"]] / times[["many"]], "the time of 127 thresholds",
  at_most = 1.5
)
