// What R's own functions for files do not do alike on every system.
#include "../core/os.h"
#include "../core/path.h"
#include "entry_points.h"

// These paths may have come from R's functions, and not from ffi_as_path().
static const char *path_at(SEXP paths, R_xlen_t i) {
  r_expect(TYPEOF(paths) == STRSXP && i < XLENGTH(paths), "paths");
  SEXP path = STRING_ELT(paths, i);
  if (path == NA_STRING) {
    return "";
  }
  return R_PATH_ENCODING == CE_UTF8 ? Rf_translateCharUTF8(path) : Rf_translateChar(path);
}

// See describe_files() in R.
SEXP ffi_describe_files(SEXP paths) {
  enum { COLUMNS_OF_A_TYPE = 3 };
  const char *names[] = {"is_file", "is_directory", "is_link", "size", "modified", "changed", ""};
  SEXP out = PROTECT(Rf_mkNamed(VECSXP, names));
  int *flags[COLUMNS_OF_A_TYPE];
  double *numbers[COLUMNS_OF_A_TYPE];
  for (int j = 0; j < COLUMNS_OF_A_TYPE; j++) {
    flags[j] = LOGICAL(r_new_element(out, j, LGLSXP, Rf_xlength(paths)));
    numbers[j] = REAL(r_new_element(out, COLUMNS_OF_A_TYPE + j, REALSXP, Rf_xlength(paths)));
  }
  for (R_xlen_t i = 0; i < Rf_xlength(paths); i++) {
    tfe_file_info info;
    bool exists = tfe_os_describe_dated(path_at(paths, i), &info) == 0;
    flags[0][i] = exists && info.is_file;
    flags[1][i] = exists && info.is_directory;
    flags[2][i] = info.is_link;
    numbers[0][i] = exists ? (double)info.size : NA_REAL;
    numbers[1][i] = exists ? info.modified : NA_REAL;
    numbers[2][i] = exists ? info.changed : NA_REAL;
  }
  UNPROTECT(1);
  return out;
}

// What `find` makes of the path, or NULL.
static SEXP found_path(int (*find)(const char *, tfe_buffer *), SEXP path) {
  const char *given = path_at(path, 0);
  tfe_buffer *found = r_scratch();
  bool is_found = find(given, found) == 0 && tfe_buffer_string(found) != NULL;
  return is_found ? r_path_string((const char *)found->data) : R_NilValue;
}

SEXP ffi_real_path(SEXP path) { return found_path(tfe_os_real_path, path); }
SEXP ffi_find_open(SEXP name) { return found_path(tfe_os_find_open, name); }

static SEXP check_written(const char *path, int error) {
  if (error != 0) {
    r_stop_system("write", path, error);
  }
  return R_NilValue;
}

SEXP ffi_check_names(SEXP path) {
  const char *text = path_at(path, 0);
  return check_written(text, tfe_check_names(tfe_slice_of(text), strlen(text)));
}

SEXP ffi_make_private(SEXP path) {
  return check_written(path_at(path, 0), tfe_os_make_private(path_at(path, 0)));
}

SEXP ffi_remove_directory(SEXP path) {
  return Rf_ScalarLogical(tfe_os_remove_directory(path_at(path, 0)) == 0);
}
