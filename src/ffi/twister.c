#include "../core/twister.h"
#include "entry_points.h"

// `state` is the 624 integers at the end of .Random.seed. Gives the number for set.seed(), or NULL.
SEXP ffi_twister_seed(SEXP state) {
  r_expect(TYPEOF(state) == INTSXP && XLENGTH(state) == TFE_TWISTER_WORDS, "624 integers");
  uint32_t words[TFE_TWISTER_WORDS], seed = 0;
  for (int i = 0; i < TFE_TWISTER_WORDS; i++) {
    words[i] = (uint32_t)INTEGER_ELT(state, i);
  }
  return tfe_twister_seed(words, &seed) ? Rf_ScalarInteger((int)seed) : R_NilValue;
}
