// The points of a curve that a chart draws. See curves_content() in R.
#ifndef TFE_DRAWING_H
#define TFE_DRAWING_H

#include "buffer.h"
#include "series.h"

enum { TFE_MOST_WEIGHTS = 4 };

// What all the curves of a request share.
typedef struct {
  size_t most;
  double window[2];
  bool is_by_time; // the window is in seconds since a curve's start, and not in steps
  const double *weights;
  size_t weight_count;
} tfe_chart;

typedef struct {
  tfe_series series;
  double start;
  const double *shared; // rising steps at which its value must be known, or NULL
  size_t shared_count;
} tfe_curve;

// Columns of doubles. The first four have a number for each curve, and the others for each point
// that is kept. Only curves that are not whole have `shifts`, or may have `means`.
typedef enum {
  TFE_DRAWN_LOGGED, // its points in the window
  TFE_DRAWN_KEPT,
  TFE_DRAWN_IS_WHOLE,
  TFE_DRAWN_HAS_MEANS,
  TFE_DRAWN_STEP,
  TFE_DRAWN_VALUE,
  TFE_DRAWN_ELAPSED,
  TFE_DRAWN_MEANS,
  TFE_DRAWN_SHIFTS, // one for each weight
  TFE_DRAWN_COLUMNS = TFE_DRAWN_SHIFTS + TFE_MOST_WEIGHTS
} tfe_drawn;

// Start from all zero.
typedef struct {
  tfe_buffer columns[TFE_DRAWN_COLUMNS];
  tfe_buffer is_kept;
} tfe_drawing;

tfe_status tfe_draw_curve(tfe_drawing *drawing, const tfe_chart *chart, tfe_curve curve);
void tfe_drawing_free(tfe_drawing *drawing);

#endif
