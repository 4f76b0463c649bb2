// Who wrote an event file, as its name tells, and whether that writer is still at work on it.
#ifndef TFE_FILE_WRITER_H
#define TFE_FILE_WRITER_H

#include "bytes.h"

enum { TFE_LONGEST_ORIGIN = 256 };

// Most names are "events.out.tfevents.<time>.<host>.<process>.<serial>", and perhaps more.
typedef struct {
  double made; // in Unix seconds, or NAN
  // The host, with the process if it `has_process`. Of a name in another form, that name.
  char origin[TFE_LONGEST_ORIGIN];
  bool has_process;
  long process;
  double serial; // of the file within its process, or 0
  bool is_ours;  // named as this package does
} tfe_file_writer;

tfe_file_writer tfe_file_writer_of(const char *path);

// Whether its process is on the machine that tfe_host_name() gave this name.
bool tfe_is_on_host(const tfe_file_writer *writer, const char *host);

// Declares that this process will not add to a file of its own again.
void tfe_declare_closed(const char *path);

// R has these in the same order. A writer that declares nothing, as in Python, has all its files
// open for as long as it lives.
typedef enum { TFE_WRITER_DEAD, TFE_WRITER_HAS_CLOSED, TFE_WRITER_HAS_OPEN } tfe_writer_state;

// For a writer on this machine, whose process has this tfe_os_process_start().
tfe_writer_state tfe_writer_state_of(const tfe_file_writer *writer, double started);

#endif
