#include "boxes.h"

#include "font.h"

// Lines and letters thicken by a pixel for each such length of the picture's shorter side.
enum { PIXELS_PER_DOT = 256, LETTER_PITCH = TFE_GLYPH_WIDTH + 1 };

typedef struct {
  uint8_t *pixels;
  int64_t width, height, channels, dot;
} canvas;

static int64_t least(int64_t a, int64_t b) { return a < b ? a : b; }
static int64_t most(int64_t a, int64_t b) { return a > b ? a : b; }

static void fill(const canvas *on, tfe_area area, tfe_color color) {
  const uint8_t pixel[] = {color.red, color.green, color.blue, UINT8_MAX};
  for (int64_t y = most(area.top, 0); y < least(area.bottom, on->height); y++) {
    for (int64_t x = most(area.left, 0); x < least(area.right, on->width); x++) {
      memcpy(on->pixels + (y * on->width + x) * on->channels, pixel, (size_t)on->channels);
    }
  }
}

static void draw_outline(const canvas *on, tfe_area box, tfe_color color) {
  int64_t line = least(on->dot, least(box.right - box.left, box.bottom - box.top));
  fill(on, (tfe_area){box.left, box.top, box.right, box.top + line}, color);
  fill(on, (tfe_area){box.left, box.bottom - line, box.right, box.bottom}, color);
  fill(on, (tfe_area){box.left, box.top, box.left + line, box.bottom}, color);
  fill(on, (tfe_area){box.right - line, box.top, box.right, box.bottom}, color);
}

static void draw_letter(const canvas *on, int64_t left, int64_t top, uint8_t letter,
                        tfe_color ink) {
  for (int row = 0; row < TFE_GLYPH_HEIGHT; row++) {
    for (int column = 0; column < TFE_GLYPH_WIDTH; column++) {
      int64_t x = left + column * on->dot, y = top + row * on->dot;
      if (tfe_glyph_has_dot(letter, column, row)) {
        fill(on, (tfe_area){x, y, x + on->dot, y + on->dot}, ink);
      }
    }
  }
}

static bool starts_character(uint8_t byte) { return (byte & 0xC0) != 0x80; }

// On a plate of the box's colour: above the box, or within it if there is no room.
static void draw_label(const canvas *on, tfe_area box, tfe_color color, tfe_slice label) {
  int64_t letters = 0;
  for (size_t i = 0; i < label.size; i++) {
    letters += starts_character(label.data[i]);
  }
  int64_t width = (letters * LETTER_PITCH + 1) * on->dot, height = (TFE_GLYPH_HEIGHT + 2) * on->dot;
  int64_t x = most(least(box.left, on->width - width), 0);
  int64_t y = box.top >= height ? box.top - height : most(box.top, 0);
  fill(on, (tfe_area){x, y, x + width, y + height}, color);

  bool is_light = 3 * color.red + 6 * color.green + color.blue > 10 * 128;
  tfe_color ink = is_light ? (tfe_color){0, 0, 0} : (tfe_color){255, 255, 255};
  for (size_t i = 0; i < label.size && x < on->width; i++) {
    if (starts_character(label.data[i])) {
      draw_letter(on, x + on->dot, y + on->dot, label.data[i], ink);
      x += LETTER_PITCH * on->dot;
    }
  }
}

void tfe_draw_box(uint8_t *picture, tfe_axes size, tfe_area box, tfe_color color, tfe_slice label) {
  canvas on = {picture, (int64_t)size.width, (int64_t)size.height, (int64_t)size.channels, 1};
  on.dot += least(on.width, on.height) / PIXELS_PER_DOT;
  if (box.right <= 0 || box.bottom <= 0 || box.left >= on.width || box.top >= on.height) {
    return;
  }
  draw_outline(&on, box, color);
  if (label.size > 0) {
    draw_label(&on, box, color, label);
  }
}
