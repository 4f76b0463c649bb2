#include "series.h"

#include <float.h>
#include <math.h>

void tfe_find_landmarks(tfe_points points, const double *values, bool highest, tfe_landmarks *out) {
  for (size_t series = 0; series < points.series_count; series++) {
    out[series] = (tfe_landmarks){0};
  }
  double sign = highest ? -1 : 1;
  for (size_t i = 0; i < points.count; i++) {
    tfe_landmarks *marks = out + points.series[i];
    marks->last = i + 1;
    if (fabs(values[i]) <= DBL_MAX &&
        (marks->best == 0 || sign * values[i] < sign * values[marks->best - 1])) {
      marks->best = i + 1;
    }
  }
}

void tfe_smooth(tfe_points points, const double *values, double weight, double *scratch,
                double *out) {
  double *averages = scratch, *masses = scratch + points.series_count;
  for (size_t series = 0; series < points.series_count; series++) {
    averages[series] = masses[series] = 0;
  }
  for (size_t i = 0; i < points.count; i++) {
    out[i] = values[i];
    if (fabs(values[i]) <= DBL_MAX) {
      int series = points.series[i];
      masses[series] = masses[series] * weight + 1;
      out[i] = averages[series] += (values[i] - averages[series]) / masses[series];
    }
  }
}

void tfe_outline_add(tfe_outline *outline, size_t position, double value) {
  if (!(fabs(value) <= DBL_MAX)) {
    if (outline->at[TFE_FIRST_GAP] == 0 || (isnan(value) && !outline->has_nan)) {
      outline->at[TFE_FIRST_GAP] = position;
      outline->has_nan = isnan(value);
    }
    return;
  }
  if (outline->at[TFE_HIGHEST] == 0 || value > outline->highest) {
    outline->at[TFE_HIGHEST] = position;
    outline->highest = value;
  }
  if (outline->at[TFE_LOWEST] == 0 || value < outline->lowest) {
    outline->at[TFE_LOWEST] = position;
    outline->lowest = value;
  }
}

void tfe_mark_outline(const double *values, size_t count, size_t stride, int *is_kept) {
  for (size_t start = 0; start < count; start += stride) {
    tfe_outline outline = {0};
    for (size_t i = start; i < count && i - start < stride; i++) {
      tfe_outline_add(&outline, i + 1, values[i]);
    }
    for (int point = 0; point < TFE_OUTLINE_POINTS; point++) {
      if (outline.at[point] > 0) {
        is_kept[outline.at[point] - 1] = 1;
      }
    }
  }
  if (count > 0) {
    is_kept[0] = is_kept[count - 1] = 1;
  }
}
