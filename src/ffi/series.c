#include "../core/series.h"
#include "../core/map.h"
#include "../core/statistics.h"
#include "entry_points.h"

// Numbers the distinct pairs of run and tag, from 1, in order of appearance. R keeps one copy of
// each string in each encoding, so for strings in one encoding their addresses tell them apart.
SEXP ffi_series_ids(SEXP runs, SEXP tags) {
  r_expect(TYPEOF(runs) == STRSXP && TYPEOF(tags) == STRSXP && XLENGTH(runs) == XLENGTH(tags),
           "runs and tags");
  R_xlen_t count = XLENGTH(runs);
  const SEXP *run = STRING_PTR_RO(runs), *tag = STRING_PTR_RO(tags);
  SEXP ids = PROTECT(Rf_allocVector(INTSXP, count));
  int *out = INTEGER(ids);
  tfe_map seen = {0};
  uint32_t id = 0;
  for (R_xlen_t i = 0; i < count && id != TFE_NO_ID; i++) {
    if (i == 0 || run[i] != run[i - 1] || tag[i] != tag[i - 1]) {
      uintptr_t pair[] = {(uintptr_t)run[i], (uintptr_t)tag[i]};
      tfe_slice key = {(const uint8_t *)pair, sizeof pair};
      id = tfe_map_intern(&seen, key, NULL);
    }
    out[i] = (int)(id + 1);
  }
  tfe_map_free(&seen);
  r_check(id == TFE_NO_ID ? TFE_NO_MEMORY : TFE_OK, "logdir");
  UNPROTECT(1);
  return ids;
}

// Series 0 is simply never used.
static tfe_points points_from(SEXP ids, SEXP numbers) {
  r_expect(TYPEOF(ids) == INTSXP && TYPEOF(numbers) == REALSXP && XLENGTH(ids) == XLENGTH(numbers),
           "series ids and doubles");
  tfe_points points = {INTEGER_RO(ids), (size_t)XLENGTH(ids), 0};
  for (size_t i = 0; i < points.count; i++) {
    if ((size_t)points.series[i] >= points.series_count) {
      r_expect(points.series[i] > 0, "series ids from 1");
      points.series_count = (size_t)points.series[i] + 1;
    }
  }
  return points;
}

// The rows of each series' best and last point.
SEXP ffi_find_landmarks(SEXP ids, SEXP values, SEXP highest) {
  tfe_points points = points_from(ids, values);
  tfe_landmarks *marks = (tfe_landmarks *)(void *)R_alloc(points.series_count, sizeof *marks);
  tfe_find_landmarks(points, REAL_RO(values), Rf_asLogical(highest) == TRUE, marks);

  R_xlen_t count = points.series_count > 0 ? (R_xlen_t)points.series_count - 1 : 0;
  SEXP out = PROTECT(Rf_mkNamed(VECSXP, (const char *[]){"best", "last", ""}));
  double *best = REAL(r_new_element(out, 0, REALSXP, count));
  double *last = REAL(r_new_element(out, 1, REALSXP, count));
  for (R_xlen_t i = 0; i < count; i++) {
    best[i] = marks[i + 1].best > 0 ? (double)marks[i + 1].best : NA_REAL;
    last[i] = marks[i + 1].last > 0 ? (double)marks[i + 1].last : NA_REAL;
  }
  UNPROTECT(1);
  return out;
}

SEXP ffi_smooth(SEXP ids, SEXP values, SEXP weight) {
  tfe_points points = points_from(ids, values);
  double *scratch = (double *)(void *)R_alloc(2 * points.series_count, sizeof(double));
  SEXP smoothed = PROTECT(Rf_allocVector(REALSXP, XLENGTH(ids)));
  tfe_smooth(points, REAL_RO(values), Rf_asReal(weight), scratch, REAL(smoothed));
  UNPROTECT(1);
  return smoothed;
}

SEXP ffi_mark_outline(SEXP values, SEXP stride) {
  r_expect(TYPEOF(values) == REALSXP && Rf_asInteger(stride) >= 1, "doubles and a stride");
  size_t count = (size_t)XLENGTH(values);
  SEXP marks = PROTECT(Rf_allocVector(LGLSXP, XLENGTH(values)));
  if (count > 0) {
    memset(LOGICAL(marks), 0, count * sizeof(int));
    tfe_mark_outline(REAL_RO(values), count, (size_t)Rf_asInteger(stride), LOGICAL(marks));
  }
  UNPROTECT(1);
  return marks;
}

// `members` has `series`, `cell` and `value`; see core/statistics.h.
SEXP ffi_summarise_series(SEXP members, SEXP steps, SEXP group_ends, SEXP interpolates,
                          SEXP carries) {
  SEXP series = r_element(members, "series"), cell = r_element(members, "cell");
  SEXP values = r_element(members, "value");
  R_xlen_t count = XLENGTH(steps);
  r_expect(XLENGTH(cell) == XLENGTH(series) && XLENGTH(group_ends) == count &&
               XLENGTH(carries) == XLENGTH(series) &&
               points_from(cell, values).series_count <= (size_t)count + 1,
           "a cell for each point");
  SEXP out = PROTECT(Rf_mkNamed(VECSXP, (const char *[]){"mean", "sd", "min", "max", "n", ""}));
  double *columns[4];
  for (int i = 0; i < 4; i++) {
    columns[i] = REAL(r_new_element(out, i, REALSXP, count));
  }
  int *n = INTEGER(r_new_element(out, 4, INTSXP, count));
  tfe_summarise((tfe_members){(size_t)XLENGTH(series), INTEGER_RO(series), INTEGER_RO(cell),
                              REAL_RO(values), Rf_asLogical(interpolates) == TRUE,
                              LOGICAL_RO(carries)},
                (tfe_cells){(size_t)count, REAL_RO(steps), INTEGER_RO(group_ends), columns[0],
                            columns[1], columns[2], columns[3], n});
  UNPROTECT(1);
  return out;
}
