// What the files that face R share. Any function here may raise an R error.
#ifndef TFE_FFI_H
#define TFE_FFI_H

#define R_NO_REMAP
#define STRICT_R_HEADERS
#include <R.h>
#include <Rinternals.h>

#include "../core/buffer.h"

#if defined(__GNUC__)
#define R_STOPS __attribute__((noreturn))
#else
#define R_STOPS _Noreturn
#endif

#ifdef _WIN32
#define R_PATH_ENCODING CE_UTF8
#else
#define R_PATH_ENCODING CE_NATIVE
#endif

// Conditions (conditions.c). R words them all. The other files call this one, and it calls none.

// Calls a function of the package. The caller protects the arguments.
SEXP r_call(const char *function, int count, const SEXP *arguments);

// Calls one that raises an error.
R_STOPS void r_stop(const char *function, int count, const SEXP *arguments);

// Raises the error for any status but TFE_OK. `subject` is a key of `subjects` in R/conditions.R.
void r_check(tfe_status status, const char *subject);

// One that is in R_PATH_ENCODING.
SEXP r_path_string(const char *path);

R_STOPS void r_stop_system(const char *action, const char *path, int error);

// R checks users' arguments before they get here, so this only guards against our own mistakes.
R_STOPS void r_stop_internal(const char *expected);
static inline void r_expect(bool holds, const char *what) {
  if (!holds) {
    r_stop_internal(what);
  }
}

// Conversions (convert.c)

// Sets `text` to valid UTF-8 that lasts as long as the string and the .Call. False for NA, and for
// bytes that cannot be converted.
bool r_try_utf8(SEXP string, tfe_slice *text);
tfe_slice r_utf8(SEXP string);

// A CHARSXP of any bytes, repaired as need be.
SEXP r_string(tfe_slice text);

// The bytes of a path that has been through as_path() in R.
const char *r_path(SEXP path);

// The id of a training, from a CHARSXP of hexadecimal digits.
uint64_t r_training_id(SEXP digits);

// The bytes of a raw vector; none for NULL.
tfe_slice r_bytes(SEXP raw);
SEXP r_raw(tfe_slice bytes);

// The element of that name in a list, or NULL.
SEXP r_element(SEXP list, const char *name);

// Allocates element `i` of a list, for the caller to fill, and returns it.
SEXP r_new_element(SEXP list, R_xlen_t i, SEXPTYPE type, R_xlen_t length);

// An empty buffer for a result. It is static, so an R error cannot leak it; so too, no R code may
// run while it is in use. r_scratch_raw() ends its use, checks `status`, and returns a copy.
tfe_buffer *r_scratch(void);
SEXP r_scratch_raw(tfe_status status, const char *subject);
void r_scratch_free(void);

// How many threads one call may use, by `options(tfevents.threads)`.
size_t r_most_threads(void);

// Numbers (numbers.c)

// The doubles of a vector, a block at a time, so that it is never copied or expanded. It may be
// double, integer, logical, integer64, or raw and hold native float32 values.
typedef struct {
  SEXP vector;
  R_xlen_t length, next;
  const double *block;
  size_t size;
  double converted[1024];
} r_numbers;

void r_numbers_start(r_numbers *numbers, SEXP vector);
bool r_numbers_next(r_numbers *numbers);

// False unless element `i` is a whole number that fits 64 bits (but for a rounding error), or a
// finite time.
bool r_try_step(SEXP steps, R_xlen_t i, int64_t *step);
bool r_try_time(SEXP times, R_xlen_t i, double *seconds);

#endif
