// A dot-matrix font for printable ASCII, so that labels need no graphics device.
#ifndef TFE_FONT_H
#define TFE_FONT_H

#include "bytes.h"

enum { TFE_GLYPH_WIDTH = 5, TFE_GLYPH_HEIGHT = 7 };

// Any other character is a hollow box.
bool tfe_glyph_has_dot(uint8_t character, int column, int row);

#endif
