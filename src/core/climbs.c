#include "climbs.h"

// These bound the memory, and the time that R takes over the climbs. Beyond them a climb takes
// whatever comes, and all its values count.
enum { MOST_TURNS = 10000, MOST_ECHOES = 100 };

enum {
  MEMORY_TURNS = TFE_KEY(1, TFE_BYTES),
  MEMORY_TAG = TFE_KEY(2, TFE_BYTES),
  MEMORY_METADATA = TFE_KEY(3, TFE_BYTES),
  MEMORY_CLIMB = TFE_KEY(4, TFE_BYTES)
};

static uint32_t append_climb(tfe_climbs *climbs, const tfe_climb *climb) {
  size_t id = TFE_COUNT(tfe_climb, climbs->all);
  tfe_buffer_append(&climbs->all, climb, sizeof *climb);
  return climbs->all.failed || id >= INT32_MAX ? TFE_NO_ID : (uint32_t)id;
}

static uint32_t open_climb(tfe_climbs *climbs, tfe_catalog *catalog, const tfe_climb *climb) {
  uint32_t id = append_climb(climbs, climb);
  tfe_catalog_tag(catalog, climb->tag)->climbs_to_last = id == TFE_NO_ID ? 0 : (size_t)id + 1;
  return id;
}

static tfe_climb new_climb(uint32_t tag, uint32_t metadata, tfe_moment moment, tfe_place place) {
  return (tfe_climb){.tag = tag,
                     .metadata = metadata,
                     .values = 1,
                     .steps = 1,
                     .first = moment.step,
                     .last = moment.step,
                     .first_time = moment.wall_time,
                     .last_time = moment.wall_time,
                     .place = place,
                     .known = {moment.step}};
}

static uint32_t add_alone(tfe_climbs *climbs, tfe_climb climb) {
  uint32_t id = append_climb(climbs, &climb);
  tfe_climbs_end(climbs);
  return id;
}

uint32_t tfe_climbs_add_mark(tfe_climbs *climbs, tfe_moment moment, tfe_place place) {
  return add_alone(climbs, new_climb(TFE_NO_ID, TFE_NO_ID, moment, place));
}

// Says whether there were any.
static bool pass_cuts(tfe_climbs *climbs, double time) {
  size_t before = climbs->cut_count;
  for (; climbs->cut_count > 0 && time >= *climbs->cuts; climbs->cut_count--) {
    climbs->cuts++;
  }
  return climbs->cut_count < before;
}

static bool is_same_kind(const tfe_catalog *catalog, uint32_t left, uint32_t right) {
  return left == right || tfe_slice_equal(tfe_catalog_metadata(catalog, left).plugin,
                                          tfe_catalog_metadata(catalog, right).plugin);
}

uint32_t tfe_climbs_add_any(tfe_climbs *climbs, tfe_catalog *catalog, uint32_t tag,
                            uint32_t metadata, tfe_moment moment, tfe_place place) {
  if (pass_cuts(climbs, moment.wall_time)) {
    tfe_climbs_end(climbs);
  }
  tfe_climb fresh = new_climb(tag, metadata, moment, place);
  if (tfe_catalog_traits(catalog, metadata).is_record) {
    return add_alone(climbs, fresh);
  }
  size_t after = tfe_catalog_tag(catalog, tag)->climbs_to_last;
  tfe_climb *climb = after > climbs->first_open ? tfe_climb_at(climbs, after - 1) : NULL;
  if (climb == NULL || !is_same_kind(catalog, climb->metadata, metadata)) {
    return open_climb(climbs, catalog, &fresh);
  }
  if (moment.step < climb->last && climbs->turns < MOST_TURNS) {
    climbs->turns++;
    tfe_climbs_end(climbs);
    return open_climb(climbs, catalog, &fresh);
  }
  // What each training logs once, at a fixed step, never goes back.
  if (moment.step == climb->last && climb->steps == 1 && climb->echoes < MOST_ECHOES) {
    fresh.echoes = climb->echoes + 1;
    return open_climb(climbs, catalog, &fresh);
  }
  tfe_climb_extend(climb, moment, place.end);
  return (uint32_t)(after - 1);
}

tfe_status tfe_climbs_remember(const tfe_climbs *climbs, const tfe_catalog *catalog,
                               tfe_buffer *memory) {
  tfe_put_bytes(memory, MEMORY_TURNS,
                (tfe_slice){(const uint8_t *)&climbs->turns, sizeof climbs->turns});
  for (size_t id = climbs->first_open; id < TFE_COUNT(tfe_climb, climbs->all); id++) {
    const tfe_climb *climb = tfe_climb_at(climbs, id);
    tfe_put_bytes(memory, MEMORY_TAG, tfe_map_key(&catalog->tags, climb->tag));
    tfe_put_bytes(memory, MEMORY_METADATA, tfe_map_key(&catalog->metadata, climb->metadata));
    tfe_put_bytes(memory, MEMORY_CLIMB, (tfe_slice){(const uint8_t *)climb, sizeof *climb});
  }
  return tfe_buffer_status(memory);
}

static bool next_struct(tfe_cursor *cursor, void *out, size_t size) {
  tfe_field field;
  if (!tfe_next_field(cursor, &field) || field.bytes.size != size) {
    return false;
  }
  memcpy(out, field.bytes.data, size);
  return true;
}

tfe_status tfe_climbs_start_file(tfe_climbs *climbs, tfe_catalog *catalog, uint32_t file,
                                 tfe_slice memory) {
  tfe_climbs_end(climbs);
  climbs->turns = 0;
  tfe_cursor cursor = tfe_cursor_over(memory);
  next_struct(&cursor, &climbs->turns, sizeof climbs->turns);
  tfe_field name, key;
  for (tfe_climb climb; tfe_next_field(&cursor, &name) && tfe_next_field(&cursor, &key) &&
                        next_struct(&cursor, &climb, sizeof climb);) {
    climb.place.file = file;
    pass_cuts(climbs, climb.last_time);
    TFE_TRY(tfe_catalog_recall(catalog, name.bytes, key.bytes, &climb.tag, &climb.metadata));
    if (open_climb(climbs, catalog, &climb) == TFE_NO_ID) {
      return TFE_NO_MEMORY;
    }
  }
  return TFE_OK;
}
