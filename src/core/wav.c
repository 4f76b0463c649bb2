#include "wav.h"

#include <math.h>

enum { FORMAT_PCM = 1, FORMAT_FLOAT = 3, FORMAT_EXTENSIBLE = 0xFFFE };
enum { FORMAT_SIZE = 16, EXTENSIBLE_SIZE = 40, CHUNK_HEADER = 8, FILE_HEADER = 12 };

// A PCM sample is a fraction of this. It is stored with this added if it has one byte, else signed.
static int64_t full_scale(size_t width) { return (INT64_C(1) << 8 * width) / 2; }

static uint8_t *store_header(uint8_t *at, const tfe_wav *wav, size_t data_size, size_t file_size) {
  size_t frame_size = wav->channels * wav->width;
  at = tfe_store32(tfe_store_slice(at, tfe_slice_of("RIFF")), (uint32_t)(file_size - CHUNK_HEADER));
  at = tfe_store32(tfe_store_slice(at, tfe_slice_of("WAVEfmt ")), FORMAT_SIZE);
  at = tfe_store16(tfe_store16(at, FORMAT_PCM), (uint16_t)wav->channels);
  at = tfe_store32(tfe_store32(at, wav->rate), (uint32_t)(wav->rate * frame_size));
  at = tfe_store16(tfe_store16(at, (uint16_t)frame_size), (uint16_t)(8 * wav->width));
  return tfe_store32(tfe_store_slice(at, tfe_slice_of("data")), (uint32_t)data_size);
}

tfe_status tfe_wav_encode(tfe_buffer *out, const tfe_wav *wav, const double *samples, size_t stride,
                          tfe_repairs *repairs) {
  size_t data_size = wav->frames * wav->channels * wav->width, padding = data_size % 2;
  size_t file_size = FILE_HEADER + 2 * CHUNK_HEADER + FORMAT_SIZE + data_size + padding;
  uint8_t *at = tfe_buffer_extend(out, file_size);
  if (at == NULL) {
    return TFE_NO_MEMORY;
  }
  at = store_header(at, wav, data_size, file_size);
  int64_t scale = full_scale(wav->width), offset = wav->width == 1 ? scale : 0;
  for (size_t frame = 0; frame < wav->frames; frame++) {
    for (size_t channel = 0; channel < wav->channels; channel++) {
      double sample = tfe_clamp(samples[(channel * wav->frames + frame) * stride], -1, 1, repairs);
      int64_t level = llrint(sample * (double)scale);
      uint64_t bits = (uint64_t)((level < scale ? level : scale - 1) + offset);
      for (size_t byte = 0; byte < wav->width; byte++) {
        *at++ = (uint8_t)(bits >> 8 * byte);
      }
    }
  }
  memset(at, 0, padding);
  return TFE_OK;
}

// The first chunk of that name. Its `data` is NULL if there is none, or if it is cut short.
static tfe_slice find_chunk(tfe_slice file, const char *name) {
  for (uint64_t at = FILE_HEADER; at + CHUNK_HEADER <= file.size;) {
    uint32_t size = tfe_load32(file.data + at + 4);
    tfe_slice rest = {file.data + at + CHUNK_HEADER, file.size - (size_t)at - CHUNK_HEADER};
    if (memcmp(file.data + at, name, 4) == 0) {
      bool is_streamed = size == UINT32_MAX; // a writer that cannot seek does not know the size
      return is_streamed ? rest : size <= rest.size ? (tfe_slice){rest.data, size} : (tfe_slice){0};
    }
    at += (uint64_t)size + size % 2 + CHUNK_HEADER;
  }
  return (tfe_slice){0};
}

tfe_status tfe_wav_parse(tfe_slice file, tfe_wav *wav) {
  if (file.size < FILE_HEADER || memcmp(file.data, "RIFF", 4) != 0 ||
      memcmp(file.data + 8, "WAVE", 4) != 0) {
    return TFE_MALFORMED;
  }
  tfe_slice format = find_chunk(file, "fmt "), data = find_chunk(file, "data");
  if (format.size < FORMAT_SIZE || data.data == NULL) {
    return TFE_MALFORMED;
  }
  uint16_t encoding = tfe_load16(format.data);
  if (encoding == FORMAT_EXTENSIBLE && format.size >= EXTENSIBLE_SIZE) {
    encoding = tfe_load16(format.data + 24);
  }
  *wav = (tfe_wav){.channels = tfe_load16(format.data + 2),
                   .width = (tfe_load16(format.data + 14) + 7U) / 8,
                   .rate = tfe_load32(format.data + 4),
                   .is_float = encoding == FORMAT_FLOAT,
                   .data = data.data};
  bool is_pcm = encoding == FORMAT_PCM && wav->width >= 1 && wav->width <= 4;
  if (!is_pcm && !(wav->is_float && (wav->width == 4 || wav->width == 8))) {
    return TFE_UNSUPPORTED;
  }
  size_t frame_size = wav->channels * wav->width;
  if (frame_size == 0 || frame_size != tfe_load16(format.data + 12) || wav->rate > INT32_MAX) {
    return TFE_MALFORMED;
  }
  wav->frames = data.size / frame_size;
  return wav->frames * wav->channels > TFE_MAX_ELEMENTS ? TFE_TOO_LARGE : TFE_OK;
}

static double pcm_sample(const uint8_t *at, size_t width) {
  int64_t scale = full_scale(width), bits = 0;
  for (size_t byte = 0; byte < width; byte++) {
    bits |= (int64_t)at[byte] << 8 * byte;
  }
  return (double)((width == 1 ? bits : bits ^ scale) - scale) / (double)scale;
}

void tfe_wav_samples(const tfe_wav *wav, double *out) {
  const uint8_t *at = wav->data;
  for (size_t i = 0; i < wav->frames * wav->channels; i++, at += wav->width) {
    out[i] = !wav->is_float    ? pcm_sample(at, wav->width)
             : wav->width == 4 ? tfe_bits_float(tfe_load32(at))
                               : tfe_bits_double(tfe_load64(at));
  }
}
