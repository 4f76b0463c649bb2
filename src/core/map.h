// A hash table that gives each distinct byte string an id, counted from 0, and a value.
#ifndef TFE_MAP_H
#define TFE_MAP_H

#include "buffer.h"

#define TFE_NO_ID UINT32_MAX

// Start with `(tfe_map){.value_size = sizeof(...)}`.
typedef struct {
  size_t value_size;
  uint32_t count;
  uint32_t *slots; // id + 1, or 0 if free
  size_t slot_count;
  tfe_buffer extents, keys, values;
} tfe_map;

typedef struct {
  size_t offset, size;
} tfe_extent;

size_t tfe_hash(tfe_slice key);

// TFE_NO_ID if the key is absent.
uint32_t tfe_map_find(const tfe_map *map, tfe_slice key);

// Finds the key, or adds it with a zeroed value. TFE_NO_ID if there is no memory. `is_new` may be
// NULL. Keys and values move when the map grows.
uint32_t tfe_map_intern(tfe_map *map, tfe_slice key, bool *is_new);

static inline tfe_slice tfe_map_key(const tfe_map *map, uint32_t id) {
  tfe_extent extent = TFE_ITEMS(tfe_extent, map->extents)[id];
  return (tfe_slice){map->keys.data + extent.offset, extent.size};
}

static inline void *tfe_map_value(const tfe_map *map, uint32_t id) {
  return map->values.data + id * map->value_size;
}

// Leaves an empty map that can be used again.
void tfe_map_free(tfe_map *map);

#endif
