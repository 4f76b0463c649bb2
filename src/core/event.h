// Event, Value and SummaryMetadata: the messages of every record, coded by hand for speed.
//
// A *payload* is a Value message with only its content (an image, a tensor, ...) and no tag or
// metadata. It passes unchanged from a constructor to a file and back.
#ifndef TFE_EVENT_H
#define TFE_EVENT_H

#include "stamp.h"

// What an Event holds. Each constant is the key of its field.
typedef enum {
  TFE_EVENT_EMPTY = 0,
  TFE_EVENT_FILE_VERSION = TFE_KEY(3, TFE_BYTES),
  TFE_EVENT_GRAPH = TFE_KEY(4, TFE_BYTES),
  TFE_EVENT_SUMMARY = TFE_KEY(5, TFE_BYTES),
  TFE_EVENT_LOG_MESSAGE = TFE_KEY(6, TFE_BYTES),
  TFE_EVENT_SESSION_LOG = TFE_KEY(7, TFE_BYTES),
  TFE_EVENT_RUN_METADATA = TFE_KEY(8, TFE_BYTES),
  TFE_EVENT_META_GRAPH = TFE_KEY(9, TFE_BYTES)
} tfe_event_kind;

// What a Value holds, likewise.
typedef enum {
  TFE_VALUE_EMPTY = 0,
  TFE_VALUE_NUMBER = TFE_KEY(2, TFE_FIXED32),
  TFE_VALUE_OBSOLETE = TFE_KEY(3, TFE_BYTES),
  TFE_VALUE_IMAGE = TFE_KEY(4, TFE_BYTES),
  TFE_VALUE_HISTOGRAM = TFE_KEY(5, TFE_BYTES),
  TFE_VALUE_AUDIO = TFE_KEY(6, TFE_BYTES),
  TFE_VALUE_TENSOR = TFE_KEY(8, TFE_BYTES)
} tfe_value_kind;

enum {
  TFE_EVENT_WALL_TIME = TFE_KEY(1, TFE_FIXED64),
  TFE_EVENT_STEP = TFE_KEY(2, TFE_VARINT),
  TFE_SUMMARY_VALUE = TFE_KEY(1, TFE_BYTES),
  TFE_VALUE_TAG = TFE_KEY(1, TFE_BYTES),
  TFE_VALUE_METADATA = TFE_KEY(9, TFE_BYTES),
  // This package's own: a scalar's double, where its float is not that. Other readers skip it.
  TFE_VALUE_EXACT = TFE_KEY(2047, TFE_FIXED64),
  TFE_EXACT_KEY_SIZE = 2
};

#define TFE_FILE_VERSION "brain.Event:2"
#define TFE_SCALARS_PLUGIN "scalars"
#define TFE_TEXT_PLUGIN "text"
#define TFE_HPARAMS_PLUGIN "hparams"

typedef struct {
  int64_t step;
  double wall_time;
} tfe_moment;

typedef struct {
  tfe_slice plugin, content, display_name, description;
} tfe_metadata;

// One value to write. It is `number` if the plugin is "scalars" and there is no payload.
typedef struct {
  tfe_slice tag;
  tfe_metadata metadata;
  double number;
  tfe_slice payload;
} tfe_summary;

// Each appends one framed record. A record over the limit is refused.
tfe_status tfe_encode_summary(tfe_buffer *out, tfe_moment moment, const tfe_summary *summary);
tfe_status tfe_encode_event(tfe_buffer *out, tfe_moment moment, tfe_event_kind kind,
                            tfe_slice body);

bool tfe_summary_fits(const tfe_summary *summary);

// Decoded messages borrow from their input. Where a sub-message may come in pieces, they keep the
// stretch of the parent that spans all of them, for tfe_cursor_into().

typedef struct {
  tfe_moment moment;
  tfe_event_kind kind;
  tfe_slice body; // for a summary, the stretch of the Event
  tfe_slice stamp;
} tfe_event;

typedef struct {
  tfe_slice tag;
  tfe_value_kind kind;
  const uint8_t *number, *exact; // where its float is, and its double or NULL
  tfe_slice metadata, payload;   // stretches of the Value
} tfe_value;

// Makes `stretch` end at `end`, and start at `start` if it was empty.
static inline void tfe_stretch(tfe_slice *stretch, const uint8_t *start, const uint8_t *end) {
  if (stretch->size == 0) {
    stretch->data = start;
  }
  stretch->size = (size_t)(end - stretch->data);
}

TFE_HOT bool tfe_decode_event(tfe_slice message, tfe_event *event) {
  *event = (tfe_event){.kind = TFE_EVENT_EMPTY};
  tfe_cursor cursor = tfe_cursor_over(message);
  tfe_field field;
  for (const uint8_t *start = cursor.at; tfe_next_field(&cursor, &field); start = cursor.at) {
    if (field.key == TFE_EVENT_WALL_TIME) {
      event->moment.wall_time = tfe_bits_double(field.number);
    } else if (field.key == TFE_EVENT_STEP) {
      event->moment.step = (int64_t)field.number;
    } else if (field.key == TFE_EVENT_SUMMARY) {
      if (event->kind != TFE_EVENT_SUMMARY) {
        event->body.size = 0;
      }
      event->kind = TFE_EVENT_SUMMARY;
      tfe_stretch(&event->body, start, cursor.at);
    } else if (field.key == TFE_EVENT_STAMP) {
      event->stamp = field.bytes;
    } else if ((field.key & 7) == TFE_BYTES && field.key >= TFE_EVENT_FILE_VERSION &&
               field.key <= TFE_EVENT_META_GRAPH) {
      event->kind = (tfe_event_kind)field.key;
      event->body = field.bytes;
    }
  }
  return !cursor.failed;
}

// Most events are a time, a step and a summary of one short value, in that order. For those, this
// gives what tfe_decode_event() would, and that Value, in a third of the time.
TFE_HOT bool tfe_decode_usual_event(tfe_slice message, tfe_moment *moment, tfe_slice *value) {
  enum { TIME_SIZE = 9, HEADS_SIZE = 4, LONGEST = 0x7F };
  if (message.size < TIME_SIZE + HEADS_SIZE || message.data[0] != TFE_EVENT_WALL_TIME) {
    return false;
  }
  tfe_cursor rest = {message.data + TIME_SIZE, message.size - TIME_SIZE, false};
  uint64_t step = 0;
  if (rest.at[0] == TFE_EVENT_STEP) {
    tfe_cursor_skip(&rest, 1);
    tfe_read_varint(&rest, &step);
  }
  if (rest.left < HEADS_SIZE || rest.left > LONGEST || rest.at[0] != TFE_EVENT_SUMMARY ||
      rest.at[1] != rest.left - 2 || rest.at[2] != TFE_SUMMARY_VALUE ||
      rest.at[3] != rest.left - HEADS_SIZE) {
    return false;
  }
  moment->wall_time = tfe_bits_double(tfe_load64(message.data + 1));
  moment->step = (int64_t)step;
  *value = (tfe_slice){rest.at + HEADS_SIZE, rest.left - HEADS_SIZE};
  return true;
}

TFE_HOT bool tfe_decode_value(tfe_slice message, tfe_value *value) {
  *value = (tfe_value){.kind = TFE_VALUE_EMPTY};
  tfe_cursor cursor = tfe_cursor_over(message);
  tfe_field field;
  for (const uint8_t *start = cursor.at; tfe_next_field(&cursor, &field); start = cursor.at) {
    if (field.key == TFE_VALUE_TAG) {
      value->tag = field.bytes;
    } else if (field.key == TFE_VALUE_METADATA) {
      tfe_stretch(&value->metadata, start, cursor.at);
    } else if (field.key == TFE_VALUE_NUMBER) {
      value->kind = TFE_VALUE_NUMBER;
      value->number = field.bytes.data;
    } else if (field.key == TFE_VALUE_EXACT) {
      value->exact = field.bytes.data;
    } else if (field.key == TFE_VALUE_TENSOR || field.key == TFE_VALUE_IMAGE ||
               field.key == TFE_VALUE_HISTOGRAM || field.key == TFE_VALUE_AUDIO ||
               field.key == TFE_VALUE_OBSOLETE) {
      if (value->kind != field.key) {
        value->payload.size = 0;
      }
      value->kind = (tfe_value_kind)field.key;
      tfe_stretch(&value->payload, start, cursor.at);
    }
  }
  return !cursor.failed;
}

// A program that does not know the double may have changed the float and passed the double on.
static inline double tfe_load_scalar(const uint8_t *number, const uint8_t *exact) {
  uint32_t bits = tfe_load32(number);
  double precise = exact == NULL ? 0 : tfe_bits_double(tfe_load64(exact));
  return exact != NULL && tfe_float_bits((float)precise) == bits ? precise : tfe_bits_float(bits);
}

// Whether it is a SessionLog that says START, which voids the run's points from its step on.
bool tfe_is_restart(const tfe_event *event);

bool tfe_decode_metadata(tfe_slice stretch, tfe_metadata *metadata);

// The plugin of an old-style value, whatever its metadata says. NULL for a tensor.
const char *tfe_implied_plugin(tfe_value_kind kind);

// Appends the value's payload, less any other fields that lie between its pieces.
void tfe_copy_payload(tfe_buffer *out, const tfe_value *value);

#endif
