// Copies the records of one run, less some values, and with some tags renamed. All else, including
// what it does not understand, stays as it is to the byte, but for the stamps that say it is a
// copy.
#ifndef TFE_COPIER_H
#define TFE_COPIER_H

#include "event.h"
#include "map.h"
#include "sieve.h"

typedef struct {
  bool is_wanted;
  bool is_series; // if not, it is never thinned
  tfe_slice name; // in the copy; empty to leave it
} tfe_tag_plan;

// One of the spans (see spans.h) that a copy takes from a file.
typedef struct {
  uint64_t offset, end;
  uint32_t index;
  double from, until;   // only these steps are of this run, the first included
  double replaced_from; // its steps from here on are left out
  tfe_slice metadata;   // as its first value has or inherits it
} tfe_share;

typedef enum { TFE_KEPT, TFE_REPLACED, TFE_THINNED, TFE_FATES } tfe_fate;

// Set the fields before `pass` after tfe_copier_init().
typedef struct {
  // Asked once about each tag, or NULL to keep all as it is. It need not return: the copier owns
  // all that it holds.
  tfe_tag_plan (*plan)(void *context, tfe_slice tag, int64_t first_step);
  // Gives the Value to copy for one whose tag is no series, or nothing. NULL keeps them all. It
  // need not return either.
  tfe_slice (*edit)(void *context, tfe_slice tag, int64_t step, tfe_slice value);
  void *context;
  bool drops_graphs;
  bool drops_details; // log messages, profiles, and the paths of checkpoints
  bool drops_marks;   // of restarts
  size_t most_points;

  tfe_pass pass;
  const tfe_share *shares; // those of this file that have yet to begin
  size_t share_count;
  bool takes_all;
  tfe_stamp stamp;
  bool owes_stamp; // to the next record that is copied
  uint32_t file;   // counts the files that were started
  tfe_map tags, series;
  tfe_buffer event;
  uint64_t fates[TFE_FATES], unwanted; // how many values had each fate
  uint64_t kept_records;               // other than version records
  bool joins_tags;                     // two tags have one name in the copy
} tfe_copier;

void tfe_copier_init(tfe_copier *copier);
void tfe_copier_free(tfe_copier *copier);

// Moves to the next pass that is needed. In each, show it all the records of the run, in order.
// False once the last is over.
bool tfe_copier_next_pass(tfe_copier *copier, bool is_first);

// Takes just these shares of the records that follow, in their order, or with NULL all values. The
// stamp holds until the file has another, and gives that one its id and depth too. Unless it
// `is_copy`, none is added.
void tfe_copier_start_file(tfe_copier *copier, const tfe_share *shares, size_t count,
                           tfe_stamp stamp);

// In the last pass, appends what is left of the record to `out`, framed.
tfe_status tfe_copier_add(tfe_copier *copier, tfe_slice record, uint64_t offset, tfe_buffer *out);

#endif
