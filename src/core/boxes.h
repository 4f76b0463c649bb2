// Labelled bounding boxes, drawn on RGB or RGBA pixels.
#ifndef TFE_BOXES_H
#define TFE_BOXES_H

#include "pixels.h"

// From 0, without the right and bottom edges. Any part may lie outside the picture.
typedef struct {
  int64_t left, top, right, bottom;
} tfe_area;

typedef struct {
  uint8_t red, green, blue;
} tfe_color;

// `label` is UTF-8, and may be empty.
void tfe_draw_box(uint8_t *picture, tfe_axes size, tfe_area box, tfe_color color, tfe_slice label);

#endif
