// The writers of this process, one for each run directory however its path is spelled.
//
// Writing is all or nothing: begin, stage any number of events in any runs, then commit, which
// makes one write for each run. Nothing stays buffered after that.
#ifndef TFE_WRITER_H
#define TFE_WRITER_H

#include "event.h"

typedef struct tfe_writer tfe_writer;

void tfe_writers_begin(void);

// After a failure: drops what was staged, and removes the files and directories made for it.
void tfe_writers_drop(void);

// Finds or starts the writer of a run, which the caller has checked with tfe_run_is_safe().
tfe_status tfe_writers_find(const char *logdir, tfe_slice run, tfe_writer **writer);

// Records that the run is part of the training in the logdir that it was found by.
void tfe_writer_join_logdir(tfe_writer *writer, tfe_slice run);

tfe_status tfe_writer_stage_summary(tfe_writer *writer, tfe_moment moment,
                                    const tfe_summary *summary);
tfe_status tfe_writer_stage_event(tfe_writer *writer, tfe_moment moment, tfe_event_kind kind,
                                  tfe_slice body);

// The values of a batch count as logged together, unless this is called after each of them.
tfe_status tfe_writer_keep_order(tfe_writer *writer);

// Then closes every file that is `most_open_seconds` old, or with NAN, as old as suits its mount.
// Its run goes on in a new one.
tfe_status tfe_writers_commit(double most_open_seconds);

// Ends the writers in and below a directory, or all if it is NULL.
tfe_status tfe_writers_close(const char *directory, bool sync);

// After TFE_SYSTEM_ERROR: the errno, and the path that it is about.
int tfe_writers_failure(const char **path);

// What the user should be told, as NUL-ended strings in threes: a kind ("deleted", "hidden_run",
// "two_kinds" or "overflow"), a directory and a tag. The caller clears the buffer.
tfe_buffer *tfe_writers_notices(void);

// Frees everything.
void tfe_writers_shut_down(void);

#endif
