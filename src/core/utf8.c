#include "utf8.h"

// The size of the character that starts at `at`, or 0 if no valid one does.
static size_t character_size(const uint8_t *at, size_t left) {
  static const uint32_t smallest_code[] = {0, 0, 0x80, 0x800, 0x10000};
  if (at[0] < 0x80) {
    return 1;
  }
  size_t size = at[0] >= 0xF0 ? 4 : at[0] >= 0xE0 ? 3 : 2;
  if (at[0] < 0xC0 || at[0] > 0xF4 || size > left) {
    return 0;
  }
  uint32_t code = at[0] & (0x7FU >> size);
  for (size_t i = 1; i < size; i++) {
    if ((at[i] & 0xC0) != 0x80) {
      return 0;
    }
    code = code << 6 | (at[i] & 0x3FU);
  }
  bool surrogate = code >= 0xD800 && code <= 0xDFFF;
  return code < smallest_code[size] || code > 0x10FFFF || surrogate ? 0 : size;
}

bool tfe_is_ascii(tfe_slice text) {
  uint8_t seen = 0;
  for (size_t i = 0; i < text.size; i++) {
    seen |= text.data[i];
  }
  return seen < 0x80;
}

bool tfe_utf8_is_valid(tfe_slice text) {
  for (size_t i = 0; i < text.size;) {
    size_t size = character_size(text.data + i, text.size - i);
    if (size == 0) {
      return false;
    }
    i += size;
  }
  return true;
}

bool tfe_utf8_is_clean(tfe_slice text) {
  return text.size == 0 || (tfe_utf8_is_valid(text) && memchr(text.data, 0, text.size) == NULL);
}

size_t tfe_utf8_repair(tfe_slice text, uint8_t *out) {
  uint8_t *at = out;
  for (size_t i = 0; i < text.size;) {
    uint8_t byte = text.data[i];
    size_t size = character_size(text.data + i, text.size - i);
    if (byte == 0) {
      at = tfe_store_slice(at, tfe_slice_of("\xEF\xBF\xBD"));
    } else if (size == 0) {
      *at++ = (uint8_t)(0xC0 | byte >> 6);
      *at++ = (uint8_t)(0x80 | (byte & 0x3F));
    } else {
      at = tfe_store_slice(at, (tfe_slice){text.data + i, size});
    }
    i += size > 0 ? size : 1;
  }
  return (size_t)(at - out);
}
