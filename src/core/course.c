#include "course.h"

#include <string.h>

// Reorders the values so that none before `rank` is higher than the one there, and none after
// lower.
static void select_rank(double *values, ptrdiff_t count, ptrdiff_t rank) {
  for (ptrdiff_t from = 0, to = count - 1; from < to;) {
    double pivot = values[rank];
    ptrdiff_t low = from, high = to;
    while (low <= high) {
      while (values[low] < pivot) {
        low++;
      }
      while (values[high] > pivot) {
        high--;
      }
      if (low <= high) {
        double swapped = values[low];
        values[low++] = values[high];
        values[high--] = swapped;
      }
    }
    from = high < rank ? low : from;
    to = rank < low ? high : to;
  }
}

// Reorders the values.
static double median(double *values, size_t count) {
  size_t middle = count / 2;
  select_rank(values, (ptrdiff_t)count, (ptrdiff_t)middle);
  if (count % 2 == 1) {
    return values[middle];
  }
  double below = values[0];
  for (size_t i = 1; i < middle; i++) {
    below = values[i] > below ? values[i] : below;
  }
  return below / 2 + values[middle] / 2;
}

static double end_of(const double *medians, size_t size) {
  double tail[TFE_MOST_STRETCHES];
  size_t count = size / 5 > 3 ? size / 5 : 3;
  memcpy(tail, medians + size - count, count * sizeof *tail);
  return median(tail, count);
}

// Second differences leave a trend out. For independent noise, they have six times its variance.
static double noise_of(const double *medians, size_t size) {
  const double deviations_in_a_median = 1.4826;
  double bends[TFE_MOST_STRETCHES];
  for (size_t i = 2; i < size; i++) {
    bends[i - 2] = fabs((medians[i] - medians[i - 1]) - (medians[i - 1] - medians[i - 2]));
  }
  return deviations_in_a_median * median(bends, size - 2) / sqrt(6);
}

static void describe_levels(const double *levels, const double *steps, size_t size,
                            double fields[TFE_COURSE_FIELDS]) {
  tfe_best lowest = {0}, later = {0};
  for (size_t i = 0; i < size; i++) {
    tfe_best_add(&lowest, i + 1, levels[i]);
    tfe_best_add(&later, i + 1, i > 0 ? levels[i] : (double)NAN);
  }
  for (size_t i = 0; i < size; i++) {
    fields[TFE_COURSE_LOW_UNTIL] =
        levels[i] <= 1.5 * lowest.cost ? steps[i] : fields[TFE_COURSE_LOW_UNTIL];
  }
  fields[TFE_COURSE_START] = levels[0];
  fields[TFE_COURSE_LOW] = lowest.cost;
  fields[TFE_COURSE_LOW_AT] = (double)(lowest.position - 1) / (double)(size - 1);
  fields[TFE_COURSE_LATER_LOW] = later.cost;
}

void tfe_find_course(tfe_series curve, double *scratch, double levels[TFE_MOST_STRETCHES],
                     double fields[TFE_COURSE_FIELDS]) {
  size_t count = 0;
  for (size_t i = 0; i < curve.count; i++) {
    scratch[count] = tfe_number_at(curve, i, TFE_VALUE);
    count += tfe_is_finite(scratch[count]);
  }
  fields[TFE_COURSE_COUNT] = (double)count;
  if (count < 3) {
    return;
  }
  size_t size = count < TFE_MOST_STRETCHES ? count : TFE_MOST_STRETCHES;
  size_t opening = count / 5 < 3 ? count / 5 : 3;
  fields[TFE_COURSE_SIZE] = (double)size;
  fields[TFE_COURSE_OPENING] = fields[TFE_COURSE_STEP_SUM] = 0;
  for (size_t i = 0; i < opening; i++) {
    fields[TFE_COURSE_OPENING] += scratch[i] / (double)opening;
  }

  double medians[TFE_MOST_STRETCHES], steps[TFE_MOST_STRETCHES];
  for (size_t stretch = 0, point = 0, done = 0; stretch < size; stretch++) {
    size_t from = done, to = (stretch + 1) * count / size;
    for (; done < to; point++) {
      if (tfe_is_finite(tfe_number_at(curve, point, TFE_VALUE))) {
        double step = tfe_number_at(curve, point, TFE_STEP);
        fields[TFE_COURSE_STEP_SUM] += step;
        steps[stretch] = done++ == from ? step : steps[stretch];
      }
    }
    medians[stretch] = median(scratch + from, to - from);
  }
  for (size_t i = 0; i < size; i++) {
    bool is_end = i == 0 || i + 1 == size;
    levels[i] =
        is_end ? medians[i] : median((double[]){medians[i - 1], medians[i], medians[i + 1]}, 3);
  }
  fields[TFE_COURSE_END] = end_of(medians, size);
  fields[TFE_COURSE_NOISE] = noise_of(medians, size);
  describe_levels(levels, steps, size, fields);
}
