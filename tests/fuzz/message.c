// Every schema, and the hand-written decoders of Event and Value.
#include <stdlib.h>

#include "../../src/core/event.h"
#include "../../src/core/schema.h"
#include "../../src/core/utf8.h"

static void repair(tfe_slice text) {
  uint8_t *room = malloc(3 * text.size + 1);
  if (!tfe_utf8_is_valid((tfe_slice){room, tfe_utf8_repair(text, room)})) {
    abort();
  }
  free(room);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  static const char *const schemas[] = {"Value",          "SessionLog", "GraphDef",
                                        "MeshPluginData", "Layout",     "HParamsPluginData"};
  tfe_slice message = {data, size};
  for (size_t i = 0; i < sizeof schemas / sizeof *schemas; i++) {
    tfe_message_check(message, tfe_schema_named(schemas[i]));
  }
  tfe_event event;
  tfe_decode_event(message, &event);
  tfe_value value;
  tfe_metadata metadata;
  if (tfe_decode_value(message, &value) && tfe_decode_metadata(value.metadata, &metadata)) {
    tfe_buffer payload = {0};
    tfe_copy_payload(&payload, &value);
    tfe_buffer_free(&payload);
    repair(value.tag);
    repair(metadata.description);
  }
  return 0;
}
