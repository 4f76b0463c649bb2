// R's arrays to pixels, and changes to those.
#include "../core/boxes.h"
#include "media.h"

static tfe_axes axes_of(SEXP numbers) {
  r_expect(TYPEOF(numbers) == INTSXP && XLENGTH(numbers) == 4, "four axes");
  const int *axes = INTEGER_RO(numbers);
  r_expect(axes[0] > 0 && axes[1] > 0 && axes[2] > 0 && axes[3] > 0, "positive axes");
  return (tfe_axes){(size_t)axes[0], (size_t)axes[1], (size_t)axes[2], (size_t)axes[3]};
}

tfe_axes r_pixels_size(SEXP pixels) {
  tfe_axes size = axes_of(Rf_getAttrib(pixels, R_DimSymbol));
  r_expect(TYPEOF(pixels) == RAWSXP && size.channels <= 4, "pixels");
  r_check(XLENGTH(pixels) > TFE_MAX_ELEMENTS ? TFE_TOO_LARGE : TFE_OK, "image");
  return size;
}

static SEXP new_pixels(tfe_axes size) {
  const size_t extents[] = {size.channels, size.width, size.height, size.count};
  SEXP dim = PROTECT(Rf_allocVector(INTSXP, 4));
  double samples = 1;
  for (int axis = 0; axis < 4; axis++) {
    samples *= (double)extents[axis];
    r_check(samples > TFE_MAX_ELEMENTS ? TFE_TOO_LARGE : TFE_OK, "image");
    INTEGER(dim)[axis] = (int)extents[axis];
  }
  SEXP pixels = Rf_allocArray(RAWSXP, dim);
  UNPROTECT(1);
  return pixels;
}

SEXP r_with_repairs(SEXP result, tfe_repairs repairs) {
  SEXP out = PROTECT(Rf_mkNamed(VECSXP, (const char *[]){"result", "clamped", "missing", ""}));
  SET_VECTOR_ELT(out, 0, result);
  SET_VECTOR_ELT(out, 1, Rf_ScalarReal((double)repairs.clamped));
  SET_VECTOR_ELT(out, 2, Rf_ScalarReal((double)repairs.missing));
  UNPROTECT(1);
  return out;
}

static const uint8_t *quantized(SEXP x, double white, tfe_repairs *repairs) {
  uint8_t *samples = (uint8_t *)R_alloc((size_t)XLENGTH(x), 1), *at = samples;
  r_numbers numbers;
  for (r_numbers_start(&numbers, x); r_numbers_next(&numbers); at += numbers.size) {
    tfe_quantize(numbers.block, numbers.size, white, at, repairs);
  }
  return samples;
}

// `x` is raw, or holds numbers from 0 to `white`.
SEXP ffi_as_pixels(SEXP x, SEXP extents, SEXP distances, SEXP white) {
  tfe_axes size = axes_of(extents), strides = axes_of(distances);
  SEXP pixels = PROTECT(new_pixels(size));
  size_t last = (size.channels - 1) * strides.channels + (size.width - 1) * strides.width +
                (size.height - 1) * strides.height + (size.count - 1) * strides.count;
  r_expect(last < (size_t)Rf_xlength(x), "a shape that fits");

  tfe_repairs repairs = {0};
  const uint8_t *samples = TYPEOF(x) == RAWSXP ? RAW(x) : quantized(x, Rf_asReal(white), &repairs);
  tfe_pixels_gather(samples, strides, size, RAW(pixels));
  SEXP out = r_with_repairs(pixels, repairs);
  UNPROTECT(1);
  return out;
}

SEXP ffi_tile_pixels(SEXP pixels, SEXP column_count, SEXP row_count) {
  tfe_axes size = r_pixels_size(pixels);
  size_t columns = (size_t)Rf_asInteger(column_count), rows = (size_t)Rf_asInteger(row_count);
  r_expect(columns <= size.count && rows <= size.count && columns * rows >= size.count, "a grid");
  SEXP sheet = new_pixels((tfe_axes){size.channels, columns * size.width, rows * size.height, 1});
  memset(RAW(sheet), 0, (size_t)XLENGTH(sheet));
  tfe_pixels_tile(RAW(pixels), size, columns, RAW(sheet));
  return sheet;
}

// `edges` and `colors` have a column for each box. `pictures` count from 1.
SEXP ffi_draw_boxes(SEXP pixels, SEXP pictures, SEXP edges, SEXP colors, SEXP labels) {
  tfe_axes size = r_pixels_size(pixels);
  R_xlen_t count = XLENGTH(labels);
  r_expect(size.channels >= 3 && XLENGTH(pictures) == count && XLENGTH(edges) == 4 * count &&
               XLENGTH(colors) == 3 * count,
           "boxes");
  SEXP out = PROTECT(Rf_duplicate(pixels));
  for (R_xlen_t i = 0; i < count; i++) {
    size_t picture = (size_t)INTEGER_ELT(pictures, i) - 1;
    r_expect(picture < size.count, "a picture of the batch");
    const int *edge = INTEGER_RO(edges) + 4 * i, *rgb = INTEGER_RO(colors) + 3 * i;
    tfe_draw_box(RAW(out) + picture * tfe_picture_size(size), size,
                 (tfe_area){edge[0], edge[1], edge[2], edge[3]},
                 (tfe_color){(uint8_t)rgb[0], (uint8_t)rgb[1], (uint8_t)rgb[2]},
                 r_utf8(STRING_ELT(labels, i)));
  }
  UNPROTECT(1);
  return out;
}
