#include "reader.h"

#include <math.h>

#include "tensor.h"
#include "utf8.h"

enum { PAUSE_BYTES = 4 * 1024 * 1024 };

void tfe_reader_init(tfe_reader *reader, tfe_read_mode mode) {
  *reader = (tfe_reader){.mode = mode, .most_rows = SIZE_MAX, .scanner = {.file = TFE_NO_FILE}};
  tfe_catalog_init(&reader->catalog);
}

void tfe_reader_free(tfe_reader *reader) {
  tfe_scanner_free(&reader->scanner);
  for (size_t i = 0; i < TFE_COUNT(tfe_attachment, reader->attachments); i++) {
    tfe_buffer_free(&TFE_ITEMS(tfe_attachment, reader->attachments)[i].bytes);
  }
  tfe_buffer_free(&reader->attachments);
  for (size_t i = 0; i < TFE_COUNT(tfe_buffer, reader->points); i++) {
    tfe_buffer_free(tfe_reader_points(reader, i));
  }
  tfe_buffer_free(&reader->points);
  tfe_buffer_free(&reader->rows);
  tfe_buffer_free(&reader->problems);
  tfe_buffer_free(&reader->spans.all);
  tfe_catalog_free(&reader->catalog);
}

static bool is_full(const tfe_reader *reader) {
  return TFE_COUNT(tfe_row, reader->rows) >= reader->most_rows;
}

static tfe_status report(tfe_reader *reader, tfe_problem_kind kind, uint32_t tag) {
  tfe_problem problem = {kind, reader->file, tag, reader->scanner.start, reader->scanner.error};
  tfe_buffer_append(&reader->problems, &problem, sizeof problem);
  return tfe_buffer_status(&reader->problems);
}

TFE_HOT tfe_status add_row(tfe_reader *reader, tfe_row row) {
  tfe_row *room = tfe_buffer_extend(&reader->rows, sizeof row);
  if (room == NULL) {
    return TFE_NO_MEMORY;
  }
  reader->has_large_steps |= row.moment.step < -INT32_MAX || row.moment.step > INT32_MAX;
  *room = row;
  return TFE_OK;
}

TFE_HOT tfe_place place_of(const tfe_reader *reader, uint32_t index) {
  return (tfe_place){reader->scanner.start, reader->scanner.offset, reader->file, index};
}

TFE_HOT bool is_wanted(const tfe_reader *reader, uint32_t tag, uint32_t metadata) {
  return tfe_catalog_tag(&reader->catalog, tag)->is_wanted &&
         tfe_catalog_traits(&reader->catalog, metadata).is_wanted;
}

// Returns where the rest of its numbers go, after its step and time, or NULL.
TFE_HOT double *add_point(tfe_reader *reader, tfe_row row, size_t width) {
  while (tfe_reader_points(reader, row.span) == NULL && !reader->points.failed) {
    tfe_buffer_append(&reader->points, &(tfe_buffer){0}, sizeof(tfe_buffer));
  }
  tfe_buffer *points = tfe_reader_points(reader, row.span);
  double *point = points == NULL ? NULL : tfe_buffer_extend(points, width * sizeof(double));
  if (point == NULL) {
    return NULL;
  }
  point[0] = (double)row.moment.step;
  point[1] = row.moment.wall_time;
  return point + 2;
}

// Adds the value to its span, and if it is wanted, to the rows or the points. `payload` is NULL for
// a value that has been decoded.
TFE_HOT tfe_status add_value(tfe_reader *reader, tfe_row row, uint32_t tag, uint32_t index,
                             const tfe_slice *payload) {
  row.span = tfe_spans_add(&reader->spans, &reader->catalog, tag, row.metadata, row.moment,
                           place_of(reader, index));
  if (row.span == TFE_NO_ID) {
    return TFE_NO_MEMORY;
  }
  if (!is_wanted(reader, tag, row.metadata)) {
    return TFE_OK;
  }
  if (reader->mode != TFE_READ_POINTS) {
    return add_row(reader, row);
  }
  bool is_scalar = tfe_catalog_traits(&reader->catalog, row.metadata).is_scalar;
  if (!is_scalar && payload == NULL) {
    return TFE_OK;
  }
  double *rest = add_point(reader, row, is_scalar ? TFE_SCALAR_WIDTH : TFE_PAYLOAD_WIDTH);
  if (rest == NULL) {
    return TFE_NO_MEMORY;
  }
  if (is_scalar) {
    rest[0] = isnan(row.number) ? (double)NAN : row.number; // so that none passes for R's NA
  } else {
    rest[0] = (double)reader->scanner.start;
    rest[1] = index;
    rest[2] = (double)payload->size;
    rest[3] = reader->file_id;
  }
  return TFE_OK;
}

// An empty attachment for the last row, or NULL.
static tfe_buffer *attach(tfe_reader *reader, uint32_t index, size_t size) {
  tfe_attachment *attachment = tfe_buffer_extend(&reader->attachments, sizeof *attachment);
  if (attachment == NULL) {
    return NULL;
  }
  *attachment = (tfe_attachment){.row = TFE_COUNT(tfe_row, reader->rows) - 1,
                                 .file = reader->file,
                                 .index = index,
                                 .offset = reader->scanner.start,
                                 .size = size};
  return &attachment->bytes;
}

// Looks for what is readable, but troubles TensorBoard.
static tfe_status inspect(tfe_reader *reader, uint32_t id, uint32_t metadata_id,
                          const tfe_value *value) {
  tfe_tag *tag = tfe_catalog_tag(&reader->catalog, id);
  tfe_metadata metadata = tfe_catalog_metadata(&reader->catalog, metadata_id);
  if (!tag->told_encoding) {
    bool labels_are_valid = tfe_utf8_is_valid(value->tag) && tfe_utf8_is_valid(metadata.plugin) &&
                            tfe_utf8_is_valid(metadata.display_name) &&
                            tfe_utf8_is_valid(metadata.description);
    bool is_text = tfe_slice_is(metadata.plugin, TFE_TEXT_PLUGIN);
    if (!labels_are_valid || (is_text && !tfe_tensor_text_is_valid(value->payload))) {
      tag->told_encoding = true;
      TFE_TRY(report(
          reader, labels_are_valid ? TFE_PROBLEM_TEXT_ENCODING : TFE_PROBLEM_LABEL_ENCODING, id));
    }
  }
  if (!tag->told_two_kinds && tag->first_metadata != TFE_NO_ID &&
      !tfe_slice_equal(metadata.plugin,
                       tfe_catalog_metadata(&reader->catalog, tag->first_metadata).plugin)) {
    tag->told_two_kinds = true;
    TFE_TRY(report(reader, TFE_PROBLEM_TWO_KINDS, id));
  }
  return TFE_OK;
}

static tfe_status read_new_value(tfe_reader *reader, tfe_moment moment, tfe_slice message,
                                 uint32_t index) {
  tfe_value value;
  if (!tfe_decode_value(message, &value)) {
    return TFE_MALFORMED;
  }
  tfe_row row = {moment, (double)NAN, TFE_NO_ID, TFE_NO_ID};
  uint32_t tag = tfe_catalog_tag_id(&reader->catalog, value.tag);
  if (tag == TFE_NO_ID) {
    return TFE_NO_MEMORY;
  }
  // Even if the tag is not wanted: a later read, which may want it, will not see this value.
  TFE_TRY(tfe_catalog_metadata_id(&reader->catalog, tag, &value, &row.metadata));
  if (reader->inspects) {
    TFE_TRY(inspect(reader, tag, row.metadata, &value));
  }
  if (value.kind == TFE_VALUE_NUMBER) {
    row.number = tfe_load_scalar(value.number, value.exact);
    tfe_rhythm_learn(&reader->rhythm, message, &value, tag, row.metadata);
    return add_value(reader, row, tag, index, NULL);
  }
  bool is_scalar = tfe_catalog_traits(&reader->catalog, row.metadata).is_scalar;
  bool is_decoded =
      value.kind == TFE_VALUE_EMPTY || (is_scalar && tfe_tensor_scalar(value.payload, &row.number));
  TFE_TRY(add_value(reader, row, tag, index, is_decoded ? NULL : &value.payload));
  if (is_decoded || reader->mode == TFE_READ_POINTS || !is_wanted(reader, tag, row.metadata)) {
    return TFE_OK;
  }
  tfe_buffer *payload = attach(reader, index, value.payload.size);
  if (payload == NULL) {
    return TFE_NO_MEMORY;
  }
  if (!reader->skips_payloads && tfe_buffer_reserve(payload, value.payload.size)) {
    tfe_copy_payload(payload, &value);
  }
  return tfe_buffer_status(payload);
}

TFE_HOT tfe_status read_value(tfe_reader *reader, tfe_moment moment, tfe_slice message,
                              uint32_t index) {
  const tfe_beat *beat = tfe_rhythm_recall(&reader->rhythm, message);
  if (beat == NULL) {
    return read_new_value(reader, moment, message, index);
  }
  tfe_row row = {moment, tfe_beat_number(beat, message), TFE_NO_ID, beat->metadata};
  return add_value(reader, row, beat->tag, index, NULL);
}

static tfe_status read_bare_event(tfe_reader *reader, const tfe_event *event) {
  TFE_TRY(add_row(reader, (tfe_row){event->moment, (double)NAN, TFE_NO_ID, TFE_NO_ID}));
  if (event->kind != TFE_EVENT_FILE_VERSION) {
    return TFE_OK;
  }
  tfe_buffer *version = attach(reader, 0, event->body.size);
  if (version == NULL) {
    return TFE_NO_MEMORY;
  }
  tfe_buffer_append(version, event->body.data, event->body.size);
  return tfe_buffer_status(version);
}

// Leaves `values_done` at 0 unless the table filled before the event's last value.
static tfe_status read_event(tfe_reader *reader, tfe_slice record, tfe_position *position) {
  uint32_t to_skip = position->values_done, seen = 0;
  position->values_done = 0;
  tfe_moment moment;
  tfe_slice only_value;
  if (to_skip == 0 && tfe_decode_usual_event(record, &moment, &only_value)) {
    return read_value(reader, moment, only_value, 0);
  }
  tfe_event event;
  if (!tfe_decode_event(record, &event)) {
    return TFE_MALFORMED;
  }
  if (event.stamp.size > 0 && to_skip == 0) {
    reader->spans.file.stamp = tfe_decode_stamp(event.stamp);
    tfe_spans_end(&reader->spans);
  }
  position->has_graph |= event.kind == TFE_EVENT_GRAPH || event.kind == TFE_EVENT_META_GRAPH;
  bool malformed = false;
  if (event.kind == TFE_EVENT_SUMMARY) {
    tfe_child_cursor values = tfe_cursor_into(event.body, TFE_EVENT_SUMMARY);
    for (tfe_field field; tfe_next_child_field(&values, &field);) {
      if (field.key != TFE_SUMMARY_VALUE || seen++ < to_skip) {
        continue;
      }
      if (is_full(reader)) {
        position->values_done = seen - 1;
        break;
      }
      tfe_status status = read_value(reader, event.moment, field.bytes, seen - 1);
      malformed |= status == TFE_MALFORMED;
      TFE_TRY(status == TFE_MALFORMED ? TFE_OK : status);
    }
    malformed |= tfe_child_failed(&values);
  }
  if (malformed) {
    return TFE_MALFORMED;
  }
  // Some other writers mark a restart at step 0 whenever they open a file.
  bool is_meant = event.moment.step > 0 || reader->spans.file.stamp.declared >= TFE_DECLARED_RESUME;
  if (is_meant && tfe_is_restart(&event) &&
      tfe_spans_add_mark(&reader->spans, event.moment, place_of(reader, 0)) == TFE_NO_ID) {
    return TFE_NO_MEMORY;
  }
  return seen == 0 && reader->mode == TFE_READ_ANY ? read_bare_event(reader, &event) : TFE_OK;
}

static tfe_status count_bytes(tfe_reader *reader, uint64_t bytes) {
  reader->bytes_read += bytes;
  if (reader->bytes_read < reader->next_pause || reader->pause == NULL) {
    return TFE_OK;
  }
  reader->next_pause = reader->bytes_read + PAUSE_BYTES;
  return reader->pause(reader->pause_context, reader->bytes_read) ? TFE_OK : TFE_CANCELLED;
}

tfe_status tfe_reader_read_records(tfe_reader *reader, tfe_position *position) {
  tfe_scanner *scanner = &reader->scanner;
  reader->rhythm.count = reader->rhythm.next = 0; // another run may give a tag other metadata
  scanner->offset = position->offset;
  scanner->lost = position->lost;
  scanner->checked_end = 0;
  while (!is_full(reader)) {
    tfe_slice record = {0};
    uint64_t before = scanner->offset;
    tfe_scan_result result = tfe_scan_on(scanner, &record);
    if (result == TFE_SCAN_RECORD) {
      tfe_status status = read_event(reader, record, position);
      TFE_TRY(status == TFE_MALFORMED ? report(reader, TFE_PROBLEM_UNDECODABLE, TFE_NO_ID)
                                      : status);
      if (position->values_done > 0) {
        scanner->offset = before;
        break;
      }
    } else if (result == TFE_SCAN_DAMAGED || result == TFE_SCAN_OVERSIZED) {
      position->values_done = 0;
      TFE_TRY(report(reader,
                     result == TFE_SCAN_DAMAGED ? TFE_PROBLEM_DAMAGED : TFE_PROBLEM_OVERSIZED,
                     TFE_NO_ID));
    } else if (result != TFE_SCAN_SEARCHING) {
      if (result == TFE_SCAN_FAILED) {
        TFE_TRY(report(reader, TFE_PROBLEM_UNREADABLE, TFE_NO_ID));
      } else if (result == TFE_SCAN_CUT && reader->inspects) {
        TFE_TRY(report(reader, TFE_PROBLEM_CUT, TFE_NO_ID));
      }
      break;
    }
    TFE_TRY(count_bytes(reader, scanner->offset - before));
  }
  position->offset = scanner->offset;
  position->lost = scanner->lost;
  return TFE_OK;
}

static tfe_status read_open_file(tfe_reader *reader, tfe_position *position) {
  tfe_scanner *scanner = &reader->scanner;
  if (position->offset > scanner->size ||
      tfe_scanner_seal(scanner, position->offset) != position->seal) {
    *position = (tfe_position){.was_replaced = true};
  }
  TFE_TRY(tfe_reader_read_records(reader, position));
  position->seal = tfe_scanner_seal(scanner, position->offset);
  return TFE_OK;
}

tfe_status tfe_reader_read_file(tfe_reader *reader, const char *path, tfe_position *position) {
  if (is_full(reader)) {
    return TFE_OK;
  }
  // Many small files take time too.
  reader->next_pause -= reader->next_pause < TFE_COST_OF_A_FILE ? 0 : TFE_COST_OF_A_FILE;
  bool is_open = tfe_scanner_open(&reader->scanner, path, position->offset);
  tfe_status status = is_open ? read_open_file(reader, position)
                              : report(reader, TFE_PROBLEM_UNREADABLE, TFE_NO_ID);
  tfe_scanner_close(&reader->scanner);
  return status;
}
