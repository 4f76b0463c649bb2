// Work on columns of points that belong to several series, numbered from 0.
#ifndef TFE_SERIES_H
#define TFE_SERIES_H

#include <stdbool.h>
#include <stddef.h>

typedef struct {
  const int *series;
  size_t count, series_count;
} tfe_points;

// Positions of a series' points, counted from 1; 0 for none.
typedef struct {
  size_t best, last;
} tfe_landmarks;

// `best` is the earliest lowest (or highest) value that is finite. `out` has one for each series.
void tfe_find_landmarks(tfe_points points, const double *values, bool highest, tfe_landmarks *out);

// TensorBoard's smoothing: an exponential moving average without its bias towards 0. A number that
// is not finite passes through and leaves the average alone. `scratch` has room for two a series.
void tfe_smooth(tfe_points points, const double *values, double weight, double *scratch,
                double *out);

// The points that stand for a stretch of a series. Start from all zero.
enum { TFE_HIGHEST, TFE_LOWEST, TFE_FIRST_GAP, TFE_OUTLINE_POINTS };
typedef struct {
  size_t at[TFE_OUTLINE_POINTS]; // positions from 1; 0 for none
  double highest, lowest;
  bool has_nan; // the first of which is the gap, rather than an infinity before it
} tfe_outline;

void tfe_outline_add(tfe_outline *outline, size_t position, double value);

// Marks points of one series that keep its outline: of each stretch of `stride`, the lowest, the
// highest and the first NaN, or else infinity; and both ends. `is_kept` starts as all 0.
void tfe_mark_outline(const double *values, size_t count, size_t stride, int *is_kept);

#endif
