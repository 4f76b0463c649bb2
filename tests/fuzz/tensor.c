// A payload as a tensor, a histogram, and a picture within one.
#include <stdlib.h>

#include "../../src/core/buckets.h"
#include "../../src/core/picture.h"
#include "../../src/core/tensor.h"

enum { MOST_ELEMENTS = 1 << 16 }; // more only slows the search

static void decode(tfe_slice payload) {
  tfe_tensor tensor;
  if (tfe_tensor_parse(payload, &tensor) == TFE_OK && tensor.shape.count <= MOST_ELEMENTS) {
    size_t width = tensor.dtype->family == TFE_STRING    ? sizeof(tfe_slice)
                   : tensor.dtype->family == TFE_COMPLEX ? 2 * sizeof(double)
                                                         : sizeof(double);
    void *elements = malloc(tensor.shape.count * width + 1);
    if (tensor.dtype->family == TFE_STRING) {
      tfe_tensor_strings(&tensor, elements);
    } else {
      tfe_tensor_numbers(&tensor, elements);
    }
    free(elements);
  }
  tfe_buckets buckets;
  if (tfe_buckets_parse(payload, &buckets) == TFE_OK && buckets.count <= MOST_ELEMENTS) {
    double *cells = malloc(3 * buckets.count * sizeof *cells + 1);
    tfe_buckets_read(&buckets, cells);
    free(cells);
  }
  double number = 0;
  tfe_tensor_scalar(payload, &number);
  tfe_tensor_text_is_valid(payload);
  tfe_slice picture;
  tfe_picture_header header;
  if (tfe_only_picture(payload, &picture)) {
    tfe_picture_describe(picture, &header);
  }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  tfe_buffer wrapped = {0};
  tfe_put_bytes(&wrapped, TFE_VALUE_TENSOR, (tfe_slice){data, size});
  decode(tfe_buffer_slice(&wrapped));
  tfe_buffer_clear(&wrapped);
  tfe_put_bytes(&wrapped, TFE_VALUE_HISTOGRAM, (tfe_slice){data, size});
  decode(tfe_buffer_slice(&wrapped));
  decode((tfe_slice){data, size});
  tfe_buffer_free(&wrapped);
  return 0;
}
