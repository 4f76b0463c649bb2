// Decoding an animated PNG file, which libpng takes for a still.
#ifndef TFE_APNG_READ_H
#define TFE_APNG_READ_H

#include "png_read.h"

// The number of frames that the file announces: 0 for a still.
size_t tfe_apng_frames(tfe_slice png);

// As tfe_png_measure() and tfe_png_decode(), for all frames as a viewer shows them. A still counts
// as one frame.
tfe_status tfe_apng_measure(tfe_slice png, tfe_axes *size);
tfe_status tfe_apng_decode(tfe_slice png, tfe_axes *size, tfe_buffer *samples);

#endif
