// What the writer knows of the training that an event belongs to. A *stamp* is a field of this
// package's own on an Event, which other readers skip. It holds for the rest of the file, or until
// the next one.
#ifndef TFE_STAMP_H
#define TFE_STAMP_H

#include "wire.h"

enum { TFE_EVENT_STAMP = TFE_KEY(2047, TFE_BYTES) };

// What was declared when the sitting began.
typedef enum {
  TFE_DECLARED_NOTHING,
  TFE_DECLARED_START,      // a new training
  TFE_DECLARED_RESUME,     // more of an earlier one
  TFE_DECLARED_CHECKPOINT, // the same, by a callback: all that it logs again is replaced
  TFE_DECLARATIONS
} tfe_declared;

// All zero in a file that has none. The times are microseconds since 1970.
typedef struct {
  uint64_t id;      // of the training
  uint64_t sitting; // when the process took the training up
  uint64_t order;   // a time that never goes back in one process; see tfe_order_advance()
  uint32_t depth;   // how many levels the run lies below the directory of its training
  tfe_declared declared;
  bool is_copy; // the training has been told from all others, and given its own directory
} tfe_stamp;

// Adds the stamp to the framed record that begins at `offset`. Where an event has two, the later
// counts.
tfe_status tfe_stamp_record(tfe_buffer *records, size_t offset, const tfe_stamp *stamp);

tfe_stamp tfe_decode_stamp(tfe_slice message);

#endif
