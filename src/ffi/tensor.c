// R vectors and arrays to tensor payloads, and back.
#include "../core/tensor.h"
#include "../core/utf8.h"
#include "entry_points.h"

static tfe_slice *strings_of(SEXP x) {
  r_expect(TYPEOF(x) == STRSXP || TYPEOF(x) == VECSXP, "strings, or a list of raw vectors");
  tfe_slice *strings = (tfe_slice *)(void *)R_alloc((size_t)XLENGTH(x), sizeof *strings);
  for (R_xlen_t i = 0; i < XLENGTH(x); i++) {
    strings[i] = TYPEOF(x) == STRSXP ? r_utf8(STRING_ELT(x, i)) : r_bytes(VECTOR_ELT(x, i));
  }
  return strings;
}

SEXP ffi_encode_tensor(SEXP x, SEXP dtype_name, SEXP extents) {
  const tfe_dtype *dtype = tfe_dtype_named(CHAR(Rf_asChar(dtype_name)));
  r_expect(dtype != NULL && TYPEOF(extents) == REALSXP, "a dtype and a shape");
  tfe_shape shape = {.count = 1};
  for (R_xlen_t axis = 0; axis < XLENGTH(extents); axis++) {
    r_expect(REAL_ELT(extents, axis) >= 0 && REAL_ELT(extents, axis) < 0x1p63, "extents");
    r_check(tfe_shape_add(&shape, (uint64_t)REAL_ELT(extents, axis)), "tensor");
  }
  r_expect(shape.count == (size_t)Rf_xlength(x), "a shape that fits");

  if (dtype->family == TFE_STRING) {
    const tfe_slice *strings = strings_of(x);
    return r_scratch_raw(tfe_tensor_encode_strings(r_scratch(), &shape, strings), "record");
  }
  const double *numbers = REAL_RO(PROTECT(Rf_coerceVector(x, REALSXP)));
  SEXP payload = r_scratch_raw(tfe_tensor_encode(r_scratch(), dtype, &shape, numbers), "tensor");
  UNPROTECT(1);
  return payload;
}

static bool are_all_text(const tfe_slice *strings, size_t count) {
  for (size_t i = 0; i < count; i++) {
    bool repeats = i > 0 && strings[i].data == strings[i - 1].data;
    if (!repeats && !tfe_utf8_is_clean(strings[i])) {
      return false;
    }
  }
  return true;
}

// `form` is "text", "bytes", or "auto" for text unless that would change a string.
static SEXP decode_strings(const tfe_tensor *tensor, const char *form) {
  size_t count = tensor->shape.count;
  tfe_slice *strings = (tfe_slice *)(void *)R_alloc(count, sizeof *strings);
  tfe_tensor_strings(tensor, strings);
  bool as_text =
      strcmp(form, "auto") == 0 ? are_all_text(strings, count) : strcmp(form, "text") == 0;
  SEXP out = PROTECT(Rf_allocVector(as_text ? STRSXP : VECSXP, (R_xlen_t)count));
  for (R_xlen_t i = 0; i < (R_xlen_t)count; i++) {
    // One string that fills the shape is shared, or a small record could claim all memory.
    bool repeats = i > 0 && tensor->one_fills_all;
    if (as_text) {
      SET_STRING_ELT(out, i, repeats ? STRING_ELT(out, 0) : r_string(strings[i]));
    } else {
      SET_VECTOR_ELT(out, i, repeats ? VECTOR_ELT(out, 0) : r_raw(strings[i]));
    }
  }
  UNPROTECT(1);
  return out;
}

// The narrowest R type that holds all the numbers.
static SEXPTYPE type_for(const tfe_dtype *dtype, const double *numbers, size_t count) {
  if (dtype->family == TFE_BOOLEAN) {
    return LGLSXP;
  }
  bool fits = (dtype->family == TFE_SIGNED && dtype->width <= 4) ||
              (dtype->family == TFE_UNSIGNED && dtype->width <= 2);
  for (size_t i = 0; fits && i < count; i++) {
    fits = numbers[i] != NA_INTEGER;
  }
  return fits ? INTSXP : REALSXP;
}

static SEXP decode_numbers(const tfe_tensor *tensor) {
  bool is_complex = tensor->dtype->family == TFE_COMPLEX;
  SEXP out = PROTECT(Rf_allocVector(is_complex ? CPLXSXP : REALSXP, (R_xlen_t)tensor->shape.count));
  tfe_tensor_numbers(tensor, is_complex ? (double *)(void *)COMPLEX(out) : REAL(out));
  if (!is_complex) {
    out = Rf_coerceVector(out, type_for(tensor->dtype, REAL(out), tensor->shape.count));
  }
  UNPROTECT(1);
  return out;
}

SEXP ffi_decode_tensor(SEXP payload, SEXP string_form) {
  tfe_tensor tensor;
  r_check(tfe_tensor_parse(r_bytes(payload), &tensor), "tensor");
  SEXP out = PROTECT(tensor.dtype->family == TFE_STRING
                         ? decode_strings(&tensor, CHAR(Rf_asChar(string_form)))
                         : decode_numbers(&tensor));
  if (tensor.shape.rank > 1) {
    SEXP dim = PROTECT(Rf_allocVector(INTSXP, tensor.shape.rank));
    for (int axis = 0; axis < tensor.shape.rank; axis++) {
      INTEGER(dim)[axis] = (int)tensor.shape.extents[axis];
    }
    Rf_setAttrib(out, R_DimSymbol, dim);
    UNPROTECT(1);
  }
  UNPROTECT(1);
  return out;
}
