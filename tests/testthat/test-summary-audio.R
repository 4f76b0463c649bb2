sound <- function(samples, channels = 1, rate = 8000L, bits = 16L) {
  structure(matrix(samples, nrow = channels), sample_rate = rate, bit_depth = bits)
}

test_that("a vector is a mono clip of 16-bit PCM", {
  summary <- summary_audio(c(0, 0.5, -1, 1), sample_rate = 8000)
  expected <- wav_file(
    wav_format(16), wav_chunk("data", whole_bytes(c(0, 16384, -32768, 32767), 2))
  )
  expect_identical(files_of(summary), list(expected))
  expect_identical(value(summary), sound(c(0, 0.5, -1, 32767 / 32768)))
  expect_identical(attr(value(summary_audio(0)), "sample_rate"), 44100L)
})

test_that("samples come back to within half a level, at every depth", {
  withr::local_seed(1)
  for (bits in c(8, 16, 24, 32)) {
    audio <- array(runif(2 * 33 * 3, -1, 0.99), c(2, 33, 3))
    clips <- value(summary_audio(audio, bit_depth = bits))
    expect_length(clips, 2)
    for (i in 1:2) {
      expect_lte(max(abs(clips[[i]] - t(audio[i, , ]))), 2^-bits)
      expect_equal(attr(clips[[i]], "bit_depth"), bits)
    }
  }
})

test_that("samples out of range are clamped and NA is 0, with a warning", {
  expect_warning(
    summary <- summary_audio(c(1.5, -Inf, NA), sample_rate = 8000), "Clamped 2 values.*1 value of",
    class = "tfevents_warning_clamped"
  )
  expect_identical(value(summary), sound(c(32767 / 32768, -1, 0)))
})

test_that("files are stored as they are", {
  skip_if_not_installed("blob")
  pcm <- wav_file(wav_format(8), wav_chunk("data", raw(3)))
  mu_law <- wav_file(wav_format(8, encoding = 7), wav_chunk("data", raw(2)))
  expect_identical(files_of(summary_audio(pcm)), list(pcm))
  expect_identical(files_of(summary_audio(blob::blob(pcm, mu_law))), list(pcm, mu_law))
  expect_refused(value(summary_audio(mu_law)), "unknown type", "decode")
  expect_refused(summary_audio(charToRaw("ID3")), "`audio` does not hold .* WAV")
})

test_that("bad sound is refused", {
  expect_refused(summary_audio(matrix(0, 2, 50)), "2 x 50.*batch x samples x channels")
  expect_refused(summary_audio(array(0, c(1, 2, 500))), "1 to 32 channels")
  expect_refused(summary_audio(double()), "shape 0")
  expect_refused(summary_audio("a.wav"), "`audio`")
  expect_refused(summary_audio(0, sample_rate = 0.5), "`sample_rate`")
  expect_refused(summary_audio(0, bit_depth = 12), "`bit_depth`")
  expect_refused(summary_audio(seq_len(1e8 + 1)), "100,000,000 samples", "limit")
})

test_that("PCM and floats of every width decode, plain or extensible", {
  samples <- c(-1, -0.5, 0, 0.25)
  for (extensible in c(FALSE, TRUE)) {
    for (bits in c(8L, 16L, 24L, 32L)) {
      data <- whole_bytes((samples + (bits == 8)) * 2^(bits - 1), bits / 8)
      file <- wav_file(wav_format(bits, 2, extensible = extensible), wav_chunk("data", data))
      expect_identical(decoded_wav(file), sound(samples, 2, bits = bits))
    }
    for (bits in c(32L, 64L)) {
      data <- writeBin(samples, raw(), size = bits / 8, endian = "little")
      file <- wav_file(wav_format(bits, 1, 3, extensible), wav_chunk("data", data))
      expect_identical(decoded_wav(file), sound(samples, bits = bits))
    }
  }
})

test_that("odd chunks are skipped with their padding, and a stream needs no size", {
  data <- whole_bytes(16384, 2)
  odd <- wav_chunk("LIST", charToRaw("dat"))
  expect_identical(
    decoded_wav(wav_file(odd, wav_format(16), odd, wav_chunk("data", data), odd)), sound(0.5)
  )
  expect_identical(
    decoded_wav(wav_file(wav_format(16), wav_chunk("data", data, 2^32 - 1))), sound(0.5)
  )
  expect_identical(decoded_wav(wav_file(wav_format(16), wav_chunk("data", raw()))), sound(double()))
})

test_that("a file that is cut, or claims too much, is an error", {
  file <- files_of(summary_audio(c(0, 0.5)))[[1]]
  for (size in seq_along(file) - 1) {
    expect_refused(decoded_wav(file[seq_len(size)]), "malformed", "decode")
  }
  expect_refused(
    decoded_wav(wav_file(wav_format(16), wav_chunk("data", raw(2), 2^31))), "malformed", "decode"
  )
  expect_refused(
    decoded_wav(wav_file(wav_format(16, 0), wav_chunk("data", raw(2)))), "malformed", "decode"
  )
})

test_that("torch tensors are taken as arrays are", {
  skip_without_real_tensors()
  audio <- array(1:12 / 16, c(2, 3, 2))
  expect_identical(summary_audio(torch::torch_tensor(audio)), summary_audio(audio))
  expect_identical(summary_audio(torch::torch_tensor(c(audio))), summary_audio(c(audio)))
})
