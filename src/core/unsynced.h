// The files that this process has written since they were last synced, closed or not.
#ifndef TFE_UNSYNCED_H
#define TFE_UNSYNCED_H

#include "buffer.h"

// These return 0 or an errno.
int tfe_unsynced_add(const char *path);

// Syncs those in and below a real path, which is "" for all, and the directories that lead to them.
// `failed` gets the path that the first error is about.
int tfe_unsynced_sync(tfe_slice directory, tfe_buffer *failed);

void tfe_unsynced_free(void);

#endif
