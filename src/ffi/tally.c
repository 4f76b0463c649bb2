// What a metric logger has recorded since its last dump. It is made of R vectors, so that a logger
// can be saved or sent to a worker, and is changed in place, so that a call's time does not grow.
#include <math.h>

#include "../core/map.h"
#include "entry_points.h"

// The first `size` of each column are in use. `slots` is a hash table of positions, from 1.
enum { SIZE, TAGS, REDUCTIONS, VALUES, COUNTS, SLOTS };
enum { LAST = 1, MEAN, MIN, MAX, SUM }; // as in R

static int *slot_of(SEXP tally, SEXP tag) {
  SEXP slots = VECTOR_ELT(tally, SLOTS), tags = VECTOR_ELT(tally, TAGS);
  size_t mask = (size_t)XLENGTH(slots) - 1;
  for (size_t at = tfe_hash(tfe_slice_of(CHAR(tag)));; at++) {
    int *slot = INTEGER(slots) + (at & mask);
    if (*slot == 0 || strcmp(CHAR(STRING_ELT(tags, *slot - 1)), CHAR(tag)) == 0) {
      return slot;
    }
  }
}

// The same tally, or a larger one if it has no room for `extra` more tags.
static SEXP with_room(SEXP tally, R_xlen_t extra) {
  int size = tally == R_NilValue ? 0 : INTEGER(VECTOR_ELT(tally, SIZE))[0];
  if (tally != R_NilValue && size + extra <= XLENGTH(VECTOR_ELT(tally, TAGS))) {
    return tally;
  }
  r_check(size + extra > INT_MAX / 8 ? TFE_TOO_LARGE : TFE_OK, "record");
  R_xlen_t capacity = 8;
  while (capacity < 2 * (size + extra)) {
    capacity *= 2;
  }
  const char *names[] = {"size", "tags", "reductions", "values", "counts", "slots", ""};
  const SEXPTYPE types[] = {INTSXP, STRSXP, INTSXP, REALSXP, REALSXP};
  SEXP larger = PROTECT(Rf_mkNamed(VECSXP, names));
  INTEGER(r_new_element(larger, SIZE, INTSXP, 1))[0] = size;
  for (int column = TAGS; column <= COUNTS; column++) {
    SEXP old = PROTECT(size > 0 ? VECTOR_ELT(tally, column) : Rf_allocVector(types[column], 0));
    SET_VECTOR_ELT(larger, column, Rf_xlengthgets(old, capacity));
    UNPROTECT(1);
  }
  SEXP slots = r_new_element(larger, SLOTS, INTSXP, 2 * capacity);
  memset(INTEGER(slots), 0, (size_t)XLENGTH(slots) * sizeof(int));
  for (int i = 0; i < size; i++) {
    *slot_of(larger, STRING_ELT(VECTOR_ELT(larger, TAGS), i)) = i + 1;
  }
  UNPROTECT(1);
  return larger;
}

static double reduce(int reduction, double so_far, double value) {
  if (reduction == MIN || reduction == MAX) {
    bool replaces = isnan(value) || (reduction == MIN ? value < so_far : value > so_far);
    return replaces ? value : so_far;
  }
  return reduction == LAST ? value : so_far + value;
}

// `numbers` are named by their tags, in UTF-8. Returns the tally, which starts as NULL.
SEXP ffi_add_to_tally(SEXP tally, SEXP numbers, SEXP reduction_number) {
  SEXP tags = PROTECT(Rf_getAttrib(numbers, R_NamesSymbol));
  r_expect(TYPEOF(numbers) == REALSXP && Rf_xlength(tags) == XLENGTH(numbers), "tagged numbers");
  int reduction = Rf_asInteger(reduction_number);
  tally = PROTECT(with_room(tally, XLENGTH(numbers)));
  int *size = INTEGER(VECTOR_ELT(tally, SIZE)),
      *reductions = INTEGER(VECTOR_ELT(tally, REDUCTIONS));
  double *values = REAL(VECTOR_ELT(tally, VALUES)), *counts = REAL(VECTOR_ELT(tally, COUNTS));

  // Nothing changes until every value has been accepted.
  for (R_xlen_t i = 0; i < XLENGTH(numbers); i++) {
    int position = *slot_of(tally, STRING_ELT(tags, i));
    if (position > 0 && reductions[position - 1] != reduction) {
      SEXP tag = PROTECT(Rf_ScalarString(STRING_ELT(tags, i)));
      SEXP earlier = PROTECT(Rf_ScalarInteger(reductions[position - 1]));
      r_stop("stop_other_reduction", 3, (SEXP[]){tag, earlier, reduction_number});
    }
  }
  for (R_xlen_t i = 0; i < XLENGTH(numbers); i++) {
    int *slot = slot_of(tally, STRING_ELT(tags, i));
    bool is_new = *slot == 0;
    int at = (is_new ? *slot = ++*size : *slot) - 1;
    SET_STRING_ELT(VECTOR_ELT(tally, TAGS), at, STRING_ELT(tags, i));
    reductions[at] = reduction;
    values[at] =
        is_new ? REAL_ELT(numbers, i) : reduce(reduction, values[at], REAL_ELT(numbers, i));
    counts[at] = is_new || reduction != MEAN ? 1 : counts[at] + 1;
  }
  UNPROTECT(2);
  return tally;
}
