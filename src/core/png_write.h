// Still and animated PNG files, made with zlib alone.
#ifndef TFE_PNG_WRITE_H
#define TFE_PNG_WRITE_H

#include "buffer.h"
#include "pixels.h"

// Appends the first picture in `pixels`.
tfe_status tfe_png_encode(tfe_buffer *out, const uint8_t *pixels, tfe_axes size);

// Appends a looping animation of size.count frames, which start `stride` bytes apart. `fps` is
// from 0.01 to 655.
tfe_status tfe_apng_encode(tfe_buffer *out, const uint8_t *pixels, tfe_axes size, size_t stride,
                           double fps);

#endif
