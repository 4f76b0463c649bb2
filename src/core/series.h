// Work on the points of series. Each piece of it is written here once, for every reader and view.
#ifndef TFE_SERIES_H
#define TFE_SERIES_H

#include <float.h>
#include <math.h>
#include <stdbool.h>
#include <stddef.h>

// The index holds a series as its points one after another, in the order of their steps. Those of
// other kinds than scalars have further numbers in the place of the value: see reader.h.
enum { TFE_STEP, TFE_TIME, TFE_VALUE };
typedef struct {
  const double *numbers;
  size_t count, width;
} tfe_series;

static inline double tfe_number_at(tfe_series series, size_t point, size_t which) {
  return series.numbers[point * series.width + which];
}

// Unlike isfinite(), this is inlined everywhere.
static inline bool tfe_is_finite(double value) { return fabs(value) <= DBL_MAX; }

// The best point so far: the earliest of those whose finite cost is lowest. Start from all zero.
typedef struct {
  size_t position; // from 1; 0 for none
  double cost;
} tfe_best;

static inline void tfe_best_add(tfe_best *best, size_t position, double cost) {
  if ((cost < best->cost || best->position == 0) && tfe_is_finite(cost)) {
    *best = (tfe_best){position, cost};
  }
}

// TensorBoard's smoothing: an exponential moving average without its bias towards 0. A number that
// is not finite passes through and leaves the average alone. Start from all zero.
typedef struct {
  double average, mass;
} tfe_smoother;

static inline double tfe_smooth(tfe_smoother *smoother, double weight, double value) {
  if (!tfe_is_finite(value)) {
    return value;
  }
  smoother->mass = smoother->mass * weight + 1;
  return smoother->average += (value - smoother->average) / smoother->mass;
}

// What tables show of a series. R has these in the same order, as `fact_names`.
typedef enum {
  TFE_FACT_COUNT,
  TFE_FACT_STARTED, // its earliest time
  TFE_FACT_LAST_TIME,
  TFE_FACT_FIRST_STEP,
  TFE_FACT_LAST_STEP,
  // Only scalars have the rest.
  TFE_FACT_LAST,
  TFE_FACT_MIN,
  TFE_FACT_MAX,
  TFE_FACT_MIN_STEP,
  TFE_FACT_MAX_STEP,
  TFE_FACT_TREND,            // 1 if it rises, -1 if it falls, and 0 if it is flat or has diverged
  TFE_FACT_LAST_CHANGE,      // between its last two values
  TFE_FACT_NON_FINITE_STEP,  // the first at which its value is not finite
  TFE_FACT_NON_FINITE_SINCE, // the step from which none is
  TFE_FACTS
} tfe_fact;

// Leaves those that a series lacks as they were.
void tfe_describe_series(tfe_series series, bool has_values, double facts[TFE_FACTS]);

// Sorts points by step, and keeps the order of those at one step. False if there is no memory.
bool tfe_sort_points(double *numbers, size_t count, size_t width);

#endif
