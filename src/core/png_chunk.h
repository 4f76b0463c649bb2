// The container of PNG: a signature, then chunks of length, type, data and CRC.
#ifndef TFE_PNG_CHUNK_H
#define TFE_PNG_CHUNK_H

#include <zlib.h>

#include "buffer.h"

#define TFE_PNG_SIGNATURE "\x89PNG\r\n\x1A\n"

enum { TFE_PNG_SIGNATURE_SIZE = 8, TFE_CHUNK_OVERHEAD = 12, TFE_PNG_HEADER_SIZE = 13 };

typedef struct {
  tfe_slice type, data;
} tfe_chunk;

static inline uint32_t tfe_load_big32(const uint8_t *at) {
  return (uint32_t)at[0] << 24 | (uint32_t)at[1] << 16 | (uint32_t)at[2] << 8 | at[3];
}

static inline uint8_t *tfe_store_big32(uint8_t *at, size_t number) {
  for (int shift = 24; shift >= 0; shift -= 8) {
    *at++ = (uint8_t)(number >> shift);
  }
  return at;
}

// The chunks of a file. None if it is not a PNG.
static inline tfe_slice tfe_png_chunks(tfe_slice png) {
  size_t skip = TFE_PNG_SIGNATURE_SIZE;
  bool is_png = png.size >= skip && memcmp(png.data, TFE_PNG_SIGNATURE, skip) == 0;
  return is_png ? (tfe_slice){png.data + skip, png.size - skip} : (tfe_slice){0};
}

// Takes a whole chunk off the front of `chunks`, if there is one.
static inline bool tfe_next_chunk(tfe_slice *chunks, tfe_chunk *chunk) {
  if (chunks->size < TFE_CHUNK_OVERHEAD ||
      tfe_load_big32(chunks->data) > chunks->size - TFE_CHUNK_OVERHEAD) {
    return false;
  }
  *chunk = (tfe_chunk){{chunks->data + 4, 4}, {chunks->data + 8, tfe_load_big32(chunks->data)}};
  size_t size = chunk->data.size + TFE_CHUNK_OVERHEAD;
  *chunks = (tfe_slice){chunks->data + size, chunks->size - size};
  return true;
}

static inline uint32_t tfe_chunk_crc(const uint8_t *type, size_t data_size) {
  return (uint32_t)crc32(0, type, (uInt)(4 + data_size));
}

// Append the chunk's data between these two.
static inline size_t tfe_open_chunk(tfe_buffer *out, const void *type) {
  size_t start = out->size;
  tfe_buffer_append(out, "size", 4);
  tfe_buffer_append(out, type, 4);
  return start;
}

static inline void tfe_close_chunk(tfe_buffer *out, size_t start) {
  uint8_t *crc = tfe_buffer_extend(out, 4);
  if (!out->failed) {
    size_t size = out->size - start - TFE_CHUNK_OVERHEAD;
    tfe_store_big32(crc, tfe_chunk_crc(tfe_store_big32(out->data + start, size), size));
  }
}

static inline void tfe_put_chunk(tfe_buffer *out, const void *type, const void *data, size_t size) {
  size_t start = tfe_open_chunk(out, type);
  tfe_buffer_append(out, data, size);
  tfe_close_chunk(out, start);
}

#endif
