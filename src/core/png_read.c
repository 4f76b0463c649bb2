// The only file that calls libpng, whose errors are a longjmp. None leaves this file.
#include "png_read.h"

#include <png.h>

#include "png_chunk.h"

enum { BEST_DEFLATE_RATIO = 1032 };

static void read_bytes(png_structp reader, png_bytep out, size_t size) {
  tfe_slice *rest = png_get_io_ptr(reader);
  if (size > rest->size) {
    png_error(reader, "cut short");
  }
  tfe_store_slice(out, (tfe_slice){rest->data, size});
  *rest = (tfe_slice){rest->data + size, rest->size - size};
}

// libpng's own handlers print.
static void jump_out(png_structp reader, png_const_charp message) {
  (void)message;
  png_longjmp(reader, 1);
}

static void ignore_warning(png_structp reader, png_const_charp message) {
  (void)reader;
  (void)message;
}

static tfe_status read_size(png_structp reader, png_infop info, size_t file_size, tfe_axes *size) {
  png_set_user_limits(reader, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
  // Skip all chunks that do not hold pixels: some are compressed, and could be of any size.
  png_set_keep_unknown_chunks(reader, PNG_HANDLE_CHUNK_NEVER, NULL, -1);
  // By default a damaged chunk is dropped, though it may be the one for transparency or animation.
  png_set_crc_action(reader, PNG_CRC_ERROR_QUIT, PNG_CRC_ERROR_QUIT);
  png_read_info(reader, info);

  int type = png_get_color_type(reader, info);
  bool has_alpha = (type & PNG_COLOR_MASK_ALPHA) || png_get_valid(reader, info, PNG_INFO_tRNS);
  *size = (tfe_axes){.channels = (type & PNG_COLOR_MASK_COLOR ? 3U : 1U) + has_alpha,
                     .width = png_get_image_width(reader, info),
                     .height = png_get_image_height(reader, info),
                     .count = 1};
  uint64_t pixels = (uint64_t)size->width * size->height;
  if (pixels > TFE_MAX_ELEMENTS / size->channels) {
    return TFE_TOO_LARGE;
  }
  uint64_t bits = pixels * png_get_channels(reader, info) * png_get_bit_depth(reader, info);
  return bits / 8 / BEST_DEFLATE_RATIO > file_size ? TFE_MALFORMED : TFE_OK;
}

static tfe_status read_samples(png_structp reader, png_infop info, tfe_axes size, tfe_buffer *out) {
  png_set_expand_16(reader);
  if (tfe_load16((const uint8_t *)&(uint16_t){1}) == 1) {
    png_set_swap(reader); // this machine is little-endian
  }
  int passes = png_set_interlace_handling(reader);
  png_read_update_info(reader, info);
  size_t row = tfe_row_size(size) * sizeof(uint16_t);
  if (png_get_rowbytes(reader, info) != row) {
    return TFE_MALFORMED;
  }
  uint8_t *rows = tfe_buffer_extend(out, row * size.height);
  for (int pass = 0; rows != NULL && pass < passes; pass++) {
    for (size_t y = 0; y < size.height; y++) {
      png_read_row(reader, rows + y * row, NULL);
    }
  }
  return tfe_buffer_status(out);
}

static tfe_status try_to_read(png_structp reader, png_infop info, size_t file_size, tfe_axes *size,
                              tfe_buffer *samples) {
  if (setjmp(png_jmpbuf(reader))) {
    return TFE_MALFORMED;
  }
  TFE_TRY(read_size(reader, info, file_size, size));
  return samples == NULL ? TFE_OK : read_samples(reader, info, *size, samples);
}

// A header that claims too much is refused as such, whatever follows it.
static bool claims_too_much(tfe_slice png) {
  tfe_slice chunks = tfe_png_chunks(png);
  tfe_chunk header;
  if (!tfe_next_chunk(&chunks, &header) || header.data.size != TFE_PNG_HEADER_SIZE) {
    return false;
  }
  uint64_t width = tfe_load_big32(header.data.data);
  return width * tfe_load_big32(header.data.data + 4) > TFE_MAX_ELEMENTS;
}

tfe_status tfe_png_decode(tfe_slice png, tfe_axes *size, tfe_buffer *samples) {
  if (claims_too_much(png)) {
    return TFE_TOO_LARGE;
  }
  png_structp reader =
      png_create_read_struct(PNG_LIBPNG_VER_STRING, NULL, jump_out, ignore_warning);
  png_infop info = png_create_info_struct(reader);
  tfe_status status = TFE_NO_MEMORY;
  if (info != NULL) {
    png_set_read_fn(reader, &png, read_bytes);
    status = try_to_read(reader, info, png.size, size, samples);
  }
  png_destroy_read_struct(&reader, &info, NULL);
  return status;
}

tfe_status tfe_png_measure(tfe_slice png, tfe_axes *size) {
  return tfe_png_decode(png, size, NULL);
}
