#include "buckets.h"

#include <math.h>

enum { MIN = TFE_KEY(1, TFE_FIXED64), MAX = TFE_KEY(2, TFE_FIXED64), LIMITS = 6, COUNTS = 7 };

// The number of doubles in a list of the HistogramProto, packed or not. `out` may be NULL.
static size_t read_list(tfe_slice payload, uint32_t number, double *out, bool *failed) {
  size_t count = 0;
  tfe_child_cursor cursor = tfe_cursor_into(payload, TFE_VALUE_HISTOGRAM);
  for (tfe_field field; tfe_next_child_field(&cursor, &field);) {
    if (field.key == TFE_KEY(number, TFE_BYTES) || field.key == TFE_KEY(number, TFE_FIXED64)) {
      size_t size = field.bytes.size / sizeof(double);
      *failed |= field.bytes.size % sizeof(double) != 0;
      for (size_t i = 0; out != NULL && i < size; i++) {
        out[count + i] = tfe_bits_double(tfe_load64(field.bytes.data + i * sizeof(double)));
      }
      count += size;
    }
  }
  *failed |= tfe_child_failed(&cursor);
  return count;
}

static tfe_status parse_proto(tfe_buckets *buckets) {
  buckets->min = buckets->max = 0;
  tfe_child_cursor cursor = tfe_cursor_into(buckets->payload, TFE_VALUE_HISTOGRAM);
  for (tfe_field field; tfe_next_child_field(&cursor, &field);) {
    buckets->min = field.key == MIN ? tfe_bits_double(field.number) : buckets->min;
    buckets->max = field.key == MAX ? tfe_bits_double(field.number) : buckets->max;
  }
  bool failed = false;
  buckets->count = read_list(buckets->payload, COUNTS, NULL, &failed);
  size_t limits = read_list(buckets->payload, LIMITS, NULL, &failed);
  return failed || limits != buckets->count ? TFE_MALFORMED : TFE_OK;
}

static tfe_status parse_tensor(tfe_buckets *buckets) {
  const tfe_tensor *tensor = &buckets->tensor;
  TFE_TRY(tfe_tensor_parse(buckets->payload, &buckets->tensor));
  tfe_family family = tensor->dtype->family;
  if (family == TFE_STRING || family == TFE_COMPLEX || family == TFE_BOOLEAN ||
      tensor->shape.rank != 2 || tensor->shape.extents[1] != 3) {
    return TFE_MALFORMED;
  }
  buckets->count = tensor->shape.extents[0];
  // One stored number can fill any shape.
  return tensor->one_fills_all && tensor->shape.count > TFE_MAX_REPEATS ? TFE_TOO_LARGE : TFE_OK;
}

tfe_status tfe_buckets_parse(tfe_slice payload, tfe_buckets *buckets) {
  buckets->payload = payload;
  buckets->is_tensor = payload.size == 0 || payload.data[0] != TFE_VALUE_HISTOGRAM;
  return buckets->is_tensor ? parse_tensor(buckets) : parse_proto(buckets);
}

static void read_tensor(const tfe_tensor *tensor, size_t count, double *out) {
  if (tensor->content.size != 3 * count * sizeof(double) || tensor->dtype->family != TFE_FLOAT) {
    tfe_tensor_numbers(tensor, out);
    return;
  }
  // The usual form, for which that takes several times as long.
  const uint8_t *at = tensor->content.data;
  for (size_t i = 0; i < count; i++) {
    for (size_t column = 0; column < 3; column++, at += sizeof(double)) {
      out[column * count + i] = tfe_bits_double(tfe_load64(at));
    }
  }
}

void tfe_buckets_read(const tfe_buckets *buckets, double *out) {
  if (buckets->is_tensor) {
    read_tensor(&buckets->tensor, buckets->count, out);
    return;
  }
  size_t count = buckets->count;
  double *lower = out, *upper = out + count;
  bool failed = false;
  read_list(buckets->payload, LIMITS, upper, &failed);
  read_list(buckets->payload, COUNTS, out + 2 * count, &failed);

  // Only upper edges are stored, and PyTorch's reach past the data. TensorFlow gives a histogram of
  // nothing a minimum above its maximum.
  bool has_range = buckets->min <= buckets->max;
  double edge = has_range ? buckets->min : 0, max = has_range ? buckets->max : 0;
  for (size_t i = 0; i < count; i++) {
    lower[i] = edge;
    upper[i] = edge = i + 1 == count ? max : fmin(fmax(upper[i], edge), max);
  }
}

double tfe_buckets_quantile(const double *lower, const double *upper, const double *counts,
                            size_t size, double probability) {
  double total = 0;
  for (size_t i = 0; i < size; i++) {
    total += counts[i] > 0 ? counts[i] : 0;
  }
  double wanted = probability * total, below = 0;
  for (size_t i = 0; i < size; i++) {
    if (counts[i] > 0) {
      if (below + counts[i] >= wanted) {
        double share = (wanted - below) / counts[i];
        return (1 - share) * lower[i] + share * upper[i];
      }
      below += counts[i];
    }
  }
  return (double)NAN;
}
