// R's arrays to WAV files, and back.
#include "../core/wav.h"
#include "media.h"

// `samples` are doubles, and `shape` is clips, frames and channels. Gives a file for each clip.
SEXP ffi_encode_wav(SEXP samples, SEXP shape, SEXP rate, SEXP bits) {
  size_t clips = (size_t)INTEGER_ELT(shape, 0);
  tfe_wav wav = {.frames = (size_t)INTEGER_ELT(shape, 1),
                 .channels = (size_t)INTEGER_ELT(shape, 2),
                 .width = (size_t)Rf_asInteger(bits) / 8,
                 .rate = (uint32_t)Rf_asInteger(rate)};
  r_expect(clips * wav.frames * wav.channels == (size_t)XLENGTH(samples), "a shape that fits");
  const double *numbers = REAL_RO(samples);
  tfe_repairs repairs = {0};
  SEXP files = PROTECT(Rf_allocVector(VECSXP, (R_xlen_t)clips));
  for (size_t i = 0; i < clips; i++) {
    R_CheckUserInterrupt();
    tfe_status status = tfe_wav_encode(r_scratch(), &wav, numbers + i, clips, &repairs);
    SET_VECTOR_ELT(files, (R_xlen_t)i, r_scratch_raw(status, "audio"));
  }
  SEXP out = r_with_repairs(files, repairs);
  UNPROTECT(1);
  return out;
}

// True for encodings that only a browser can decode, too.
SEXP ffi_is_wav(SEXP file) {
  tfe_wav wav;
  return Rf_ScalarLogical(tfe_wav_parse(r_bytes(file), &wav) != TFE_MALFORMED);
}

SEXP ffi_decode_wav(SEXP file) {
  tfe_wav wav;
  r_check(tfe_wav_parse(r_bytes(file), &wav), "audio");
  SEXP samples = PROTECT(Rf_allocMatrix(REALSXP, (int)wav.channels, (int)wav.frames));
  tfe_wav_samples(&wav, REAL(samples));
  SEXP rate = PROTECT(Rf_ScalarInteger((int)wav.rate));
  SEXP bits = PROTECT(Rf_ScalarInteger(8 * (int)wav.width));
  Rf_setAttrib(samples, Rf_install("sample_rate"), rate);
  Rf_setAttrib(samples, Rf_install("bit_depth"), bits);
  UNPROTECT(3);
  return samples;
}
