// The points of the index: a list with the doubles of each series, or NULL. See R/index.R.
#include "../core/course.h"
#include "../core/drawing.h"
#include "../core/reader.h"
#include "entry_points.h"

static tfe_series series_at(SEXP points, R_xlen_t i, bool is_scalar) {
  SEXP numbers = VECTOR_ELT(points, i);
  size_t width = is_scalar ? TFE_SCALAR_WIDTH : TFE_PAYLOAD_WIDTH;
  size_t size = (size_t)Rf_xlength(numbers);
  r_expect(size % width == 0, "whole points");
  return (tfe_series){size > 0 ? REAL_RO(numbers) : NULL, size / width, width};
}

// Joining spans

typedef struct {
  SEXP points;
  const double *from, *until, *final_step;
  const int *is_scalar;
} span_table;

// Copies those points of a span that count, unless `out` is NULL. Returns how many doubles they
// are.
static size_t copy_counting(const span_table *spans, R_xlen_t at, double *out) {
  tfe_series span = series_at(spans->points, at, spans->is_scalar[at]);
  size_t first = 0, end = span.count;
  while (first < end && tfe_number_at(span, first, TFE_STEP) < spans->from[at]) {
    first++;
  }
  while (end > first && tfe_number_at(span, end - 1, TFE_STEP) >= spans->until[at]) {
    end--;
  }
  size_t size = (end - first) * span.width;
  if (out != NULL && size > 0) {
    memcpy(out, span.numbers + first * span.width, size * sizeof *out);
    for (size_t i = 0; !ISNAN(spans->final_step[at]) && i < size; i += span.width) {
      out[i] = spans->final_step[at];
    }
  }
  return size;
}

static SEXP join_spans(const span_table *spans, R_xlen_t from, R_xlen_t to) {
  size_t size = 0;
  for (R_xlen_t at = from; at < to; at++) {
    size += copy_counting(spans, at, NULL);
  }
  // Most series are one whole span, and share its memory.
  SEXP first = VECTOR_ELT(spans->points, from);
  if (size == 0 ||
      (to == from + 1 && size == (size_t)XLENGTH(first) && ISNAN(spans->final_step[from]))) {
    return size == 0 ? R_NilValue : first;
  }
  SEXP joined = PROTECT(Rf_allocVector(REALSXP, (R_xlen_t)size));
  double *out = REAL(joined);
  for (R_xlen_t at = from; at < to; at++) {
    out += copy_counting(spans, at, out);
  }
  size_t width = series_at(spans->points, from, spans->is_scalar[from]).width;
  r_check(tfe_sort_points(REAL(joined), size / width, width) ? TFE_OK : TFE_NO_MEMORY, "logdir");
  UNPROTECT(1);
  return joined;
}

// The spans of each series follow each other, up to one of the `ends`.
SEXP ffi_join_spans(SEXP table, SEXP ends) {
  span_table spans = {r_element(table, "points"), REAL_RO(r_element(table, "from_step")),
                      REAL_RO(r_element(table, "until")), REAL_RO(r_element(table, "final_step")),
                      LOGICAL_RO(r_element(table, "is_scalar"))};
  SEXP out = PROTECT(Rf_allocVector(VECSXP, XLENGTH(ends)));
  for (R_xlen_t i = 0, from = 0; i < XLENGTH(ends); from = INTEGER_ELT(ends, i++)) {
    R_xlen_t to = INTEGER_ELT(ends, i);
    r_expect(to > from && to <= XLENGTH(spans.points), "the spans of a series");
    SET_VECTOR_ELT(out, i, join_spans(&spans, from, to));
  }
  UNPROTECT(1);
  return out;
}

// One loop over all series

// A list of so many columns of doubles, whose numbers `columns` then points to.
static SEXP new_columns(int count, R_xlen_t rows, double **columns) {
  SEXP out = PROTECT(Rf_allocVector(VECSXP, count));
  for (int i = 0; i < count; i++) {
    columns[i] = REAL(r_new_element(out, i, REALSXP, rows));
  }
  UNPROTECT(1);
  return out;
}

static void fill_missing(double *numbers, int count) {
  for (int i = 0; i < count; i++) {
    numbers[i] = NA_REAL;
  }
}

// A column for each fact.
SEXP ffi_describe_series(SEXP points, SEXP is_scalar) {
  r_expect(XLENGTH(is_scalar) == XLENGTH(points), "the kinds of series");
  double *columns[TFE_FACTS], facts[TFE_FACTS];
  SEXP out = PROTECT(new_columns(TFE_FACTS, XLENGTH(points), columns));
  for (R_xlen_t i = 0; i < XLENGTH(points); i++) {
    bool has_values = LOGICAL_ELT(is_scalar, i) == TRUE;
    fill_missing(facts, TFE_FACTS);
    tfe_describe_series(series_at(points, i, has_values), has_values, facts);
    for (int fact = 0; fact < TFE_FACTS; fact++) {
      columns[fact][i] = facts[fact];
    }
  }
  UNPROTECT(1);
  return out;
}

// A column for each number of a point, with the series one after another.
SEXP ffi_bind_points(SEXP points, SEXP is_scalar) {
  bool has_values = Rf_asLogical(is_scalar) == TRUE;
  int width = has_values ? TFE_SCALAR_WIDTH : TFE_PAYLOAD_WIDTH;
  size_t count = 0;
  for (R_xlen_t i = 0; i < XLENGTH(points); i++) {
    count += series_at(points, i, has_values).count;
  }
  double *columns[TFE_PAYLOAD_WIDTH];
  SEXP out = PROTECT(new_columns(width, (R_xlen_t)count, columns));
  for (R_xlen_t i = 0, row = 0; i < XLENGTH(points); i++) {
    tfe_series series = series_at(points, i, has_values);
    for (size_t point = 0; point < series.count; point++, row++) {
      for (int column = 0; column < width; column++) {
        columns[column][row] = tfe_number_at(series, point, (size_t)column);
      }
    }
  }
  UNPROTECT(1);
  return out;
}

// A column for each field of the curves' courses, and a matrix with a column of levels for each.
SEXP ffi_find_courses(SEXP points) {
  R_xlen_t count = XLENGTH(points);
  size_t longest = 0;
  for (R_xlen_t i = 0; i < count; i++) {
    size_t size = series_at(points, i, true).count;
    longest = size > longest ? size : longest;
  }
  double *scratch = (double *)(void *)R_alloc(longest + 1, sizeof(double));
  double *columns[TFE_COURSE_FIELDS], fields[TFE_COURSE_FIELDS];
  SEXP out = PROTECT(Rf_mkNamed(VECSXP, (const char *[]){"fields", "levels", ""}));
  SET_VECTOR_ELT(out, 0, new_columns(TFE_COURSE_FIELDS, count, columns));
  SET_VECTOR_ELT(out, 1, Rf_allocMatrix(REALSXP, TFE_MOST_STRETCHES, (int)count));
  for (R_xlen_t i = 0; i < count; i++) {
    double *levels = REAL(VECTOR_ELT(out, 1)) + i * TFE_MOST_STRETCHES;
    fill_missing(levels, TFE_MOST_STRETCHES);
    fill_missing(fields, TFE_COURSE_FIELDS);
    tfe_find_course(series_at(points, i, true), scratch, levels, fields);
    for (int field = 0; field < TFE_COURSE_FIELDS; field++) {
      columns[field][i] = fields[field];
    }
  }
  UNPROTECT(1);
  return out;
}

// Drawing

typedef struct {
  SEXP curves;
  tfe_chart chart;
  tfe_drawing drawing;
} job;

static SEXP draw(void *data) {
  job *task = data;
  SEXP points = r_element(task->curves, "points"), starts = r_element(task->curves, "start");
  SEXP shared = r_element(task->curves, "shared");
  r_expect(XLENGTH(starts) == XLENGTH(points) && XLENGTH(shared) == XLENGTH(points), "curves");
  for (R_xlen_t i = 0; i < XLENGTH(points); i++) {
    SEXP steps = VECTOR_ELT(shared, i);
    tfe_curve curve = {series_at(points, i, true), REAL_ELT(starts, i),
                       steps == R_NilValue ? NULL : REAL_RO(steps), (size_t)Rf_xlength(steps)};
    r_check(tfe_draw_curve(&task->drawing, &task->chart, curve), "logdir");
  }
  R_xlen_t count = TFE_DRAWN_SHIFTS + (R_xlen_t)task->chart.weight_count;
  SEXP out = PROTECT(Rf_allocVector(VECSXP, count));
  for (R_xlen_t i = 0; i < count; i++) {
    tfe_buffer column = task->drawing.columns[i];
    SEXP numbers = r_new_element(out, i, REALSXP, (R_xlen_t)TFE_COUNT(double, column));
    tfe_store_slice((uint8_t *)REAL(numbers), tfe_buffer_slice(&column));
  }
  UNPROTECT(1);
  return out;
}

static void clean_up(void *data) { tfe_drawing_free(&((job *)data)->drawing); }

// The columns of tfe_drawn in core/drawing.h.
SEXP ffi_draw_curves(SEXP curves, SEXP chart) {
  SEXP window = r_element(chart, "window"), weights = r_element(chart, "weights");
  double most = Rf_asReal(r_element(chart, "most"));
  r_expect(most >= 2 && XLENGTH(window) == 2 && XLENGTH(weights) <= TFE_MOST_WEIGHTS, "a chart");
  job task = {.curves = curves,
              .chart = {.most = most < (double)SIZE_MAX ? (size_t)most : SIZE_MAX,
                        .window = {REAL_ELT(window, 0), REAL_ELT(window, 1)},
                        .is_by_time = Rf_asLogical(r_element(chart, "is_by_time")) == TRUE,
                        .weights = REAL_RO(weights),
                        .weight_count = (size_t)XLENGTH(weights)}};
  return R_ExecWithCleanup(draw, &task, clean_up, &task);
}
