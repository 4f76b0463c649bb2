// Loading and unloading.
#include "core/cpu.h"
#include "core/reader.h"
#include "core/sittings.h"
#include "core/writer.h"
#include "ffi/entry_points.h"

#include <R_ext/Rdynload.h>
#include <R_ext/Visibility.h>

SEXP ffi_limits(void) {
  const char *names[] = {"record_bytes", "elements", "rank",           "depth",
                         "buckets",      "repeats",  "cost_of_a_file", ""};
  const double values[] = {TFE_MAX_RECORD_BYTES, TFE_MAX_ELEMENTS, TFE_MAX_RANK,      TFE_MAX_DEPTH,
                           TFE_MAX_BUCKETS,      TFE_MAX_REPEATS,  TFE_COST_OF_A_FILE};
  SEXP limits = Rf_mkNamed(REALSXP, names);
  memcpy(REAL(limits), values, sizeof values);
  return limits;
}

SEXP ffi_select_cpu(SEXP portable) {
  tfe_cpu_select(Rf_asLogical(portable) == TRUE);
  return R_NilValue;
}

SEXP ffi_shut_down(void) {
  tfe_writers_shut_down();
  r_scratch_free();
  return R_NilValue;
}

// The cast through void (*)(void) is how one tells the compiler that the types differ on purpose.
#define REGISTER(name, count) {#name, (DL_FUNC)(void (*)(void))(name), count},

attribute_visible void R_init_tfevents(DllInfo *library) {
  static const R_CallMethodDef entry_points[] = {FOR_EACH_ENTRY_POINT(REGISTER){NULL, NULL, 0}};
  R_registerRoutines(library, NULL, entry_points, NULL, NULL);
  R_useDynamicSymbols(library, FALSE);
  R_forceSymbols(library, TRUE);
  tfe_cpu_select(false);
  tfe_sittings_init();
}
