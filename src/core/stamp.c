#include "stamp.h"

#include "record.h"

enum {
  STAMP_ID = TFE_KEY(1, TFE_FIXED64),
  STAMP_SITTING = TFE_KEY(2, TFE_VARINT),
  STAMP_ORDER = TFE_KEY(3, TFE_VARINT),
  STAMP_DEPTH = TFE_KEY(4, TFE_VARINT),
  STAMP_DECLARED = TFE_KEY(5, TFE_VARINT),
  STAMP_IS_COPY = TFE_KEY(6, TFE_VARINT),
  LONGEST_STAMP = 48
};

static uint8_t *store_stamp(uint8_t *at, const tfe_stamp *stamp) {
  uint8_t *size = tfe_store_varint(at, TFE_EVENT_STAMP);
  at = size + 1;
  *at++ = STAMP_ID;
  at = tfe_store64(at, stamp->id);
  at = tfe_store_head(at, STAMP_SITTING, stamp->sitting);
  at = tfe_store_head(at, STAMP_ORDER, stamp->order);
  at = tfe_store_head(at, STAMP_DEPTH, stamp->depth);
  at = tfe_store_head(at, STAMP_DECLARED, stamp->declared);
  at = stamp->is_copy ? tfe_store_head(at, STAMP_IS_COPY, 1) : at;
  *size = (uint8_t)(at - size - 1);
  return at;
}

tfe_status tfe_stamp_record(tfe_buffer *records, size_t offset, const tfe_stamp *stamp) {
  uint8_t field[LONGEST_STAMP];
  size_t added = (size_t)(store_stamp(field, stamp) - field);
  size_t event_size = (size_t)tfe_load64(records->data + offset);
  size_t after = records->size - offset - TFE_RECORD_HEADER - event_size;
  if (event_size + added > TFE_MAX_RECORD_BYTES) {
    return TFE_TOO_LARGE;
  }
  if (tfe_buffer_extend(records, added) == NULL) {
    return TFE_NO_MEMORY;
  }
  uint8_t *event = records->data + offset + TFE_RECORD_HEADER;
  memmove(event + event_size + added, event + event_size, after);
  memcpy(event + event_size, field, added);
  tfe_store64(event - TFE_RECORD_HEADER, event_size + added);
  tfe_record_seal(event - TFE_RECORD_HEADER, TFE_RECORD_LENGTH);
  tfe_record_seal(event, event_size + added);
  return TFE_OK;
}

tfe_stamp tfe_decode_stamp(tfe_slice message) {
  tfe_stamp stamp = {0};
  tfe_cursor cursor = tfe_cursor_over(message);
  for (tfe_field field; tfe_next_field(&cursor, &field);) {
    if (field.key == STAMP_ID) {
      stamp.id = field.number;
    } else if (field.key == STAMP_SITTING) {
      stamp.sitting = field.number;
    } else if (field.key == STAMP_ORDER) {
      stamp.order = field.number;
    } else if (field.key == STAMP_DEPTH && field.number <= INT32_MAX) {
      stamp.depth = (uint32_t)field.number;
    } else if (field.key == STAMP_DECLARED && field.number < TFE_DECLARATIONS) {
      stamp.declared = (tfe_declared)field.number;
    } else if (field.key == STAMP_IS_COPY) {
      stamp.is_copy = field.number != 0;
    }
  }
  return stamp;
}
