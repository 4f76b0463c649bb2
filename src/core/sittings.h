// The trainings that this process is at work on, and the order of its writing: all that goes into
// its stamps. A *sitting* is one process's work on one training. A fork inherits all of this.
#ifndef TFE_SITTINGS_H
#define TFE_SITTINGS_H

#include "stamp.h"

// Call this before any fork, so that forks share the ids of trainings that nobody declared.
void tfe_sittings_init(void);

// Begins a sitting in and below a directory, which is given by its real path.
tfe_status tfe_sittings_begin(tfe_slice directory, uint64_t id, tfe_declared declared);

// For a run at this real path, which lies `depth` levels below its logdir.
tfe_stamp tfe_sittings_stamp(tfe_slice run, uint32_t depth);

// Call this wherever another training may begin. Each file is then stamped again at its next write,
// so that a reader can tell in all runs what came before this point and what came after.
void tfe_order_advance(void);
uint64_t tfe_order(void);

void tfe_sittings_free(void);

#endif
