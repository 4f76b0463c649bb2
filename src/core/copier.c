#include "copier.h"

#include <math.h>

#include "record.h"
#include "tensor.h"

typedef struct {
  uint32_t series; // TFE_NO_ID if the tag is not wanted
  bool is_renamed;
  uint32_t file; // in which its last share began
  const tfe_share *share;
} tag_state;

typedef struct {
  bool is_series, is_scalar, has_started;
  size_t plugin; // a hash of that of its first value
  tfe_sieve sieve;
  tfe_buffer metadata; // of the first value that has any, which may be the only one
} series_state;

static series_state *series_at(const tfe_copier *copier, uint32_t id) {
  return tfe_map_value(&copier->series, id);
}

void tfe_copier_init(tfe_copier *copier) {
  *copier = (tfe_copier){.most_points = SIZE_MAX,
                         .tags = {.value_size = sizeof(tag_state)},
                         .series = {.value_size = sizeof(series_state)}};
}

void tfe_copier_free(tfe_copier *copier) {
  for (uint32_t id = 0; id < copier->series.count; id++) {
    tfe_buffer_free(&series_at(copier, id)->sieve.kept);
    tfe_buffer_free(&series_at(copier, id)->metadata);
  }
  tfe_map_free(&copier->tags);
  tfe_map_free(&copier->series);
  tfe_buffer_free(&copier->event);
}

bool tfe_copier_next_pass(tfe_copier *copier, bool is_first) {
  bool may_thin = false;
  for (uint32_t id = 0; id < copier->series.count; id++) {
    may_thin |= series_at(copier, id)->sieve.total > copier->most_points;
    tfe_sieve_rewind(&series_at(copier, id)->sieve);
  }
  if (is_first) {
    copier->pass = copier->most_points < SIZE_MAX ? TFE_PASS_COUNT : TFE_PASS_COPY;
  } else if (copier->pass == TFE_PASS_COPY) {
    return false;
  } else {
    copier->pass = may_thin ? (tfe_pass)(copier->pass + 1) : TFE_PASS_COPY;
  }
  return true;
}

void tfe_copier_start_file(tfe_copier *copier, const tfe_share *shares, size_t count,
                           tfe_stamp stamp) {
  copier->stamp = stamp;
  copier->owes_stamp = true;
  copier->shares = shares;
  copier->share_count = count;
  copier->takes_all = shares == NULL;
  copier->file++;
}

// Empty if the value leaves it to an earlier one.
static tfe_slice plugin_of(const tfe_value *value) {
  const char *implied = tfe_implied_plugin(value->kind);
  tfe_metadata metadata;
  if (implied != NULL) {
    return tfe_slice_of(implied);
  }
  return tfe_decode_metadata(value->metadata, &metadata) ? metadata.plugin : (tfe_slice){0};
}

static tfe_status start_series(tfe_copier *copier, tfe_tag_plan plan, const tfe_value *value,
                               uint32_t *id) {
  tfe_slice name = plan.name.size > 0 ? plan.name : value->tag;
  bool is_new;
  if ((*id = tfe_map_intern(&copier->series, name, &is_new)) == TFE_NO_ID) {
    return TFE_NO_MEMORY;
  }
  if (!is_new) {
    copier->joins_tags = true;
    return TFE_OK;
  }
  tfe_slice plugin = plugin_of(value);
  *series_at(copier, *id) = (series_state){.is_series = plan.is_series,
                                           .is_scalar = tfe_slice_is(plugin, TFE_SCALARS_PLUGIN),
                                           .plugin = tfe_hash(plugin),
                                           .sieve = {.most = copier->most_points}};
  return TFE_OK;
}

static tfe_status find_tag(tfe_copier *copier, int64_t step, const tfe_value *value,
                           tag_state **found) {
  bool is_new;
  uint32_t id = tfe_map_intern(&copier->tags, value->tag, &is_new);
  if (id == TFE_NO_ID) {
    return TFE_NO_MEMORY;
  }
  tag_state *tag = *found = tfe_map_value(&copier->tags, id);
  if (!is_new) {
    return TFE_OK;
  }
  tfe_tag_plan plan = copier->plan(copier->context, value->tag, step);
  *tag = (tag_state){.series = TFE_NO_ID, .is_renamed = plan.name.size > 0};
  return plan.is_wanted ? start_series(copier, plan, value, &tag->series) : TFE_OK;
}

// The share that begins with the value at this place, or NULL.
static const tfe_share *begin_share(tfe_copier *copier, uint64_t offset, uint32_t index) {
  if (copier->share_count == 0 || copier->shares->offset > offset ||
      (copier->shares->offset == offset && copier->shares->index > index)) {
    return NULL;
  }
  copier->share_count--;
  return copier->shares++;
}

static bool is_in_share(const tfe_copier *copier, tfe_slice name, uint64_t offset) {
  uint32_t id = tfe_map_find(&copier->tags, name);
  const tag_state *tag = id == TFE_NO_ID ? NULL : tfe_map_value(&copier->tags, id);
  return tag != NULL && tag->file == copier->file && offset < tag->share->end;
}

static bool is_of_other_kind(const series_state *series, const tfe_value *value) {
  if (value->kind == TFE_VALUE_NUMBER) {
    return !series->is_scalar;
  }
  tfe_slice plugin = plugin_of(value);
  return plugin.size > 0 && tfe_hash(plugin) != series->plugin;
}

// A second kind of value under one tag is kept whole.
static bool passes_sieve(tfe_pass pass, series_state *series, int64_t step,
                         const tfe_value *value) {
  if (!series->is_series || is_of_other_kind(series, value)) {
    return true;
  }
  double number = (double)NAN;
  if (value->kind == TFE_VALUE_NUMBER) {
    number = tfe_load_scalar(value->number, value->exact);
  } else if (series->is_scalar && pass != TFE_PASS_COPY) {
    tfe_tensor_scalar(value->payload, &number);
  }
  return tfe_sieve_add(&series->sieve, pass, step, series->is_scalar ? &number : NULL);
}

// Appends the fields of a message that have the key, or with `are_others` those that do not.
static void append_fields(tfe_buffer *out, tfe_slice message, uint32_t key, bool are_others) {
  tfe_cursor cursor = tfe_cursor_over(message);
  tfe_field field;
  for (const uint8_t *start = cursor.at; tfe_next_field(&cursor, &field); start = cursor.at) {
    if ((field.key == key) != are_others) {
      tfe_buffer_append(out, start, (size_t)(cursor.at - start));
    }
  }
}

static void append_first_metadata(series_state *series, const tfe_value *value) {
  if (!series->has_started && series->metadata.size == 0) {
    append_fields(&series->metadata, value->metadata, TFE_VALUE_METADATA, false);
  }
}

// Appends what is left of a Value to the event. Sets `is_changed` unless that is just what it was.
static tfe_status copy_value(tfe_copier *copier, int64_t step, tfe_slice message, uint64_t offset,
                             uint32_t index, bool *is_changed) {
  bool is_copying = copier->pass == TFE_PASS_COPY;
  tfe_buffer *out = &copier->event;
  tfe_value value;
  if (!tfe_decode_value(message, &value)) {
    tfe_put_bytes(out, TFE_SUMMARY_VALUE, message);
    return TFE_OK;
  }
  const tfe_share *share = begin_share(copier, offset, index);
  if (!copier->takes_all && share == NULL && !is_in_share(copier, value.tag, offset)) {
    *is_changed = true;
    return TFE_OK;
  }
  // The value that had the metadata may be in another training, or be left out.
  bool lacks_metadata = value.metadata.size == 0;
  value.metadata = lacks_metadata && share != NULL ? share->metadata : value.metadata;
  tag_state *tag = NULL;
  TFE_TRY(find_tag(copier, step, &value, &tag));
  if (share != NULL) {
    tag->share = share;
    tag->file = copier->file;
  }
  if (tag->series == TFE_NO_ID) {
    copier->unwanted += is_copying;
    *is_changed = true;
    return TFE_OK;
  }
  series_state *series = series_at(copier, tag->series);
  if (!copier->takes_all &&
      ((double)step < tag->share->from || (double)step >= tag->share->until)) {
    append_first_metadata(series, &value);
    *is_changed = true;
    return tfe_buffer_status(&series->metadata);
  }
  bool is_replaced = !copier->takes_all && (double)step >= tag->share->replaced_from;
  tfe_fate fate = is_replaced                                        ? TFE_REPLACED
                  : passes_sieve(copier->pass, series, step, &value) ? TFE_KEPT
                                                                     : TFE_THINNED;
  if (!is_copying) {
    return tfe_buffer_status(&series->sieve.kept);
  }
  copier->fates[fate]++;
  if (!series->is_series && fate == TFE_KEPT && copier->edit != NULL) {
    tfe_slice edited = copier->edit(copier->context, value.tag, step, message);
    *is_changed |= !tfe_slice_equal(edited, message);
    if (edited.size == 0) {
      copier->unwanted++;
      return TFE_OK;
    }
    message = edited;
  }
  append_first_metadata(series, &value);
  TFE_TRY(tfe_buffer_status(&series->metadata));
  if (fate != TFE_KEPT) {
    *is_changed = true;
    return TFE_OK;
  }

  size_t start = out->size;
  if (tag->is_renamed) {
    tfe_put_bytes(out, TFE_VALUE_TAG, tfe_map_key(&copier->series, tag->series));
    append_fields(out, message, TFE_VALUE_TAG, true);
  } else {
    tfe_buffer_append(out, message.data, message.size);
  }
  bool inherits = !series->has_started && lacks_metadata && series->metadata.size > 0;
  if (inherits) {
    tfe_buffer_append(out, series->metadata.data, series->metadata.size);
  }
  tfe_wrap_field(out, TFE_SUMMARY_VALUE, start);
  series->has_started = true;
  *is_changed |= tag->is_renamed || inherits;
  return TFE_OK;
}

// Makes `record` what is left of a summary's, which may be nothing.
static tfe_status copy_summary(tfe_copier *copier, const tfe_event *event, uint64_t offset,
                               tfe_slice *record) {
  tfe_buffer *out = &copier->event;
  out->size = 0;
  append_fields(out, *record, TFE_EVENT_SUMMARY, true);
  size_t start = out->size;
  bool is_changed = false;
  uint32_t index = 0;
  tfe_child_cursor fields = tfe_cursor_into(event->body, TFE_EVENT_SUMMARY);
  for (tfe_field field; tfe_next_child_field(&fields, &field);) {
    if (field.key == TFE_SUMMARY_VALUE) {
      TFE_TRY(copy_value(copier, event->moment.step, field.bytes, offset, index++, &is_changed));
    }
  }
  if (is_changed && out->size == start) {
    *record = (tfe_slice){0};
  } else if (is_changed) {
    tfe_cursor pieces = tfe_cursor_over(event->body);
    for (tfe_field piece; tfe_next_field(&pieces, &piece);) {
      if (piece.key == TFE_EVENT_SUMMARY) {
        append_fields(out, piece.bytes, TFE_SUMMARY_VALUE, true);
      }
    }
    tfe_wrap_field(out, TFE_EVENT_SUMMARY, start);
    *record = tfe_buffer_slice(out);
  }
  return tfe_buffer_status(out);
}

static bool is_dropped(const tfe_copier *copier, const tfe_event *event) {
  switch (event->kind) {
  case TFE_EVENT_GRAPH:
  case TFE_EVENT_META_GRAPH:
    return copier->drops_graphs;
  case TFE_EVENT_SESSION_LOG:
    return tfe_is_restart(event) ? copier->drops_marks : copier->drops_details;
  case TFE_EVENT_LOG_MESSAGE:
  case TFE_EVENT_RUN_METADATA:
    return copier->drops_details;
  default:
    return false;
  }
}

tfe_status tfe_copier_add(tfe_copier *copier, tfe_slice record, uint64_t offset, tfe_buffer *out) {
  tfe_event event;
  bool is_understood = tfe_decode_event(record, &event);
  if (is_understood && event.stamp.size > 0) {
    tfe_stamp own = tfe_decode_stamp(event.stamp);
    copier->stamp.sitting = own.sitting;
    copier->stamp.order = own.order;
    copier->stamp.declared = own.declared;
    copier->owes_stamp = true;
  }
  if (is_understood && event.kind == TFE_EVENT_SUMMARY && copier->plan != NULL) {
    TFE_TRY(copy_summary(copier, &event, offset, &record));
    if (record.size == 0) {
      return TFE_OK;
    }
  }
  if (copier->pass != TFE_PASS_COPY || (is_understood && is_dropped(copier, &event))) {
    return TFE_OK;
  }
  size_t start = out->size;
  uint8_t *body = tfe_record_begin(out, record.size);
  if (body == NULL) {
    return TFE_NO_MEMORY;
  }
  tfe_store_slice(body, record);
  tfe_record_seal(body, record.size);
  copier->kept_records += !is_understood || event.kind != TFE_EVENT_FILE_VERSION;
  if (copier->stamp.is_copy && copier->owes_stamp && is_understood &&
      event.kind != TFE_EVENT_FILE_VERSION) {
    copier->owes_stamp = false;
    return tfe_stamp_record(out, start, &copier->stamp);
  }
  return TFE_OK;
}
