// Named lists to the messages of core/schema_tables.c, and back.
//
// A member that repeats is a vector, or an unnamed list of messages or raw vectors. An enum is its
// label. NULL is left out. In a decoded message an absent one-of or sub-message is NULL, and any
// other absent member has its default.
#include "../core/schema.h"
#include "entry_points.h"

static const tfe_member *schema_from(SEXP name) {
  const tfe_member *schema = tfe_schema_named(CHAR(Rf_asChar(name)));
  r_expect(schema != NULL, "the name of a schema");
  return schema;
}

// Encoding

static void put_message(tfe_buffer *out, SEXP list, const tfe_member *schema, int depth);

static uint64_t enum_number(const tfe_member *member, SEXP label) {
  uint64_t number = 0;
  while (member->labels[number] != NULL && strcmp(member->labels[number], CHAR(label)) != 0) {
    number++;
  }
  r_expect(member->labels[number] != NULL, member->name);
  return number;
}

static uint64_t number_bits(const tfe_member *member, SEXP vector, R_xlen_t i) {
  int64_t whole = 0;
  if (member->type == TFE_TYPE_BOOL) {
    r_expect(TYPEOF(vector) == LGLSXP && LOGICAL_ELT(vector, i) != NA_LOGICAL, member->name);
    return LOGICAL_ELT(vector, i) != 0;
  }
  if (member->type == TFE_TYPE_INTEGER) {
    r_expect(r_try_step(vector, i, &whole), member->name);
    return (uint64_t)whole;
  }
  r_expect(TYPEOF(vector) == REALSXP, member->name);
  double number = REAL_ELT(vector, i);
  return member->type == TFE_TYPE_FLOAT ? tfe_float_bits((float)number) : tfe_double_bits(number);
}

static void put_member(tfe_buffer *out, SEXP value, const tfe_member *member, int depth) {
  uint32_t key = tfe_member_key(member);
  bool repeats = member->arity == TFE_REPEATED;
  bool is_object = member->type == TFE_TYPE_MESSAGE || member->type == TFE_TYPE_BYTES;
  bool is_text = member->type == TFE_TYPE_STRING || member->type == TFE_TYPE_ENUM;
  r_expect(is_object ? !repeats || TYPEOF(value) == VECSXP : repeats || Rf_xlength(value) == 1,
           member->name);
  r_expect(!is_text || TYPEOF(value) == STRSXP, member->name);

  for (R_xlen_t i = 0; i < (repeats ? Rf_xlength(value) : 1); i++) {
    SEXP object = is_object && repeats ? VECTOR_ELT(value, i) : value;
    size_t start = out->size;
    if (member->type == TFE_TYPE_MESSAGE) {
      put_message(out, object, member->schema, depth + 1);
      tfe_wrap_field(out, key, start);
    } else if (member->type == TFE_TYPE_BYTES) {
      tfe_put_bytes(out, key, r_bytes(object));
    } else if (member->type == TFE_TYPE_STRING) {
      tfe_put_bytes(out, key, r_utf8(STRING_ELT(value, i)));
    } else if (member->type == TFE_TYPE_ENUM) {
      tfe_put_number(out, key, enum_number(member, STRING_ELT(value, i)));
    } else {
      tfe_put_number(out, key, number_bits(member, value, i));
    }
  }
}

static void put_message(tfe_buffer *out, SEXP list, const tfe_member *schema, int depth) {
  r_check(depth > TFE_MAX_DEPTH ? TFE_TOO_DEEP : TFE_OK, "message");
  r_expect(TYPEOF(list) == VECSXP, "a message");
  R_xlen_t unused = 0;
  for (R_xlen_t i = 0; i < XLENGTH(list); i++) {
    unused += VECTOR_ELT(list, i) != R_NilValue;
  }
  for (const tfe_member *member = schema; member->name != NULL; member++) {
    SEXP value = r_element(list, member->name);
    if (value != R_NilValue) {
      put_member(out, value, member, depth);
      unused--;
    }
  }
  r_expect(unused == 0, "only the members of the schema");
}

SEXP ffi_encode_message(SEXP schema_name, SEXP list) {
  const tfe_member *schema = schema_from(schema_name);
  put_message(r_scratch(), list, schema, 1);
  return r_scratch_raw(TFE_OK, "message");
}

// Decoding, after tfe_message_check() has bounded the depth

static SEXP get_message(tfe_slice message, const tfe_member *schema);

static SEXP enum_label(const tfe_member *member, uint64_t number) {
  for (uint64_t i = 0; member->labels[i] != NULL; i++) {
    if (i == number) {
      return Rf_mkChar(member->labels[i]);
    }
  }
  return NA_STRING;
}

static SEXPTYPE vector_type(tfe_type type) {
  if (type == TFE_TYPE_MESSAGE || type == TFE_TYPE_BYTES) {
    return VECSXP;
  }
  return type == TFE_TYPE_STRING || type == TFE_TYPE_ENUM ? STRSXP
         : type == TFE_TYPE_BOOL                          ? LGLSXP
                                                          : REALSXP;
}

static void set_item(SEXP vector, R_xlen_t i, const tfe_items *item) {
  switch (item->member->type) {
  case TFE_TYPE_DOUBLE:
    REAL(vector)[i] = tfe_bits_double(item->number);
    break;
  case TFE_TYPE_FLOAT:
    REAL(vector)[i] = tfe_bits_float((uint32_t)item->number);
    break;
  case TFE_TYPE_INTEGER:
    REAL(vector)[i] = (double)(int64_t)item->number;
    break;
  case TFE_TYPE_BOOL:
    LOGICAL(vector)[i] = item->number != 0;
    break;
  case TFE_TYPE_ENUM:
    SET_STRING_ELT(vector, i, enum_label(item->member, item->number));
    break;
  case TFE_TYPE_STRING:
    SET_STRING_ELT(vector, i, r_string(item->bytes));
    break;
  case TFE_TYPE_BYTES:
    SET_VECTOR_ELT(vector, i, r_raw(item->bytes));
    break;
  case TFE_TYPE_MESSAGE:
    SET_VECTOR_ELT(vector, i, get_message(item->bytes, item->member->schema));
    break;
  }
}

// Joining the pieces of a message merges them.
static tfe_slice join_pieces(tfe_items items) {
  uint8_t *joined = (uint8_t *)R_alloc(items.fields.left, 1), *end = joined;
  while (tfe_next_item(&items)) {
    end = tfe_store_slice(end, items.bytes);
  }
  return (tfe_slice){joined, (size_t)(end - joined)};
}

static SEXP get_member(tfe_items items) {
  const tfe_member *member = items.member;
  R_xlen_t count = 0;
  tfe_items last = items;
  while (tfe_next_item(&last)) {
    count++;
  }
  bool repeats = member->arity == TFE_REPEATED, is_message = member->type == TFE_TYPE_MESSAGE;
  if (count == 0 && !repeats && (is_message || member->arity == TFE_ONE_OF)) {
    return R_NilValue;
  }
  SEXP vector = PROTECT(Rf_allocVector(vector_type(member->type), repeats ? count : 1));
  if (repeats) {
    for (R_xlen_t i = 0; tfe_next_item(&items); i++) {
      set_item(vector, i, &items);
    }
  } else {
    last.bytes = is_message && count > 1 ? join_pieces(items) : last.bytes;
    set_item(vector, 0, &last);
  }
  UNPROTECT(1);
  return repeats || TYPEOF(vector) != VECSXP ? vector : VECTOR_ELT(vector, 0);
}

static SEXP get_message(tfe_slice message, const tfe_member *schema) {
  R_xlen_t count = 0;
  while (schema[count].name != NULL) {
    count++;
  }
  SEXP list = PROTECT(Rf_allocVector(VECSXP, count));
  SEXP names = PROTECT(Rf_allocVector(STRSXP, count));
  for (R_xlen_t i = 0; i < count; i++) {
    SET_STRING_ELT(names, i, Rf_mkChar(schema[i].name));
    SET_VECTOR_ELT(list, i, get_member(tfe_items_of(message, schema, &schema[i])));
  }
  Rf_setAttrib(list, R_NamesSymbol, names);
  UNPROTECT(2);
  return list;
}

SEXP ffi_decode_message(SEXP schema_name, SEXP bytes) {
  const tfe_member *schema = schema_from(schema_name);
  r_check(tfe_message_check(r_bytes(bytes), schema), "message");
  return get_message(r_bytes(bytes), schema);
}
