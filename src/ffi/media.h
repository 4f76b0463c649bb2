// What the files for pictures and sound share.
#ifndef TFE_MEDIA_H
#define TFE_MEDIA_H

#include "../core/pixels.h"
#include "entry_points.h"

// In R, pixels are a raw array of channels x width x height x count.
tfe_axes r_pixels_size(SEXP pixels);

// A list of the result and the repairs that it took, for `warn_of_repairs()`.
SEXP r_with_repairs(SEXP result, tfe_repairs repairs);

#endif
