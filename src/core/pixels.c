#include "pixels.h"

// Both sides of a transposition stay in the cache while it works on a square of this side.
enum { PATCH = 16 };

static size_t patch_end(size_t start, size_t size) {
  return size - start < PATCH ? size : start + PATCH;
}

void tfe_quantize(const double *numbers, size_t count, double white, uint8_t *out,
                  tfe_repairs *repairs) {
  double scale = 255 / white;
  for (size_t i = 0; i < count; i++) {
    double level = tfe_clamp(numbers[i], 0, white, repairs) * scale;
    out[i] = (uint8_t)(level + 0.5); // NOLINT(bugprone-incorrect-roundings): it is not negative
  }
}

static void gather_patch(const uint8_t *samples, tfe_axes strides, tfe_axes size, size_t left,
                         size_t top, uint8_t *picture) {
  size_t right = patch_end(left, size.width), bottom = patch_end(top, size.height);
  for (size_t channel = 0; channel < size.channels; channel++) {
    for (size_t y = top; y < bottom; y++) {
      const uint8_t *from = samples + y * strides.height + channel * strides.channels;
      uint8_t *to = picture + y * tfe_row_size(size) + channel;
      for (size_t x = left; x < right; x++) {
        to[x * size.channels] = from[x * strides.width];
      }
    }
  }
}

void tfe_pixels_gather(const uint8_t *samples, tfe_axes strides, tfe_axes size, uint8_t *out) {
  for (size_t left = 0; left < size.width; left += PATCH) {
    for (size_t top = 0; top < size.height; top += PATCH) {
      for (size_t i = 0; i < size.count; i++) {
        gather_patch(samples + i * strides.count, strides, size, left, top,
                     out + i * tfe_picture_size(size));
      }
    }
  }
}

void tfe_pixels_tile(const uint8_t *pixels, tfe_axes size, size_t columns, uint8_t *sheet) {
  size_t row = tfe_row_size(size);
  for (size_t i = 0; i < size.count; i++) {
    uint8_t *corner = sheet + (i / columns * columns * size.height + i % columns) * row;
    for (size_t y = 0; y < size.height; y++, pixels += row) {
      memcpy(corner + y * columns * row, pixels, row);
    }
  }
}

void tfe_samples_spread(const uint16_t *samples, tfe_axes size, double *out) {
  for (size_t channel = 0; channel < size.channels; channel++) {
    for (size_t x = 0; x < size.width; x++) {
      for (size_t y = 0; y < size.height; y++) {
        const uint16_t *first = samples + y * tfe_row_size(size) + x * size.channels + channel;
        for (size_t i = 0; i < size.count; i++) {
          *out++ = first[i * tfe_picture_size(size)] / 65535.0;
        }
      }
    }
  }
}
