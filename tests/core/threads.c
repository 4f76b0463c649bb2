// Runs all the code that uses threads, for ThreadSanitizer, and compares it with one thread.
// Usage: threads FILE...
#include <stdio.h>
#include <stdlib.h>

#include "../../src/core/cpu.h"
#include "../../src/core/histogram.h"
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

int main(int count, char **arguments) {
  tfe_cpu_select(false);
  for (tfe_read_mode mode = TFE_READ_ANY; mode <= TFE_READ_POINTS; mode++) {
    size_t alone = count_spans(arguments + 1, (size_t)count - 1, mode, 1);
    size_t shared = count_spans(arguments + 1, (size_t)count - 1, mode, THREADS);
    expect(alone > 0 && shared == alone, "the same spans");
  }
  expect(count_first_bucket(THREADS) == count_first_bucket(1), "the same histogram");
  return 0;
}
