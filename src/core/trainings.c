#include "trainings.h"

#include <math.h>
#include <stdlib.h>

typedef tfe_judged_span span;

// A series within one training.
typedef struct {
  int training;              // counted over all homes, so that an older one's curve is stale
  int first_span, last_span; // of those that are placed
  double first, lowest, highest, steps;
  bool is_shuffled, cycles;
} curve;

// In a training, only the series of the highest rank vote.
typedef enum { NO_SAY, ONE_SCALAR, MEDIA_CURVE, SCALAR_CURVE } rank;

typedef struct {
  int serial, number, writer;
  rank highest_rank;
  bool was_started;
  int hparams; // its last record of them, or -1
} training;

typedef struct {
  span *spans;
  curve *curves;
  training now;
  // The spans from one beginning up to the next:
  int from, to;
  int *series, series_count; // the series that they have
  int *upcoming;             // for each series, its next span among them, or -1
  bool goes_on;              // with the curves of an earlier writer
} rule;

typedef enum { SILENT, GOES_ON, REPEATS, STARTS_OVER, VOTES } vote;

static curve *curve_of(const rule *self, int series) {
  curve *found = self->curves + series;
  if (found->training != self->now.serial) {
    *found = (curve){.training = self->now.serial, .first_span = -1, .last_span = -1};
  }
  return found;
}

static bool is_value(const span *one) {
  return one->holds == TFE_HOLDS_SCALARS || one->holds == TFE_HOLDS_MEDIA;
}

static rank rank_of(const curve *old, const span *any) {
  if (any->holds == TFE_HOLDS_SCALARS) {
    return old->steps > 1 ? SCALAR_CURVE : ONE_SCALAR;
  }
  return any->holds == TFE_HOLDS_MEDIA && old->steps > 1 ? MEDIA_CURVE : NO_SAY;
}

static void place(rule *self, int at) {
  span *fresh = self->spans + at;
  curve *old = curve_of(self, fresh->series);
  if (old->last_span < 0) {
    old->first_span = at;
    old->first = old->lowest = fresh->first;
    old->highest = -INFINITY;
  }
  old->is_shuffled |= fresh->first < old->highest;
  old->steps += fresh->steps - (fresh->first == old->highest);
  old->lowest = fmin(old->lowest, fresh->first);
  old->highest = fmax(old->highest, fresh->last);
  fresh->previous = old->last_span;
  old->last_span = at;
  fresh->training = self->now.number;
  fresh->cycles = old->cycles;
  if (rank_of(old, fresh) > self->now.highest_rank) {
    self->now.highest_rank = rank_of(old, fresh);
  }
  if (fresh->holds >= TFE_HOLDS_HPARAMS) {
    self->now.hparams = at;
  }
}

static const span *upcoming(const rule *self, int series) {
  return self->upcoming[series] < 0 ? NULL : self->spans + self->upcoming[series];
}

// Votes

// As far as its spans can tell.
static bool has_step(const rule *self, const curve *old, double step) {
  for (int at = old->last_span; at >= 0; at = self->spans[at].previous) {
    const span *one = self->spans + at;
    bool is_within = step >= one->first && step <= one->last;
    if (step == one->first || (is_within && fmod(step - one->first, one->stride) == 0)) {
      return true;
    }
  }
  return false;
}

static bool goes_through_again(const curve *old, const span *fresh) {
  return fresh->first <= old->highest && fresh->second <= old->highest;
}

// Whether one writer's curve does more than log a stray step, and so calls for a vote.
static bool goes_back(const curve *old, const span *fresh) {
  bool is_at_first_step = fresh->first == old->first && old->steps > 1;
  bool rises = fmin(old->steps, fresh->rising_steps) >= TFE_LEAST_RISING_STEPS && !old->is_shuffled;
  return goes_through_again(old, fresh) && (is_at_first_step || rises) && !old->cycles;
}

static vote judge(const rule *self, const curve *old, const span *fresh, tfe_beginning by) {
  if (by == TFE_BEGINS_WORKER && !has_step(self, old, fresh->first)) {
    return GOES_ON;
  }
  double gap = fresh->second - fresh->first;
  if (fresh->first <= old->first || fresh->first - old->first < gap) {
    return STARTS_OVER; // within one of its own gaps of the first step
  }
  if (goes_through_again(old, fresh)) {
    return fresh->first < old->lowest / 2 + old->highest / 2 ? STARTS_OVER : REPEATS;
  }
  return fresh->first > old->highest || fresh->second > old->highest ? GOES_ON : SILENT;
}

// Whether a series' last span is what the next training opens with, if one begins at the span `at`.
// Either it came before the `lead` curve once already, as a model's size does, or it is the first
// point of a curve that goes on beside that span.
static bool is_opening(const rule *self, int series, const curve *lead, int at) {
  const curve *own = curve_of(self, series);
  const span *fresh = upcoming(self, series);
  if (own->last_span <= lead->last_span) {
    return false;
  }
  if (own->first_span < lead->first_span) {
    // If it comes before that curve once more, the next training has an opening of its own.
    return fresh == NULL || self->upcoming[series] > self->upcoming[lead - self->curves];
  }
  return own->steps == 1 && fresh != NULL && fresh->first > own->highest &&
         (fresh->steps > 1 || (fresh->next >= 0 && fresh->next < self->spans[at].rise_end));
}

// A count of epochs or folds has only one step when the first of them ends. It goes on evenly, or
// from 1 to 2. From 0 to 1 is just what a result with an automatic step does in a rerun.
static bool counts_on(const curve *old, const span *fresh) {
  double gap = fresh->first - old->highest;
  return gap > 0 && (fresh->second - fresh->first == gap || (gap == 1 && fresh->first == 2));
}

static vote vote_of(const rule *self, int series, int at, tfe_beginning by) {
  const curve *old = curve_of(self, series);
  if (old->last_span < 0 || old->cycles) {
    return SILENT;
  }
  const span *last = self->spans + old->last_span, *fresh = upcoming(self, series);
  rank own = rank_of(old, last);
  bool has_say = own > NO_SAY && own == self->now.highest_rank;
  if (by == TFE_BEGINS_NOTHING) {
    // Without stamps, a span in another file can run on past this point.
    if (last->last_time > self->spans[at].first_time) {
      return has_say && last->steps >= TFE_LEAST_RISING_STEPS ? GOES_ON : SILENT;
    }
    if (old->steps <= 2 && is_opening(self, series, curve_of(self, self->spans[at].series), at)) {
      return SILENT;
    }
    if (own == ONE_SCALAR && fresh != NULL && counts_on(old, fresh)) {
      return GOES_ON;
    }
  }
  return has_say && fresh != NULL ? judge(self, old, fresh, by) : SILENT;
}

// What the votes decide

// Begins a training at the span `at`. `lead` is the series that shows it to begin, or NULL.
static void begin_training(rule *self, int at, const curve *lead) {
  int from = lead != NULL ? lead->last_span + 1 : at;
  for (int i = from; i < at; i++) {
    span *one = self->spans + i;
    bool is_lone = one->steps == 1 && curve_of(self, one->series)->last_span == i;
    bool follows_record = self->spans[from - 1].holds >= TFE_HOLDS_HPARAMS;
    if (one->writer == self->spans[at].writer && (is_lone || follows_record) &&
        is_opening(self, one->series, lead, at)) {
      one->training = 0;
    }
  }
  self->now = (training){.serial = self->now.serial + 1,
                         .number = self->now.number + 1,
                         .writer = self->spans[at].writer,
                         .hparams = -1};
  for (int i = from; i < at; i++) {
    if (self->spans[i].training == 0) {
      place(self, i);
    }
  }
}

// In a training that goes on, settles what becomes of a curve that goes back.
static void go_on(rule *self, int series, tfe_beginning by, bool is_resumed) {
  curve *old = curve_of(self, series);
  const span *fresh = upcoming(self, series);
  if (fresh == NULL || old->last_span < 0 || old->cycles || !is_value(fresh)) {
    return;
  }
  bool starts_over = goes_through_again(old, fresh) && judge(self, old, fresh, by) == STARTS_OVER;
  bool describes_training = old->steps == 1 && fresh->first == 0;
  if (starts_over && by < TFE_BEGINS_RESUME && (!is_resumed || fresh->first == old->first)) {
    old->cycles = true;
  } else if (is_resumed && fresh->first <= old->highest && !describes_training) {
    for (int at = old->last_span; at >= 0; at = self->spans[at].previous) {
      span *one = self->spans + at;
      double *limit = by == TFE_BEGINS_CHECKPOINT ? &one->replaced_from : &one->overtaken_from;
      *limit = fmin(*limit, fresh->first);
    }
    old->highest = fresh->first - 1;
  }
}

static void hold_vote(rule *self, int at, tfe_beginning by) {
  int votes[VOTES] = {0};
  const curve *lead = by == TFE_BEGINS_NOTHING ? curve_of(self, self->spans[at].series) : NULL;
  for (int i = 0; i < self->series_count; i++) {
    vote cast = vote_of(self, self->series[i], at, by);
    votes[cast]++;
    if (lead == NULL && cast == STARTS_OVER) {
      lead = curve_of(self, self->series[i]);
    }
  }
  bool is_declared_resume = by >= TFE_BEGINS_RESUME;
  bool is_new = !is_declared_resume && votes[STARTS_OVER] > votes[GOES_ON] + votes[REPEATS];
  if (by == TFE_BEGINS_START) {
    // What a process logs just before it starts a fit is part of that fit.
    is_new = self->now.writer != self->spans[at].writer || self->now.was_started ||
             self->now.highest_rank > ONE_SCALAR;
  }
  self->goes_on = is_declared_resume || votes[GOES_ON] + votes[REPEATS] > 0;
  if (is_new) {
    begin_training(self, at, lead);
  }
  for (int i = 0; !is_new && i < self->series_count; i++) {
    go_on(self, self->series[i], by, is_declared_resume || votes[REPEATS] > 0);
  }
}

// The walk

// Links the spans from one beginning to the next, and lets each see past the ends of spans.
static void look_ahead(rule *self, int from, int count) {
  span *spans = self->spans;
  self->from = from;
  self->to = from + 1;
  while (self->to < count && spans[self->to].begins == TFE_BEGINS_NOTHING &&
         spans[self->to].home == spans[from].home) {
    self->to++;
  }
  self->series_count = 0;
  for (int at = self->to - 1; at >= from; at--) {
    span *one = spans + at;
    one->next = self->upcoming[one->series];
    self->upcoming[one->series] = at;
    one->rising_steps = one->steps;
    one->rise_end = one->next < 0 ? self->to : one->next;
    if (one->next < 0) {
      self->series[self->series_count++] = one->series;
      continue;
    }
    const span *next = spans + one->next;
    if (one->steps == 1) {
      one->second = next->first == one->first ? next->second : next->first;
    }
    if (next->first >= one->last) {
      one->rising_steps += next->rising_steps - (next->first == one->last);
      one->rise_end = next->rise_end;
    }
  }
}

static void judge_span(rule *self, int at) {
  const span *fresh = self->spans + at;
  const curve *old = curve_of(self, fresh->series);
  if (fresh->begins != TFE_BEGINS_NOTHING) {
    hold_vote(self, at, fresh->begins);
  } else if (is_value(fresh) && !fresh->is_copy && old->last_span >= self->from &&
             goes_back(old, fresh)) {
    hold_vote(self, at, TFE_BEGINS_NOTHING);
  }
  // Another writer may go on with other hyperparameters, such as more epochs.
  int record = self->now.hparams;
  if (fresh->holds == TFE_HOLDS_OTHER_HPARAMS && !fresh->is_copy && record >= 0 &&
      (record >= self->from || !self->goes_on)) {
    begin_training(self, at, curve_of(self, self->spans[record].series));
  }
}

tfe_status tfe_find_trainings(span *spans, int count, int series_count) {
  size_t size = (size_t)series_count + 1;
  rule self = {.spans = spans,
               .curves = calloc(size, sizeof(curve)),
               .series = calloc(size, sizeof(int)),
               .upcoming = calloc(size, sizeof(int))};
  bool has_memory = self.curves != NULL && self.series != NULL && self.upcoming != NULL;
  for (int series = 0; has_memory && series < series_count; series++) {
    self.upcoming[series] = -1;
  }
  for (int at = 0; has_memory && at < count; at++) {
    if (at == self.to) {
      look_ahead(&self, at, count);
    }
    if (at == 0 || spans[at].home != spans[at - 1].home) {
      self.now.number = 0;
      begin_training(&self, at, NULL);
    }
    judge_span(&self, at);
    self.now.was_started |= spans[at].begins == TFE_BEGINS_START;
    place(&self, at);
    self.upcoming[spans[at].series] = spans[at].next;
  }
  free(self.curves);
  free(self.series);
  free(self.upcoming);
  return has_memory ? TFE_OK : TFE_NO_MEMORY;
}
