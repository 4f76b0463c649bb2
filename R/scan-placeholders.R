# The values that Python's writers log beside their hyperparameters: one at step 0 for each metric
# that the record declares. It is a final score, or only holds the metric's place in TensorBoard's
# table, as in Lightning's `log_hyperparams(params, {"hp/val_loss": 0})`.

# For each climb, when it is a placeholder: "never"; "always", as real values follow it; or "if
# blank", as it comes before the training, which may yet give it none.
placeholder_rules <- function(climbs) {
  rules <- rep("never", length(climbs$run))
  is_lone <- climbs$kind %in% "scalar" & climbs$first == 0 & climbs$steps == 1
  configs <- take(climbs, is_record(climbs, "config") & climbs$path %in% climbs$path[is_lone])
  if (length(configs$run) == 0) {
    return(rules)
  }
  # R and TensorFlow date their configurations, and log no values with them.
  tags <- lapply(decode_sessions(configs, "experiment"), function(experiment) {
    if (!isTRUE(experiment$time_created_secs > 0)) {
      c(placeholder_tag, gather(lapply(experiment$metric_infos, `[[`, "name"), "tag"))
    }
  })
  of <- rep(seq_along(tags), lengths(tags))
  declared <- list(run = configs$path[of], tag = unlist(tags))
  # The last record that declares each.
  config <- rev(of)[match_series(list(run = climbs$path, tag = climbs$tag), lapply(declared, rev))]
  is_stated <- is_lone & !is.na(config)

  series <- series_ids(climbs)
  is_real <- !is_stated & has_points(climbs)
  last_real <- extremes(climbs$last_time[is_real], series[is_real], max, max(series))[series]
  # add_hparams() writes its values after the record, and by default in a subdirectory.
  curves <- take(climbs[c("run", "last_time")], climbs$steps > 1)
  curves <- take(curves, order(-curves$last_time))
  goes_on <- function(runs) curves$last_time[match(runs, curves$run)] > climbs$first_time
  is_early <- climbs$offset < configs$offset[config] |
    goes_on(climbs$run) | goes_on(parent_run(climbs$run))
  rules[which(is_stated & is_early)] <- "if blank"
  replace(rules, which(is_stated & last_real > climbs$first_time), "always")
}

# Of points that are each `of` a climb and have a `value`, the positions of the placeholders.
find_placeholders <- function(rules, of, values) {
  if (all(rules == "never")) {
    return(integer())
  }
  at <- which((rules != "never")[of])
  at[rules[of[at]] == "always" | values[at] %in% c(0, -1, Inf, -Inf, NaN)]
}
