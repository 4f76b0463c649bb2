#include "sieve.h"

#include <math.h>
#include <stdlib.h>

void tfe_sieve_rewind(tfe_sieve *sieve) { sieve->current = sieve->next_kept = 0; }

// Which of `parts` equal stretches the point at `position` is in.
static size_t stretch_of(const tfe_sieve *sieve, size_t position, size_t parts) {
  return (size_t)((double)(position - 1) * (double)parts / (double)sieve->total);
}

static int by_position(const void *left, const void *right) {
  size_t a = *(const size_t *)left, b = *(const size_t *)right;
  return (a > b) - (a < b);
}

// A NaN may take an infinity's place in its stretch, so the first of each sign is kept anyway.
static void note_infinity(tfe_sieve *sieve, double value) {
  size_t *first = &sieve->infinities[value > 0];
  if (isinf(value) && *first == 0 && sieve->most - 2 - sieve->reserved > TFE_OUTLINE_POINTS) {
    *first = sieve->current;
    sieve->reserved++;
  }
}

// Both ends are kept besides.
static void outline_point(tfe_sieve *sieve, const double *value) {
  size_t position = sieve->current, room = sieve->most - 2 - sieve->reserved;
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
  return sieve->current == sieve->ends[0] || sieve->current == sieve->ends[1] ||
         sieve->current == sieve->infinities[0] || sieve->current == sieve->infinities[1] ||
         (sieve->next_kept < count && kept[sieve->next_kept] == sieve->current);
}

// Readers sort a curve by its steps, which may have been logged in another order.
static void note_ends(tfe_sieve *sieve, int64_t step) {
  if (sieve->current == 1 || step < sieve->end_steps[0]) {
    sieve->ends[0] = sieve->current;
    sieve->end_steps[0] = step;
  }
  if (sieve->current == 1 || step >= sieve->end_steps[1]) {
    sieve->ends[1] = sieve->current;
    sieve->end_steps[1] = step;
  }
}

bool tfe_sieve_add(tfe_sieve *sieve, tfe_pass pass, int64_t step, const double *value) {
  sieve->current++;
  if (pass == TFE_PASS_COUNT) {
    sieve->total = sieve->current;
    note_ends(sieve, step);
    note_infinity(sieve, value != NULL ? *value : 0);
  } else if (sieve->total > sieve->most) {
    if (pass == TFE_PASS_OUTLINE) {
      outline_point(sieve, value);
    } else {
      return is_in_outline(sieve);
    }
  }
  return true;
}
