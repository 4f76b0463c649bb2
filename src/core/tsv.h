// Tab-separated numbers, as the Embedding Projector reads them.
#ifndef TFE_TSV_H
#define TFE_TSV_H

#include "buffer.h"

// Appends a line of `count` numbers that lie `stride` apart, each exact as a float32. A number that
// is not finite as one is TFE_OUT_OF_RANGE.
tfe_status tfe_tsv_put_line(tfe_buffer *out, const double *numbers, size_t count, size_t stride);

#endif
