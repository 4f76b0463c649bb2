// Reads payloads from the places where the reader found them.
#include "../core/buckets.h"
#include "../core/scan.h"
#include "entry_points.h"

typedef struct {
  SEXP paths, offsets, indices;
  SEXP open_path;
  tfe_scanner scanner;
} job;

static bool find_value(tfe_slice record, uint32_t index, tfe_value *value) {
  tfe_event event;
  if (!tfe_decode_event(record, &event) || event.kind != TFE_EVENT_SUMMARY) {
    return false;
  }
  tfe_child_cursor values = tfe_cursor_into(event.body, TFE_EVENT_SUMMARY);
  for (tfe_field field; tfe_next_child_field(&values, &field);) {
    if (field.key == TFE_SUMMARY_VALUE && index-- == 0) {
      return tfe_decode_value(field.bytes, value);
    }
  }
  return false;
}

R_STOPS static void stop_changed(SEXP path) {
  r_stop("stop_changed_file", 1, (SEXP[]){PROTECT(Rf_ScalarString(path))});
}

// Valid until the next call.
static tfe_value value_at(job *task, R_xlen_t i) {
  if (i % 1024 == 0) {
    R_CheckUserInterrupt();
  }
  tfe_scanner *scanner = &task->scanner;
  SEXP path = STRING_ELT(task->paths, i);
  if (path != task->open_path && !tfe_scanner_open(scanner, CHAR(path), 0)) {
    r_stop_system("read", CHAR(path), scanner->error);
  }
  task->open_path = path;
  scanner->offset = (uint64_t)REAL_ELT(task->offsets, i);
  tfe_slice record;
  tfe_value value;
  if (tfe_scan_next(scanner, &record) != TFE_SCAN_RECORD ||
      !find_value(record, (uint32_t)INTEGER_ELT(task->indices, i), &value)) {
    stop_changed(path);
  }
  return value;
}

static SEXP read_payloads(void *data) {
  job *task = data;
  SEXP payloads = PROTECT(Rf_allocVector(VECSXP, XLENGTH(task->paths)));
  for (R_xlen_t i = 0; i < XLENGTH(payloads); i++) {
    tfe_value value = value_at(task, i);
    tfe_copy_payload(r_scratch(), &value);
    SET_VECTOR_ELT(payloads, i, r_scratch_raw(TFE_OK, "record"));
  }
  UNPROTECT(1);
  return payloads;
}

// Goes through the file twice, so that nothing is held but the result.
static SEXP read_buckets(void *data) {
  job *task = data;
  R_xlen_t count = XLENGTH(task->paths), total = 0;
  SEXP out = PROTECT(Rf_mkNamed(VECSXP, (const char *[]){"lower", "upper", "count", "sizes", ""}));
  int *sizes = INTEGER(r_new_element(out, 3, INTSXP, count));
  tfe_buckets buckets;
  size_t largest = 0;
  for (R_xlen_t i = 0; i < count; i++) {
    bool is_valid = tfe_buckets_parse(value_at(task, i).payload, &buckets) == TFE_OK;
    sizes[i] = is_valid ? (int)buckets.count : NA_INTEGER;
    total += is_valid ? sizes[i] : 0;
    largest = is_valid && buckets.count > largest ? buckets.count : largest;
  }
  double *columns[3];
  for (int column = 0; column < 3; column++) {
    columns[column] = REAL(r_new_element(out, column, REALSXP, total));
  }
  double *cells = (double *)(void *)R_alloc(3 * largest, sizeof *cells);
  for (R_xlen_t i = 0; i < count; i++) {
    if (sizes[i] == NA_INTEGER || sizes[i] == 0) {
      continue;
    }
    size_t size = (size_t)sizes[i];
    if (tfe_buckets_parse(value_at(task, i).payload, &buckets) != TFE_OK || buckets.count != size) {
      stop_changed(task->open_path);
    }
    tfe_buckets_read(&buckets, cells);
    for (size_t column = 0; column < 3; column++) {
      memcpy(columns[column], cells + column * size, size * sizeof *cells);
      columns[column] += size;
    }
  }
  UNPROTECT(1);
  return out;
}

static void clean_up(void *data) { tfe_scanner_free(&((job *)data)->scanner); }

static SEXP with_places(SEXP (*read)(void *), SEXP paths, SEXP offsets, SEXP indices) {
  r_expect(TYPEOF(paths) == STRSXP && TYPEOF(offsets) == REALSXP && TYPEOF(indices) == INTSXP &&
               XLENGTH(offsets) == XLENGTH(paths) && XLENGTH(indices) == XLENGTH(paths),
           "the places of payloads");
  job task = {paths, offsets, indices, R_NilValue, {.file = TFE_NO_FILE}};
  return R_ExecWithCleanup(read, &task, clean_up, &task);
}

SEXP ffi_read_payloads(SEXP paths, SEXP offsets, SEXP indices) {
  return with_places(read_payloads, paths, offsets, indices);
}

SEXP ffi_read_buckets(SEXP paths, SEXP offsets, SEXP indices) {
  return with_places(read_buckets, paths, offsets, indices);
}
