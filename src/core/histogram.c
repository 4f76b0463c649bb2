#include "histogram.h"

#include <float.h>
#include <math.h>
#include <string.h>

#include "cpu.h"
#include "parallel.h"

enum { LANES = TFE_TALLIES, BLOCK = 1024 };

#ifdef TFE_AVX2
// The compiler's own vector types, because <immintrin.h> takes longer to compile than all else.
#define AVX2 __attribute__((target("avx2")))
typedef double four_doubles __attribute__((vector_size(32), aligned(8), may_alias));
typedef int32_t four_ints __attribute__((vector_size(16), aligned(4), may_alias));
#endif

// The range

// Extremes by lane. `poison` is 0 until a lane meets a number that is not finite.
typedef struct {
  double min[LANES], max[LANES], poison[LANES];
} extremes;

static void scan_portable(extremes *restrict seen, const double *restrict numbers, size_t count) {
  for (size_t i = 0; i < count; i += LANES) {
    for (size_t lane = 0; lane < LANES; lane++) {
      double x = numbers[i + lane];
      seen->min[lane] = x < seen->min[lane] ? x : seen->min[lane];
      seen->max[lane] = x > seen->max[lane] ? x : seen->max[lane];
      seen->poison[lane] += x * 0;
    }
  }
}

#ifdef TFE_AVX2
AVX2 static void scan_avx2(extremes *seen, const double *numbers, size_t count) {
  four_doubles *min = (four_doubles *)seen->min, *max = (four_doubles *)seen->max;
  four_doubles *poison = (four_doubles *)seen->poison;
  four_doubles low = min[0], high = max[0], bad = poison[0];
  for (size_t i = 0; i < count; i += LANES) {
    const four_doubles *x = (const four_doubles *)(numbers + i);
    low = __builtin_ia32_minpd256(low, __builtin_ia32_minpd256(x[0], x[1]));
    high = __builtin_ia32_maxpd256(high, __builtin_ia32_maxpd256(x[0], x[1]));
    bad += x[0] * 0 + x[1] * 0;
  }
  min[0] = low;
  max[0] = high;
  poison[0] = bad;
}
#endif

static void include(tfe_range *range, double min, double max, uint64_t count) {
  // Adding 0 turns -0 into 0, so the result does not depend on the order of the numbers.
  range->min = range->finite == 0 || min < range->min ? min + 0 : range->min;
  range->max = range->finite == 0 || max > range->max ? max + 0 : range->max;
  range->finite += count;
}

// `count` is a multiple of LANES. Changes nothing, and fails, if any number is not finite.
static bool include_finite_block(tfe_range *range, const double *numbers, size_t count) {
  extremes seen;
  for (size_t lane = 0; lane < LANES; lane++) {
    seen.min[lane] = seen.max[lane] = numbers[0];
    seen.poison[lane] = 0;
  }
#ifdef TFE_AVX2
  (tfe_cpu.avx2 ? scan_avx2 : scan_portable)(&seen, numbers, count);
#else
  scan_portable(&seen, numbers, count);
#endif
  for (size_t lane = 0; lane < LANES; lane++) {
    if (isnan(seen.poison[lane])) {
      return false;
    }
  }
  for (size_t lane = 0; lane < LANES; lane++) {
    include(range, seen.min[lane], seen.max[lane], count / LANES);
  }
  return true;
}

void tfe_range_add(tfe_range *range, const double *numbers, size_t count) {
  for (size_t start = 0; start < count; start += BLOCK) {
    size_t size = count - start < BLOCK ? count - start : BLOCK;
    if (size % LANES == 0 && include_finite_block(range, numbers + start, size)) {
      continue;
    }
    for (size_t i = start; i < start + size; i++) {
      if (fabs(numbers[i]) <= DBL_MAX) {
        include(range, numbers[i], numbers[i], 1);
      } else {
        range->non_finite++;
      }
    }
  }
}

// The counts

void tfe_histogram_start(tfe_histogram *histogram) {
  double min = histogram->range.min, max = histogram->range.max;
  double buckets = (double)histogram->buckets;
  // Work in halves where the span itself would overflow.
  double unit = max - min <= DBL_MAX ? 1 : 2;
  double width = (max / unit - min / unit) / buckets;

  histogram->edges[0] = min;
  for (size_t i = 1; i < histogram->buckets; i++) {
    double edge = unit * (min / unit + (double)i * width);
    histogram->edges[i] = fmin(fmax(edge, histogram->edges[i - 1]), max);
  }
  histogram->edges[histogram->buckets] = max;
  memset(histogram->tallies, 0, histogram->buckets * TFE_TALLIES * sizeof *histogram->tallies);

  // A guess is good only while rounding moves an edge by much less than half a bucket.
  double rounding = DBL_EPSILON * fmax(fabs(min), fabs(max));
  bool can_guess = unit == 1 && width >= 4 * DBL_MIN && width > 64 * rounding;
  histogram->scale = can_guess ? 1 / width : 0;
}

// The guess aims half a bucket low, so it is the right bucket or the one before. A comparison with
// the stored edge then settles it, and no number can fall outside its bucket through rounding.
static inline int32_t guess(double x, double min, double scale) {
  return (int32_t)((x - min) * scale - 0.5);
}

static inline void settle(const double *edges, uint64_t *tallies, double x, int32_t guessed) {
  size_t bucket = (size_t)guessed;
  bucket += x >= edges[bucket + 1];
  tallies[bucket * TFE_TALLIES]++;
}

static void count_portable(const tfe_histogram *histogram, const double *numbers, size_t count) {
  const double *edges = histogram->edges, min = edges[0], scale = histogram->scale;
  uint64_t *tallies = histogram->tallies;
  for (size_t i = 0; i < count; i++) {
    settle(edges, tallies + i % LANES, numbers[i], guess(numbers[i], min, scale));
  }
}

#ifdef TFE_AVX2
AVX2 static void count_avx2(const tfe_histogram *histogram, const double *numbers, size_t count) {
  const double *edges = histogram->edges, min = edges[0], scale = histogram->scale;
  uint64_t *tallies = histogram->tallies;
  size_t whole = count - count % LANES;
  int32_t guesses[BLOCK];
  for (size_t i = 0; i < whole; i += 4) {
    four_doubles x = *(const four_doubles *)(numbers + i);
    *(four_ints *)(guesses + i) = __builtin_ia32_cvttpd2dq256((x - min) * scale - 0.5);
  }
  for (size_t i = 0; i < whole; i += LANES) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr): the next block may lie past the end
    __builtin_prefetch((const void *)((uintptr_t)(numbers + i) + BLOCK * sizeof *numbers));
#pragma GCC unroll 8
    for (size_t lane = 0; lane < LANES; lane++) {
      settle(edges, tallies + lane, numbers[i + lane], guesses[i + lane]);
    }
  }
  count_portable(histogram, numbers + whole, count - whole);
}
#endif

static void count_by_search(const tfe_histogram *histogram, const double *numbers, size_t count) {
  for (size_t i = 0; i < count; i++) {
    size_t first = 0, end = histogram->buckets;
    while (end - first > 1) {
      size_t middle = first + (end - first) / 2;
      *(numbers[i] >= histogram->edges[middle] ? &first : &end) = middle;
    }
    histogram->tallies[first * TFE_TALLIES]++;
  }
}

static void count_block(tfe_histogram *histogram, const double *numbers, size_t count) {
  if (histogram->range.min == histogram->range.max) {
    histogram->tallies[(histogram->buckets - 1) * TFE_TALLIES] += count;
  } else if (histogram->scale == 0) {
    count_by_search(histogram, numbers, count);
#ifdef TFE_AVX2
  } else if (tfe_cpu.avx2) {
    count_avx2(histogram, numbers, count);
#endif
  } else {
    count_portable(histogram, numbers, count);
  }
}

void tfe_histogram_add(tfe_histogram *histogram, const double *numbers, size_t count) {
  // While counting, the last bucket has no right edge, so that the maximum stays in it.
  histogram->edges[histogram->buckets] = (double)INFINITY;
  for (size_t start = 0; start < count; start += BLOCK) {
    size_t size = count - start < BLOCK ? count - start : BLOCK;
    if (histogram->range.non_finite == 0) {
      count_block(histogram, numbers + start, size);
      continue;
    }
    double finite[BLOCK] = {0};
    size_t kept = 0;
    for (size_t i = start; i < start + size; i++) {
      finite[kept] = numbers[i];
      kept += fabs(numbers[i]) <= DBL_MAX;
    }
    count_block(histogram, finite, kept);
  }
  histogram->edges[histogram->buckets] = histogram->range.max;
}

uint64_t tfe_histogram_count(const tfe_histogram *histogram, size_t bucket) {
  uint64_t count = 0;
  for (size_t lane = 0; lane < TFE_TALLIES; lane++) {
    count += histogram->tallies[bucket * TFE_TALLIES + lane];
  }
  return count;
}

// On several threads

typedef struct {
  tfe_histogram *histogram;
  const double *numbers;
  size_t count;
} share;

static void measure_share(void *item) {
  share *own = item;
  tfe_range range = {0}; // Those of the shares lie in one cache line.
  tfe_range_add(&range, own->numbers, own->count);
  own->histogram->range = range;
}

static void count_share(void *item) {
  share *own = item;
  tfe_histogram_start(own->histogram);
  tfe_histogram_add(own->histogram, own->numbers, own->count);
}

void tfe_histogram_in_parallel(tfe_histogram *parts, size_t threads, const double *numbers,
                               size_t count) {
  share shares[TFE_MOST_THREADS];
  size_t each = count / threads;
  for (size_t i = 0; i < threads; i++) {
    shares[i] = (share){parts + i, numbers + i * each, i + 1 < threads ? each : count - i * each};
  }
  tfe_crew crew = {0};
  tfe_in_parallel(&crew, measure_share, shares, sizeof *shares, threads);
  tfe_range whole = {0};
  for (size_t i = 0; i < threads; i++) {
    if (parts[i].range.finite > 0) {
      include(&whole, parts[i].range.min, parts[i].range.max, parts[i].range.finite);
    }
    whole.non_finite += parts[i].range.non_finite;
  }
  for (size_t i = 0; i < threads; i++) {
    parts[i].range = whole;
  }
  tfe_in_parallel(&crew, count_share, shares, sizeof *shares, threads);
  for (size_t i = 1; i < threads; i++) {
    for (size_t tally = 0; tally < parts->buckets * TFE_TALLIES; tally++) {
      parts->tallies[tally] += parts[i].tallies[tally];
    }
  }
}
