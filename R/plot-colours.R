# Up to eight are Okabe and Ito's, which colour-blind readers can tell apart. More go round the
# hues, so that similar names get similar colours, with neighbours differing in lightness.
run_colours <- function(count) {
  distinct <- c(
    "#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#333333", "#999999"
  )
  if (count <= length(distinct)) {
    return(distinct[seq_len(count)])
  }
  hues <- 255 + 330 * (seq_len(count) - 1) / count
  grDevices::hcl(hues %% 360, c = 70, l = rep_len(c(40, 70, 55), count))
}
