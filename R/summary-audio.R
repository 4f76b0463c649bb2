#' Summarise sound
#'
#' Makes a clip, or a batch of clips, for TensorBoard's Audio tab. Log the same number of clips at
#' every step of a tag. If one step has only two clips, TensorBoard cannot play the third clip of
#' any step.
#'
#' Samples go from -1 to 1. Other values are clamped and `NA` becomes 0, with a warning. A summary
#' holds at most 100 million samples and 100,000 clips.
#'
#' @param audio A vector of samples; an array of batch x samples x channels, with up to 32 channels;
#'   a torch tensor of either shape; the bytes of a WAV file; or a `blob` of such files.
#' @param sample_rate Samples per second, up to a million. Browsers play from about 3000.
#' @param bit_depth The bits of each PCM sample: 8, 16, 24 or 32.
#' @inheritParams summary_scalar
#' @inherit summary_scalar return
#' @family summaries
#' @examples
#' tone <- sin(2 * pi * 440 * seq(0, 0.5, by = 1 / 8000)) / 2
#' with_logdir(tempfile(), log_event(tone = summary_audio(tone, sample_rate = 8000)))
#' @export
summary_audio <- function(audio, ..., metadata = NULL, tag = NA) UseMethod("summary_audio")

#' @rdname summary_audio
#' @export
summary_audio.default <- function(audio, ..., sample_rate = 44100, bit_depth = 16, metadata = NULL,
                                  tag = NA) {
  check_dots_empty(...)
  check_number(sample_rate, 1, 1e6, whole = TRUE)
  if (!is_number(bit_depth) || !bit_depth %in% c(8, 16, 24, 32)) {
    stop_argument("bit_depth", "8, 16, 24 or 32", bit_depth)
  }
  audio <- from_torch(audio)
  if (!is_numbers(audio)) {
    stop_argument("audio", "a numeric vector or array, or the bytes of a WAV file", audio)
  }
  axes <- c("batch", "samples", "channels")
  shape <- named_shape(audio, list("samples", axes), most_channels = 32, "audio")
  check_samples(length(audio), "audio")
  check_batch(extent(shape, "batch"))

  extents <- as.integer(vapply(axes, extent, 1, shape = shape))
  encoded <- .Call(ffi_encode_wav, as_doubles(audio), extents, sample_rate, bit_depth)
  files <- warn_of_repairs(encoded, "audio", "the range -1 to 1", "Divide it by its largest size.")
  audio_summary(files, metadata, tag)
}

#' @rdname summary_audio
#' @export
summary_audio.raw <- function(audio, ..., metadata = NULL, tag = NA) {
  check_dots_empty(...)
  is_wav <- function(file) .Call(ffi_is_wav, file)
  audio_summary(as_files(audio, is_wav, "WAV", "audio"), metadata, tag)
}

#' @rdname summary_audio
#' @export
summary_audio.blob <- summary_audio.raw

audio_summary <- function(files, metadata, tag) {
  wav_encoding <- 11
  payloads <- lapply(batches_for(files, tag), function(batch) {
    labels <- rep(list(raw()), length(batch))
    encode_tensor(c(batch, labels), "string", shape = c(length(batch), 2))
  })
  new_summary(
    "audio", metadata, tag,
    payload = payloads,
    content = encode_message("AudioPluginData", list(encoding = wav_encoding))
  )
}

audio_files <- function(payload) {
  old <- decode_old_style(payload, "audio")
  files <- if (is.null(old)) stored_files(payload, "sound") else list(old$encoded_audio_string)
  clips <- min(NROW(files), length(files))
  check_batch(clips)
  files[seq_len(clips)] # a second column has their labels
}

sound_format <- function(file) {
  if (.Call(ffi_is_wav, file)) "wav" else stop_undecodable("sound", "not WAV")
}

audio_value <- function(payload) {
  # A tensor may repeat one file any number of times, so the limit is for all of them together.
  samples <- 0
  one_or_list(lapply(audio_files(payload), function(file) {
    clip <- .Call(ffi_decode_wav, file)
    samples <<- samples + length(clip)
    check_samples(samples, "audio")
    clip
  }))
}
