// Whether a call needs rlang's dynamic dots. Most do not, and so never load rlang.
#include "entry_points.h"

static bool is_call_to(SEXP expression, const char *name) {
  return TYPEOF(expression) == LANGSXP && TYPEOF(CAR(expression)) == SYMSXP &&
         strcmp(CHAR(PRINTNAME(CAR(expression))), name) == 0;
}

static bool is_doubled(SEXP expression, const char *name) {
  return is_call_to(expression, name) && is_call_to(CADR(expression), name);
}

SEXP ffi_has_dynamic_syntax(SEXP call) {
  for (SEXP rest = CDR(call); rest != R_NilValue; rest = CDR(rest)) {
    SEXP argument = CAR(rest);
    if (argument == R_MissingArg || (TYPEOF(argument) == LANGSXP &&
                                     (is_call_to(argument, ":=") || is_call_to(argument, "!!!") ||
                                      is_doubled(argument, "!") || is_doubled(argument, "{")))) {
      return Rf_ScalarLogical(TRUE);
    }
  }
  return Rf_ScalarLogical(FALSE);
}

SEXP ffi_has_splice_box(SEXP values) {
  for (R_xlen_t i = 0; i < XLENGTH(values); i++) {
    if (Rf_inherits(VECTOR_ELT(values, i), "rlang_box_splice")) {
      return Rf_ScalarLogical(TRUE);
    }
  }
  return Rf_ScalarLogical(FALSE);
}
