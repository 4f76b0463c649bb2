#include "../core/listing.h"
#include "../core/os.h"
#include "entry_points.h"

typedef struct {
  const char *logdir;
  tfe_listing listing;
} job;

static SEXP list_files(void *data) {
  job *task = data;
  int error = task->logdir == NULL ? 0 : tfe_list_event_files(&task->listing, task->logdir);
  if (error != 0) {
    r_stop_system("read", task->logdir, error);
  }
  const tfe_listed *found = TFE_ITEMS(tfe_listed, task->listing.finds.found);
  R_xlen_t count = (R_xlen_t)TFE_COUNT(tfe_listed, task->listing.finds.found);
  SEXP out =
      PROTECT(Rf_mkNamed(VECSXP, (const char *[]){"path", "run", "size", "error", "modified", ""}));
  SEXP paths = r_new_element(out, 0, STRSXP, count), runs = r_new_element(out, 1, STRSXP, count);
  SEXP sizes = r_new_element(out, 2, REALSXP, count), errors = r_new_element(out, 3, STRSXP, count);
  double *modified = REAL(r_new_element(out, 4, REALSXP, count));
  for (R_xlen_t i = 0; i < count; i++) {
    SET_STRING_ELT(paths, i, Rf_mkCharCE(found[i].path, R_PATH_ENCODING));
    SET_STRING_ELT(runs, i, r_string(found[i].run.size > 0 ? found[i].run : tfe_slice_of(".")));
    REAL(sizes)[i] = (double)found[i].size;
    modified[i] = found[i].modified;
    SET_STRING_ELT(errors, i,
                   found[i].error == 0 ? NA_STRING : Rf_mkChar(strerror(found[i].error)));
  }
  UNPROTECT(1);
  return out;
}

static void clean_up(void *data) { tfe_listing_free(&((job *)data)->listing); }

// A NULL logdir has no files.
SEXP ffi_list_files(SEXP logdir, SEXP others) {
  job task = {logdir == R_NilValue ? NULL : r_path(logdir),
              {.pause = R_CheckUserInterrupt,
               .lists_others = Rf_asLogical(others) == TRUE,
               .more_threads = r_most_threads() - 1}};
  return R_ExecWithCleanup(list_files, &task, clean_up, &task);
}

SEXP ffi_is_plain_file(SEXP path) {
  tfe_file_info info;
  return Rf_ScalarLogical(tfe_os_describe(r_path(path), &info) == 0 && info.is_file);
}
