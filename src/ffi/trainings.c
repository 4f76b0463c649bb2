// Runs the rule for trainings over a table of spans. See judge_spans() in R for the columns.
#include <inttypes.h>
#include <math.h>
#include <stdio.h>

#include "../core/trainings.h"
#include "entry_points.h"

static SEXP column(SEXP table, const char *name, int type) {
  SEXP values = r_element(table, name);
  r_expect(TYPEOF(values) == type && XLENGTH(values) == Rf_xlength(r_element(table, "home")), name);
  return values;
}

#define READ_COLUMN(name, r_type, get, c_type)                                                     \
  SEXP name = column(table, #name, r_type);                                                        \
  for (int i = 0; i < count; i++) {                                                                \
    spans[i].name = (c_type)get(name, i);                                                          \
  }

SEXP ffi_find_trainings(SEXP table) {
  int count = Rf_length(r_element(table, "home")), series_count = 0;
  tfe_judged_span *spans = (void *)R_alloc((size_t)count, sizeof *spans);
  READ_COLUMN(home, INTSXP, INTEGER_ELT, int)
  READ_COLUMN(writer, INTSXP, INTEGER_ELT, int)
  READ_COLUMN(series, INTSXP, INTEGER_ELT, int)
  READ_COLUMN(begins, INTSXP, INTEGER_ELT, tfe_beginning)
  READ_COLUMN(holds, INTSXP, INTEGER_ELT, tfe_contents)
  READ_COLUMN(is_copy, LGLSXP, LOGICAL_ELT, bool)
  READ_COLUMN(first, REALSXP, REAL_ELT, double)
  READ_COLUMN(second, REALSXP, REAL_ELT, double)
  READ_COLUMN(last, REALSXP, REAL_ELT, double)
  READ_COLUMN(steps, REALSXP, REAL_ELT, double)
  READ_COLUMN(stride, REALSXP, REAL_ELT, double)
  READ_COLUMN(first_time, REALSXP, REAL_ELT, double)
  READ_COLUMN(last_time, REALSXP, REAL_ELT, double)
  for (int i = 0; i < count; i++) {
    r_expect(spans[i].series >= 0, "the number of a series");
    series_count = spans[i].series >= series_count ? spans[i].series + 1 : series_count;
    spans[i].overtaken_from = spans[i].replaced_from = INFINITY;
  }
  r_check(tfe_find_trainings(spans, count, series_count), "logdir");

  const char *fields[] = {"training", "overtaken_from", "replaced_from", "cycles", ""};
  SEXP out = PROTECT(Rf_mkNamed(VECSXP, fields));
  int *trainings = INTEGER(r_new_element(out, 0, INTSXP, count));
  double *overtaken_from = REAL(r_new_element(out, 1, REALSXP, count));
  double *replaced_from = REAL(r_new_element(out, 2, REALSXP, count));
  int *cycles = LOGICAL(r_new_element(out, 3, LGLSXP, count));
  for (int i = 0; i < count; i++) {
    trainings[i] = spans[i].training;
    overtaken_from[i] = spans[i].overtaken_from;
    replaced_from[i] = spans[i].replaced_from;
    cycles[i] = spans[i].cycles;
  }
  UNPROTECT(1);
  return out;
}

// The 64-bit FNV-1a hash of each text, in hex. Files are named by these ids, so they must never
// change, as rlang's hashes do between its versions.
SEXP ffi_training_ids(SEXP texts) {
  r_expect(TYPEOF(texts) == STRSXP, "texts");
  SEXP ids = PROTECT(Rf_allocVector(STRSXP, XLENGTH(texts)));
  for (R_xlen_t i = 0; i < XLENGTH(texts); i++) {
    uint64_t hash = UINT64_C(0xcbf29ce484222325);
    for (const char *at = CHAR(STRING_ELT(texts, i)); *at != '\0'; at++) {
      hash = (hash ^ (uint8_t)*at) * UINT64_C(0x100000001b3);
    }
    char id[17];
    (void)snprintf(id, sizeof id, "%016" PRIx64, hash);
    SET_STRING_ELT(ids, i, Rf_mkChar(id));
  }
  UNPROTECT(1);
  return ids;
}
