// Adds lines to a text file that other processes may be adding to as well.
#ifndef TFE_APPEND_H
#define TFE_APPEND_H

#include "bytes.h"

// What the caller saw of the file when it chose the bytes.
typedef struct {
  tfe_slice start; // empty if the file was, or was absent
  bool ends_line;
} tfe_text_seen;

// Adds all of the bytes or none. Unless the file `is_as_seen`, that is none. Returns 0 or an errno.
int tfe_append_text(const char *path, tfe_text_seen seen, tfe_slice bytes, bool *is_as_seen);

#endif
