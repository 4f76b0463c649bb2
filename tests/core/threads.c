// Runs all the code that uses threads, for ThreadSanitizer, and compares it with one thread.
// Usage: threads EMPTY_DIRECTORY FILE...
#include <stdio.h>
#include <stdlib.h>

#include "../../src/core/cpu.h"
#include "../../src/core/histogram.h"
#include "../../src/core/listing.h"
#include "../../src/core/reading.h"

enum { THREADS = 4, REPEATS = 100, BUCKETS = 30, NUMBERS = 100000 };

static void expect(bool holds, const char *what) {
  if (!holds) {
    (void)fprintf(stderr, "Expected %s.\n", what);
    exit(1);
  }
}

// Each file is many runs, so that every thread has work.
static size_t count_spans(char **paths, size_t count, tfe_read_mode mode, size_t threads) {
  tfe_reading reading = {.sources = calloc(REPEATS * count, sizeof(tfe_source)),
                         .source_count = REPEATS * count,
                         .remembers_spans = true};
  expect(reading.sources != NULL, "memory");
  for (size_t i = 0; i < reading.source_count; i++) {
    reading.sources[i] = (tfe_source){.path = paths[i % count], .starts_run = true};
  }
  tfe_reader model;
  tfe_reader_init(&model, mode);
  model.inspects = true;
  expect(tfe_read_sources(&reading, &model, threads) == TFE_OK, "the files to be read");
  expect(reading.stint_count == threads, "a reader for each thread");
  size_t spans = 0;
  for (size_t i = 0; i < reading.source_count; i++) {
    spans += reading.sources[i].open_spans;
  }
  tfe_source *sources = reading.sources;
  tfe_reading_free(&reading);
  free(sources);
  return spans;
}

static uint64_t count_first_bucket(size_t threads) {
  static double numbers[NUMBERS], edges[THREADS][BUCKETS + 1];
  static uint64_t tallies[THREADS][BUCKETS * TFE_TALLIES];
  for (size_t i = 0; i < NUMBERS; i++) {
    numbers[i] = (double)(i * i % 1009);
  }
  tfe_histogram parts[THREADS];
  for (size_t i = 0; i < threads; i++) {
    parts[i] = (tfe_histogram){.buckets = BUCKETS, .edges = edges[i], .tallies = tallies[i]};
  }
  tfe_histogram_in_parallel(parts, threads, numbers, NUMBERS);
  return tfe_histogram_count(parts, 0);
}

// With enough runs for every thread to have a share.
static void check_listing(const char *logdir) {
  enum { RUNS = 500 };
  for (int i = 0; i < RUNS; i++) {
    char path[4096];
    int size = snprintf(path, sizeof path, "%s/%d", logdir, i), file = TFE_NO_FILE;
    expect(tfe_os_make_directory(path) == 0, "a new directory");
    (void)snprintf(path + size, sizeof path - (size_t)size, "/tfevents");
    expect(tfe_os_open(path, TFE_OPEN_CREATE, &file) == 0 && tfe_os_close(file) == 0, "a file");
  }
  tfe_listing listing = {.more_threads = THREADS - 1};
  expect(tfe_list_event_files(&listing, logdir) == 0, "a listing");
  expect(listing.listers[THREADS - 1].listing != NULL, "a share for each thread");
  expect(TFE_COUNT(tfe_listed, listing.finds.found) == RUNS, "a file in each run");
  tfe_listing_free(&listing);
}

int main(int count, char **arguments) {
  tfe_cpu_select(false);
  check_listing(arguments[1]);
  for (tfe_read_mode mode = TFE_READ_ANY; mode <= TFE_READ_POINTS; mode++) {
    size_t alone = count_spans(arguments + 2, (size_t)count - 2, mode, 1);
    size_t shared = count_spans(arguments + 2, (size_t)count - 2, mode, THREADS);
    expect(alone > 0 && shared == alone, "the same spans");
  }
  expect(count_first_bucket(THREADS) == count_first_bucket(1), "the same histogram");
  return 0;
}
