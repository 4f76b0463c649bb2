// The names of runs and event files. A function that returns int gives 0 or an errno.
#ifndef TFE_PATH_H
#define TFE_PATH_H

#include "buffer.h"

// Appends `/name`, or just the name to an empty path.
void tfe_path_append(tfe_buffer *path, tfe_slice name);

const char *tfe_path_base(const char *path);

// False if the run could lie outside its logdir, on any system.
bool tfe_run_is_safe(tfe_slice run);

// The same for one of the names that a run is joined from, which must not be an absolute path.
bool tfe_run_name_is_safe(tfe_slice name);

// How many levels it lies below its logdir.
uint32_t tfe_run_depth(tfe_slice run);

// Whether Windows takes each part of a path as it is spelled. It refuses some, drops the ends of
// others, and takes a few for devices.
bool tfe_is_windows_path(tfe_slice path);

// EILSEQ if this system does not. From `run_start` on, the path is the name of a run.
int tfe_check_names(tfe_slice path, size_t run_start);

// Whether a part of the path, from the byte `start` on, leads to a name that differs from it in
// case. Windows and macOS let it. If so, the path is cut short after that part.
bool tfe_leads_to_twin(tfe_buffer *path, size_t start);

// Whether TensorBoard takes a name for that of an event file.
bool tfe_is_event_name(const char *name);

// Makes the directory and any missing parents, and adds their number to `made`.
int tfe_make_directories(tfe_buffer *path, int *made);

// Takes back the last `count` of them, as far as they are empty, and cuts `path` short.
void tfe_remove_directories(tfe_buffer *path, int count);

// Puts `-` in the place of all but letters, digits and dots.
void tfe_spell_as_host(char *text);

// This machine's name, as it stands in the names of event files.
enum { TFE_HOST_NAME_SIZE = 65 };
void tfe_host_name(char out[TFE_HOST_NAME_SIZE]);

// What the last look at a directory's files showed. Start from all zero.
typedef struct {
  double least_seconds; // for a name that sorts after them
  double looked_at, trusted_for;
} tfe_naming;

// Given a directory, appends a name for a new event file that sorts after those already there:
// TensorBoard reads a run's files in order of name, and follows only the last.
int tfe_append_new_event_name(tfe_buffer *path, tfe_naming *naming);

#endif
