// Views of bytes, and little-endian numbers within them.
#ifndef TFE_BYTES_H
#define TFE_BYTES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#if defined(__GNUC__)
#define TFE_HOT static inline __attribute__((always_inline))
#else
#define TFE_HOT static inline
#endif

// Borrowed bytes. `data` may be NULL when `size` is 0.
typedef struct {
  const uint8_t *data;
  size_t size;
} tfe_slice;

static inline tfe_slice tfe_slice_of(const char *text) {
  return (tfe_slice){(const uint8_t *)text, strlen(text)};
}

static inline bool tfe_slice_equal(tfe_slice a, tfe_slice b) {
  return a.size == b.size && (a.size == 0 || memcmp(a.data, b.data, a.size) == 0);
}

static inline bool tfe_slice_is(tfe_slice slice, const char *text) {
  return tfe_slice_equal(slice, tfe_slice_of(text));
}

// Compilers turn each of these into one move on a little-endian machine.

static inline uint16_t tfe_load16(const uint8_t *at) { return (uint16_t)(at[0] | at[1] << 8); }

static inline uint32_t tfe_load32(const uint8_t *at) {
  return (uint32_t)at[0] | (uint32_t)at[1] << 8 | (uint32_t)at[2] << 16 | (uint32_t)at[3] << 24;
}

static inline uint64_t tfe_load64(const uint8_t *at) {
  return (uint64_t)tfe_load32(at) | (uint64_t)tfe_load32(at + 4) << 32;
}

static inline uint8_t *tfe_store16(uint8_t *at, uint16_t number) {
  at[0] = (uint8_t)number;
  at[1] = (uint8_t)(number >> 8);
  return at + 2;
}

static inline uint8_t *tfe_store32(uint8_t *at, uint32_t number) {
  return tfe_store16(tfe_store16(at, (uint16_t)number), (uint16_t)(number >> 16));
}

static inline uint8_t *tfe_store64(uint8_t *at, uint64_t number) {
  return tfe_store32(tfe_store32(at, (uint32_t)number), (uint32_t)(number >> 32));
}

static inline uint8_t *tfe_store_slice(uint8_t *at, tfe_slice slice) {
  if (slice.size > 0) {
    memcpy(at, slice.data, slice.size);
  }
  return at + slice.size;
}

static inline uint32_t tfe_float_bits(float number) {
  uint32_t bits;
  memcpy(&bits, &number, sizeof bits);
  return bits;
}

static inline uint64_t tfe_double_bits(double number) {
  uint64_t bits;
  memcpy(&bits, &number, sizeof bits);
  return bits;
}

static inline float tfe_bits_float(uint32_t bits) {
  float number;
  memcpy(&number, &bits, sizeof number);
  return number;
}

static inline double tfe_bits_double(uint64_t bits) {
  double number;
  memcpy(&number, &bits, sizeof number);
  return number;
}

#endif
