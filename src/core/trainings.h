// The rule that tells trainings apart, for all that nobody declared. It sees the spans of a home in
// the order of their writing, and knows a series only by its number. R/trainings.R has the words.
//
// The spans are placed one by one in the current training. Wherever another writer begins, or a
// curve goes back, each curve looks ahead to its next span and *votes*: it starts over, it repeats
// its later steps, it goes on, or it has nothing to say. If most start over, a new training begins.
// If any repeats later steps, the training was resumed. Otherwise the spans just join their curves.
//
// vignette("reading") states the same rule for users.
#ifndef TFE_TRAININGS_H
#define TFE_TRAININGS_H

#include "buffer.h"

// Two rising steps come about by chance wherever results arrive out of order.
enum { TFE_LEAST_RISING_STEPS = 3 };

// What begins with a span. R has these two lists in the same order.
typedef enum {
  TFE_BEGINS_NOTHING,
  TFE_BEGINS_WRITER,
  TFE_BEGINS_WORKER, // a writer that shares a trial, or is a fork, and so may take turns
  TFE_BEGINS_START,
  TFE_BEGINS_RESUME,
  TFE_BEGINS_CHECKPOINT
} tfe_beginning;

typedef enum {
  TFE_HOLDS_BOOKKEEPING,
  TFE_HOLDS_MEDIA,
  TFE_HOLDS_SCALARS,
  TFE_HOLDS_HPARAMS,
  TFE_HOLDS_OTHER_HPARAMS // which differ from those before
} tfe_contents;

typedef struct {
  int home, writer, series;
  tfe_beginning begins;
  tfe_contents holds;
  bool is_copy;                              // of one whole training, which needs no judging
  double first, second, last, steps, stride; // as in spans.h; `second` is NaN with one step
  double first_time, last_time;              // NaN where stamps give the order

  // The results. The first counts from 1 in each home, and the next two are infinite for none.
  int training;
  double overtaken_from, replaced_from;
  bool cycles; // its steps start over while its training goes on

  // For the rule's own use:
  int previous, next;  // spans of the same series, or -1
  int rise_end;        // the span at which that series next goes back
  double rising_steps; // its steps until then
} tfe_judged_span;

// The series are numbered from 0.
tfe_status tfe_find_trainings(tfe_judged_span *spans, int count, int series_count);

#endif
