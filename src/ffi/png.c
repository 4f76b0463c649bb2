// Pixels to PNG files, and those to R's arrays.
#include "../core/apng_read.h"
#include "../core/png_write.h"
#include "media.h"

// A list with a file for each picture.
SEXP ffi_encode_png(SEXP pixels) {
  tfe_axes size = r_pixels_size(pixels);
  SEXP files = PROTECT(Rf_allocVector(VECSXP, (R_xlen_t)size.count));
  for (size_t i = 0; i < size.count; i++) {
    R_CheckUserInterrupt();
    tfe_status status = tfe_png_encode(r_scratch(), RAW(pixels) + i * tfe_picture_size(size), size);
    SET_VECTOR_ELT(files, (R_xlen_t)i, r_scratch_raw(status, "image"));
  }
  UNPROTECT(1);
  return files;
}

// A list with a file for each video. `pixels` has the first frames of all, then the second ones.
SEXP ffi_encode_apng(SEXP pixels, SEXP video_count, SEXP fps) {
  tfe_axes size = r_pixels_size(pixels);
  size_t videos = (size_t)Rf_asInteger(video_count), frame = tfe_picture_size(size);
  r_expect(videos > 0 && size.count % videos == 0, "whole videos");
  size.count /= videos;
  SEXP files = PROTECT(Rf_allocVector(VECSXP, (R_xlen_t)videos));
  for (size_t i = 0; i < videos; i++) {
    R_CheckUserInterrupt();
    tfe_status status =
        tfe_apng_encode(r_scratch(), RAW(pixels) + i * frame, size, videos * frame, Rf_asReal(fps));
    SET_VECTOR_ELT(files, (R_xlen_t)i, r_scratch_raw(status, "record"));
  }
  UNPROTECT(1);
  return files;
}

// The number of samples that decoding will give.
SEXP ffi_measure_png(SEXP file) {
  tfe_axes size;
  r_check(tfe_apng_measure(r_bytes(file), &size), "image");
  return Rf_ScalarReal((double)(size.count * tfe_picture_size(size)));
}

SEXP ffi_decode_png(SEXP file) {
  tfe_axes size;
  tfe_buffer *samples = r_scratch();
  tfe_status status = tfe_apng_decode(r_bytes(file), &size, samples);
  if (status != TFE_OK) {
    r_scratch_raw(status, "image");
  }
  const size_t extents[] = {size.count, size.height, size.width, size.channels};
  bool is_still = tfe_apng_frames(r_bytes(file)) == 0;
  int first = is_still ? 1 : 0, end = is_still && size.channels == 1 ? 3 : 4;
  SEXP dim = PROTECT(Rf_allocVector(INTSXP, end - first));
  for (int axis = first; axis < end; axis++) {
    INTEGER(dim)[axis - first] = (int)extents[axis];
  }
  SEXP array = Rf_allocArray(REALSXP, dim);
  tfe_samples_spread(TFE_ITEMS(uint16_t, *samples), size, REAL(array));
  tfe_buffer_clear(samples);
  UNPROTECT(1);
  return array;
}
