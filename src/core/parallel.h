// Work on several threads. Users fork, so no thread outlives the call that starts it.
#ifndef TFE_PARALLEL_H
#define TFE_PARALLEL_H

#include <stddef.h>

enum { TFE_MOST_THREADS = 16 };

// The threads that are running. Start from all zero.
typedef struct {
  void *threads[TFE_MOST_THREADS];
} tfe_crew;

// Calls `work` for each of `count` items of `size` bytes, and returns when all are done. The first
// runs on this thread, and only it may call R. If that jumps away, call tfe_crew_wait().
void tfe_in_parallel(tfe_crew *crew, void (*work)(void *item), void *items, size_t size,
                     size_t count);

void tfe_crew_wait(tfe_crew *crew);

#endif
