// Messages that are rarely coded, described by tables. One codec serves them all.
#ifndef TFE_SCHEMA_H
#define TFE_SCHEMA_H

#include "wire.h"

typedef enum {
  TFE_TYPE_DOUBLE,
  TFE_TYPE_FLOAT,
  TFE_TYPE_INTEGER,
  TFE_TYPE_BOOL,
  TFE_TYPE_ENUM,
  TFE_TYPE_STRING,
  TFE_TYPE_BYTES,
  TFE_TYPE_MESSAGE
} tfe_type;

typedef enum {
  TFE_SINGLE,
  TFE_REPEATED,
  TFE_ONE_OF // a message has at most one such group
} tfe_arity;

// A schema is an array of these that ends with one that has no name.
typedef struct tfe_member {
  const char *name;
  uint32_t number;
  tfe_type type;
  tfe_arity arity;
  const struct tfe_member *schema; // of a message
  const char *const *labels;       // of an enum, from 0, ending with NULL
} tfe_member;

// NULL if there is none of that name.
const tfe_member *tfe_schema_named(const char *name);

// The key of one item.
uint32_t tfe_member_key(const tfe_member *member);

// Walks the items of one member, packed or not. Of a one-of, only what was not replaced later.
typedef struct {
  const tfe_member *member;
  tfe_cursor fields, packed;
  uint64_t number; // the item, if it is a number
  tfe_slice bytes; // if not
} tfe_items;

tfe_items tfe_items_of(tfe_slice message, const tfe_member *schema, const tfe_member *member);
bool tfe_next_item(tfe_items *items);

// Checks a message and all within it, to a depth of TFE_MAX_DEPTH.
tfe_status tfe_message_check(tfe_slice message, const tfe_member *schema);

#endif
