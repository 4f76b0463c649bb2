// Strings, paths, raw vectors and lists, between R and the core.
#include "../core/os.h"
#include "../core/parallel.h"
#include "../core/utf8.h"
#include "entry_points.h"

#include <stdlib.h>

#include <R_ext/Riconv.h>

static tfe_slice stored_bytes(SEXP string) {
  return (tfe_slice){(const uint8_t *)CHAR(string), (size_t)LENGTH(string)};
}

// Unlike Rf_translateCharUTF8(), this fails rather than write <e9> for a byte it cannot convert.
static bool recode(tfe_slice *text, const char *from, const char *to) {
  size_t left = text->size, room = 4 * text->size;
  const char *in = (const char *)text->data;
  char *start = R_alloc(room, 1), *out = start;
  void *converter = Riconv_open(to, from);
  if (converter == (void *)-1) { // NOLINT(performance-no-int-to-ptr): iconv's sign of failure
    return false;
  }
  bool converted = Riconv(converter, &in, &left, &out, &room) == 0;
  Riconv_close(converter);
  if (converted) {
    *text = (tfe_slice){(const uint8_t *)start, (size_t)(out - start)};
  }
  return converted;
}

bool r_try_utf8(SEXP string, tfe_slice *text) {
  *text = stored_bytes(string);
  if (tfe_is_ascii(*text)) {
    return string != NA_STRING;
  }
  cetype_t encoding = Rf_getCharCE(string);
  if (encoding == CE_LATIN1) {
    return recode(text, "CP1252", "UTF-8") || recode(text, "latin1", "UTF-8"); // as R reads it
  }
  // The C locale converts nothing, but a script's strings there are often UTF-8 already.
  if (encoding == CE_NATIVE) {
    recode(text, "", "UTF-8");
  }
  return tfe_utf8_is_valid(*text);
}

tfe_slice r_utf8(SEXP string) {
  tfe_slice text;
  if (!r_try_utf8(string, &text)) {
    r_stop("stop_encoding", 1, (SEXP[]){PROTECT(Rf_ScalarString(string))});
  }
  return text;
}

static SEXP make_string(tfe_slice text, cetype_t encoding) {
  r_check(text.size > INT_MAX ? TFE_TOO_LARGE : TFE_OK, "record");
  return Rf_mkCharLenCE(text.size > 0 ? (const char *)text.data : "", (int)text.size, encoding);
}

SEXP r_string(tfe_slice text) {
  if (!tfe_utf8_is_clean(text)) {
    uint8_t *repaired = (uint8_t *)R_alloc(text.size, 3);
    text = (tfe_slice){repaired, tfe_utf8_repair(text, repaired)};
  }
  return make_string(text, CE_UTF8);
}

SEXP ffi_as_utf8(SEXP strings) {
  r_expect(TYPEOF(strings) == STRSXP, "strings");
  SEXP out = PROTECT(Rf_allocVector(STRSXP, XLENGTH(strings)));
  for (R_xlen_t i = 0; i < XLENGTH(strings); i++) {
    const void *allocated = vmaxget();
    tfe_slice text;
    bool valid = r_try_utf8(STRING_ELT(strings, i), &text);
    SET_STRING_ELT(out, i, valid ? make_string(text, CE_UTF8) : NA_STRING);
    vmaxset(allocated);
  }
  UNPROTECT(1);
  return out;
}

// A path is in the locale's encoding, as R's own file functions have it. Where that cannot hold
// it, as in the C locale, it is in UTF-8 but not marked so, which keeps R from translating it.
SEXP ffi_as_path(SEXP paths) {
  r_expect(TYPEOF(paths) == STRSXP, "paths");
  SEXP out = PROTECT(Rf_allocVector(STRSXP, XLENGTH(paths)));
  for (R_xlen_t i = 0; i < XLENGTH(paths); i++) {
    tfe_slice text = r_utf8(STRING_ELT(paths, i));
    if (R_PATH_ENCODING == CE_NATIVE && !tfe_is_ascii(text)) {
      recode(&text, "UTF-8", "");
    }
    SET_STRING_ELT(out, i, make_string(text, R_PATH_ENCODING));
  }
  UNPROTECT(1);
  return out;
}

const char *r_path(SEXP path) {
  r_expect(TYPEOF(path) == STRSXP && XLENGTH(path) == 1, "a path");
  return CHAR(STRING_ELT(path, 0));
}

uint64_t r_training_id(SEXP digits) { return strtoull(CHAR(digits), NULL, 16); }

tfe_slice r_bytes(SEXP raw) {
  r_expect(raw == R_NilValue || TYPEOF(raw) == RAWSXP, "a raw vector");
  size_t size = (size_t)Rf_xlength(raw);
  return (tfe_slice){size > 0 ? RAW(raw) : NULL, size};
}

SEXP r_raw(tfe_slice bytes) {
  SEXP raw = Rf_allocVector(RAWSXP, (R_xlen_t)bytes.size);
  if (bytes.size > 0) {
    tfe_os_expect_fill(RAW(raw), bytes.size);
    tfe_store_slice(RAW(raw), bytes);
  }
  return raw;
}

SEXP ffi_bytes_as_text(SEXP bytes) { return Rf_ScalarString(r_string(r_bytes(bytes))); }

SEXP r_element(SEXP list, const char *name) {
  SEXP names = TYPEOF(list) == VECSXP ? Rf_getAttrib(list, R_NamesSymbol) : R_NilValue;
  for (R_xlen_t i = 0; i < Rf_xlength(names); i++) {
    if (strcmp(CHAR(STRING_ELT(names, i)), name) == 0) {
      return VECTOR_ELT(list, i);
    }
  }
  return R_NilValue;
}

SEXP r_new_element(SEXP list, R_xlen_t i, SEXPTYPE type, R_xlen_t length) {
  SEXP element = SET_VECTOR_ELT(list, i, Rf_allocVector(type, length));
  if (type == REALSXP) {
    tfe_os_expect_fill(REAL(element), (size_t)length * sizeof(double));
  } else if (type == INTSXP) {
    tfe_os_expect_fill(INTEGER(element), (size_t)length * sizeof(int));
  }
  return element;
}

static tfe_buffer scratch;

tfe_buffer *r_scratch(void) {
  tfe_buffer_clear(&scratch);
  return &scratch;
}

SEXP r_scratch_raw(tfe_status status, const char *subject) {
  status = status != TFE_OK ? status : tfe_buffer_status(&scratch);
  SEXP raw = status == TFE_OK ? r_raw(tfe_buffer_slice(&scratch)) : R_NilValue;
  tfe_buffer_clear(&scratch);
  r_check(status, subject);
  return raw;
}

void r_scratch_free(void) { tfe_buffer_free(&scratch); }

size_t r_most_threads(void) {
  enum { BY_DEFAULT = 2 }; // CRAN's limit for what a user has not asked for
  SEXP option = Rf_GetOption1(Rf_install("tfevents.threads"));
  if (option == R_NilValue) {
    return BY_DEFAULT;
  }
  bool is_number = !Rf_isObject(option) && Rf_isNumeric(option) && XLENGTH(option) == 1;
  if (!is_number || !(Rf_asReal(option) >= 1)) {
    r_stop("stop_bad_threads", 1, &option);
  }
  return Rf_asReal(option) < TFE_MOST_THREADS ? (size_t)Rf_asReal(option) : TFE_MOST_THREADS;
}
