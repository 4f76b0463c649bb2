// Pictures in memory: a byte for each sample, and rows of pixels with their channels side by side.
#ifndef TFE_PIXELS_H
#define TFE_PIXELS_H

#include "bytes.h"

// Of `count` pictures that follow each other. Also serves for the distances along these axes.
typedef struct {
  size_t channels, width, height, count;
} tfe_axes;

static inline size_t tfe_row_size(tfe_axes size) { return size.channels * size.width; }
static inline size_t tfe_picture_size(tfe_axes size) { return tfe_row_size(size) * size.height; }

// How many numbers could not be kept as they were.
typedef struct {
  size_t clamped, missing;
} tfe_repairs;

// Brings a number into low..high, and makes NaN 0. A mere rounding error is not counted.
static inline double tfe_clamp(double number, double low, double high, tfe_repairs *repairs) {
  if (number >= low && number <= high) {
    return number;
  }
  repairs->missing += number != number;
  repairs->clamped += number < low - 1e-6 || number > high + 1e-6;
  return number < low ? low : number > high ? high : 0;
}

// Rounds numbers in 0..white to bytes.
void tfe_quantize(const double *numbers, size_t count, double white, uint8_t *out,
                  tfe_repairs *repairs);

// Collects samples that lie `strides` apart.
void tfe_pixels_gather(const uint8_t *samples, tfe_axes strides, tfe_axes size, uint8_t *out);

// Lays the pictures out by rows in `sheet`, which is `columns` of them wide.
void tfe_pixels_tile(const uint8_t *pixels, tfe_axes size, size_t columns, uint8_t *sheet);

// The reverse of gathering, for 16-bit samples: a column-major array of count x height x width x
// channels, from 0 to 1.
void tfe_samples_spread(const uint16_t *samples, tfe_axes size, double *out);

#endif
