// Equal-width histograms in two passes over blocks of numbers: their range, then their counts.
#ifndef TFE_HISTOGRAM_H
#define TFE_HISTOGRAM_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// Start from all zero. `min` and `max` are of the finite numbers.
typedef struct {
  double min, max;
  uint64_t finite, non_finite;
} tfe_range;

void tfe_range_add(tfe_range *range, const double *numbers, size_t count);

// Neighbouring numbers go to different tallies, so that no increment waits for the last.
enum { TFE_TALLIES = 8 };

// Bucket i holds edges[i] <= x < edges[i + 1]; the last holds its right edge too.
typedef struct {
  tfe_range range;
  size_t buckets;
  double *edges;     // the caller's: buckets + 1
  uint64_t *tallies; // the caller's: buckets * TFE_TALLIES
  double scale;      // buckets per unit, or 0 if arithmetic cannot find the bucket
} tfe_histogram;

// Fills in the rest, given the range, the number of buckets and the memory.
void tfe_histogram_start(tfe_histogram *histogram);

// Takes the same numbers as the range did.
void tfe_histogram_add(tfe_histogram *histogram, const double *numbers, size_t count);

// All three steps at once, with a thread for each of the `parts`. The first gets the result.
void tfe_histogram_in_parallel(tfe_histogram *parts, size_t threads, const double *numbers,
                               size_t count);

uint64_t tfe_histogram_count(const tfe_histogram *histogram, size_t bucket);

#endif
