// Chooses the points of one series that a copy keeps, without holding the series. It is shown all
// the points once in each pass, and applies the rules of series.h.
#ifndef TFE_SIEVE_H
#define TFE_SIEVE_H

#include "buffer.h"
#include "series.h"

// The first is needed to drop what restarts superseded, and the next two as well to thin.
typedef enum { TFE_PASS_RESTARTS, TFE_PASS_COUNT, TFE_PASS_OUTLINE, TFE_PASS_COPY } tfe_pass;

typedef enum { TFE_KEPT, TFE_SUPERSEDED, TFE_THINNED } tfe_verdict;

// Start from all zero, but for `most`: at least 2, or SIZE_MAX.
typedef struct {
  size_t most;
  tfe_buffer restarts; // those that no later one undoes
  tfe_buffer kept;     // positions among the current points, rising
  size_t total;        // of the current points

  size_t seen, current, next_restart, next_kept; // in this pass
  int64_t last_step;
  tfe_outline outline;
} tfe_sieve;

void tfe_sieve_rewind(tfe_sieve *sieve);

// `value` is NULL unless the series is of scalars. The verdict counts in the last pass.
tfe_verdict tfe_sieve_add(tfe_sieve *sieve, tfe_pass pass, int64_t step, const double *value);

tfe_status tfe_sieve_status(const tfe_sieve *sieve);
void tfe_sieve_free(tfe_sieve *sieve);

#endif
