#include "sieve.h"

#include <stdlib.h>

enum { ENDS = 2, OUTLINE_POINTS = 3 };

void tfe_sieve_rewind(tfe_sieve *sieve) {
  sieve->current = sieve->next_kept = sieve->stretch_end = 0;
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

static size_t room_in(const tfe_sieve *sieve) { return sieve->most - ENDS - sieve->reserved; }

// A NaN may take an infinity's place in its stretch, so the first of each sign is kept anyway.
static inline void note_infinity(tfe_sieve *sieve, size_t position, double value) {
  if (fabs(value) > DBL_MAX && sieve->infinities[value > 0] == 0 &&
      room_in(sieve) > OUTLINE_POINTS) {
    sieve->infinities[value > 0] = position;
    sieve->reserved++;
  }
}

static inline void outline_value(tfe_outline *outline, size_t position, double value) {
  tfe_best_add(&outline->highest, position, -value);
  tfe_best_add(&outline->lowest, position, value);
  if (!tfe_is_finite(value) && (outline->gap == 0 || (isnan(value) && !outline->has_nan))) {
    outline->gap = position;
    outline->has_nan = isnan(value);
  }
}

static size_t kept_of_stretch(const tfe_sieve *sieve, bool has_values) {
  size_t wanted = has_values ? OUTLINE_POINTS : 1;
  return wanted < room_in(sieve) || !has_values ? wanted : room_in(sieve);
}

// The last position of the stretch that follows `done` points.
static size_t end_of_stretch(const tfe_sieve *sieve, size_t done, bool has_values) {
  size_t each = kept_of_stretch(sieve, has_values);
  // Without values, a stretch keeps its last point. That of the last stretch is an end.
  uint64_t parts = !has_values ? room_in(sieve) + 1 : each > 0 ? room_in(sieve) / each : 1;
  uint64_t stretch = done * parts / sieve->total;
  return (size_t)(((stretch + 1) * sieve->total + parts - 1) / parts);
}

static int by_position(const void *left, const void *right) {
  size_t a = *(const size_t *)left, b = *(const size_t *)right;
  return (a > b) - (a < b);
}

static void keep_outline(tfe_sieve *sieve, tfe_outline outline, bool has_values) {
  size_t positions[OUTLINE_POINTS] = {outline.highest.position, outline.lowest.position,
                                      outline.gap};
  size_t count = kept_of_stretch(sieve, has_values);
  qsort(positions, count, sizeof *positions, by_position);
  tfe_buffer_append(&sieve->kept, positions, count * sizeof *positions);
}

static void outline_point(tfe_sieve *sieve, const double *value) {
  if (sieve->current > sieve->stretch_end) {
    sieve->stretch_end = end_of_stretch(sieve, sieve->stretch_end, value != NULL);
    sieve->outline = (tfe_outline){0};
  }
  if (value != NULL) {
    outline_value(&sieve->outline, sieve->current, *value);
  } else {
    sieve->outline.highest.position = sieve->current;
  }
  if (sieve->current == sieve->stretch_end) {
    keep_outline(sieve, sieve->outline, value != NULL);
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

bool tfe_sieve_add(tfe_sieve *sieve, tfe_pass pass, int64_t step, const double *value) {
  sieve->current++;
  if (pass == TFE_PASS_COUNT) {
    sieve->total = sieve->current;
    note_ends(sieve, step);
    note_infinity(sieve, sieve->current, value != NULL ? *value : 0);
  } else if (sieve->total > sieve->most) {
    if (pass == TFE_PASS_OUTLINE) {
      outline_point(sieve, value);
    } else {
      return is_in_outline(sieve);
    }
  }
  return true;
}

bool tfe_thin(const double *values, size_t count, size_t width, size_t most, bool *is_kept) {
  if (count == 0 || count <= most) {
    memset(is_kept, true, count);
    return true;
  }
  tfe_sieve sieve = {.most = most, .total = count, .ends = {1, count}};
  for (size_t i = 0; i < count; i++) {
    note_infinity(&sieve, i + 1, values[i * width]);
  }
  for (size_t i = 0; i < count;) {
    tfe_outline outline = {0};
    for (size_t end = end_of_stretch(&sieve, i, true); i < end; i++) {
      outline_value(&outline, i + 1, values[i * width]);
    }
    keep_outline(&sieve, outline, true);
  }
  tfe_buffer_append(&sieve.kept, sieve.ends, sizeof sieve.ends);
  tfe_buffer_append(&sieve.kept, sieve.infinities, sizeof sieve.infinities);
  for (size_t i = 0; i < TFE_COUNT(size_t, sieve.kept); i++) {
    size_t position = TFE_ITEMS(size_t, sieve.kept)[i];
    if (position > 0) {
      is_kept[position - 1] = true;
    }
  }
  bool has_memory = !sieve.kept.failed;
  tfe_buffer_free(&sieve.kept);
  return has_memory;
}
