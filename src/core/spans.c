#include "spans.h"

enum {
  MEMORY_FILE = TFE_KEY(1, TFE_BYTES),
  MEMORY_TAG = TFE_KEY(2, TFE_BYTES),
  MEMORY_METADATA = TFE_KEY(3, TFE_BYTES),
  MEMORY_SPAN = TFE_KEY(4, TFE_BYTES)
};

static uint32_t append_span(tfe_spans *spans, const tfe_span *span) {
  size_t id = TFE_COUNT(tfe_span, spans->all);
  tfe_buffer_append(&spans->all, span, sizeof *span);
  return spans->all.failed || id >= INT32_MAX ? TFE_NO_ID : (uint32_t)id;
}

static uint32_t open_span(tfe_spans *spans, tfe_catalog *catalog, const tfe_span *span) {
  uint32_t id = append_span(spans, span);
  tfe_catalog_tag(catalog, span->tag)->spans_to_last = id == TFE_NO_ID ? 0 : (size_t)id + 1;
  return id;
}

static tfe_span new_span(const tfe_spans *spans, uint32_t tag, uint32_t metadata, tfe_moment moment,
                         tfe_place place) {
  return (tfe_span){.tag = tag,
                    .metadata = metadata,
                    .values = 1,
                    .steps = 1,
                    .first = moment.step,
                    .last = moment.step,
                    .first_time = moment.wall_time,
                    .last_time = moment.wall_time,
                    .place = place,
                    .is_leading = true,
                    .stamp = spans->file.stamp};
}

static uint32_t add_alone(tfe_spans *spans, tfe_span span) {
  uint32_t id = append_span(spans, &span);
  tfe_spans_end(spans);
  return id;
}

uint32_t tfe_spans_add_mark(tfe_spans *spans, tfe_moment moment, tfe_place place) {
  return add_alone(spans, new_span(spans, TFE_NO_ID, TFE_NO_ID, moment, place));
}

static bool is_same_kind(const tfe_catalog *catalog, uint32_t left, uint32_t right) {
  return left == right || tfe_slice_equal(tfe_catalog_metadata(catalog, left).plugin,
                                          tfe_catalog_metadata(catalog, right).plugin);
}

uint32_t tfe_spans_add_any(tfe_spans *spans, tfe_catalog *catalog, uint32_t tag, uint32_t metadata,
                           tfe_moment moment, tfe_place place) {
  tfe_span fresh = new_span(spans, tag, metadata, moment, place);
  if (tfe_catalog_traits(catalog, metadata).is_record) {
    return add_alone(spans, fresh);
  }
  size_t after = tfe_catalog_tag(catalog, tag)->spans_to_last;
  tfe_span *span = after > 0 ? tfe_span_at(spans, after - 1) : NULL;
  if (span == NULL || span->place.file != place.file ||
      !is_same_kind(catalog, span->metadata, metadata)) {
    return open_span(spans, catalog, &fresh);
  }
  bool is_open = after > spans->first_open;
  if (moment.step < span->last) {
    spans->file.has_gone_back = true;
    if (is_open) {
      tfe_spans_end(spans);
    }
    return open_span(spans, catalog, &fresh);
  }
  if (!is_open) {
    return open_span(spans, catalog, &fresh);
  }
  // A training may also begin where a value comes again at its one step, or falling steps rise.
  bool may_be_last = span->is_leading && span->values == 1;
  if (may_be_last && (moment.step == span->last || spans->file.has_gone_back)) {
    fresh.is_leading = false;
    return open_span(spans, catalog, &fresh);
  }
  tfe_span_extend(span, moment, place);
  return (uint32_t)(after - 1);
}

tfe_status tfe_spans_remember(const tfe_spans *spans, const tfe_catalog *catalog,
                              tfe_buffer *memory) {
  tfe_put_bytes(memory, MEMORY_FILE,
                (tfe_slice){(const uint8_t *)&spans->file, sizeof spans->file});
  for (size_t id = spans->first_open; id < TFE_COUNT(tfe_span, spans->all); id++) {
    const tfe_span *span = tfe_span_at(spans, id);
    tfe_put_bytes(memory, MEMORY_TAG, tfe_map_key(&catalog->tags, span->tag));
    tfe_put_bytes(memory, MEMORY_METADATA, tfe_map_key(&catalog->metadata, span->metadata));
    tfe_put_bytes(memory, MEMORY_SPAN, (tfe_slice){(const uint8_t *)span, sizeof *span});
  }
  return tfe_buffer_status(memory);
}

static bool next_struct(tfe_cursor *cursor, void *out, size_t size) {
  tfe_field field;
  if (!tfe_next_field(cursor, &field) || field.bytes.size != size) {
    return false;
  }
  memcpy(out, field.bytes.data, size);
  return true;
}

tfe_status tfe_spans_start_file(tfe_spans *spans, tfe_catalog *catalog, uint32_t file,
                                tfe_slice memory) {
  tfe_spans_end(spans);
  spans->file = (tfe_file_state){0};
  tfe_cursor cursor = tfe_cursor_over(memory);
  next_struct(&cursor, &spans->file, sizeof spans->file);
  tfe_field name, key;
  for (tfe_span span; tfe_next_field(&cursor, &name) && tfe_next_field(&cursor, &key) &&
                      next_struct(&cursor, &span, sizeof span);) {
    span.place.file = file;
    TFE_TRY(tfe_catalog_recall(catalog, name.bytes, key.bytes, &span.tag, &span.metadata));
    if (open_span(spans, catalog, &span) == TFE_NO_ID) {
      return TFE_NO_MEMORY;
    }
  }
  return TFE_OK;
}
