#include "crc32c.h"

#include "cpu.h"
#include "record.h"

// Compiler builtins, because <nmmintrin.h> would double the time to compile this file.
#if defined(TFE_X86)
#define HARDWARE __attribute__((target("sse4.2")))
#define CRC_OF_8(crc, word) (uint32_t) __builtin_ia32_crc32di(crc, word)
#define CRC_OF_4 __builtin_ia32_crc32si
#define CRC_OF_1 __builtin_ia32_crc32qi
#elif defined(__ARM_FEATURE_CRC32)
#include <arm_acle.h>
#define HARDWARE
#define CRC_OF_8 __crc32cd
#define CRC_OF_4 __crc32cw
#define CRC_OF_1 __crc32cb
#endif

TFE_HOT size_t intact_records(tfe_slice bytes, tfe_crc_function *crc) {
  size_t at = 0;
  while (bytes.size - at >= TFE_RECORD_FRAME) {
    const uint8_t *header = bytes.data + at, *body = header + TFE_RECORD_HEADER;
    uint64_t size = tfe_load64(header);
    if (size > bytes.size - at - TFE_RECORD_FRAME ||
        !tfe_record_is_sealed(header, TFE_RECORD_LENGTH, crc) ||
        !tfe_record_is_sealed(body, (size_t)size, crc)) {
      break;
    }
    at += (size_t)size + TFE_RECORD_FRAME;
  }
  return at;
}

#ifdef HARDWARE
HARDWARE static inline uint32_t crc_in_hardware(const uint8_t *data, size_t size) {
  uint32_t crc = UINT32_MAX;
  for (; size >= 8; data += 8, size -= 8) {
    crc = CRC_OF_8(crc, tfe_load64(data));
  }
  if (size >= 4) {
    crc = CRC_OF_4(crc, tfe_load32(data));
    data += 4;
    size -= 4;
  }
  for (size_t i = 0; i < size; i++) {
    crc = CRC_OF_1(crc, data[i]);
  }
  return ~crc;
}

HARDWARE static size_t intact_in_hardware(tfe_slice bytes) {
  return intact_records(bytes, crc_in_hardware);
}
#endif

// tables[k][b] is the CRC of byte b followed by k zero bytes.
static uint32_t tables[8][256];

static void fill_tables(void) {
  const uint32_t reflected_polynomial = 0x82F63B78U;
  for (uint32_t byte = 0; byte < 256; byte++) {
    uint32_t crc = byte;
    for (int k = 0; k < 8; k++) {
      for (int bit = 0; bit < 8; bit++) {
        crc = crc & 1 ? crc >> 1 ^ reflected_polynomial : crc >> 1;
      }
      tables[k][byte] = crc;
    }
  }
}

static uint32_t crc_by_tables(const uint8_t *data, size_t size) {
  if (tables[0][1] == 0) {
    fill_tables();
  }
  uint32_t crc = UINT32_MAX;
  for (; size >= 8; data += 8, size -= 8) {
    uint32_t low = crc ^ tfe_load32(data);
    crc = tables[7][low & 0xFF] ^ tables[6][low >> 8 & 0xFF] ^ tables[5][low >> 16 & 0xFF] ^
          tables[4][low >> 24] ^ tables[3][data[4]] ^ tables[2][data[5]] ^ tables[1][data[6]] ^
          tables[0][data[7]];
  }
  for (size_t i = 0; i < size; i++) {
    crc = tables[0][(crc ^ data[i]) & 0xFF] ^ crc >> 8;
  }
  return ~crc;
}

uint32_t tfe_crc32c(const uint8_t *data, size_t size) {
#ifdef HARDWARE
  if (tfe_cpu.crc32c) {
    return crc_in_hardware(data, size);
  }
#endif
  return crc_by_tables(data, size);
}

size_t tfe_intact_records(tfe_slice bytes) {
#ifdef HARDWARE
  if (tfe_cpu.crc32c) {
    return intact_in_hardware(bytes);
  }
#endif
  return intact_records(bytes, crc_by_tables);
}
