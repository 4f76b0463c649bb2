// Decodes any bytes as a still or animated PNG. What decodes must survive our own encoder.
#include <stdlib.h>

#include "../../src/core/apng_read.h"
#include "../../src/core/picture.h"
#include "../../src/core/png_chunk.h"
#include "../../src/core/png_write.h"

// Larger pictures are within the decoder's limit, but would only slow the search.
enum { MOST_SAMPLES = 1 << 18 };

static void require(bool holds) {
  if (!holds) {
    abort();
  }
}

static void check_round_trip(const uint16_t *samples, tfe_axes size) {
  size_t count = size.count * tfe_picture_size(size);
  uint8_t *pixels = malloc(count);
  for (size_t i = 0; i < count; i++) {
    pixels[i] = (uint8_t)(samples[i] >> 8);
  }
  tfe_buffer file = {0}, again = {0};
  require(tfe_apng_encode(&file, pixels, size, tfe_picture_size(size), 20) == TFE_OK);
  require(tfe_apng_decode(tfe_buffer_slice(&file), &size, &again) == TFE_OK);
  require(TFE_COUNT(uint16_t, again) == count);
  for (size_t i = 0; i < count; i++) {
    require(TFE_ITEMS(uint16_t, again)[i] == 257 * pixels[i]);
  }
  tfe_buffer_free(&file);
  tfe_buffer_free(&again);
  free(pixels);
}

static void decode(tfe_slice png) {
  tfe_picture_header header;
  tfe_picture_describe(png, &header);
  tfe_axes size;
  if (tfe_apng_measure(png, &size) != TFE_OK) {
    return;
  }
  size_t count = size.count * tfe_picture_size(size);
  require(count > 0 && count <= TFE_MAX_ELEMENTS);
  tfe_buffer samples = {0};
  if (count <= MOST_SAMPLES && tfe_apng_decode(png, &size, &samples) == TFE_OK) {
    require(TFE_COUNT(uint16_t, samples) == count);
    double *array = malloc(count * sizeof *array);
    tfe_samples_spread(TFE_ITEMS(uint16_t, samples), size, array);
    free(array);
    check_round_trip(TFE_ITEMS(uint16_t, samples), size);
  }
  tfe_buffer_free(&samples);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  decode((tfe_slice){data, size});

  // Again with the CRCs made right, or hardly any change would get past them.
  uint8_t *mended = malloc(size + 1);
  tfe_store_slice(mended, (tfe_slice){data, size});
  tfe_slice chunks = tfe_png_chunks((tfe_slice){data, size});
  for (tfe_chunk chunk; tfe_next_chunk(&chunks, &chunk);) {
    uint8_t *crc = mended + (chunk.data.data - data) + chunk.data.size;
    tfe_store_big32(crc, tfe_chunk_crc(chunk.type.data, chunk.data.size));
  }
  decode((tfe_slice){mended, size});
  free(mended);
  return 0;
}
