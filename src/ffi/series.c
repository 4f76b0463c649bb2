// Tables with a row for each point, whose series are numbered from 1.
#include "../core/map.h"
#include "../core/sieve.h"
#include "../core/statistics.h"
#include "entry_points.h"

typedef struct {
  bool has_strings;
  const SEXP *strings;
  const int *integers;
} key_column;

// Numbers the distinct rows of columns of strings and integers, from 1, in order of appearance. R
// keeps one copy of each string in each encoding, so in one encoding an address stands for it.
SEXP ffi_row_ids(SEXP table, SEXP row_count) {
  R_xlen_t count = (R_xlen_t)Rf_asReal(row_count);
  size_t width = (size_t)XLENGTH(table);
  key_column *columns = (void *)R_alloc(width, sizeof *columns);
  for (size_t i = 0; i < width; i++) {
    SEXP column = VECTOR_ELT(table, (R_xlen_t)i);
    r_expect(Rf_xlength(column) == count, "columns of one length");
    columns[i] = TYPEOF(column) == STRSXP ? (key_column){true, STRING_PTR_RO(column), NULL}
                                          : (key_column){false, NULL, INTEGER_RO(column)};
  }
  uintptr_t *key = (void *)R_alloc(width + 1, sizeof *key);
  SEXP ids = PROTECT(Rf_allocVector(INTSXP, count));
  int *out = INTEGER(ids);
  tfe_map seen = {0};
  uint32_t id = 0;
  for (R_xlen_t row = 0; row < count && id != TFE_NO_ID; row++) {
    bool repeats = row > 0;
    for (size_t i = 0; i < width; i++) {
      uintptr_t cell = columns[i].has_strings ? (uintptr_t)columns[i].strings[row]
                                              : (uintptr_t)columns[i].integers[row];
      repeats = repeats && cell == key[i];
      key[i] = cell;
    }
    if (!repeats) {
      id = tfe_map_intern(&seen, (tfe_slice){(const uint8_t *)key, width * sizeof *key}, NULL);
    }
    out[row] = (int)(id + 1);
  }
  tfe_map_free(&seen);
  r_check(id == TFE_NO_ID ? TFE_NO_MEMORY : TFE_OK, "logdir");
  UNPROTECT(1);
  return ids;
}

// The highest of the numbers of the rows' series.
static size_t count_series(SEXP ids, SEXP values) {
  r_expect(TYPEOF(ids) == INTSXP && TYPEOF(values) == REALSXP && XLENGTH(ids) == XLENGTH(values),
           "series ids and doubles");
  const int *id = INTEGER_RO(ids);
  int highest = 0;
  for (R_xlen_t i = 0, count = XLENGTH(ids); i < count; i++) {
    r_expect(id[i] > 0, "series ids from 1");
    highest = id[i] > highest ? id[i] : highest;
  }
  return (size_t)highest;
}

static void *allocate_zeros(size_t count, size_t size) {
  return memset(R_alloc(count + 1, (int)size), 0, (count + 1) * size);
}

// The rows of each series' lowest cost and of its last point.
SEXP ffi_find_landmarks(SEXP ids, SEXP costs) {
  R_xlen_t count = (R_xlen_t)count_series(ids, costs);
  tfe_best *lowest = allocate_zeros((size_t)count, sizeof *lowest);
  SEXP out = PROTECT(Rf_mkNamed(VECSXP, (const char *[]){"best", "last", ""}));
  double *best = REAL(r_new_element(out, 0, REALSXP, count));
  double *last = REAL(r_new_element(out, 1, REALSXP, count));
  for (R_xlen_t series = 0; series < count; series++) {
    last[series] = NA_REAL;
  }
  const int *id = INTEGER_RO(ids);
  const double *cost = REAL_RO(costs);
  for (size_t row = 0, rows = (size_t)XLENGTH(ids); row < rows; row++) {
    tfe_best_add(lowest + id[row] - 1, row + 1, cost[row]);
    last[id[row] - 1] = (double)row + 1;
  }
  for (R_xlen_t series = 0; series < count; series++) {
    best[series] = lowest[series].position > 0 ? (double)lowest[series].position : NA_REAL;
  }
  UNPROTECT(1);
  return out;
}

SEXP ffi_smooth(SEXP ids, SEXP values, SEXP weight) {
  tfe_smoother *smoothers = allocate_zeros(count_series(ids, values), sizeof *smoothers);
  SEXP smoothed = PROTECT(Rf_allocVector(REALSXP, XLENGTH(ids)));
  const int *id = INTEGER_RO(ids);
  const double *value = REAL_RO(values), own_weight = Rf_asReal(weight);
  double *out = REAL(smoothed);
  for (R_xlen_t row = 0, rows = XLENGTH(ids); row < rows; row++) {
    out[row] = tfe_smooth(smoothers + id[row] - 1, own_weight, value[row]);
  }
  UNPROTECT(1);
  return smoothed;
}

// Which rows to keep of series that are each in one piece.
SEXP ffi_thin(SEXP ids, SEXP values, SEXP most) {
  count_series(ids, values);
  r_expect(Rf_asInteger(most) >= 2, "room for both ends");
  size_t rows = (size_t)XLENGTH(ids), limit = (size_t)Rf_asInteger(most);
  const int *id = INTEGER_RO(ids);
  bool *is_kept = allocate_zeros(rows, sizeof *is_kept);
  for (size_t from = 0, to = 0; from < rows; from = to) {
    while (to < rows && id[to] == id[from]) {
      to++;
    }
    bool is_done = tfe_thin(REAL_RO(values) + from, to - from, 1, limit, is_kept + from);
    r_check(is_done ? TFE_OK : TFE_NO_MEMORY, "logdir");
  }
  SEXP marks = Rf_allocVector(LGLSXP, (R_xlen_t)rows);
  int *out = LOGICAL(marks);
  for (size_t row = 0; row < rows; row++) {
    out[row] = is_kept[row];
  }
  return marks;
}

// `members` has `series`, `cell` and `value`; see core/statistics.h.
SEXP ffi_summarise_series(SEXP members, SEXP steps, SEXP group_ends, SEXP interpolates,
                          SEXP carries) {
  SEXP series = r_element(members, "series"), cell = r_element(members, "cell");
  SEXP values = r_element(members, "value");
  R_xlen_t count = XLENGTH(steps);
  r_expect(XLENGTH(cell) == XLENGTH(series) && XLENGTH(group_ends) == count &&
               XLENGTH(carries) == XLENGTH(series) && count_series(cell, values) <= (size_t)count,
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
