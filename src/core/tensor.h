// Tensor payloads. Files hold elements in row-major order; callers hold them column-major.
#ifndef TFE_TENSOR_H
#define TFE_TENSOR_H

#include "event.h"

typedef enum {
  TFE_FLOAT,
  TFE_BRAIN_FLOAT,
  TFE_COMPLEX,
  TFE_SIGNED,
  TFE_UNSIGNED,
  TFE_BOOLEAN,
  TFE_STRING
} tfe_family;

typedef struct {
  const char *name;
  uint8_t code;
  tfe_family family;
  uint8_t width;     // of a number in tensor_content; a complex element is two numbers
  uint32_t list_key; // of one number in the typed list
} tfe_dtype;

// NULL if there is none of that name.
const tfe_dtype *tfe_dtype_named(const char *name);

typedef struct {
  int rank;
  size_t count;
  size_t extents[TFE_MAX_RANK];
} tfe_shape;

// Start with `(tfe_shape){.count = 1}`, which is rank 0.
tfe_status tfe_shape_add(tfe_shape *shape, uint64_t extent);

// Appends a payload of float32, float64, integers or booleans. A number that the dtype cannot hold
// is TFE_OUT_OF_RANGE; floats round.
tfe_status tfe_tensor_encode(tfe_buffer *out, const tfe_dtype *dtype, const tfe_shape *shape,
                             const double *numbers);
tfe_status tfe_tensor_encode_strings(tfe_buffer *out, const tfe_shape *shape,
                                     const tfe_slice *strings);

typedef struct {
  const tfe_dtype *dtype;
  tfe_shape shape;
  tfe_slice payload, content;
  uint32_t list_key;
  bool one_fills_all, halves_are_floats;
} tfe_tensor;

// Checks that the elements match the shape, without allocating. After that, reading cannot fail.
tfe_status tfe_tensor_parse(tfe_slice payload, tfe_tensor *tensor);

// `out` has room for shape.count elements: pairs of doubles if they are complex.
void tfe_tensor_numbers(const tfe_tensor *tensor, double *out);
void tfe_tensor_strings(const tfe_tensor *tensor, tfe_slice *out);

// False unless the payload is a tensor of exactly one real number.
bool tfe_tensor_scalar(tfe_slice payload, double *number);

// False if the payload is a tensor with a string that is not UTF-8.
bool tfe_tensor_text_is_valid(tfe_slice payload);

#endif
