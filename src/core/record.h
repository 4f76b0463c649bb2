// The frame around each event: length (8 bytes), its CRC (4), the event, its CRC (4).
#ifndef TFE_RECORD_H
#define TFE_RECORD_H

#include "buffer.h"
#include "crc32c.h"

enum { TFE_RECORD_HEADER = 12, TFE_RECORD_FRAME = 16 };

// Adds a record and returns where its `size` bytes go, or NULL. Fill them, then seal them.
static inline uint8_t *tfe_record_begin(tfe_buffer *out, size_t size) {
  uint8_t *record = tfe_buffer_extend(out, size + TFE_RECORD_FRAME);
  if (record == NULL) {
    return NULL;
  }
  uint8_t *checksum = tfe_store64(record, size);
  return tfe_store32(checksum, tfe_masked_crc32c(record, 8));
}

static inline void tfe_record_seal(uint8_t *body, size_t size) {
  tfe_store32(body + size, tfe_masked_crc32c(body, size));
}

static inline bool tfe_record_header_is_intact(const uint8_t *header) {
  return tfe_load32(header + 8) == tfe_masked_crc32c(header, 8);
}

static inline bool tfe_record_body_is_intact(const uint8_t *body, size_t size) {
  return tfe_load32(body + size) == tfe_masked_crc32c(body, size);
}

#endif
