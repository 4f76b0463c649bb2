// The shape of a file's steps, in little memory: all that it takes to tell trainings apart.
//
// A *climb* is values of one tag and kind, in one file, whose steps never go back. Wherever a
// training may end, all the climbs that are open end too: before a step that goes back, and around
// a hyperparameter record or the mark of a restart, each of which is a climb of its own.
#ifndef TFE_CLIMBS_H
#define TFE_CLIMBS_H

#include "catalog.h"

enum { TFE_KNOWN_AT_EACH_END = 8, TFE_KNOWN_STEPS = 2 * TFE_KNOWN_AT_EACH_END };

// Where a value is: the start and end of its record, and its number among the record's values.
typedef struct {
  uint64_t offset, end;
  uint32_t file, index;
} tfe_place;

typedef struct {
  uint32_t tag, metadata; // TFE_NO_ID for a mark
  uint64_t values, steps; // the second counts each step once
  int64_t first, last;
  uint64_t stride; // between all its steps; 0 if it has one, or they are uneven
  double first_time, last_time;
  tfe_place place;                // that of its first value, with the end of its last
  uint32_t echoes;                // how many climbs of the tag just before it had its only step
  int64_t known[TFE_KNOWN_STEPS]; // the first and the last few steps, in no order
} tfe_climb;

// Start from all zero.
typedef struct {
  tfe_buffer all;
  size_t first_open;
  uint32_t turns; // how often a step of this file has gone back
  // Rising times at which all climbs end too, for where a training ended in another file.
  const double *cuts;
  size_t cut_count;
} tfe_climbs;

static inline tfe_climb *tfe_climb_at(const tfe_climbs *climbs, size_t id) {
  return TFE_ITEMS(tfe_climb, climbs->all) + id;
}

static inline void tfe_climbs_end(tfe_climbs *climbs) {
  climbs->first_open = TFE_COUNT(tfe_climb, climbs->all);
}

// Set the cuts first. `memory` is empty, or what tfe_climbs_remember() gave when this file was last
// read. The climbs that were open then are added again.
tfe_status tfe_climbs_start_file(tfe_climbs *climbs, tfe_catalog *catalog, uint32_t file,
                                 tfe_slice memory);
tfe_status tfe_climbs_remember(const tfe_climbs *climbs, const tfe_catalog *catalog,
                               tfe_buffer *memory);

// Each returns the id of the value's climb, or TFE_NO_ID if there is no memory.
uint32_t tfe_climbs_add_mark(tfe_climbs *climbs, tfe_moment moment, tfe_place place);
uint32_t tfe_climbs_add_any(tfe_climbs *climbs, tfe_catalog *catalog, uint32_t tag,
                            uint32_t metadata, tfe_moment moment, tfe_place place);

TFE_HOT void tfe_climb_extend(tfe_climb *climb, tfe_moment moment, uint64_t end) {
  uint64_t gap = (uint64_t)moment.step - (uint64_t)climb->last, count = climb->steps;
  if (gap > 0) {
    climb->stride = count == 1 || gap == climb->stride ? gap : 0;
    climb->known[count < TFE_KNOWN_AT_EACH_END
                     ? count
                     : TFE_KNOWN_AT_EACH_END + count % TFE_KNOWN_AT_EACH_END] = moment.step;
    climb->steps++;
  }
  climb->values++;
  climb->last = moment.step;
  climb->last_time = moment.wall_time;
  climb->place.end = end;
}

// The same, and quick for the usual value, which is one more step of an open climb.
TFE_HOT uint32_t tfe_climbs_add(tfe_climbs *climbs, tfe_catalog *catalog, uint32_t tag,
                                uint32_t metadata, tfe_moment moment, tfe_place place) {
  size_t after = tfe_catalog_tag(catalog, tag)->climbs_to_last;
  if (after > climbs->first_open && climbs->cut_count == 0) {
    tfe_climb *climb = tfe_climb_at(climbs, after - 1);
    if (climb->metadata == metadata && moment.step > climb->last) {
      tfe_climb_extend(climb, moment, place.end);
      return (uint32_t)(after - 1);
    }
  }
  return tfe_climbs_add_any(climbs, catalog, tag, metadata, moment, place);
}

#endif
