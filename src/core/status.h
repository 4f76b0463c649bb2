// What the core reports, and the limits at which it refuses.
#ifndef TFE_STATUS_H
#define TFE_STATUS_H

typedef enum {
  TFE_OK,
  TFE_NO_MEMORY,
  TFE_SYSTEM_ERROR, // the caller is also given an errno
  TFE_MALFORMED,
  TFE_UNSUPPORTED,
  TFE_TOO_LARGE,
  TFE_TOO_DEEP,
  TFE_OUT_OF_RANGE,
  TFE_CANCELLED,
  TFE_HAS_TWIN // of the writer: see tfe_leads_to_twin()
} tfe_status;

enum {
  TFE_MAX_RECORD_BYTES = 1000000000,
  TFE_MAX_ELEMENTS = 100000000, // of a tensor, or samples of a picture or a sound
  TFE_MAX_RANK = 32,
  TFE_MAX_DEPTH = 32,    // of nested lists and messages; R spends 90 kB of stack on a level
  TFE_MAX_REPEATS = 200, // of a tensor's one stored value, where many tensors are read at once
  TFE_MAX_BUCKETS = 100000
};

#define TFE_TRY(call)                                                                              \
  do {                                                                                             \
    tfe_status tried = (call);                                                                     \
    if (tried != TFE_OK) {                                                                         \
      return tried;                                                                                \
    }                                                                                              \
  } while (0)

#endif
