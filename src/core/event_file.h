// One event file that this process appends to. A function that returns int gives 0 or an errno.
//
// Only so many files hold a descriptor at a time. The others open theirs again when needed, so a
// tfe_event_file must not move while it is in use.
#ifndef TFE_EVENT_FILE_H
#define TFE_EVENT_FILE_H

#include "path.h"

// The signs that another program has touched a file.
typedef enum { TFE_UNLINKED = 1, TFE_RESIZED = 2, TFE_MOVED = 4 } tfe_sign;

typedef struct {
  tfe_buffer path;
  uint64_t size;
  double seen_at_path;  // when it last was
  double aged_from;     // when it was made, or when the one before it was finished for age
  double usual_seconds; // the age at which it is finished, unless the user sets another
  unsigned false_signs; // those that some mounts show for a file that was just written
  int descriptor, close_error;
  size_t slot;      // among the open files
  bool is_reopened; // and not written since. Some mounts refuse to append then.
  bool is_finished; // and takes no more records
  bool has_aged;    // which is why it is finished
} tfe_event_file;

// Starts a new file with its version record. Call tfe_event_file_close() even if this fails.
int tfe_event_file_create(tfe_event_file *file, tfe_buffer *directory, tfe_naming *naming);

// Closes a file, and creates the next one of its run in its place.
int tfe_event_file_renew(tfe_event_file *file, tfe_buffer *directory, tfe_naming *naming);

// Removes a file that holds nothing of value. It still has to be closed.
void tfe_event_file_discard(tfe_event_file *file);

// ENOENT if the file was deleted, moved or replaced, or something else changed its size. Otherwise
// it may turn out to be finished. `directory` is any spelling of its own, and is left as it was.
int tfe_event_file_check(tfe_event_file *file, tfe_buffer *directory);

// On failure the file is cut back to what it was, and is finished if a new one might do better.
int tfe_event_file_append(tfe_event_file *file, tfe_slice records);

// Takes back the last `size` bytes.
void tfe_event_file_retract(tfe_event_file *file, size_t size);

// Finishes every open file that is this old, as an object store keeps a file only once it is
// closed. With NAN, only those on an object store, each at its `usual_seconds`.
void tfe_event_files_finish(double seconds);

int tfe_event_file_close(tfe_event_file *file);

#endif
