// CRC-32C (Castagnoli), which is not the CRC-32 of zlib and PNG.
#ifndef TFE_CRC32C_H
#define TFE_CRC32C_H

#include "bytes.h"

typedef uint32_t tfe_crc_function(const uint8_t *data, size_t size);

uint32_t tfe_crc32c(const uint8_t *data, size_t size);

// The form that records store.
static inline uint32_t tfe_mask_crc(uint32_t crc) { return (crc >> 15 | crc << 17) + 0xA282EAD8U; }

// The size of the whole, intact records that the bytes start with. One record's checksum waits for
// no other's, so the processor works on several at once.
size_t tfe_intact_records(tfe_slice bytes);

#endif
