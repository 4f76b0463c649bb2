// Decoding a still PNG file of any colour type and depth.
#ifndef TFE_PNG_READ_H
#define TFE_PNG_READ_H

#include "buffer.h"
#include "pixels.h"

// The size of the picture once decoded: a palette becomes RGB, and a transparent colour an alpha
// channel. More than TFE_MAX_ELEMENTS samples are TFE_TOO_LARGE.
tfe_status tfe_png_measure(tfe_slice png, tfe_axes *size);

// Appends the picture as uint16_t samples.
tfe_status tfe_png_decode(tfe_slice png, tfe_axes *size, tfe_buffer *samples);

#endif
