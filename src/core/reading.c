#include "reading.h"

#include <stdlib.h>

// Fewer bytes are read in about the time that it takes to start a thread.
enum { LEAST_FOR_A_THREAD = 1024 * 1024 };

static bool pause_stint(void *context, uint64_t bytes_read) {
  tfe_stint *stint = context;
  tfe_reading *reading = stint->reading;
  atomic_fetch_add(&reading->kilobytes_read, (size_t)((bytes_read - stint->counted_bytes) / 1000));
  stint->counted_bytes = bytes_read;
  if (stint == reading->stints && reading->pause != NULL) {
    reading->pause(reading->pause_context, 1000 * (uint64_t)atomic_load(&reading->kilobytes_read));
  }
  return !atomic_load(&reading->is_cancelled);
}

static tfe_status read_source(tfe_stint *stint, size_t number) {
  tfe_reader *reader = &stint->reader;
  tfe_source *source = stint->reading->sources + number;
  if (source->starts_run) {
    TFE_TRY(tfe_catalog_start_run(&reader->catalog, source->run_memory));
  }
  reader->file = (uint32_t)number;
  reader->file_id = source->id;
  TFE_TRY(
      tfe_spans_start_file(&reader->spans, &reader->catalog, reader->file, source->span_memory));
  TFE_TRY(tfe_reader_read_file(reader, source->path, &source->position));
  source->row_end = TFE_COUNT(tfe_row, reader->rows);
  source->open_spans = TFE_COUNT(tfe_span, reader->spans.all) - reader->spans.first_open;
  if (stint->reading->remembers_spans) {
    TFE_TRY(tfe_spans_remember(&reader->spans, &reader->catalog, &source->new_span_memory));
  }
  if (number + 1 == stint->to || source[1].starts_run) {
    const tfe_buffer *memory = &reader->catalog.memory;
    tfe_buffer_append(&source->new_run_memory, memory->data, memory->size);
  }
  return tfe_buffer_status(&source->new_run_memory);
}

static void read_stint(void *item) {
  tfe_stint *stint = item;
  for (size_t i = stint->from; i < stint->to && stint->status == TFE_OK; i++) {
    stint->status = read_source(stint, i);
  }
}

// Gives each stint whole runs, and about the same work.
static void deal_runs(tfe_reading *reading, uint64_t total) {
  uint64_t dealt = 0;
  size_t next = 0;
  for (size_t i = 0; i < reading->stint_count; i++) {
    uint64_t share = i + 1 == reading->stint_count ? total : total / reading->stint_count * (i + 1);
    reading->stints[i].from = next;
    while (next < reading->source_count && (dealt < share || !reading->sources[next].starts_run)) {
      dealt += reading->sources[next++].unread_bytes + TFE_COST_OF_A_FILE;
    }
    reading->stints[i].to = next;
  }
}

tfe_status tfe_read_sources(tfe_reading *reading, const tfe_reader *model, size_t most_threads) {
  uint64_t total = 0;
  for (size_t i = 0; i < reading->source_count; i++) {
    total += reading->sources[i].unread_bytes + TFE_COST_OF_A_FILE;
  }
  uint64_t worthwhile = total / LEAST_FOR_A_THREAD;
  size_t count = worthwhile < 1 ? 1 : worthwhile < most_threads ? (size_t)worthwhile : most_threads;
  if ((reading->stints = calloc(count, sizeof(tfe_stint))) == NULL) {
    return TFE_NO_MEMORY;
  }
  reading->stint_count = count;
  for (tfe_stint *stint = reading->stints; stint < reading->stints + count; stint++) {
    stint->reading = reading;
    stint->reader = *model;
    stint->reader.pause = pause_stint;
    stint->reader.pause_context = stint;
  }
  deal_runs(reading, total);
  tfe_in_parallel(&reading->crew, read_stint, reading->stints, sizeof(tfe_stint), count);
  for (size_t i = 0; i < count; i++) {
    TFE_TRY(reading->stints[i].status);
  }
  return TFE_OK;
}

void tfe_reading_free(tfe_reading *reading) {
  atomic_store(&reading->is_cancelled, true);
  tfe_crew_wait(&reading->crew);
  for (size_t i = 0; i < reading->stint_count; i++) {
    tfe_reader_free(&reading->stints[i].reader);
  }
  free(reading->stints);
  for (size_t i = 0; i < reading->source_count; i++) {
    tfe_buffer_free(&reading->sources[i].new_run_memory);
    tfe_buffer_free(&reading->sources[i].new_span_memory);
  }
}
