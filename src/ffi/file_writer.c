// What the names of event files tell of their writers.
#include "../core/file_writer.h"
#include "../core/os.h"
#include "../core/path.h"
#include "entry_points.h"

#include <math.h>

SEXP ffi_host_name(void) {
  char host[TFE_HOST_NAME_SIZE];
  tfe_host_name(host);
  return Rf_mkString(host);
}

SEXP ffi_process_has_ended(SEXP id) {
  return Rf_ScalarLogical(tfe_os_process_start(Rf_asInteger(id)) == (double)INFINITY);
}

// See parse_event_names() in R for the columns.
SEXP ffi_parse_event_names(SEXP paths) {
  r_expect(TYPEOF(paths) == STRSXP, "paths");
  R_xlen_t count = XLENGTH(paths);
  const char *fields[] = {"made", "origin", "has_process", "serial", "process", "is_ours", ""};
  SEXP out = PROTECT(Rf_mkNamed(VECSXP, fields));
  double *made = REAL(r_new_element(out, 0, REALSXP, count));
  SEXP origins = r_new_element(out, 1, STRSXP, count);
  int *has_process = LOGICAL(r_new_element(out, 2, LGLSXP, count));
  double *serials = REAL(r_new_element(out, 3, REALSXP, count));
  int *processes = INTEGER(r_new_element(out, 4, INTSXP, count));
  int *is_ours = LOGICAL(r_new_element(out, 5, LGLSXP, count));
  char host[TFE_HOST_NAME_SIZE];
  tfe_host_name(host);
  tfe_file_writer writer = {0};
  for (R_xlen_t i = 0; i < count; i++) {
    bool repeats = i > 0 && STRING_ELT(paths, i) == STRING_ELT(paths, i - 1);
    if (!repeats) {
      writer = tfe_file_writer_of(CHAR(STRING_ELT(paths, i)));
    }
    SET_STRING_ELT(origins, i,
                   repeats ? STRING_ELT(origins, i - 1) : r_string(tfe_slice_of(writer.origin)));
    made[i] = isnan(writer.made) ? NA_REAL : writer.made;
    has_process[i] = writer.has_process;
    serials[i] = writer.serial;
    processes[i] = tfe_is_on_host(&writer, host) ? (int)writer.process : NA_INTEGER;
    is_ours[i] = writer.is_ours;
  }
  UNPROTECT(1);
  return out;
}

// The tfe_writer_state of each of these files of this machine.
SEXP ffi_writer_states(SEXP paths) {
  r_expect(TYPEOF(paths) == STRSXP, "paths");
  SEXP states = Rf_allocVector(INTSXP, XLENGTH(paths));
  long process = -1;
  double started = 0;
  for (R_xlen_t i = 0; i < XLENGTH(paths); i++) {
    tfe_file_writer writer = tfe_file_writer_of(CHAR(STRING_ELT(paths, i)));
    if (writer.process != process) {
      process = writer.process;
      started = tfe_os_process_start(process);
    }
    INTEGER(states)[i] = (int)tfe_writer_state_of(&writer, started);
  }
  return states;
}
