#include "../core/append.h"
#include "../core/os.h"
#include "entry_points.h"

// See append_text() in R. NA if the mount refuses to add to a file.
SEXP ffi_append_file(SEXP path, SEXP ends, SEXP bytes) {
  tfe_text_seen seen = {r_bytes(r_element(ends, "start")),
                        Rf_asLogical(r_element(ends, "ends_line")) == TRUE};
  bool is_as_seen = false;
  int error = tfe_append_text(r_path(path), seen, r_bytes(bytes), &is_as_seen);
  if (tfe_os_is_refusal(error)) {
    return Rf_ScalarLogical(NA_LOGICAL);
  }
  if (error != 0) {
    r_stop_system("write", r_path(path), error);
  }
  return Rf_ScalarLogical(is_as_seen);
}
