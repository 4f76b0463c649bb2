// What this process uses of the machine, in bytes.
#include "../core/os.h"
#include "entry_points.h"

// Now, and at the most.
SEXP ffi_memory_use(void) {
  SEXP bytes = Rf_allocVector(REALSXP, 2);
  REAL(bytes)[0] = tfe_os_memory();
  REAL(bytes)[1] = tfe_os_peak_memory();
  return bytes;
}

SEXP ffi_free_space(SEXP directory) { return Rf_ScalarReal(tfe_os_free_space(r_path(directory))); }
