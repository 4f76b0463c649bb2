// The shape of a file's steps, in little memory: all that it takes to tell trainings apart.
//
// A *span* is values of one tag and kind, in one file, whose steps never go back. Wherever a
// training may end, all the spans that are open end too: at a stamp, before a step that goes back,
// and around a hyperparameter record or the mark of a resume, each of which is a span of its own.
#ifndef TFE_SPANS_H
#define TFE_SPANS_H

#include "catalog.h"
#include "stamp.h"

// Where a value is: the start and end of its record, and its number among the record's values.
typedef struct {
  uint64_t offset, end;
  uint32_t file, index;
} tfe_place;

typedef struct {
  uint32_t tag, metadata; // TFE_NO_ID for a mark
  uint64_t values, steps; // the second counts each step once
  int64_t first, second, last;
  uint64_t stride; // between all its steps; 0 if it has one, or they are uneven
  double first_time, last_time;
  tfe_place place; // that of its first value, with the end of its last
  bool is_leading; // the first of its tag since all spans ended
  tfe_stamp stamp;
} tfe_span;

// What holds at some point of a file.
typedef struct {
  tfe_stamp stamp;
  bool has_gone_back;
} tfe_file_state;

// Start from all zero.
typedef struct {
  tfe_buffer all;
  size_t first_open;
  tfe_file_state file;
} tfe_spans;

static inline tfe_span *tfe_span_at(const tfe_spans *spans, size_t id) {
  return TFE_ITEMS(tfe_span, spans->all) + id;
}

static inline void tfe_spans_end(tfe_spans *spans) {
  spans->first_open = TFE_COUNT(tfe_span, spans->all);
}

// `memory` is empty, or what tfe_spans_remember() gave when this file was last read. The spans that
// were open then are added again.
tfe_status tfe_spans_start_file(tfe_spans *spans, tfe_catalog *catalog, uint32_t file,
                                tfe_slice memory);
tfe_status tfe_spans_remember(const tfe_spans *spans, const tfe_catalog *catalog,
                              tfe_buffer *memory);

// Each returns the id of the value's span, or TFE_NO_ID if there is no memory.
uint32_t tfe_spans_add_mark(tfe_spans *spans, tfe_moment moment, tfe_place place);
uint32_t tfe_spans_add_any(tfe_spans *spans, tfe_catalog *catalog, uint32_t tag, uint32_t metadata,
                           tfe_moment moment, tfe_place place);

// Adds a value to an open span. Its step is not before the span's last.
TFE_HOT void tfe_span_extend(tfe_span *span, tfe_moment moment, tfe_place place) {
  uint64_t gap = (uint64_t)moment.step - (uint64_t)span->last;
  if (gap > 0) {
    if (span->steps == 1) {
      span->second = moment.step;
      span->stride = gap;
    }
    span->stride = gap == span->stride ? gap : 0;
    span->steps++;
  }
  span->values++;
  span->last = moment.step;
  span->last_time = moment.wall_time;
  span->place.end = place.end;
}

// As tfe_spans_add_any(), and quick for the usual value, which is one more step of an open span.
TFE_HOT uint32_t tfe_spans_add(tfe_spans *spans, tfe_catalog *catalog, uint32_t tag,
                               uint32_t metadata, tfe_moment moment, tfe_place place) {
  size_t after = tfe_catalog_tag(catalog, tag)->spans_to_last;
  if (after > spans->first_open) {
    tfe_span *span = tfe_span_at(spans, after - 1);
    if (span->metadata == metadata && span->steps > 1 && moment.step > span->last) {
      tfe_span_extend(span, moment, place);
      return (uint32_t)(after - 1);
    }
  }
  return tfe_spans_add_any(spans, catalog, tag, metadata, moment, place);
}

#endif
