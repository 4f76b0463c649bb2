#include "catalog.h"

// A metadata key is the value's kind in one byte, then the metadata as the file has it.

enum { MEMORY_TAG = TFE_KEY(1, TFE_BYTES), MEMORY_METADATA = TFE_KEY(2, TFE_BYTES) };

void tfe_catalog_init(tfe_catalog *catalog) {
  *catalog = (tfe_catalog){.tags = {.value_size = sizeof(tfe_tag)},
                           .metadata = {.value_size = sizeof(tfe_metadata_traits)}};
}

void tfe_catalog_free(tfe_catalog *catalog) {
  tfe_map_free(&catalog->tags);
  tfe_map_free(&catalog->metadata);
  tfe_buffer_free(&catalog->memory);
  tfe_buffer_free(&catalog->key);
}

static bool decode_key(tfe_slice key, tfe_metadata *metadata) {
  if (key.size == 0 || !tfe_decode_metadata((tfe_slice){key.data + 1, key.size - 1}, metadata)) {
    return false;
  }
  const char *plugin = tfe_implied_plugin((tfe_value_kind)key.data[0]);
  if (plugin != NULL) {
    metadata->plugin = tfe_slice_of(plugin);
  }
  return true;
}

tfe_metadata tfe_catalog_metadata(const tfe_catalog *catalog, uint32_t id) {
  tfe_metadata metadata = {0};
  decode_key(tfe_map_key(&catalog->metadata, id), &metadata);
  return metadata;
}

static tfe_status intern_metadata(tfe_catalog *catalog, tfe_slice key, uint32_t *id) {
  if ((*id = tfe_map_find(&catalog->metadata, key)) != TFE_NO_ID) {
    return TFE_OK;
  }
  tfe_metadata metadata;
  if (!decode_key(key, &metadata)) {
    return TFE_MALFORMED; // and it gets no id
  }
  const tfe_filter *filter = &catalog->filter;
  bool is_wanted = filter->plugin == NULL || filter->plugin(filter->context, metadata.plugin);
  if ((*id = tfe_map_intern(&catalog->metadata, key, NULL)) == TFE_NO_ID) {
    return TFE_NO_MEMORY;
  }
  *(tfe_metadata_traits *)tfe_map_value(&catalog->metadata, *id) =
      (tfe_metadata_traits){.has_plugin = metadata.plugin.size > 0,
                            .is_scalar = tfe_slice_is(metadata.plugin, TFE_SCALARS_PLUGIN),
                            .is_wanted = is_wanted,
                            .is_record = tfe_slice_is(metadata.plugin, TFE_HPARAMS_PLUGIN),
                            .is_blank = key.size == 1};
  return TFE_OK;
}

uint32_t tfe_catalog_tag_id(tfe_catalog *catalog, tfe_slice name) {
  bool is_new;
  uint32_t id = tfe_map_intern(&catalog->tags, name, &is_new);
  if (id == TFE_NO_ID) {
    return TFE_NO_ID;
  }
  tfe_tag *tag = tfe_catalog_tag(catalog, id);
  if (is_new) {
    const tfe_filter *filter = &catalog->filter;
    bool is_wanted = filter->tag == NULL || filter->tag(filter->context, name);
    *tag = (tfe_tag){.is_wanted = is_wanted, .recent_metadata = TFE_NO_ID, .run = catalog->run - 1};
  }
  if (tag->run != catalog->run) {
    *tag = (tfe_tag){.is_wanted = tag->is_wanted,
                     .recent_metadata = tag->recent_metadata,
                     .run = catalog->run,
                     .first_metadata = TFE_NO_ID};
  }
  return id;
}

tfe_status tfe_catalog_recall(tfe_catalog *catalog, tfe_slice name, tfe_slice key, uint32_t *tag,
                              uint32_t *metadata) {
  *tag = tfe_catalog_tag_id(catalog, name);
  return *tag == TFE_NO_ID ? TFE_NO_MEMORY : intern_metadata(catalog, key, metadata);
}

static tfe_status remember_first(tfe_catalog *catalog, uint32_t tag, uint32_t metadata) {
  tfe_catalog_tag(catalog, tag)->first_metadata = metadata;
  tfe_put_bytes(&catalog->memory, MEMORY_TAG, tfe_map_key(&catalog->tags, tag));
  tfe_put_bytes(&catalog->memory, MEMORY_METADATA, tfe_map_key(&catalog->metadata, metadata));
  return tfe_buffer_status(&catalog->memory);
}

tfe_status tfe_catalog_start_run(tfe_catalog *catalog, tfe_slice memory) {
  catalog->run++;
  tfe_buffer_clear(&catalog->memory);
  tfe_cursor cursor = tfe_cursor_over(memory);
  for (tfe_field name, key; tfe_next_field(&cursor, &name) && tfe_next_field(&cursor, &key);) {
    uint32_t tag = TFE_NO_ID, metadata = TFE_NO_ID;
    TFE_TRY(tfe_catalog_recall(catalog, name.bytes, key.bytes, &tag, &metadata));
    TFE_TRY(remember_first(catalog, tag, metadata));
  }
  return TFE_OK;
}

static tfe_status own_metadata_id(tfe_catalog *catalog, tfe_tag *tag, const tfe_value *value,
                                  uint32_t *id) {
  uint8_t kind = (uint8_t)value->kind;
  if ((*id = tag->recent_metadata) != TFE_NO_ID) {
    tfe_slice key = tfe_map_key(&catalog->metadata, *id);
    if (key.data[0] == kind &&
        tfe_slice_equal((tfe_slice){key.data + 1, key.size - 1}, value->metadata)) {
      return TFE_OK;
    }
  }
  tfe_buffer_clear(&catalog->key);
  tfe_buffer_append(&catalog->key, &kind, 1);
  tfe_buffer_append(&catalog->key, value->metadata.data, value->metadata.size);
  TFE_TRY(tfe_buffer_status(&catalog->key));
  TFE_TRY(intern_metadata(catalog, tfe_buffer_slice(&catalog->key), id));
  tag->recent_metadata = *id;
  return TFE_OK;
}

tfe_status tfe_catalog_metadata_id(tfe_catalog *catalog, uint32_t tag, const tfe_value *value,
                                   uint32_t *id) {
  TFE_TRY(own_metadata_id(catalog, tfe_catalog_tag(catalog, tag), value, id));
  uint32_t first = tfe_catalog_tag(catalog, tag)->first_metadata;
  if (*id == first) {
    return TFE_OK;
  }
  tfe_metadata_traits own = tfe_catalog_traits(catalog, *id);
  if (first == TFE_NO_ID) {
    return own.has_plugin ? remember_first(catalog, tag, *id) : TFE_OK;
  }
  if (!own.has_plugin ||
      (own.is_blank && tfe_slice_equal(tfe_catalog_metadata(catalog, *id).plugin,
                                       tfe_catalog_metadata(catalog, first).plugin))) {
    *id = first;
  }
  return TFE_OK;
}
