#' Summarise a video
#'
#' Makes an animated PNG, which plays in a loop in TensorBoard's Images tab. It is lossless, so keep
#' videos short and small: a summary holds at most 100 million samples.
#'
#' @param frames An array of time x height x width x channels, or a batch of videos: batch x time x
#'   height x width x channels. A torch tensor has the channels before the height. The values and
#'   channels are as for [summary_image()].
#' @param fps Frames per second, from 0.01 to 600. Browsers slow down what is faster than about 90.
#' @inheritParams summary_scalar
#' @inherit summary_scalar return
#' @family summaries
#' @examples
#' frames <- array(0, c(16, 16, 16, 1))
#' for (time in 1:16) frames[time, , time, ] <- 1
#' with_logdir(tempfile(), log_event(sweep = summary_video(frames, fps = 8)))
#' @export
summary_video <- function(frames, ..., fps = 20, metadata = NULL, tag = NA) {
  check_dots_empty(...)
  check_number(fps, 0.01, 600)
  video <- c("time", "height", "width", "channels")
  pixels <- as_pixels(frames, list(video, c("batch", video)), "frames")
  videos <- if (length(dim(frames)) == 5) dim(frames)[[1]] else 1
  check_batch(videos)
  image_summary(.Call(ffi_encode_apng, pixels, videos, fps), metadata, tag)
}
