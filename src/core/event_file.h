// One event file that this process appends to. A function that returns int gives 0 or an errno.
//
// Only so many files hold a descriptor at a time. The others open theirs again when needed, so a
// tfe_event_file must not move while it is in use.
#ifndef TFE_EVENT_FILE_H
#define TFE_EVENT_FILE_H

#include "path.h"

typedef struct {
  tfe_buffer path;
  uint64_t size;
  double seen_at_path; // when it last was
  int descriptor;
  size_t slot; // among the open files
  bool was_parked;
} tfe_event_file;

// Starts a new file with its version record. Call tfe_event_file_close() even if this fails.
int tfe_event_file_create(tfe_event_file *file, const char *directory, tfe_naming *naming);

// ENOENT if the file was deleted, moved or replaced, or something else changed its size.
// `directory` is any spelling of its own, and is as it was when the call returns.
int tfe_event_file_check(tfe_event_file *file, tfe_buffer *directory);

// On failure the file is cut back to what it was.
int tfe_event_file_append(tfe_event_file *file, tfe_slice records);

// Takes back the last `size` bytes.
void tfe_event_file_retract(tfe_event_file *file, size_t size);

int tfe_event_file_sync(tfe_event_file *file);
int tfe_event_file_close(tfe_event_file *file);

#endif
