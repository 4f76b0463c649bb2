// The protobuf wire format, with no knowledge of any message.
#ifndef TFE_WIRE_H
#define TFE_WIRE_H

#include "buffer.h"

typedef enum {
  TFE_VARINT = 0,
  TFE_FIXED64 = 1,
  TFE_BYTES = 2,
  TFE_GROUP_START = 3,
  TFE_GROUP_END = 4,
  TFE_FIXED32 = 5
} tfe_wire_type;

// Decoders switch on the whole key, so a known number with a foreign type counts as unknown.
#define TFE_KEY(number, type) ((number) << 3 | (type))

// Writing to room that the caller has measured. Keys here are one byte: field numbers up to 15.

static inline size_t tfe_varint_size(uint64_t number) {
  size_t size = 1;
  for (; number >= 0x80; number >>= 7) {
    size++;
  }
  return size;
}

static inline uint8_t *tfe_store_varint(uint8_t *at, uint64_t number) {
  for (; number >= 0x80; number >>= 7) {
    *at++ = (uint8_t)(number | 0x80);
  }
  *at++ = (uint8_t)number;
  return at;
}

// The size of a field that holds `size` bytes.
static inline size_t tfe_field_size(size_t size) { return 1 + tfe_varint_size(size) + size; }

// A varint field, or the head of a field of `number` bytes.
static inline uint8_t *tfe_store_head(uint8_t *at, uint8_t key, uint64_t number) {
  *at = key;
  return tfe_store_varint(at + 1, number);
}

static inline uint8_t *tfe_store_field(uint8_t *at, uint8_t key, tfe_slice bytes) {
  return tfe_store_slice(tfe_store_head(at, key, bytes.size), bytes);
}

// Writing to a buffer, for messages whose size is not known beforehand.

// A varint, or the bits of a fixed-width number, as the key's type says.
void tfe_put_number(tfe_buffer *out, uint32_t key, uint64_t number);
void tfe_put_bytes(tfe_buffer *out, uint32_t key, tfe_slice bytes);

// Makes a field of all that was appended since the buffer's size was `start`.
void tfe_wrap_field(tfe_buffer *out, uint32_t key, size_t start);

// Reading. A cursor never leaves its bytes; once they are malformed it fails and stays at the end.

typedef struct {
  const uint8_t *at;
  size_t left;
  bool failed;
} tfe_cursor;

typedef struct {
  uint32_t key;
  uint64_t number; // a varint, or the bits of a fixed-width number
  tfe_slice bytes; // for a number, its encoding: a packed list of one
} tfe_field;

static inline tfe_cursor tfe_cursor_over(tfe_slice bytes) {
  return (tfe_cursor){bytes.data, bytes.size, false};
}

static inline bool tfe_cursor_fail(tfe_cursor *cursor) {
  cursor->left = 0;
  cursor->failed = true;
  return false;
}

static inline void tfe_cursor_skip(tfe_cursor *cursor, size_t size) {
  cursor->at += size;
  cursor->left -= size;
}

TFE_HOT bool tfe_read_varint(tfe_cursor *cursor, uint64_t *number) {
  if (cursor->left > 0 && cursor->at[0] < 0x80) {
    *number = cursor->at[0];
    tfe_cursor_skip(cursor, 1);
    return true;
  }
  *number = 0;
  for (size_t i = 0; i < 10 && i < cursor->left; i++) {
    *number |= (uint64_t)(cursor->at[i] & 0x7F) << 7 * i;
    if (cursor->at[i] < 0x80) {
      tfe_cursor_skip(cursor, i + 1);
      return true;
    }
  }
  return tfe_cursor_fail(cursor);
}

TFE_HOT bool tfe_read_number(tfe_cursor *cursor, uint32_t type, uint64_t *number) {
  if (type == TFE_VARINT) {
    return tfe_read_varint(cursor, number);
  }
  if (type == TFE_FIXED64 && cursor->left >= 8) {
    *number = tfe_load64(cursor->at);
    tfe_cursor_skip(cursor, 8);
    return true;
  }
  if (type == TFE_FIXED32 && cursor->left >= 4) {
    *number = tfe_load32(cursor->at);
    tfe_cursor_skip(cursor, 4);
    return true;
  }
  return tfe_cursor_fail(cursor);
}

// The size of a group whose opening key came just before `bytes`; more than they hold if it never
// closes. No message here has groups, but an unknown field may be one.
size_t tfe_group_size(tfe_slice bytes);

// False at the end of the message, or on failure.
TFE_HOT bool tfe_next_field(tfe_cursor *cursor, tfe_field *field) {
  uint64_t key = 0;
  if (cursor->left == 0 || !tfe_read_varint(cursor, &key)) {
    return false;
  }
  if (key < 8 || key > UINT32_MAX) {
    return tfe_cursor_fail(cursor);
  }
  field->key = (uint32_t)key;
  uint32_t type = field->key & 7;
  if (type == TFE_BYTES) {
    if (!tfe_read_varint(cursor, &field->number)) {
      return false;
    }
  } else if (type == TFE_GROUP_START) {
    field->number = tfe_group_size((tfe_slice){cursor->at, cursor->left});
  } else {
    const uint8_t *start = cursor->at;
    bool read = tfe_read_number(cursor, type, &field->number);
    field->bytes = (tfe_slice){start, (size_t)(cursor->at - start)};
    return read;
  }
  if (field->number > cursor->left) {
    return tfe_cursor_fail(cursor);
  }
  field->bytes = (tfe_slice){cursor->at, (size_t)field->number};
  tfe_cursor_skip(cursor, field->bytes.size);
  return true;
}

// Walks the fields of one sub-message. Protobuf lets it come in several pieces, which then merge.
typedef struct {
  tfe_cursor parent, piece;
  uint32_t key;
} tfe_child_cursor;

static inline tfe_child_cursor tfe_cursor_into(tfe_slice parent, uint32_t key) {
  return (tfe_child_cursor){tfe_cursor_over(parent), {NULL, 0, false}, key};
}

static inline bool tfe_child_failed(const tfe_child_cursor *cursor) {
  return cursor->parent.failed || cursor->piece.failed;
}

TFE_HOT bool tfe_next_child_field(tfe_child_cursor *cursor, tfe_field *field) {
  while (cursor->piece.left == 0) {
    if (cursor->piece.failed || !tfe_next_field(&cursor->parent, field)) {
      return false;
    }
    if (field->key == cursor->key) {
      cursor->piece = tfe_cursor_over(field->bytes);
    }
  }
  return tfe_next_field(&cursor->piece, field);
}

#endif
