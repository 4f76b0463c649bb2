#include "picture.h"

#include "png_chunk.h"
#include "tensor.h"

static uint32_t big_endian16(const uint8_t *at) { return (uint32_t)at[0] << 8 | at[1]; }

static bool starts_with(tfe_slice bytes, const char *signature, size_t least_size) {
  return bytes.size >= least_size && memcmp(bytes.data, signature, strlen(signature)) == 0;
}

// The size is in the start-of-frame segment, which any number of others may precede.
static bool describe_jpeg(tfe_slice bytes, tfe_picture_header *header) {
  for (size_t at = 2; at + 10 <= bytes.size && bytes.data[at] == 0xFF;) {
    const uint8_t *segment = bytes.data + at;
    uint8_t marker = segment[1];
    if ((marker & 0xF0) == 0xC0 && marker != 0xC4 && marker != 0xC8 && marker != 0xCC) {
      *header = (tfe_picture_header){"jpeg", big_endian16(segment + 7), big_endian16(segment + 5),
                                     segment[9]};
      return true;
    }
    at += marker == 0xFF ? 1 : 2 + big_endian16(segment + 2);
  }
  return false;
}

bool tfe_picture_describe(tfe_slice bytes, tfe_picture_header *header) {
  if (starts_with(bytes, TFE_PNG_SIGNATURE, 26)) {
    static const int channels_by_color_type[8] = {1, 0, 3, 3, 2, 0, 4, 0};
    *header = (tfe_picture_header){"png", tfe_load_big32(bytes.data + 16),
                                   tfe_load_big32(bytes.data + 20),
                                   channels_by_color_type[bytes.data[25] & 7]};
    return header->width <= INT32_MAX && header->height <= INT32_MAX;
  }
  if (starts_with(bytes, "GIF8", 10)) {
    *header =
        (tfe_picture_header){"gif", tfe_load16(bytes.data + 6), tfe_load16(bytes.data + 8), 3};
    return true;
  }
  return starts_with(bytes, "\xFF\xD8", 2) && describe_jpeg(bytes, header);
}

bool tfe_only_picture(tfe_slice payload, tfe_slice *picture) {
  enum { IMAGE_BYTES = TFE_KEY(4, TFE_BYTES), WIDTH_HEIGHT_PICTURE = 3 };
  tfe_tensor tensor;
  if (tfe_tensor_parse(payload, &tensor) == TFE_OK) {
    if (tensor.dtype->family != TFE_STRING || tensor.shape.count != WIDTH_HEIGHT_PICTURE) {
      return false;
    }
    tfe_slice strings[WIDTH_HEIGHT_PICTURE];
    tfe_tensor_strings(&tensor, strings);
    *picture = strings[2];
    return true;
  }
  *picture = (tfe_slice){0};
  tfe_child_cursor image = tfe_cursor_into(payload, TFE_VALUE_IMAGE);
  for (tfe_field field; tfe_next_child_field(&image, &field);) {
    *picture = field.key == IMAGE_BYTES ? field.bytes : *picture;
  }
  return picture->size > 0;
}
