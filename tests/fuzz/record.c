// The scanner and the reader, on a whole file.
#include "../../src/core/record.h"
#include "../../src/core/reader.h"

static void read_bytes(tfe_slice file, tfe_read_mode mode, size_t most_rows) {
  tfe_reader reader;
  tfe_reader_init(&reader, mode);
  reader.inspects = mode == TFE_READ_POINTS;
  tfe_catalog_start_run(&reader.catalog, (tfe_slice){0});
  // With the whole file in its window, the scanner never reads.
  reader.scanner.size = file.size;
  tfe_buffer_append(&reader.scanner.window, file.data, file.size);
  tfe_position position = {0};
  reader.most_rows = most_rows;
  tfe_reader_read_records(&reader, &position);
  tfe_buffer open = {0};
  tfe_spans_remember(&reader.spans, &reader.catalog, &open);
  tfe_spans_start_file(&reader.spans, &reader.catalog, 0, tfe_buffer_slice(&open));
  tfe_buffer_free(&open);
  reader.most_rows = SIZE_MAX;
  tfe_reader_read_records(&reader, &position);
  tfe_reader_free(&reader);
}

// Makes the checksums right again, or few changes would get past them.
static void reseal(tfe_slice file, tfe_buffer *out) {
  for (size_t at = 0; file.size - at >= TFE_RECORD_FRAME;) {
    size_t most = file.size - at - TFE_RECORD_FRAME, size = tfe_load16(file.data + at);
    size = size < most ? size : most;
    uint8_t *body = tfe_record_begin(out, size);
    tfe_store_slice(body, (tfe_slice){file.data + at + TFE_RECORD_HEADER, size});
    tfe_record_seal(body, size);
    at += size + TFE_RECORD_FRAME;
  }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  tfe_buffer sealed = {0};
  reseal((tfe_slice){data, size}, &sealed);
  read_bytes((tfe_slice){data, size}, TFE_READ_ANY, 3);
  for (int mode = TFE_READ_ANY; mode <= TFE_READ_POINTS; mode++) {
    read_bytes(tfe_buffer_slice(&sealed), (tfe_read_mode)mode, 1 + size % 7);
  }
  tfe_buffer_free(&sealed);
  return 0;
}
