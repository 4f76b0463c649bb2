#include "series.h"

#include <stdlib.h>
#include <string.h>

// The means of a curve's ends are less noisy than single points.
static double trend_of(tfe_series series) {
  enum { PARTS = 5, MOST_IN_END = 1000 };
  size_t size = (series.count + PARTS - 1) / PARTS;
  size = size < MOST_IN_END ? size : MOST_IN_END;
  double first = 0, last = 0;
  for (size_t i = 0; i < size; i++) {
    first += tfe_number_at(series, i, TFE_VALUE);
    last += tfe_number_at(series, series.count - size + i, TFE_VALUE);
  }
  return tfe_is_finite(last - first) ? (last > first) - (last < first) : 0;
}

static void describe_values(tfe_series series, double facts[TFE_FACTS]) {
  tfe_best lowest = {0}, highest = {0};
  size_t first_gap = series.count, finite_until = 0;
  for (size_t i = 0; i < series.count; i++) {
    double value = tfe_number_at(series, i, TFE_VALUE);
    tfe_best_add(&lowest, i + 1, value);
    tfe_best_add(&highest, i + 1, -value);
    if (tfe_is_finite(value)) {
      finite_until = i + 1;
    } else if (i < first_gap) {
      first_gap = i;
    }
  }
  double last = facts[TFE_FACT_LAST] = tfe_number_at(series, series.count - 1, TFE_VALUE);
  facts[TFE_FACT_TREND] = trend_of(series);
  if (series.count > 1) {
    facts[TFE_FACT_LAST_CHANGE] = last - tfe_number_at(series, series.count - 2, TFE_VALUE);
  }
  if (lowest.position > 0) {
    facts[TFE_FACT_MIN] = lowest.cost;
    facts[TFE_FACT_MAX] = -highest.cost;
    facts[TFE_FACT_MIN_STEP] = tfe_number_at(series, lowest.position - 1, TFE_STEP);
    facts[TFE_FACT_MAX_STEP] = tfe_number_at(series, highest.position - 1, TFE_STEP);
  }
  if (first_gap < series.count) {
    facts[TFE_FACT_NON_FINITE_STEP] = tfe_number_at(series, first_gap, TFE_STEP);
  }
  if (finite_until < series.count) {
    facts[TFE_FACT_NON_FINITE_SINCE] = tfe_number_at(series, finite_until, TFE_STEP);
  }
}

void tfe_describe_series(tfe_series series, bool has_values, double facts[TFE_FACTS]) {
  facts[TFE_FACT_COUNT] = (double)series.count;
  if (series.count == 0) {
    return;
  }
  double started = tfe_number_at(series, 0, TFE_TIME);
  for (size_t i = 1; i < series.count; i++) {
    double time = tfe_number_at(series, i, TFE_TIME);
    started = time < started ? time : started;
  }
  facts[TFE_FACT_STARTED] = started;
  facts[TFE_FACT_LAST_TIME] = tfe_number_at(series, series.count - 1, TFE_TIME);
  facts[TFE_FACT_FIRST_STEP] = tfe_number_at(series, 0, TFE_STEP);
  facts[TFE_FACT_LAST_STEP] = tfe_number_at(series, series.count - 1, TFE_STEP);
  if (has_values) {
    describe_values(series, facts);
  }
}

// qsort() is not stable, so it sorts pointers, whose order settles a tie.
static int by_step(const void *left, const void *right) {
  const double *a = *(const double *const *)left, *b = *(const double *const *)right;
  return *a != *b ? (*a > *b) - (*a < *b) : (a > b) - (a < b);
}

bool tfe_sort_points(double *numbers, size_t count, size_t width) {
  size_t sorted = 1;
  while (sorted < count && numbers[sorted * width] >= numbers[(sorted - 1) * width]) {
    sorted++;
  }
  if (sorted >= count) {
    return true;
  }
  double *copy = malloc(count * width * sizeof *copy);
  const double **points = (const double **)malloc(count * sizeof *points);
  bool has_memory = copy != NULL && points != NULL;
  if (has_memory) {
    memcpy(copy, numbers, count * width * sizeof *copy);
    for (size_t i = 0; i < count; i++) {
      points[i] = copy + i * width;
    }
    qsort((void *)points, count, sizeof *points, by_step);
    for (size_t i = 0; i < count; i++) {
      memcpy(numbers + i * width, points[i], width * sizeof *copy);
    }
  }
  free(copy);
  free((void *)points);
  return has_memory;
}
