#include "sittings.h"

#include "map.h"
#include "os.h"

static tfe_map sittings = {.value_size = sizeof(tfe_stamp)}; // by directory
static tfe_stamp undeclared;                                 // the sitting everywhere else
static uint64_t order;

void tfe_order_advance(void) {
  uint64_t now = (uint64_t)(tfe_os_now() * 1e6);
  order = now > order ? now : order + 1;
}

uint64_t tfe_order(void) { return order; }

void tfe_sittings_init(void) {
  tfe_order_advance();
  uint8_t bytes[sizeof(uint64_t)] = {0};
  tfe_os_random(bytes, sizeof bytes); // If this fails, the time alone makes the id.
  undeclared = (tfe_stamp){.id = tfe_load64(bytes) ^ order, .sitting = order};
}

tfe_status tfe_sittings_begin(tfe_slice directory, uint64_t id, tfe_declared declared) {
  uint32_t at = tfe_map_intern(&sittings, directory, NULL);
  if (at == TFE_NO_ID) {
    return TFE_NO_MEMORY;
  }
  tfe_order_advance();
  tfe_stamp *sitting = tfe_map_value(&sittings, at);
  *sitting = (tfe_stamp){.id = id, .sitting = order, .declared = declared};
  return TFE_OK;
}

static tfe_slice parent_of(tfe_slice path) {
  while (path.size > 0 && path.data[--path.size] != '/') {
  }
  return path;
}

// Only a sitting's first writes say that it starts a training. Later ones may be of another fold.
static bool is_declaring(tfe_stamp *sitting) {
  sitting->order = sitting->order == 0 ? order : sitting->order;
  return sitting->declared != TFE_DECLARED_START || sitting->order == order;
}

tfe_stamp tfe_sittings_stamp(tfe_slice run, uint32_t depth) {
  tfe_stamp stamp = undeclared;
  tfe_slice directory = run;
  for (uint32_t level = 0; directory.size > 0; level++) {
    uint32_t at = tfe_map_find(&sittings, directory);
    if (at != TFE_NO_ID) {
      tfe_stamp *sitting = tfe_map_value(&sittings, at);
      stamp = *sitting;
      // A declaration says nothing of another logdir inside its own.
      if (level > depth || !is_declaring(sitting)) {
        stamp.declared = TFE_DECLARED_NOTHING;
      }
      break;
    }
    if (level == depth) {
      stamp.id ^= tfe_hash(directory); // so that each logdir has its own
    }
    directory = parent_of(directory);
  }
  stamp.order = order;
  stamp.depth = depth;
  return stamp;
}

void tfe_sittings_free(void) { tfe_map_free(&sittings); }
