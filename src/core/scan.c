#include "scan.h"

#include <errno.h>

enum { CHUNK = 128 * 1024, SEARCH_STRETCH = 4 * 1024 * 1024 };

bool tfe_scanner_open(tfe_scanner *scanner, const char *path, uint64_t offset) {
  tfe_scanner_close(scanner);
  *scanner = (tfe_scanner){.offset = offset, .start = offset, .window = scanner->window};
  scanner->window.size = 0;
  tfe_file_info info = {0};
  scanner->error = tfe_os_open(path, TFE_OPEN_READ, &scanner->file);
  if (scanner->error == 0) {
    scanner->error = tfe_os_describe_open(scanner->file, &info);
  }
  scanner->size = info.size;
  return scanner->error == 0;
}

void tfe_scanner_close(tfe_scanner *scanner) {
  if (scanner->file != TFE_NO_FILE) {
    tfe_os_close(scanner->file);
    scanner->file = TFE_NO_FILE;
  }
}

void tfe_scanner_free(tfe_scanner *scanner) {
  tfe_scanner_close(scanner);
  tfe_buffer_free(&scanner->window);
}

static const uint8_t *refill(tfe_scanner *scanner, uint64_t offset, size_t size) {
  uint64_t left = scanner->size - offset;
  size_t wanted = size > CHUNK ? size : left < CHUNK ? (size_t)left : CHUNK;
  scanner->window.size = 0;
  scanner->window_start = offset;
  scanner->error =
      tfe_buffer_reserve(&scanner->window, wanted)
          ? tfe_os_read(scanner->file, offset, scanner->window.data, wanted, &scanner->window.size)
          : ENOMEM;
  return scanner->error == 0 && scanner->window.size >= size ? scanner->window.data : NULL;
}

// The caller has checked that the bytes lie within `size`. NULL if they cannot be read after all.
static inline const uint8_t *view(tfe_scanner *scanner, uint64_t offset, size_t size) {
  if (offset >= scanner->window_start &&
      offset + size <= scanner->window_start + scanner->window.size) {
    return scanner->window.data + (offset - scanner->window_start);
  }
  return refill(scanner, offset, size);
}

uint32_t tfe_scanner_seal(tfe_scanner *scanner, uint64_t offset) {
  enum { SIZE = sizeof(uint32_t) };
  const uint8_t *bytes = offset >= SIZE ? view(scanner, offset - SIZE, SIZE) : NULL;
  return bytes == NULL ? 0 : tfe_load32(bytes);
}

// Without an error, a view fails because the file has shrunk.
static tfe_scan_result unreadable(const tfe_scanner *scanner) {
  return scanner->error != 0 ? TFE_SCAN_FAILED : TFE_SCAN_END;
}

static bool is_header(const uint8_t *bytes) {
  return tfe_load64(bytes) <= TFE_MAX_RECORD_BYTES &&
         tfe_record_is_sealed(bytes, TFE_RECORD_LENGTH, tfe_crc32c);
}

// Whether a record of this length, starting here, ends at the file's end or at another record.
static bool ends_at_boundary(tfe_scanner *scanner, uint64_t length) {
  uint64_t left = scanner->size - scanner->start;
  if (length > left || left - length < TFE_RECORD_FRAME) {
    return false;
  }
  uint64_t after = left - length - TFE_RECORD_FRAME;
  if (after < TFE_RECORD_HEADER) {
    return after == 0;
  }
  const uint8_t *next = view(scanner, scanner->size - after, TFE_RECORD_HEADER);
  return next != NULL && is_header(next);
}

// Steps over a damaged record if its length can be trusted. Searching byte by byte is the last
// resort, because a record's own content may look like records.
static tfe_scan_result skip_damage(tfe_scanner *scanner, uint64_t length) {
  scanner->lost = !ends_at_boundary(scanner, length);
  scanner->offset = scanner->start + (scanner->lost ? 1 : length + TFE_RECORD_FRAME);
  return TFE_SCAN_DAMAGED;
}

// The length that a bad header held, if one of its bytes was changed; else the one it states.
static uint64_t recover_length(const uint8_t *header) {
  uint8_t trial[TFE_RECORD_HEADER];
  for (size_t at = 0; at < TFE_RECORD_LENGTH; at++) {
    memcpy(trial, header, sizeof trial);
    for (int byte = 0; byte < 256; byte++) {
      trial[at] = (uint8_t)byte;
      if (is_header(trial)) {
        return tfe_load64(trial);
      }
    }
  }
  return tfe_load64(header);
}

// Whether fewer bytes than a header could be the start of one.
static bool could_start_header(const uint8_t *bytes, size_t size) {
  uint8_t header[TFE_RECORD_HEADER] = {0};
  memcpy(header, bytes, size);
  tfe_record_seal(header, TFE_RECORD_LENGTH);
  return tfe_load64(header) <= TFE_MAX_RECORD_BYTES && memcmp(header, bytes, size) == 0;
}

static tfe_scan_result search(tfe_scanner *scanner) {
  // Headers that each claim most of the file would otherwise take quadratic time.
  if (scanner->wasted / 16 > scanner->size) {
    scanner->offset = scanner->size;
  }
  for (size_t tried = 0; tried < SEARCH_STRETCH; tried++, scanner->offset++) {
    if (scanner->size - scanner->offset < TFE_RECORD_HEADER) {
      return TFE_SCAN_END;
    }
    const uint8_t *bytes = view(scanner, scanner->offset, TFE_RECORD_HEADER);
    if (bytes == NULL) {
      return unreadable(scanner);
    }
    if (is_header(bytes)) {
      scanner->lost = false;
      break;
    }
  }
  return TFE_SCAN_SEARCHING;
}

tfe_scan_result tfe_scan_next(tfe_scanner *scanner, tfe_slice *record) {
  if (scanner->offset >= scanner->size) {
    return TFE_SCAN_END;
  }
  if (scanner->lost) {
    return search(scanner);
  }
  scanner->start = scanner->offset;
  uint64_t left = scanner->size - scanner->start;
  size_t header_size = left < TFE_RECORD_HEADER ? (size_t)left : TFE_RECORD_HEADER;
  const uint8_t *bytes = view(scanner, scanner->start, header_size);
  if (bytes == NULL) {
    return unreadable(scanner);
  }
  if (header_size < TFE_RECORD_HEADER) {
    return could_start_header(bytes, header_size) ? TFE_SCAN_CUT : skip_damage(scanner, left);
  }
  if (!tfe_record_is_sealed(bytes, TFE_RECORD_LENGTH, tfe_crc32c)) {
    return skip_damage(scanner, recover_length(bytes));
  }
  uint64_t length = tfe_load64(bytes);
  if (length > TFE_MAX_RECORD_BYTES) {
    skip_damage(scanner, length);
    return TFE_SCAN_OVERSIZED;
  }
  if (length + TFE_RECORD_FRAME > left) {
    return TFE_SCAN_CUT;
  }
  bytes = view(scanner, scanner->start, (size_t)length + TFE_RECORD_FRAME);
  if (bytes == NULL) {
    return unreadable(scanner);
  }
  *record = (tfe_slice){bytes + TFE_RECORD_HEADER, (size_t)length};
  if (!tfe_record_is_sealed(record->data, record->size, tfe_crc32c)) {
    scanner->wasted += length;
    return skip_damage(scanner, length);
  }
  scanner->offset += length + TFE_RECORD_FRAME;
  return TFE_SCAN_RECORD;
}

tfe_scan_result tfe_scan_ahead(tfe_scanner *scanner, tfe_slice *record) {
  tfe_scan_result result = tfe_scan_next(scanner, record);
  if (result == TFE_SCAN_RECORD) {
    size_t used = (size_t)(scanner->offset - scanner->window_start);
    tfe_slice rest = {scanner->window.data + used, scanner->window.size - used};
    scanner->checked_end = scanner->offset + tfe_intact_records(rest);
  }
  return result;
}
