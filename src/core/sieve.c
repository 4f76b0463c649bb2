#include "sieve.h"

#include <stdlib.h>

// A point whose step is not after that of the one before.
typedef struct {
  size_t position;
  int64_t step;
} restart;

void tfe_sieve_rewind(tfe_sieve *sieve) {
  sieve->seen = sieve->current = sieve->next_restart = sieve->next_kept = 0;
}

static void note_step(tfe_sieve *sieve, int64_t step) {
  if (sieve->seen > 1 && step <= sieve->last_step) {
    size_t count = TFE_COUNT(restart, sieve->restarts);
    while (count > 0 && TFE_ITEMS(restart, sieve->restarts)[count - 1].step >= step) {
      count--;
    }
    sieve->restarts.size = count * sizeof(restart);
    tfe_buffer_append(&sieve->restarts, &(restart){sieve->seen, step}, sizeof(restart));
  }
  sieve->last_step = step;
}

static bool is_superseded(tfe_sieve *sieve, int64_t step) {
  const restart *restarts = TFE_ITEMS(restart, sieve->restarts);
  size_t count = TFE_COUNT(restart, sieve->restarts);
  if (sieve->next_restart < count && restarts[sieve->next_restart].position == sieve->seen) {
    sieve->next_restart++;
  }
  return sieve->next_restart < count && step >= restarts[sieve->next_restart].step;
}

// Which of `parts` equal stretches the point at `position` is in.
static size_t stretch_of(const tfe_sieve *sieve, size_t position, size_t parts) {
  return (size_t)((double)(position - 1) * (double)parts / (double)sieve->total);
}

static int by_position(const void *left, const void *right) {
  size_t a = *(const size_t *)left, b = *(const size_t *)right;
  return (a > b) - (a < b);
}

// Both ends are kept besides.
static void outline_point(tfe_sieve *sieve, const double *value) {
  size_t position = sieve->current, room = sieve->most - 2;
  size_t each = value == NULL ? 1 : room < TFE_OUTLINE_POINTS ? room : TFE_OUTLINE_POINTS;
  size_t parts = value == NULL ? room + 1 : each > 0 ? room / each : 1;
  if (value != NULL) {
    tfe_outline_add(&sieve->outline, position, *value);
  } else {
    sieve->outline.at[0] = position;
  }
  if (stretch_of(sieve, position + 1, parts) != stretch_of(sieve, position, parts)) {
    qsort(sieve->outline.at, each, sizeof(size_t), by_position);
    tfe_buffer_append(&sieve->kept, sieve->outline.at, each * sizeof(size_t));
    sieve->outline = (tfe_outline){0};
  }
}

static bool is_in_outline(tfe_sieve *sieve) {
  const size_t *kept = TFE_ITEMS(size_t, sieve->kept);
  size_t count = TFE_COUNT(size_t, sieve->kept);
  while (sieve->next_kept < count && kept[sieve->next_kept] < sieve->current) {
    sieve->next_kept++;
  }
  return sieve->current == 1 || sieve->current == sieve->total ||
         (sieve->next_kept < count && kept[sieve->next_kept] == sieve->current);
}

tfe_verdict tfe_sieve_add(tfe_sieve *sieve, tfe_pass pass, int64_t step, const double *value) {
  sieve->seen++;
  if (pass == TFE_PASS_RESTARTS) {
    note_step(sieve, step);
    return TFE_KEPT;
  }
  if (is_superseded(sieve, step)) {
    return TFE_SUPERSEDED;
  }
  sieve->current++;
  if (pass == TFE_PASS_COUNT) {
    sieve->total = sieve->current;
  } else if (sieve->total > sieve->most) {
    if (pass == TFE_PASS_OUTLINE) {
      outline_point(sieve, value);
    } else if (!is_in_outline(sieve)) {
      return TFE_THINNED;
    }
  }
  return TFE_KEPT;
}

tfe_status tfe_sieve_status(const tfe_sieve *sieve) {
  return sieve->restarts.failed || sieve->kept.failed ? TFE_NO_MEMORY : TFE_OK;
}

void tfe_sieve_free(tfe_sieve *sieve) {
  tfe_buffer_free(&sieve->restarts);
  tfe_buffer_free(&sieve->kept);
}
