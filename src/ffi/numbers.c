// R's several kinds of number, read as doubles, steps and times.
#include <math.h>

#include "../core/os.h"
#include "entry_points.h"

enum { BLOCK = sizeof(((r_numbers *)NULL)->converted) / sizeof(double), DIRECT_BLOCK = 1 << 20 };

// bit64 keeps an int64 in the bits of a double, with the lowest for NA.
static bool is_integer64(SEXP x) { return TYPEOF(x) == REALSXP && Rf_inherits(x, "integer64"); }

void r_numbers_start(r_numbers *numbers, SEXP vector) {
  int type = TYPEOF(vector);
  r_expect(type == REALSXP || type == INTSXP || type == LGLSXP || type == RAWSXP, "numbers");
  numbers->vector = vector;
  numbers->length = XLENGTH(vector) / (type == RAWSXP ? (R_xlen_t)sizeof(float) : 1);
  numbers->next = 0;
}

static inline void widen_floats(const uint8_t *restrict bytes, size_t count, double *restrict out) {
  for (size_t i = 0; i < count; i++) {
    float number;
    memcpy(&number, bytes + i * sizeof number, sizeof number);
    out[i] = number;
  }
}

static void convert_block(SEXP vector, R_xlen_t start, R_xlen_t size, double *out) {
  if (TYPEOF(vector) == RAWSXP) {
    const uint8_t *bytes = RAW(vector) + (size_t)start * sizeof(float);
    // At -O2, compilers vectorise only a loop whose length they know.
    if (size == BLOCK) {
      widen_floats(bytes, BLOCK, out);
    } else {
      widen_floats(bytes, (size_t)size, out);
    }
  } else if (TYPEOF(vector) == REALSXP) {
    REAL_GET_REGION(vector, start, size, out);
    for (R_xlen_t i = is_integer64(vector) ? 0 : size; i < size; i++) {
      int64_t number = (int64_t)tfe_double_bits(out[i]);
      out[i] = number == INT64_MIN ? NA_REAL : (double)number;
    }
  } else {
    int integers[BLOCK];
    (TYPEOF(vector) == INTSXP ? INTEGER_GET_REGION : LOGICAL_GET_REGION)(vector, start, size,
                                                                         integers);
    const int missing = NA_INTEGER;
    const double missing_double = NA_REAL;
    for (R_xlen_t i = 0; i < size; i++) {
      out[i] = integers[i] == missing ? missing_double : integers[i];
    }
  }
}

bool r_numbers_next(r_numbers *numbers) {
  SEXP vector = numbers->vector;
  R_xlen_t start = numbers->next, left = numbers->length - start;
  if (left == 0) {
    return false;
  }
  if (start > 0 && start % DIRECT_BLOCK == 0) {
    R_CheckUserInterrupt();
  }
  bool is_plain = TYPEOF(vector) == REALSXP && !is_integer64(vector);
  const double *direct = is_plain ? REAL_OR_NULL(vector) : NULL;
  R_xlen_t most = direct != NULL ? DIRECT_BLOCK : BLOCK, size = left < most ? left : most;
  if (direct == NULL) {
    convert_block(vector, start, size, numbers->converted);
  }
  numbers->block = direct != NULL ? direct + start : numbers->converted;
  numbers->size = (size_t)size;
  numbers->next += size;
  return true;
}

SEXP ffi_as_doubles(SEXP vector) {
  r_numbers numbers;
  r_numbers_start(&numbers, vector);
  SEXP doubles = PROTECT(Rf_allocVector(REALSXP, numbers.length));
  tfe_os_expect_fill(REAL(doubles), (size_t)numbers.length * sizeof(double));
  for (double *out = REAL(doubles); r_numbers_next(&numbers); out += numbers.size) {
    memcpy(out, numbers.block, numbers.size * sizeof *out);
  }
  UNPROTECT(1);
  return doubles;
}

// NaN for anything but a number.
static double number_at(SEXP x, R_xlen_t i) {
  if (TYPEOF(x) == REALSXP) {
    return REAL_ELT(x, i);
  }
  bool is_integer = TYPEOF(x) == INTSXP && INTEGER_ELT(x, i) != NA_INTEGER;
  return is_integer ? (double)INTEGER_ELT(x, i) : (double)NAN;
}

bool r_try_step(SEXP steps, R_xlen_t i, int64_t *step) {
  double number = number_at(steps, i);
  if (Rf_isObject(steps)) {
    *step = (int64_t)tfe_double_bits(number);
    return is_integer64(steps) && *step != INT64_MIN;
  }
  if (!(fabs(number) < 0x1p63)) {
    return false;
  }
  *step = (int64_t)number;
  if ((double)*step == number) {
    return true;
  }
  // Arithmetic on fractions, as in seq(0, 1, 0.1) * 10, misses a whole number by a little.
  double whole = round(number);
  *step = (int64_t)whole;
  return fabs(number - whole) <= fmin(1e-10 * fmax(1, fabs(whole)), 1e-4);
}

// The steps that the writer would store, with NA for each that it would refuse.
SEXP ffi_as_steps(SEXP steps) {
  SEXP out = PROTECT(Rf_allocVector(REALSXP, Rf_xlength(steps)));
  double *numbers = REAL(out);
  for (R_xlen_t i = 0, count = XLENGTH(out); i < count; i++) {
    int64_t step = 0;
    numbers[i] = r_try_step(steps, i, &step) ? (double)step : NA_REAL;
  }
  UNPROTECT(1);
  return out;
}

bool r_try_time(SEXP times, R_xlen_t i, double *seconds) {
  *seconds = number_at(times, i);
  return R_FINITE(*seconds) && (!Rf_isObject(times) || Rf_inherits(times, "POSIXct"));
}
