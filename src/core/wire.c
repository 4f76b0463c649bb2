#include "wire.h"

enum { LONGEST_HEAD = 5 + 10 }; // a key and a varint

static size_t encode_head(uint8_t head[LONGEST_HEAD], uint32_t key, uint64_t number) {
  uint8_t *at = tfe_store_varint(head, key);
  switch (key & 7) {
  case TFE_FIXED64:
    return (size_t)(tfe_store64(at, number) - head);
  case TFE_FIXED32:
    return (size_t)(tfe_store32(at, (uint32_t)number) - head);
  default:
    return (size_t)(tfe_store_varint(at, number) - head);
  }
}

void tfe_put_number(tfe_buffer *out, uint32_t key, uint64_t number) {
  uint8_t head[LONGEST_HEAD];
  tfe_buffer_append(out, head, encode_head(head, key, number));
}

void tfe_put_bytes(tfe_buffer *out, uint32_t key, tfe_slice bytes) {
  tfe_put_number(out, key, bytes.size);
  tfe_buffer_append(out, bytes.data, bytes.size);
}

void tfe_wrap_field(tfe_buffer *out, uint32_t key, size_t start) {
  uint8_t head[LONGEST_HEAD];
  size_t body_size = out->size - start;
  size_t head_size = encode_head(head, key, body_size);
  if (tfe_buffer_extend(out, head_size) != NULL) {
    memmove(out->data + start + head_size, out->data + start, body_size);
    memcpy(out->data + start, head, head_size);
  }
}

size_t tfe_group_size(tfe_slice bytes) {
  tfe_cursor cursor = tfe_cursor_over(bytes);
  uint64_t key = 0, number = 0;
  for (size_t depth = 1; tfe_read_varint(&cursor, &key);) {
    uint32_t type = key & 7;
    if (type == TFE_GROUP_START) {
      depth++;
    } else if (type == TFE_GROUP_END) {
      if (--depth == 0) {
        return bytes.size - cursor.left;
      }
    } else if (type != TFE_BYTES) {
      tfe_read_number(&cursor, type, &number);
    } else if (tfe_read_varint(&cursor, &number) && number <= cursor.left) {
      tfe_cursor_skip(&cursor, (size_t)number);
    } else {
      break;
    }
  }
  return SIZE_MAX;
}
