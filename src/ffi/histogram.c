#include "../core/histogram.h"
#include "../core/buckets.h"
#include "../core/parallel.h"
#include "entry_points.h"

// Fewer numbers are counted in about the time that it takes to start a thread.
enum { LEAST_FOR_A_THREAD = 250000 };

static void allocate_buckets(tfe_histogram *histogram, size_t buckets) {
  histogram->buckets = buckets;
  histogram->edges = (double *)(void *)R_alloc(buckets + 1, sizeof(double));
  histogram->tallies = (uint64_t *)(void *)R_alloc(buckets * TFE_TALLIES, sizeof(uint64_t));
}

static void count_pieces(tfe_histogram *histogram, SEXP pieces) {
  r_numbers numbers;
  for (R_xlen_t i = 0; i < XLENGTH(pieces); i++) {
    for (r_numbers_start(&numbers, VECTOR_ELT(pieces, i)); r_numbers_next(&numbers);) {
      tfe_range_add(&histogram->range, numbers.block, numbers.size);
    }
  }
  tfe_histogram_start(histogram);
  for (R_xlen_t i = 0; i < XLENGTH(pieces); i++) {
    for (r_numbers_start(&numbers, VECTOR_ELT(pieces, i)); r_numbers_next(&numbers);) {
      tfe_histogram_add(histogram, numbers.block, numbers.size);
    }
  }
}

// Threads may not call R, so they take only plain doubles that are in memory already.
static size_t threads_for(SEXP pieces) {
  SEXP only = XLENGTH(pieces) == 1 ? VECTOR_ELT(pieces, 0) : R_NilValue;
  if (TYPEOF(only) != REALSXP || Rf_isObject(only) || XLENGTH(only) < 2L * LEAST_FOR_A_THREAD ||
      REAL_OR_NULL(only) == NULL) {
    return 1;
  }
  size_t worthwhile = (size_t)XLENGTH(only) / LEAST_FOR_A_THREAD, most = r_most_threads();
  return worthwhile < most ? worthwhile : most;
}

// `pieces` is a list of vectors that r_numbers can read. They count as one. Returns the payload,
// and how many values were left out as not finite.
SEXP ffi_histogram(SEXP pieces, SEXP buckets) {
  int rows = Rf_asInteger(buckets);
  r_expect(TYPEOF(pieces) == VECSXP && rows >= 1 && rows <= TFE_MAX_BUCKETS, "pieces and buckets");
  tfe_histogram parts[TFE_MOST_THREADS];
  size_t threads = threads_for(pieces);
  for (size_t i = 0; i < threads; i++) {
    parts[i].range = (tfe_range){0};
    allocate_buckets(parts + i, (size_t)rows);
  }
  if (threads > 1) {
    SEXP numbers = VECTOR_ELT(pieces, 0);
    tfe_histogram_in_parallel(parts, threads, REAL_RO(numbers), (size_t)XLENGTH(numbers));
  } else {
    count_pieces(parts, pieces);
  }
  const tfe_histogram histogram = parts[0];

  double *cells = (double *)(void *)R_alloc(3 * histogram.buckets, sizeof(double));
  for (size_t i = 0; i < histogram.buckets; i++) {
    cells[i] = histogram.edges[i];
    cells[i + histogram.buckets] = histogram.edges[i + 1];
    cells[i + 2 * histogram.buckets] = (double)tfe_histogram_count(&histogram, i);
  }
  tfe_shape shape = {.count = 1};
  tfe_shape_add(&shape, histogram.buckets);
  tfe_shape_add(&shape, 3);
  SEXP result = PROTECT(Rf_allocVector(VECSXP, 2));
  tfe_status status = tfe_tensor_encode(r_scratch(), tfe_dtype_named("float64"), &shape, cells);
  SET_VECTOR_ELT(result, 0, r_scratch_raw(status, "histogram"));
  SET_VECTOR_ELT(result, 1, Rf_ScalarReal((double)histogram.range.non_finite));
  UNPROTECT(1);
  return result;
}

// A matrix of lower edge, upper edge and count.
SEXP ffi_decode_buckets(SEXP payload) {
  tfe_buckets buckets;
  r_check(tfe_buckets_parse(r_bytes(payload), &buckets), "histogram");
  SEXP cells = Rf_allocMatrix(REALSXP, (int)buckets.count, 3);
  if (buckets.count > 0) {
    tfe_buckets_read(&buckets, REAL(cells));
  }
  return cells;
}

// A column for each probability. The histograms follow each other, with `sizes` buckets each.
SEXP ffi_bucket_quantiles(SEXP lower, SEXP upper, SEXP counts, SEXP sizes, SEXP probabilities) {
  R_xlen_t rows = XLENGTH(sizes), left = XLENGTH(counts), start = 0;
  r_expect(XLENGTH(lower) == left && XLENGTH(upper) == left, "buckets");
  SEXP out = PROTECT(Rf_allocMatrix(REALSXP, (int)rows, LENGTH(probabilities)));
  for (R_xlen_t row = 0; row < rows; row++) {
    int size = INTEGER_ELT(sizes, row);
    r_expect(size >= 0 && size <= left - start, "the sizes of histograms");
    for (R_xlen_t column = 0; column < XLENGTH(probabilities); column++) {
      REAL(out)
      [column * rows + row] = tfe_buckets_quantile(REAL_RO(lower) + start, REAL_RO(upper) + start,
                                                   REAL_RO(counts) + start, (size_t)size,
                                                   REAL_ELT(probabilities, column));
    }
    start += size;
  }
  UNPROTECT(1);
  return out;
}
