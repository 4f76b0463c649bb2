// Chooses the points of one series that a thinned copy keeps, without holding the series. It is
// shown all the points once in each pass, and applies the rules of series.h.
#ifndef TFE_SIEVE_H
#define TFE_SIEVE_H

#include "buffer.h"
#include "series.h"

// Only thinning needs the first two.
typedef enum { TFE_PASS_COUNT, TFE_PASS_OUTLINE, TFE_PASS_COPY } tfe_pass;

// Start from all zero, but for `most`: at least 2, or SIZE_MAX.
typedef struct {
  size_t most;
  tfe_buffer kept; // positions, rising
  size_t total;
  size_t ends[2]; // the positions of its lowest and its highest step
  int64_t end_steps[2];
  size_t infinities[2], reserved; // their positions, or 0, and how many there are

  size_t current, next_kept; // in this pass
  tfe_outline outline;
} tfe_sieve;

void tfe_sieve_rewind(tfe_sieve *sieve);

// `value` is NULL unless the series is of scalars. In the last pass, says whether to keep it.
bool tfe_sieve_add(tfe_sieve *sieve, tfe_pass pass, int64_t step, const double *value);

#endif
