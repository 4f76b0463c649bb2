// Most of a PNG encoder's time goes on trying five filters and searching for repeats. The Paeth
// filter alone does nearly as well, and in a photograph the only repeats are runs of one byte.
#include "png_write.h"

#include <math.h>
#include <stdlib.h>

#include "png_chunk.h"

enum { FILTER_PAETH = 4, LANES = 16, SAMPLING_STEP = 7, SEARCH_LEVEL = 4 };

static inline int16_t distance(int16_t difference) {
  int16_t negated = (int16_t)-difference;
  return (int16_t)(difference > negated ? difference : negated);
}

// Whichever neighbour is nearest to left + above - corner.
static inline uint8_t predict(uint8_t left, uint8_t above, uint8_t corner) {
  int16_t from_left = distance((int16_t)(above - corner));
  int16_t from_above = distance((int16_t)(left - corner));
  int16_t from_corner = distance((int16_t)(left + above - 2 * corner));
  uint8_t other = from_above <= from_corner ? above : corner;
  return ((from_left <= from_above) & (from_left <= from_corner)) ? left : other;
}

// Loops of a fixed length are the ones that compilers turn into vector code at -O2.
static void filter_row(const uint8_t *restrict row, const uint8_t *restrict above, size_t size,
                       size_t step, uint8_t *restrict out) {
  size_t i = 0;
  for (; i < step; i++) {
    out[i] = (uint8_t)(row[i] - above[i]);
  }
  for (; i + LANES <= size; i += LANES) {
    for (size_t lane = 0; lane < LANES; lane++) {
      size_t at = i + lane;
      out[at] = (uint8_t)(row[at] - predict(row[at - step], above[at], above[at - step]));
    }
  }
  for (; i < size; i++) {
    out[i] = (uint8_t)(row[i] - predict(row[i - step], above[i], above[i - step]));
  }
}

static void filter(const uint8_t *pixels, tfe_axes size, const uint8_t *zeros, uint8_t *out) {
  size_t row = tfe_row_size(size);
  for (size_t y = 0; y < size.height; y++, pixels += row, out += 1 + row) {
    out[0] = FILTER_PAETH;
    filter_row(pixels, y > 0 ? pixels - row : zeros, row, size.channels, out + 1);
  }
}

// As a chart is after filtering. There a search for repeats is quick, and saves up to a quarter.
static bool is_mostly_zeros(const uint8_t *bytes, size_t size) {
  size_t zeros = 0;
  for (size_t i = 0; i < size; i += SAMPLING_STEP) {
    zeros += bytes[i] == 0;
  }
  return zeros * SAMPLING_STEP > size / 4 * 3;
}

static bool put_deflated(tfe_buffer *out, uint8_t *bytes, size_t size) {
  z_stream stream = {.next_in = bytes, .avail_in = (uInt)size};
  int strategy = is_mostly_zeros(bytes, size) ? Z_DEFAULT_STRATEGY : Z_RLE;
  if (deflateInit2(&stream, SEARCH_LEVEL, Z_DEFLATED, MAX_WBITS, 8, strategy) != Z_OK) {
    return false;
  }
  stream.avail_out = (uInt)deflateBound(&stream, (uLong)size);
  stream.next_out = tfe_buffer_extend(out, stream.avail_out);
  bool finished = stream.next_out != NULL && deflate(&stream, Z_FINISH) == Z_STREAM_END;
  out->size -= finished ? stream.avail_out : 0;
  deflateEnd(&stream);
  return finished;
}

static void put_picture(tfe_buffer *out, const uint8_t *pixels, tfe_axes size) {
  size_t filtered_size = tfe_picture_size(size) + size.height;
  uint8_t *filtered = calloc(filtered_size + tfe_row_size(size), 1); // and a row of zeros
  if (filtered != NULL) {
    filter(pixels, size, filtered + filtered_size, filtered);
  }
  if (filtered == NULL || !put_deflated(out, filtered, filtered_size)) {
    out->failed = true;
  }
  free(filtered);
}

static void put_header(tfe_buffer *out, tfe_axes size) {
  static const uint8_t color_type_by_channels[] = {[1] = 0, [2] = 4, [3] = 2, [4] = 6};
  uint8_t header[TFE_PNG_HEADER_SIZE] = {[8] = 8, [9] = color_type_by_channels[size.channels]};
  tfe_store_big32(tfe_store_big32(header, size.width), size.height);
  tfe_buffer_append(out, TFE_PNG_SIGNATURE, TFE_PNG_SIGNATURE_SIZE);
  tfe_put_chunk(out, "IHDR", header, sizeof header);
}

tfe_status tfe_png_encode(tfe_buffer *out, const uint8_t *pixels, tfe_axes size) {
  put_header(out, size);
  size_t chunk = tfe_open_chunk(out, "IDAT");
  put_picture(out, pixels, size);
  tfe_close_chunk(out, chunk);
  tfe_put_chunk(out, "IEND", NULL, 0);
  return tfe_buffer_status(out);
}

// Every frame covers and replaces the whole picture, for 100 / (100 fps) seconds.
static void put_frame_control(tfe_buffer *out, size_t sequence, tfe_axes size, double fps) {
  uint8_t control[26] = {0};
  tfe_store_big32(tfe_store_big32(tfe_store_big32(control, sequence), size.width), size.height);
  tfe_store_big32(control + 20, (size_t)100 << 16 | (size_t)lround(100 * fps));
  tfe_put_chunk(out, "fcTL", control, sizeof control);
}

tfe_status tfe_apng_encode(tfe_buffer *out, const uint8_t *pixels, tfe_axes size, size_t stride,
                           double fps) {
  put_header(out, size);
  uint8_t frames_and_plays[8] = {0};
  tfe_store_big32(frames_and_plays, size.count);
  tfe_put_chunk(out, "acTL", frames_and_plays, sizeof frames_and_plays);

  for (size_t i = 0, sequence = 0; i < size.count && !out->failed; i++) {
    put_frame_control(out, sequence++, size, fps);
    size_t chunk = tfe_open_chunk(out, i == 0 ? "IDAT" : "fdAT");
    if (i > 0) {
      uint8_t number[4];
      tfe_store_big32(number, sequence++);
      tfe_buffer_append(out, number, sizeof number);
    }
    put_picture(out, pixels + i * stride, size);
    tfe_close_chunk(out, chunk);
    if (out->size > TFE_MAX_RECORD_BYTES) {
      return TFE_TOO_LARGE;
    }
  }
  tfe_put_chunk(out, "IEND", NULL, 0);
  return tfe_buffer_status(out);
}
