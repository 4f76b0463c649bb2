#include "map.h"

#include <stdlib.h>

static uint64_t mix(uint64_t state, uint64_t word) {
  state = (state ^ word) * UINT64_C(0x9E3779B97F4A7C15);
  return state ^ state >> 32;
}

size_t tfe_hash(tfe_slice key) {
  uint64_t state = key.size;
  size_t i = 0;
  for (; i + 8 <= key.size; i += 8) {
    state = mix(state, tfe_load64(key.data + i));
  }
  uint64_t rest = 0;
  for (; i < key.size; i++) {
    rest = rest << 8 | key.data[i];
  }
  return (size_t)mix(mix(state, rest), 0);
}

// The slot that holds the key, or else the free one where it belongs.
static uint32_t *slot_for(const tfe_map *map, tfe_slice key) {
  size_t mask = map->slot_count - 1;
  for (size_t i = tfe_hash(key) & mask;; i = (i + 1) & mask) {
    if (map->slots[i] == 0 || tfe_slice_equal(tfe_map_key(map, map->slots[i] - 1), key)) {
      return &map->slots[i];
    }
  }
}

static bool double_slots(tfe_map *map) {
  size_t slot_count = map->slot_count > 0 ? 2 * map->slot_count : 16;
  uint32_t *slots = calloc(slot_count, sizeof *slots);
  if (slots == NULL) {
    return false;
  }
  free(map->slots);
  map->slots = slots;
  map->slot_count = slot_count;
  for (uint32_t id = 0; id < map->count; id++) {
    *slot_for(map, tfe_map_key(map, id)) = id + 1;
  }
  return true;
}

uint32_t tfe_map_find(const tfe_map *map, tfe_slice key) {
  return map->count == 0 ? TFE_NO_ID : *slot_for(map, key) - 1;
}

static uint32_t add(tfe_map *map, tfe_slice key) {
  bool crowded = map->count >= map->slot_count / 2;
  if (map->count == INT32_MAX || (crowded && !double_slots(map)) ||
      !tfe_buffer_reserve(&map->extents, sizeof(tfe_extent)) ||
      !tfe_buffer_reserve(&map->keys, key.size) ||
      !tfe_buffer_reserve(&map->values, map->value_size)) {
    return TFE_NO_ID;
  }
  tfe_extent extent = {map->keys.size, key.size};
  tfe_buffer_append(&map->extents, &extent, sizeof extent);
  tfe_buffer_append(&map->keys, key.data, key.size);
  memset(map->values.data + map->values.size, 0, map->value_size);
  map->values.size += map->value_size;
  *slot_for(map, key) = map->count + 1;
  return map->count++;
}

uint32_t tfe_map_intern(tfe_map *map, tfe_slice key, bool *is_new) {
  uint32_t count = map->count, id = tfe_map_find(map, key);
  id = id != TFE_NO_ID ? id : add(map, key);
  if (is_new != NULL) {
    *is_new = id == count;
  }
  return id;
}

void tfe_map_free(tfe_map *map) {
  free(map->slots);
  tfe_buffer_free(&map->extents);
  tfe_buffer_free(&map->keys);
  tfe_buffer_free(&map->values);
  *map = (tfe_map){.value_size = map->value_size};
}
