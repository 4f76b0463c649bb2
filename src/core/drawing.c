#include "drawing.h"

#include "sieve.h"

static void put(tfe_drawing *drawing, size_t column, double number) {
  tfe_buffer_append(drawing->columns + column, &number, sizeof number);
}

// From `*from` up to `*to`, with one more point at each end, so that the line reaches the edges.
static void find_window(const tfe_chart *chart, tfe_curve curve, size_t *from, size_t *to) {
  size_t count = curve.series.count, first_inside = count, last_inside = 0;
  if (!tfe_is_finite(chart->window[0]) && !tfe_is_finite(chart->window[1])) {
    *from = 0;
    *to = count;
    return;
  }
  for (size_t i = 0; i < count; i++) {
    double x = chart->is_by_time ? tfe_number_at(curve.series, i, TFE_TIME) - curve.start
                                 : tfe_number_at(curve.series, i, TFE_STEP);
    first_inside = x >= chart->window[0] && first_inside == count ? i : first_inside;
    last_inside = x <= chart->window[1] ? i + 1 : last_inside;
  }
  size_t before = first_inside, after = last_inside + 1; // counted from 1
  *from = before < after ? before : after;
  *from = *from > 0 ? *from - 1 : 0;
  *to = before > after ? before : after;
  *to = *to < count ? *to : count;
}

// Keeps the last point at each shared step, or else the points on either side of it.
static void keep_shared(tfe_curve curve, bool *is_kept) {
  size_t passed = 0, count = curve.series.count;
  for (const double *step = curve.shared; step < curve.shared + curve.shared_count; step++) {
    while (passed < count && tfe_number_at(curve.series, passed, TFE_STEP) <= *step) {
      passed++;
    }
    if (passed > 0) {
      is_kept[passed - 1] = true;
    }
    if (passed > 0 && passed < count && tfe_number_at(curve.series, passed - 1, TFE_STEP) < *step) {
      is_kept[passed] = true;
    }
  }
}

static bool repeats_a_step(tfe_series series) {
  for (size_t i = 1; i < series.count; i++) {
    if (tfe_number_at(series, i, TFE_STEP) == tfe_number_at(series, i - 1, TFE_STEP)) {
      return true;
    }
  }
  return false;
}

static void put_means(tfe_drawing *drawing, tfe_series series, const bool *is_kept) {
  for (size_t from = 0, to = 0; from < series.count; from = to) {
    double sum = 0, step = tfe_number_at(series, from, TFE_STEP);
    for (; to < series.count && tfe_number_at(series, to, TFE_STEP) == step; to++) {
      sum += tfe_number_at(series, to, TFE_VALUE);
    }
    for (size_t i = from; i < to; i++) {
      if (is_kept[i]) {
        put(drawing, TFE_DRAWN_MEANS, sum / (double)(to - from));
      }
    }
  }
}

// The weights go side by side, as each of them waits for its own last division.
static void put_shifts(tfe_drawing *drawing, const tfe_chart *chart, tfe_series series,
                       const bool *is_kept) {
  tfe_smoother smoothers[TFE_MOST_WEIGHTS] = {0};
  for (size_t i = 0; chart->weight_count > 0 && i < series.count; i++) {
    double value = tfe_number_at(series, i, TFE_VALUE);
    for (size_t which = 0; which < chart->weight_count; which++) {
      double smoothed = tfe_smooth(smoothers + which, chart->weights[which], value);
      if (is_kept[i]) {
        put(drawing, TFE_DRAWN_SHIFTS + which, tfe_is_finite(value) ? smoothed - value : 0);
      }
    }
  }
}

tfe_status tfe_draw_curve(tfe_drawing *drawing, const tfe_chart *chart, tfe_curve curve) {
  tfe_series series = curve.series;
  drawing->is_kept.size = 0;
  bool *is_kept = tfe_buffer_extend(&drawing->is_kept, series.count * sizeof(bool));
  if (is_kept == NULL) {
    return TFE_NO_MEMORY;
  }
  memset(is_kept, false, series.count);
  size_t from = 0, to = 0, kept = 0;
  find_window(chart, curve, &from, &to);
  if (to > from && !tfe_thin(series.numbers + from * series.width + TFE_VALUE, to - from,
                             series.width, chart->most, is_kept + from)) {
    return TFE_NO_MEMORY;
  }
  if (curve.shared != NULL) {
    keep_shared(curve, is_kept);
  }
  for (size_t i = 0; i < series.count; i++) {
    if (is_kept[i]) {
      kept++;
      put(drawing, TFE_DRAWN_STEP, tfe_number_at(series, i, TFE_STEP));
      put(drawing, TFE_DRAWN_VALUE, tfe_number_at(series, i, TFE_VALUE));
      put(drawing, TFE_DRAWN_ELAPSED, tfe_number_at(series, i, TFE_TIME) - curve.start);
    }
  }
  bool is_whole = kept == series.count;
  bool has_means = !is_whole && curve.shared != NULL && repeats_a_step(series);
  put(drawing, TFE_DRAWN_LOGGED, (double)(to - from));
  put(drawing, TFE_DRAWN_KEPT, (double)kept);
  put(drawing, TFE_DRAWN_IS_WHOLE, is_whole);
  put(drawing, TFE_DRAWN_HAS_MEANS, has_means);
  if (has_means) {
    put_means(drawing, series, is_kept);
  }
  if (!is_whole) {
    put_shifts(drawing, chart, series, is_kept);
  }
  for (size_t column = 0; column < TFE_DRAWN_COLUMNS; column++) {
    TFE_TRY(tfe_buffer_status(drawing->columns + column));
  }
  return TFE_OK;
}

void tfe_drawing_free(tfe_drawing *drawing) {
  for (size_t column = 0; column < TFE_DRAWN_COLUMNS; column++) {
    tfe_buffer_free(drawing->columns + column);
  }
  tfe_buffer_free(&drawing->is_kept);
}
