// WAV files.
#ifndef TFE_WAV_H
#define TFE_WAV_H

#include "buffer.h"
#include "pixels.h"

typedef struct {
  size_t channels, frames;
  size_t width; // of a sample, in bytes
  uint32_t rate;
  bool is_float;
  const uint8_t *data;
} tfe_wav;

// Appends a PCM file of samples in -1..1. They are a column-major matrix of frames x channels whose
// elements lie `stride` apart.
tfe_status tfe_wav_encode(tfe_buffer *out, const tfe_wav *wav, const double *samples, size_t stride,
                          tfe_repairs *repairs);

// Checks the file without allocating. After that, reading cannot fail. An encoding other than PCM
// or floats is TFE_UNSUPPORTED.
tfe_status tfe_wav_parse(tfe_slice file, tfe_wav *wav);

// `out` has room for channels x frames numbers, and gets them frame by frame.
void tfe_wav_samples(const tfe_wav *wav, double *out);

#endif
