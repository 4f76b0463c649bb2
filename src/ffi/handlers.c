// A calling handler for the rest of a function that is already running.
//
// R offers none: withCallingHandlers() must enclose the code, and globalCallingHandlers() refuses
// to work inside try(). But R keeps its handlers in a pairlist, innermost first, whose cells the
// running functions share. So a handler that is put into a cell lasts as long as that cell does.
#include "entry_points.h"

// Asked to add no handlers, R gives those that it has. If it ever gives something else, a trial
// still records its status, but not its messages.
static SEXP handler_stack(void) {
  SEXP none = R_NilValue, is_calling = PROTECT(Rf_ScalarLogical(FALSE));
  SEXP add = PROTECT(Rf_lang6(Rf_install(".addCondHands"), none, none, none, none, is_calling));
  SEXP stack = Rf_eval(PROTECT(Rf_lang2(Rf_install(".Internal"), add)), R_BaseEnv);
  UNPROTECT(3);
  return TYPEOF(stack) == LISTSXP ? stack : R_NilValue;
}

SEXP ffi_has_handlers(void) { return Rf_ScalarLogical(handler_stack() != R_NilValue); }

// Repeats the innermost handler below the `count` that follow it, or else above the outermost.
// Returns the handler and its cell for ffi_drop_handler(), or NULL if there is no other.
SEXP ffi_lower_handler(SEXP count) {
  SEXP stack = handler_stack(), cell = CDR(stack);
  if (cell == R_NilValue) {
    return R_NilValue;
  }
  for (int left = Rf_asInteger(count); left > 0 && CDR(cell) != R_NilValue; left--) {
    cell = CDR(cell);
  }
  SETCDR(cell, Rf_cons(CAR(cell), CDR(cell)));
  SETCAR(cell, CAR(stack));
  return R_MakeExternalPtr(NULL, CAR(stack), cell);
}

SEXP ffi_drop_handler(SEXP place) {
  SEXP cell = TYPEOF(place) == EXTPTRSXP ? R_ExternalPtrProtected(place) : R_NilValue;
  // Others may have been put above it since.
  for (; cell != R_NilValue; cell = CDR(cell)) {
    if (CAR(cell) == R_ExternalPtrTag(place)) {
      SETCAR(cell, CADR(cell));
      SETCDR(cell, CDDR(cell));
      break;
    }
  }
  return R_NilValue;
}
