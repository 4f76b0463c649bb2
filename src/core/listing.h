// Finds the event files below a logdir.
#ifndef TFE_LISTING_H
#define TFE_LISTING_H

#include "map.h"

// An event file, or a directory that could not be listed.
typedef struct {
  char *path;
  tfe_slice run; // within `path`; empty for the logdir itself
  uint64_t size;
  double modified;
  int error;
} tfe_listed;

// Start from all zero.
typedef struct {
  void (*pause)(void); // called for each directory, or NULL; it need not return
  bool lists_others;   // the files that are not event files, in their place
  tfe_buffer found;    // of tfe_listed
  tfe_buffer directories, links, path, names;
  tfe_map visited; // by real path, the logdir first
  bool has_followed_link;
} tfe_listing;

// Lists by run, then by name, which is the order TensorBoard reads in. `logdir` may be one file.
// Links are followed, but no directory is listed twice. Returns 0 or the errno for `logdir` itself.
int tfe_list_event_files(tfe_listing *listing, const char *logdir);

void tfe_listing_free(tfe_listing *listing);

#endif
