// The frame around each event: length (8 bytes), its CRC (4), the event, its CRC (4).
#ifndef TFE_RECORD_H
#define TFE_RECORD_H

#include "buffer.h"
#include "crc32c.h"

enum { TFE_RECORD_LENGTH = 8, TFE_RECORD_HEADER = 12, TFE_RECORD_FRAME = 16 };

// A seal is the checksum that follows `size` bytes. The length has one, and the event another.
static inline uint8_t *tfe_record_seal(uint8_t *bytes, size_t size) {
  return tfe_store32(bytes + size, tfe_mask_crc(tfe_crc32c(bytes, size)));
}

// `crc` is tfe_crc32c(), or one of its forms that a hot loop can inline.
TFE_HOT bool tfe_record_is_sealed(const uint8_t *bytes, size_t size, tfe_crc_function *crc) {
  return tfe_load32(bytes + size) == tfe_mask_crc(crc(bytes, size));
}

// Adds a record and returns where its `size` bytes go, or NULL. Fill them, then seal them.
static inline uint8_t *tfe_record_begin(tfe_buffer *out, size_t size) {
  uint8_t *record = tfe_buffer_extend(out, size + TFE_RECORD_FRAME);
  if (record == NULL) {
    return NULL;
  }
  tfe_store64(record, size);
  return tfe_record_seal(record, TFE_RECORD_LENGTH);
}

#endif
