// What only the board needs.
#include "../core/os.h"
#include "../core/tensor.h"
#include "entry_points.h"

SEXP ffi_random_bytes(SEXP size) {
  r_expect(Rf_asInteger(size) >= 0, "a size");
  SEXP bytes = PROTECT(Rf_allocVector(RAWSXP, Rf_asInteger(size)));
  int error = tfe_os_random(RAW(bytes), (size_t)XLENGTH(bytes));
  if (error != 0) {
    r_stop_system("read", "the system's random numbers", error);
  }
  UNPROTECT(1);
  return bytes;
}

// For each payload, how many elements its one stored value stands for. That is 1 if it stores all
// its elements, or is no tensor.
SEXP ffi_count_repeats(SEXP payloads) {
  r_expect(TYPEOF(payloads) == VECSXP, "a list of payloads");
  SEXP counts = PROTECT(Rf_allocVector(REALSXP, XLENGTH(payloads)));
  for (R_xlen_t i = 0; i < XLENGTH(payloads); i++) {
    tfe_tensor tensor;
    bool is_tensor = tfe_tensor_parse(r_bytes(VECTOR_ELT(payloads, i)), &tensor) == TFE_OK;
    REAL(counts)[i] = is_tensor && tensor.one_fills_all ? (double)tensor.shape.count : 1;
  }
  UNPROTECT(1);
  return counts;
}
