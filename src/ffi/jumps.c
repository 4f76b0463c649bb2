// How R code was left, which R code itself cannot learn.
#include "entry_points.h"

typedef struct {
  SEXP continuation, notes;
} watched_call;

// R's API hands over a jump in progress, but has no accessor for its kind. That is the first field
// of the raw vector in the continuation. With any other layout, no jump counts as a return.
static bool is_return(SEXP continuation) {
  enum { NEXT = 1, BREAK = 2, RETURN = 4 | 16 };
  SEXP jump = TYPEOF(continuation) == LISTSXP ? CDR(continuation) : R_NilValue;
  int kind = 0;
  if (TYPEOF(jump) == RAWSXP && (size_t)XLENGTH(jump) >= sizeof kind) {
    memcpy(&kind, RAW(jump), sizeof kind);
  }
  return kind == NEXT || kind == BREAK || kind == RETURN;
}

static SEXP evaluate(void *call) { return Rf_eval(call, R_BaseEnv); }

static void note_exit(void *data, Rboolean is_jump) {
  const watched_call *watched = data;
  SEXP has_returned = PROTECT(Rf_ScalarLogical(!is_jump || is_return(watched->continuation)));
  Rf_defineVar(Rf_install("has_returned"), has_returned, watched->notes);
  UNPROTECT(1);
}

// Calls a function, and sets `has_returned` in the environment `notes`: whether the call reached
// its end, or was left by return(), break or next.
SEXP ffi_note_return(SEXP function, SEXP notes) {
  r_expect(Rf_isFunction(function) && Rf_isEnvironment(notes), "a function and an environment");
  SEXP call = PROTECT(Rf_lang1(function));
  watched_call watched = {PROTECT(R_MakeUnwindCont()), notes};
  SEXP value = R_UnwindProtect(evaluate, call, note_exit, &watched, watched.continuation);
  UNPROTECT(2);
  return value;
}
