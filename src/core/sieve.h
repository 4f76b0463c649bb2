// Thinning: which points of a series to keep, so that it still has its ends, spikes and gaps.
//
// The series is cut into equal stretches. Of each, a curve of scalars keeps the highest value, the
// lowest, and the first NaN or else infinity. Other kinds keep one point a stretch. A sieve is
// shown all the points once in each pass, so a copy need not hold them.
#ifndef TFE_SIEVE_H
#define TFE_SIEVE_H

#include "buffer.h"
#include "series.h"

// Only thinning needs the first two.
typedef enum { TFE_PASS_COUNT, TFE_PASS_OUTLINE, TFE_PASS_COPY } tfe_pass;

// The points that stand for one stretch. Positions count from 1, and 0 is none.
typedef struct {
  tfe_best highest, lowest;
  size_t gap;
  bool has_nan;
} tfe_outline;

// Start from all zero, but for `most`: at least 2, or SIZE_MAX.
typedef struct {
  size_t most;
  tfe_buffer kept; // positions, rising
  size_t total;
  size_t ends[2]; // the positions of its lowest and its highest step
  int64_t end_steps[2];
  size_t infinities[2], reserved; // their positions, or 0, and how many there are

  size_t current, next_kept, stretch_end; // in this pass
  tfe_outline outline;
} tfe_sieve;

void tfe_sieve_rewind(tfe_sieve *sieve);

// `value` is NULL unless the series is of scalars. In the last pass, says whether to keep it.
bool tfe_sieve_add(tfe_sieve *sieve, tfe_pass pass, int64_t step, const double *value);

// All the passes at once, over values that are `width` doubles apart. Sets `is_kept` for at most
// `most` of them, and leaves the rest as they were. False if there is no memory.
bool tfe_thin(const double *values, size_t count, size_t width, size_t most, bool *is_kept);

#endif
