#include "tensor.h"

#include <math.h>

#include "utf8.h"

enum {
  DTYPE = TFE_KEY(1, TFE_VARINT),
  SHAPE = TFE_KEY(2, TFE_BYTES),
  CONTENT = TFE_KEY(4, TFE_BYTES),
  FLOATS = TFE_KEY(5, TFE_FIXED32),
  DOUBLES = TFE_KEY(6, TFE_FIXED64),
  INTS = TFE_KEY(7, TFE_VARINT),
  STRINGS = TFE_KEY(8, TFE_BYTES),
  COMPLEX_FLOATS = TFE_KEY(9, TFE_FIXED32),
  INT64S = TFE_KEY(10, TFE_VARINT),
  BOOLS = TFE_KEY(11, TFE_VARINT),
  COMPLEX_DOUBLES = TFE_KEY(12, TFE_FIXED64),
  HALVES = TFE_KEY(13, TFE_VARINT),
  UINT32S = TFE_KEY(16, TFE_VARINT),
  UINT64S = TFE_KEY(17, TFE_VARINT),
  SHAPE_DIM = TFE_KEY(2, TFE_BYTES),
  DIM_SIZE = TFE_KEY(1, TFE_VARINT)
};

static const tfe_dtype dtypes[] = {
    {"float32", 1, TFE_FLOAT, 4, FLOATS},     {"float64", 2, TFE_FLOAT, 8, DOUBLES},
    {"int32", 3, TFE_SIGNED, 4, INTS},        {"uint8", 4, TFE_UNSIGNED, 1, INTS},
    {"int16", 5, TFE_SIGNED, 2, INTS},        {"int8", 6, TFE_SIGNED, 1, INTS},
    {"string", 7, TFE_STRING, 0, STRINGS},    {"complex64", 8, TFE_COMPLEX, 4, COMPLEX_FLOATS},
    {"int64", 9, TFE_SIGNED, 8, INT64S},      {"bool", 10, TFE_BOOLEAN, 1, BOOLS},
    {"qint8", 11, TFE_SIGNED, 1, INTS},       {"quint8", 12, TFE_UNSIGNED, 1, INTS},
    {"qint32", 13, TFE_SIGNED, 4, INTS},      {"bfloat16", 14, TFE_BRAIN_FLOAT, 2, HALVES},
    {"qint16", 15, TFE_SIGNED, 2, INTS},      {"quint16", 16, TFE_UNSIGNED, 2, INTS},
    {"uint16", 17, TFE_UNSIGNED, 2, INTS},    {"complex128", 18, TFE_COMPLEX, 8, COMPLEX_DOUBLES},
    {"float16", 19, TFE_FLOAT, 2, HALVES},    {"uint32", 22, TFE_UNSIGNED, 4, UINT32S},
    {"uint64", 23, TFE_UNSIGNED, 8, UINT64S}, {0},
};

const tfe_dtype *tfe_dtype_named(const char *name) {
  for (const tfe_dtype *dtype = dtypes; dtype->name != NULL; dtype++) {
    if (strcmp(dtype->name, name) == 0) {
      return dtype;
    }
  }
  return NULL;
}

static const tfe_dtype *dtype_with_code(uint64_t code) {
  for (const tfe_dtype *dtype = dtypes; dtype->name != NULL; dtype++) {
    if (dtype->code == code) {
      return dtype;
    }
  }
  return NULL;
}

static size_t numbers_per_element(const tfe_dtype *dtype) {
  return dtype->family == TFE_COMPLEX ? 2 : 1;
}

tfe_status tfe_shape_add(tfe_shape *shape, uint64_t extent) {
  if (shape->rank == TFE_MAX_RANK || extent > TFE_MAX_ELEMENTS ||
      extent * shape->count > TFE_MAX_ELEMENTS) {
    return TFE_TOO_LARGE;
  }
  shape->extents[shape->rank++] = (size_t)extent;
  shape->count *= (size_t)extent;
  return TFE_OK;
}

// Gives the column-major position of each element in turn, in row-major order.
typedef struct {
  int rank;
  const size_t *extents;
  size_t position, index[TFE_MAX_RANK], stride[TFE_MAX_RANK];
} odometer;

static void odometer_start(odometer *meter, const tfe_shape *shape) {
  meter->rank = shape->rank;
  meter->extents = shape->extents;
  meter->position = 0;
  for (int axis = 0; axis < meter->rank; axis++) {
    meter->index[axis] = 0;
    meter->stride[axis] = axis == 0 ? 1 : meter->stride[axis - 1] * shape->extents[axis - 1];
  }
}

static size_t odometer_next(odometer *meter) {
  size_t position = meter->position;
  for (int axis = meter->rank; axis-- > 0;) {
    if (++meter->index[axis] < meter->extents[axis]) {
      meter->position += meter->stride[axis];
      break;
    }
    meter->position -= (meter->index[axis] - 1) * meter->stride[axis];
    meter->index[axis] = 0;
  }
  return position;
}

// Encoding

static void put_dtype_and_shape(tfe_buffer *out, const tfe_dtype *dtype, const tfe_shape *shape) {
  tfe_put_number(out, DTYPE, dtype->code);
  size_t shape_start = out->size;
  for (int axis = 0; axis < shape->rank; axis++) {
    size_t dim_start = out->size;
    tfe_put_number(out, DIM_SIZE, shape->extents[axis]);
    tfe_wrap_field(out, SHAPE_DIM, dim_start);
  }
  tfe_wrap_field(out, SHAPE, shape_start);
}

static bool number_to_bits(const tfe_dtype *dtype, double number, uint64_t *bits) {
  if (dtype->family == TFE_FLOAT) {
    *bits = dtype->width == 8 ? tfe_double_bits(number) : tfe_float_bits((float)number);
    return true;
  }
  bool is_signed = dtype->family == TFE_SIGNED;
  double end = dtype->family == TFE_BOOLEAN ? 2 : ldexp(1, 8 * dtype->width - is_signed);
  if (!(number >= (is_signed ? -end : 0) && number < end && number == floor(number))) {
    return false;
  }
  *bits = is_signed ? (uint64_t)(int64_t)number : (uint64_t)number;
  return true;
}

tfe_status tfe_tensor_encode(tfe_buffer *out, const tfe_dtype *dtype, const tfe_shape *shape,
                             const double *numbers) {
  if (dtype->family == TFE_STRING || dtype->family == TFE_COMPLEX || dtype->list_key == HALVES) {
    return TFE_UNSUPPORTED;
  }
  size_t start = out->size;
  put_dtype_and_shape(out, dtype, shape);
  tfe_put_number(out, CONTENT, shape->count * dtype->width);
  uint8_t *at = tfe_buffer_extend(out, shape->count * dtype->width);
  odometer meter;
  odometer_start(&meter, shape);
  for (size_t i = 0; at != NULL && i < shape->count; i++) {
    uint64_t bits = 0;
    if (!number_to_bits(dtype, numbers[odometer_next(&meter)], &bits)) {
      return TFE_OUT_OF_RANGE;
    }
    for (int byte = 0; byte < dtype->width; byte++) {
      *at++ = (uint8_t)(bits >> 8 * byte);
    }
  }
  tfe_wrap_field(out, TFE_VALUE_TENSOR, start);
  return tfe_buffer_status(out);
}

tfe_status tfe_tensor_encode_strings(tfe_buffer *out, const tfe_shape *shape,
                                     const tfe_slice *strings) {
  size_t start = out->size;
  put_dtype_and_shape(out, tfe_dtype_named("string"), shape);
  odometer meter;
  odometer_start(&meter, shape);
  for (size_t i = 0; i < shape->count; i++) {
    tfe_slice string = strings[odometer_next(&meter)];
    if (out->size - start + string.size > TFE_MAX_RECORD_BYTES) {
      return TFE_TOO_LARGE;
    }
    tfe_put_bytes(out, STRINGS, string);
  }
  tfe_wrap_field(out, TFE_VALUE_TENSOR, start);
  return tfe_buffer_status(out);
}

// Decoding

// Walks a typed list, whose numbers may come packed, one by one, or both.
typedef struct {
  tfe_child_cursor fields;
  tfe_cursor packed;
  uint32_t key;
  tfe_slice string;
  uint64_t bits;
} list_cursor;

static list_cursor list_in(tfe_slice payload, uint32_t key) {
  return (list_cursor){.fields = tfe_cursor_into(payload, TFE_VALUE_TENSOR), .key = key};
}

static bool list_next(list_cursor *list) {
  while (list->packed.left == 0) {
    tfe_field field;
    if (list->packed.failed || !tfe_next_child_field(&list->fields, &field)) {
      return false;
    }
    if (field.key == list->key || field.key == TFE_KEY(list->key >> 3, TFE_BYTES)) {
      if (list->key == STRINGS) {
        list->string = field.bytes;
        return true;
      }
      list->packed = tfe_cursor_over(field.bytes);
    }
  }
  return tfe_read_number(&list->packed, list->key & 7, &list->bits);
}

static tfe_status parse_shape(tfe_slice message, tfe_shape *shape) {
  tfe_cursor dims = tfe_cursor_over(message);
  for (tfe_field dim; tfe_next_field(&dims, &dim);) {
    if (dim.key != SHAPE_DIM) {
      continue;
    }
    uint64_t extent = 0;
    tfe_cursor fields = tfe_cursor_over(dim.bytes);
    for (tfe_field field; tfe_next_field(&fields, &field);) {
      extent = field.key == DIM_SIZE ? field.number : extent;
    }
    if (fields.failed || extent > INT64_MAX) {
      return TFE_MALFORMED;
    }
    TFE_TRY(tfe_shape_add(shape, extent));
  }
  return dims.failed ? TFE_MALFORMED : TFE_OK;
}

static tfe_status check_list(tfe_tensor *tensor) {
  size_t listed = 0, per_element = numbers_per_element(tensor->dtype);
  list_cursor list = list_in(tensor->payload, tensor->list_key);
  for (; list_next(&list); listed++) {
    // PyTorch puts the bits of float32 values in the list meant for 16-bit ones.
    tensor->halves_are_floats |= tensor->list_key == HALVES && list.bits > UINT16_MAX;
  }
  tensor->one_fills_all = listed == per_element;
  bool matches = tensor->one_fills_all || listed == per_element * tensor->shape.count;
  return matches && !list.packed.failed ? TFE_OK : TFE_MALFORMED;
}

tfe_status tfe_tensor_parse(tfe_slice payload, tfe_tensor *tensor) {
  tensor->payload = payload;
  tensor->content = (tfe_slice){0};
  tensor->shape.rank = 0;
  tensor->shape.count = 1;
  tensor->one_fills_all = tensor->halves_are_floats = false;

  uint64_t code = 0;
  bool has_uint32s = false;
  tfe_child_cursor cursor = tfe_cursor_into(payload, TFE_VALUE_TENSOR);
  for (tfe_field field; tfe_next_child_field(&cursor, &field);) {
    if (field.key == DTYPE) {
      code = field.number;
    } else if (field.key == CONTENT) {
      tensor->content = field.bytes;
    } else if (field.key == SHAPE) {
      TFE_TRY(parse_shape(field.bytes, &tensor->shape));
    }
    has_uint32s |= field.key >> 3 == UINT32S >> 3;
  }
  if (tfe_child_failed(&cursor) || code == 0) {
    return TFE_MALFORMED;
  }
  const tfe_dtype *dtype = tensor->dtype = dtype_with_code(code);
  if (dtype == NULL) {
    return TFE_UNSUPPORTED;
  }
  // PyTorch lists uint8 values as uint32.
  tensor->list_key = has_uint32s && dtype->family == TFE_UNSIGNED ? UINT32S : dtype->list_key;
  if (tensor->content.size == 0 || dtype->family == TFE_STRING) {
    return check_list(tensor);
  }
  size_t expected = tensor->shape.count * numbers_per_element(dtype) * dtype->width;
  return tensor->content.size == expected ? TFE_OK : TFE_MALFORMED;
}

static double half_to_double(uint64_t bits) {
  int exponent = (int)(bits >> 10 & 0x1F);
  double fraction = (double)(bits & 0x3FF);
  double size = exponent == 0   ? ldexp(fraction, -24)
                : exponent < 31 ? ldexp(1024 + fraction, exponent - 25)
                : fraction == 0 ? (double)INFINITY
                                : (double)NAN;
  return bits & 0x8000 ? -size : size;
}

static double bits_to_number(const tfe_tensor *tensor, uint64_t bits) {
  int width = tensor->halves_are_floats ? 4 : tensor->dtype->width;
  uint64_t top_bit = UINT64_C(1) << (8 * width - 1), mask = top_bit | (top_bit - 1);
  switch (tensor->dtype->family) {
  case TFE_BOOLEAN:
    return bits != 0;
  case TFE_UNSIGNED:
    return (double)(bits & mask);
  case TFE_SIGNED:
    return (double)(int64_t)(bits & top_bit ? bits | ~mask : bits & mask);
  default:
    if (width == 2 && tensor->dtype->family == TFE_FLOAT) {
      return half_to_double(bits);
    }
    return width == 8 ? tfe_bits_double(bits)
                      : tfe_bits_float((uint32_t)(width == 2 ? bits << 16 : bits));
  }
}

void tfe_tensor_numbers(const tfe_tensor *tensor, double *out) {
  size_t parts = numbers_per_element(tensor->dtype);
  const uint8_t *content = tensor->content.data;
  list_cursor list = list_in(tensor->payload, tensor->list_key);
  odometer meter;
  odometer_start(&meter, &tensor->shape);
  for (size_t i = 0; i < tensor->shape.count; i++) {
    double *element = out + parts * odometer_next(&meter);
    for (size_t part = 0; part < parts; part++) {
      uint64_t bits = 0;
      if (tensor->content.size > 0) {
        for (int byte = 0; byte < tensor->dtype->width; byte++) {
          bits |= (uint64_t)*content++ << 8 * byte;
        }
      } else if (list_next(&list)) {
        bits = list.bits;
      }
      element[part] = tensor->one_fills_all && i > 0 ? out[part] : bits_to_number(tensor, bits);
    }
  }
}

void tfe_tensor_strings(const tfe_tensor *tensor, tfe_slice *out) {
  list_cursor list = list_in(tensor->payload, STRINGS);
  odometer meter;
  odometer_start(&meter, &tensor->shape);
  for (size_t i = 0; i < tensor->shape.count; i++) {
    list_next(&list); // past the end it keeps the last, which is how one fills all
    out[odometer_next(&meter)] = list.string;
  }
}

bool tfe_tensor_scalar(tfe_slice payload, double *number) {
  tfe_tensor tensor;
  if (tfe_tensor_parse(payload, &tensor) != TFE_OK || tensor.shape.count != 1 ||
      tensor.dtype->family == TFE_STRING || tensor.dtype->family == TFE_COMPLEX) {
    return false;
  }
  tfe_tensor_numbers(&tensor, number);
  return true;
}

bool tfe_tensor_text_is_valid(tfe_slice payload) {
  for (list_cursor list = list_in(payload, STRINGS); list_next(&list);) {
    if (!tfe_utf8_is_valid(list.string)) {
      return false;
    }
  }
  return true;
}
