#include "../core/pr_curve.h"
#include "entry_points.h"

// What is left of the current block, after moving to the next if that is nothing.
static size_t available(r_numbers *numbers) {
  return numbers->size > 0 || r_numbers_next(numbers) ? numbers->size : 0;
}

// The vectors' blocks differ in size, so each round takes as many cases as all of them have ready.
static tfe_case_fault add_cases(tfe_pr_curve *curve, r_numbers *columns, int count) {
  for (;;) {
    size_t size = SIZE_MAX;
    for (int i = 0; i < count; i++) {
      size_t ready = available(&columns[i]);
      size = ready < size ? ready : size;
    }
    const double *weights = count > 2 ? columns[2].block : NULL;
    tfe_case_fault fault =
        tfe_pr_curve_add(curve, columns[0].block, columns[1].block, weights, size);
    if (size == 0 || fault != TFE_CASE_OK) {
      return fault;
    }
    for (int i = 0; i < count; i++) {
      columns[i].block += size;
      columns[i].size -= size;
    }
  }
}

// Gives the table. If `fault` is not 0, that argument has a bad element after `cases` good ones.
SEXP ffi_pr_curve(SEXP labels, SEXP scores, SEXP weights, SEXP threshold_count) {
  int thresholds = Rf_asInteger(threshold_count), count = weights == R_NilValue ? 2 : 3;
  r_expect(thresholds >= 2 && thresholds <= TFE_MAX_BUCKETS, "thresholds");
  const SEXP vectors[] = {labels, scores, weights};
  r_numbers columns[3] = {0};
  for (int i = 0; i < count; i++) {
    r_numbers_start(&columns[i], vectors[i]);
    r_expect(columns[i].length == columns[0].length, "equal lengths");
  }

  SEXP out = PROTECT(Rf_mkNamed(VECSXP, (const char *[]){"table", "fault", "cases", ""}));
  SEXP table = SET_VECTOR_ELT(out, 0, Rf_allocMatrix(REALSXP, TFE_PR_ROWS, thresholds));
  memset(REAL(table), 0, (size_t)XLENGTH(table) * sizeof(double));
  tfe_pr_curve curve = {(size_t)thresholds, Rf_isFactor(labels) ? 1 : 0, REAL(table), 0};
  tfe_case_fault fault = add_cases(&curve, columns, count);
  tfe_pr_curve_finish(&curve);
  SET_VECTOR_ELT(out, 1, Rf_ScalarInteger((int)fault));
  SET_VECTOR_ELT(out, 2, Rf_ScalarReal((double)curve.cases));
  UNPROTECT(1);
  return out;
}
