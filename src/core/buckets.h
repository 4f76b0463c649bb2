// The buckets of a stored histogram, whether it is a tensor or the older HistogramProto.
#ifndef TFE_BUCKETS_H
#define TFE_BUCKETS_H

#include "tensor.h"

typedef struct {
  size_t count;
  bool is_tensor;
  tfe_tensor tensor;
  tfe_slice payload;
  double min, max;
} tfe_buckets;

// Checks the payload, without allocating. After that, reading cannot fail.
tfe_status tfe_buckets_parse(tfe_slice payload, tfe_buckets *buckets);

// `out` has room for three columns of `count`: the lower edges, the upper edges and the counts.
void tfe_buckets_read(const tfe_buckets *buckets, double *out);

// Takes each bucket's values to be spread evenly over it. NaN if there are none.
double tfe_buckets_quantile(const double *lower, const double *upper, const double *counts,
                            size_t size, double probability);

#endif
