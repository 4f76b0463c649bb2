#include "schema.h"

uint32_t tfe_member_key(const tfe_member *member) {
  switch (member->type) {
  case TFE_TYPE_DOUBLE:
    return TFE_KEY(member->number, TFE_FIXED64);
  case TFE_TYPE_FLOAT:
    return TFE_KEY(member->number, TFE_FIXED32);
  case TFE_TYPE_INTEGER:
  case TFE_TYPE_BOOL:
  case TFE_TYPE_ENUM:
    return TFE_KEY(member->number, TFE_VARINT);
  default:
    return TFE_KEY(member->number, TFE_BYTES);
  }
}

static bool is_rival(uint32_t key, const tfe_member *schema, const tfe_member *member) {
  for (const tfe_member *other = schema; other->name != NULL; other++) {
    if (other != member && other->arity == TFE_ONE_OF && tfe_member_key(other) == key) {
      return true;
    }
  }
  return false;
}

tfe_items tfe_items_of(tfe_slice message, const tfe_member *schema, const tfe_member *member) {
  tfe_items items = {.member = member, .fields = tfe_cursor_over(message)};
  tfe_cursor ahead = items.fields;
  for (tfe_field field; member->arity == TFE_ONE_OF && tfe_next_field(&ahead, &field);) {
    if (is_rival(field.key, schema, member)) {
      items.fields = ahead;
    }
  }
  return items;
}

bool tfe_next_item(tfe_items *items) {
  const tfe_member *member = items->member;
  uint32_t key = tfe_member_key(member);
  while (items->packed.left == 0) {
    tfe_field field;
    if (items->packed.failed || !tfe_next_field(&items->fields, &field)) {
      return false;
    }
    if (field.key == key) {
      items->number = field.number;
      items->bytes = field.bytes;
      return true;
    }
    if (member->arity == TFE_REPEATED && field.key == TFE_KEY(member->number, TFE_BYTES)) {
      items->packed = tfe_cursor_over(field.bytes);
    }
  }
  return tfe_read_number(&items->packed, key & 7, &items->number);
}

static tfe_status check(tfe_slice message, const tfe_member *schema, int depth) {
  if (depth > TFE_MAX_DEPTH) {
    return TFE_TOO_DEEP;
  }
  for (const tfe_member *member = schema; member->name != NULL; member++) {
    tfe_items items = tfe_items_of(message, schema, member);
    while (tfe_next_item(&items)) {
      TFE_TRY(member->schema == NULL ? TFE_OK : check(items.bytes, member->schema, depth + 1));
    }
    if (items.fields.failed || items.packed.failed) {
      return TFE_MALFORMED;
    }
  }
  return TFE_OK;
}

tfe_status tfe_message_check(tfe_slice message, const tfe_member *schema) {
  return check(message, schema, 1);
}
