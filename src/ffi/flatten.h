// Turns the arguments of log_event() into a flat list of checked values, before any is written.
#ifndef TFE_FLATTEN_H
#define TFE_FLATTEN_H

#include "../core/event.h"
#include "ffi.h"

typedef struct {
  tfe_slice run;
  tfe_moment moment;
  tfe_summary summary;
} r_entry;

typedef struct {
  r_entry *entries;
  size_t count, capacity;

  SEXP step;
  tfe_moment moment;
  SEXP kept; // a pairlist of the objects that entries borrow from
  int depth;
  SEXP names[TFE_MAX_DEPTH + 1]; // from the outermost list to the value in hand
  r_entry first_entries[32];
} r_flat;

// Returns an object that the caller must protect for as long as it uses the entries.
SEXP r_flatten(r_flat *flat, SEXP data, SEXP step, tfe_moment moment);

// Raises an error unless the run stays inside its logdir.
void r_check_run(tfe_slice run);

#endif
