#include <errno.h>

#include "entry_points.h"

SEXP r_call(const char *function, int count, const SEXP *arguments) {
  SEXP call = R_NilValue;
  PROTECT_INDEX index;
  PROTECT_WITH_INDEX(call, &index);
  for (int i = count - 1; i >= 0; i--) {
    // Quoted, or a user's symbol or call would be evaluated.
    SEXP quoted = PROTECT(Rf_lang2(R_QuoteSymbol, arguments[i]));
    REPROTECT(call = Rf_cons(quoted, call), index);
    UNPROTECT(1);
  }
  REPROTECT(call = Rf_lcons(Rf_install(function), call), index);
  SEXP name = PROTECT(Rf_mkString("tfevents"));
  SEXP package = PROTECT(R_FindNamespace(name));
  SEXP result = Rf_eval(call, package);
  UNPROTECT(3);
  return result;
}

void r_stop(const char *function, int count, const SEXP *arguments) {
  r_call(function, count, arguments);
  Rf_error("Internal error in tfevents: %s() returned.", function);
}

void r_check(tfe_status status, const char *subject) {
  static const char *const names[] = {
      [TFE_NO_MEMORY] = "no_memory",       [TFE_SYSTEM_ERROR] = "system_error",
      [TFE_MALFORMED] = "malformed",       [TFE_UNSUPPORTED] = "unsupported",
      [TFE_TOO_LARGE] = "too_large",       [TFE_TOO_DEEP] = "too_deep",
      [TFE_OUT_OF_RANGE] = "out_of_range", [TFE_CANCELLED] = "cancelled"};
  if (status != TFE_OK) {
    SEXP name = PROTECT(Rf_mkString(names[status]));
    SEXP what = PROTECT(Rf_mkString(subject));
    r_stop("stop_status", 2, (SEXP[]){name, what});
  }
}

SEXP r_path_string(const char *path) { return Rf_ScalarString(Rf_mkCharCE(path, R_PATH_ENCODING)); }

void r_stop_system(const char *action, const char *path, int error) {
  SEXP verb = PROTECT(Rf_mkString(action));
  SEXP where = PROTECT(r_path_string(path));
  SEXP reason = PROTECT(Rf_mkString(strerror(error)));
  r_stop("stop_system", 3, (SEXP[]){verb, where, reason});
}

// The system's words for the errors that have a cure of their own. They depend on the locale.
SEXP ffi_system_reasons(void) {
#ifndef EDQUOT
#define EDQUOT ENOSPC
#endif
  const char *names[] = {"ENOSPC",  "EDQUOT", "EFBIG",        "EACCES", "EPERM",  "EROFS",
                         "ENOTDIR", "EISDIR", "ENAMETOOLONG", "ENFILE", "EMFILE", "ELOOP",
                         "ENOENT",  "EBUSY",  "EILSEQ",       ""};
  const int errors[] = {ENOSPC,       EDQUOT, EFBIG,  EACCES, EPERM,  EROFS, ENOTDIR, EISDIR,
                        ENAMETOOLONG, ENFILE, EMFILE, ELOOP,  ENOENT, EBUSY, EILSEQ};
  SEXP reasons = PROTECT(Rf_mkNamed(STRSXP, names));
  for (R_xlen_t i = 0; i < XLENGTH(reasons); i++) {
    SET_STRING_ELT(reasons, i, Rf_mkChar(strerror(errors[i])));
  }
  UNPROTECT(1);
  return reasons;
}

void r_stop_internal(const char *expected) {
  r_stop("stop_internal", 1, (SEXP[]){PROTECT(Rf_mkString(expected))});
}
