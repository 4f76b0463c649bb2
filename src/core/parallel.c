#include "parallel.h"

#include "os.h"

void tfe_in_parallel(tfe_crew *crew, void (*work)(void *item), void *items, size_t size,
                     size_t count) {
  for (size_t i = 1; i < count; i++) {
    crew->threads[i] = tfe_os_start_thread(work, (char *)items + i * size);
  }
  // This thread also does the work of any that the system refused.
  for (size_t i = 0; i < count; i++) {
    if (crew->threads[i] == NULL) {
      work((char *)items + i * size);
    }
  }
  tfe_crew_wait(crew);
}

void tfe_crew_wait(tfe_crew *crew) {
  for (size_t i = 0; i < TFE_MOST_THREADS; i++) {
    if (crew->threads[i] != NULL) {
      tfe_os_join_thread(crew->threads[i]);
      crew->threads[i] = NULL;
    }
  }
}
