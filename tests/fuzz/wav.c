// Decodes any bytes as a WAV file. PCM that decodes must come out of our own encoder the same.
#include <stdlib.h>

#include "../../src/core/wav.h"

static void require(bool holds) {
  if (!holds) {
    abort();
  }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  tfe_wav wav;
  if (tfe_wav_parse((tfe_slice){data, size}, &wav) != TFE_OK) {
    return 0;
  }
  size_t count = wav.frames * wav.channels;
  require(count * wav.width <= size);
  double *samples = malloc(count * sizeof *samples + 1);
  tfe_wav_samples(&wav, samples);

  // As one channel, which keeps the samples in their order.
  tfe_wav mono = {.channels = 1, .frames = count, .width = wav.is_float ? 2 : wav.width}, again;
  tfe_buffer file = {0};
  tfe_repairs repairs = {0};
  require(tfe_wav_encode(&file, &mono, samples, 1, &repairs) == TFE_OK);
  require(tfe_wav_parse(tfe_buffer_slice(&file), &again) == TFE_OK && again.frames == count);
  require(wav.is_float || memcmp(again.data, wav.data, count * wav.width) == 0);
  tfe_buffer_free(&file);
  free(samples);
  return 0;
}
