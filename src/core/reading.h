// One reading of many files. Their runs are dealt out to several readers, which each have a thread
// and share nothing but two counters.
#ifndef TFE_READING_H
#define TFE_READING_H

#include <stdatomic.h>

#include "parallel.h"
#include "reader.h"

// A file to read. Those of one run follow each other.
typedef struct {
  const char *path;
  double id;
  uint64_t unread_bytes;
  bool starts_run;
  tfe_slice run_memory, span_memory; // from an earlier reading, or empty
  tfe_position position;             // which the reading moves

  // The results. The first two are of its reader.
  size_t row_end, open_spans;
  tfe_buffer new_run_memory, new_span_memory; // the first only with a run's last file
} tfe_source;

typedef struct {
  tfe_reader reader;
  size_t from, to; // its sources
  tfe_status status;
  uint64_t counted_bytes;
  struct tfe_reading *reading;
} tfe_stint;

// Start from all zero, and set the fields before `stints`.
typedef struct tfe_reading {
  tfe_source *sources;
  size_t source_count;
  bool remembers_spans;
  // Called on this thread every few megabytes, or NULL. It need not return.
  void (*pause)(void *context, uint64_t bytes_read);
  void *pause_context;

  tfe_stint *stints;
  size_t stint_count;
  tfe_crew crew;
  atomic_bool is_cancelled;
  atomic_size_t kilobytes_read;
} tfe_reading;

// Each reader starts as a copy of `model`, which has read nothing. With more than one thread, its
// filters must be safe to call on any.
tfe_status tfe_read_sources(tfe_reading *reading, const tfe_reader *model, size_t most_threads);

// Also ends any threads, if a pause did not return.
void tfe_reading_free(tfe_reading *reading);

#endif
