#include "event.h"

#include <math.h>

#include "record.h"

enum {
  METADATA_PLUGIN_DATA = TFE_KEY(1, TFE_BYTES),
  METADATA_DISPLAY_NAME = TFE_KEY(2, TFE_BYTES),
  METADATA_DESCRIPTION = TFE_KEY(3, TFE_BYTES),
  METADATA_DATA_CLASS = TFE_KEY(4, TFE_VARINT),
  PLUGIN_NAME = TFE_KEY(1, TFE_BYTES),
  PLUGIN_CONTENT = TFE_KEY(2, TFE_BYTES),
  DATA_CLASS_SCALAR = 1,
  LONGEST_FRAMING = 256 // all the keys, lengths, numbers and stamps of one event
};

static size_t optional_size(tfe_slice bytes) {
  return bytes.size > 0 ? tfe_field_size(bytes.size) : 0;
}

static uint8_t *store_optional(uint8_t *at, uint8_t key, tfe_slice bytes) {
  return bytes.size > 0 ? tfe_store_field(at, key, bytes) : at;
}

// Adds a record and writes all but the `body_size` bytes that end it. Returns where those go.
static uint8_t *begin_event(tfe_buffer *out, tfe_moment moment, tfe_event_kind kind,
                            size_t body_size, size_t *event_size) {
  uint64_t step = (uint64_t)moment.step;
  *event_size = 9 + (step != 0 ? 1 + tfe_varint_size(step) : 0) + tfe_field_size(body_size);
  uint8_t *at = tfe_record_begin(out, *event_size);
  if (at == NULL) {
    return NULL;
  }
  *at++ = TFE_EVENT_WALL_TIME;
  at = tfe_store64(at, tfe_double_bits(moment.wall_time));
  if (step != 0) {
    at = tfe_store_head(at, TFE_EVENT_STEP, step);
  }
  return tfe_store_head(at, (uint8_t)kind, body_size);
}

tfe_status tfe_encode_event(tfe_buffer *out, tfe_moment moment, tfe_event_kind kind,
                            tfe_slice body) {
  if (body.size > TFE_MAX_RECORD_BYTES - LONGEST_FRAMING) {
    return TFE_TOO_LARGE;
  }
  size_t event_size = 0;
  uint8_t *at = begin_event(out, moment, kind, body.size, &event_size);
  if (at == NULL) {
    return TFE_NO_MEMORY;
  }
  tfe_record_seal(tfe_store_slice(at, body) - event_size, event_size);
  return TFE_OK;
}

bool tfe_summary_fits(const tfe_summary *summary) {
  const tfe_metadata *metadata = &summary->metadata;
  uint64_t size = (uint64_t)summary->tag.size + summary->payload.size + metadata->plugin.size +
                  metadata->content.size + metadata->display_name.size + metadata->description.size;
  return size <= TFE_MAX_RECORD_BYTES - LONGEST_FRAMING;
}

// Metadata goes on every value: it must open each file, and CRAN's reader needs it on all.
tfe_status tfe_encode_summary(tfe_buffer *out, tfe_moment moment, const tfe_summary *summary) {
  if (!tfe_summary_fits(summary)) {
    return TFE_TOO_LARGE;
  }
  const tfe_metadata *metadata = &summary->metadata;
  bool is_number = summary->payload.size == 0 && tfe_slice_is(metadata->plugin, TFE_SCALARS_PLUGIN);
  size_t labels_size = optional_size(metadata->display_name) + optional_size(metadata->description);
  // Without a data class, TensorBoard's Rust loader drops a scalar's labels.
  bool needs_class = is_number && labels_size > 0;
  float rounded = is_number ? (float)summary->number : 0;
  bool needs_exact = is_number && rounded != summary->number && !isnan(rounded);
  size_t number_size = 1 + sizeof(float) + (needs_exact ? TFE_EXACT_KEY_SIZE + sizeof(double) : 0);

  size_t plugin_size = optional_size(metadata->plugin) + optional_size(metadata->content);
  size_t metadata_size = tfe_field_size(plugin_size) + labels_size + (needs_class ? 2 : 0);
  size_t value_size = tfe_field_size(summary->tag.size) +
                      (is_number ? number_size : summary->payload.size) +
                      tfe_field_size(metadata_size);
  size_t event_size = 0;
  uint8_t *at =
      begin_event(out, moment, TFE_EVENT_SUMMARY, tfe_field_size(value_size), &event_size);
  if (at == NULL) {
    return TFE_NO_MEMORY;
  }

  at = tfe_store_head(at, TFE_SUMMARY_VALUE, value_size);
  at = tfe_store_field(at, TFE_VALUE_TAG, summary->tag);
  if (is_number) {
    *at++ = TFE_VALUE_NUMBER;
    at = tfe_store32(at, tfe_float_bits(rounded));
  }
  if (needs_exact) {
    at = tfe_store64(tfe_store_varint(at, TFE_VALUE_EXACT), tfe_double_bits(summary->number));
  }
  at = tfe_store_slice(at, summary->payload);
  at = tfe_store_head(at, TFE_VALUE_METADATA, metadata_size);
  at = tfe_store_head(at, METADATA_PLUGIN_DATA, plugin_size);
  at = store_optional(at, PLUGIN_NAME, metadata->plugin);
  at = store_optional(at, PLUGIN_CONTENT, metadata->content);
  at = store_optional(at, METADATA_DISPLAY_NAME, metadata->display_name);
  at = store_optional(at, METADATA_DESCRIPTION, metadata->description);
  if (needs_class) {
    at = tfe_store_head(at, METADATA_DATA_CLASS, DATA_CLASS_SCALAR);
  }
  tfe_record_seal(at - event_size, event_size);
  return TFE_OK;
}

bool tfe_is_restart(const tfe_event *event) {
  enum { STATUS = TFE_KEY(1, TFE_VARINT), START = 1 };
  uint64_t status = 0;
  tfe_cursor cursor = tfe_cursor_over(event->body);
  for (tfe_field field; event->kind == TFE_EVENT_SESSION_LOG && tfe_next_field(&cursor, &field);) {
    status = field.key == STATUS ? field.number : status;
  }
  return status == START;
}

static bool decode_plugin_data(tfe_slice message, tfe_metadata *metadata) {
  tfe_cursor cursor = tfe_cursor_over(message);
  for (tfe_field field; tfe_next_field(&cursor, &field);) {
    if (field.key == PLUGIN_NAME) {
      metadata->plugin = field.bytes;
    } else if (field.key == PLUGIN_CONTENT) {
      metadata->content = field.bytes;
    }
  }
  return !cursor.failed;
}

bool tfe_decode_metadata(tfe_slice stretch, tfe_metadata *metadata) {
  *metadata = (tfe_metadata){0};
  tfe_child_cursor cursor = tfe_cursor_into(stretch, TFE_VALUE_METADATA);
  for (tfe_field field; tfe_next_child_field(&cursor, &field);) {
    if (field.key == METADATA_DISPLAY_NAME) {
      metadata->display_name = field.bytes;
    } else if (field.key == METADATA_DESCRIPTION) {
      metadata->description = field.bytes;
    } else if (field.key == METADATA_PLUGIN_DATA && !decode_plugin_data(field.bytes, metadata)) {
      return false;
    }
  }
  return !tfe_child_failed(&cursor);
}

const char *tfe_implied_plugin(tfe_value_kind kind) {
  switch (kind) {
  case TFE_VALUE_NUMBER:
    return TFE_SCALARS_PLUGIN;
  case TFE_VALUE_IMAGE:
    return "images";
  case TFE_VALUE_HISTOGRAM:
    return "histograms";
  case TFE_VALUE_AUDIO:
    return "audio";
  default:
    return NULL;
  }
}

void tfe_copy_payload(tfe_buffer *out, const tfe_value *value) {
  tfe_cursor cursor = tfe_cursor_over(value->payload);
  for (tfe_field field; tfe_next_field(&cursor, &field);) {
    if (field.key == value->kind) {
      tfe_put_bytes(out, field.key, field.bytes);
    }
  }
}
