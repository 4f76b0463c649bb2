// Walks the records of one file in chunks, checks both CRCs, and finds its way past damage.
#ifndef TFE_SCAN_H
#define TFE_SCAN_H

#include "os.h"
#include "record.h"

typedef enum {
  TFE_SCAN_RECORD,
  TFE_SCAN_END,
  TFE_SCAN_CUT,       // the last record is not whole yet; the scanner stays before it
  TFE_SCAN_DAMAGED,   // the scanner moves on to the next whole record
  TFE_SCAN_OVERSIZED, // likewise
  TFE_SCAN_SEARCHING, // a pause in a long stretch of damage
  TFE_SCAN_FAILED     // see `error`
} tfe_scan_result;

// Start with `(tfe_scanner){.file = TFE_NO_FILE}`. One scanner can open many files in turn.
typedef struct {
  int file;
  uint64_t size, offset;
  bool lost; // `offset` lies in damage, not at a record

  uint64_t start; // of the record or damage last reported
  int error;
  uint64_t wasted;
  uint64_t window_start;
  uint64_t checked_end; // from `offset` to here, the window holds records that have been checked
  tfe_buffer window;
} tfe_scanner;

// False, with `error` set, if the file cannot be read.
bool tfe_scanner_open(tfe_scanner *scanner, const char *path, uint64_t offset);
void tfe_scanner_close(tfe_scanner *scanner);
void tfe_scanner_free(tfe_scanner *scanner);

// The four bytes before an offset within `size`: after a record, its checksum. 0 if there are none.
uint32_t tfe_scanner_seal(tfe_scanner *scanner, uint64_t offset);

// The record is valid until the next call.
tfe_scan_result tfe_scan_next(tfe_scanner *scanner, tfe_slice *record);

// The same, and then checks the records after it that are in the window already.
tfe_scan_result tfe_scan_ahead(tfe_scanner *scanner, tfe_slice *record);

// The same, but faster for a caller that reads on and on, and never sets `offset` between calls.
TFE_HOT tfe_scan_result tfe_scan_on(tfe_scanner *scanner, tfe_slice *record) {
  if (scanner->offset >= scanner->checked_end) {
    return tfe_scan_ahead(scanner, record);
  }
  const uint8_t *header = scanner->window.data + (scanner->offset - scanner->window_start);
  *record = (tfe_slice){header + TFE_RECORD_HEADER, (size_t)tfe_load64(header)};
  scanner->start = scanner->offset;
  scanner->offset += record->size + TFE_RECORD_FRAME;
  return TFE_SCAN_RECORD;
}

#endif
