// Finds the event files below a logdir.
#ifndef TFE_LISTING_H
#define TFE_LISTING_H

#include "map.h"
#include "parallel.h"

// An event file, or a directory that could not be listed.
typedef struct {
  char *path;
  tfe_slice run; // within `path`; empty for the logdir itself
  uint64_t size;
  double modified;
  int error;
} tfe_listed;

// What a look at some directories turns up. The stacks hold paths that each end in NUL.
typedef struct {
  tfe_buffer found;              // of tfe_listed
  tfe_buffer directories, links; // stacks of those that are still to be listed
} tfe_finds;

// One thread's share of a round of directories.
typedef struct {
  const struct tfe_listing *listing;
  tfe_buffer share; // a stack
  tfe_finds finds;
  tfe_buffer path, names;
  int error;
} tfe_lister;

// Start from all zero, and set the fields before `finds`.
typedef struct tfe_listing {
  void (*pause)(void); // called on this thread for each directory, or NULL; it need not return
  bool lists_others;   // the files that are not event files, in their place
  size_t more_threads; // than this one

  tfe_finds finds;
  size_t run_start; // within each path
  tfe_buffer path, real_path;
  tfe_map visited; // by real path, the logdir first
  bool has_followed_link;
  tfe_lister listers[TFE_MOST_THREADS];
  tfe_crew crew;
} tfe_listing;

// Lists by run, then by name, which is the order TensorBoard reads in. `logdir` may be one file.
// Links are followed, but no directory is listed twice. Returns 0 or the errno for `logdir` itself.
int tfe_list_event_files(tfe_listing *listing, const char *logdir);

// Also ends any threads, if a pause did not return.
void tfe_listing_free(tfe_listing *listing);

#endif
