#include "../core/picture.h"
#include "entry_points.h"

// NULL unless the bytes are PNG, JPEG or GIF.
SEXP ffi_describe_picture(SEXP bytes) {
  tfe_picture_header header;
  if (!tfe_picture_describe(r_bytes(bytes), &header)) {
    return R_NilValue;
  }
  SEXP out =
      PROTECT(Rf_mkNamed(VECSXP, (const char *[]){"format", "width", "height", "channels", ""}));
  SET_VECTOR_ELT(out, 0, Rf_mkString(header.format));
  SET_VECTOR_ELT(out, 1, Rf_ScalarInteger((int)header.width));
  SET_VECTOR_ELT(out, 2, Rf_ScalarInteger((int)header.height));
  SET_VECTOR_ELT(out, 3, Rf_ScalarInteger(header.channels));
  UNPROTECT(1);
  return out;
}

SEXP ffi_only_picture(SEXP payload) {
  tfe_slice picture;
  return tfe_only_picture(r_bytes(payload), &picture) ? r_raw(picture) : R_NilValue;
}
