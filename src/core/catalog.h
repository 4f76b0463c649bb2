// The distinct tags and metadata met while reading, so that a row needs only two small ids.
//
// Only a tag's first value in a run has to carry metadata. The catalog remembers it for the rest.
#ifndef TFE_CATALOG_H
#define TFE_CATALOG_H

#include "event.h"
#include "map.h"

typedef struct {
  bool is_wanted;
  uint32_t recent_metadata; // a guess at the next value's, which saves a look-up

  uint32_t run; // the fields below are of this run
  uint32_t first_metadata;
  size_t spans_to_last; // see spans.h
  bool told_two_kinds, told_encoding;
} tfe_tag;

typedef struct {
  bool has_plugin, is_scalar, is_wanted;
  bool is_record; // of hyperparameters
  bool is_blank;  // the value carried none
} tfe_metadata_traits;

// Each function is asked once about each tag or metadata. NULL wants all.
typedef struct {
  bool (*tag)(void *context, tfe_slice tag);
  bool (*plugin)(void *context, tfe_slice plugin);
  void *context;
} tfe_filter;

typedef struct {
  tfe_filter filter;
  tfe_map tags;     // to tfe_tag
  tfe_map metadata; // to tfe_metadata_traits
  uint32_t run;
  tfe_buffer memory; // all that is remembered of this run, for a later tfe_catalog_start_run()
  tfe_buffer key;
} tfe_catalog;

void tfe_catalog_init(tfe_catalog *catalog);
void tfe_catalog_free(tfe_catalog *catalog);

tfe_status tfe_catalog_start_run(tfe_catalog *catalog, tfe_slice memory);

// TFE_NO_ID if there is no memory.
uint32_t tfe_catalog_tag_id(tfe_catalog *catalog, tfe_slice name);

// The ids of a tag and metadata, from their keys in an earlier catalog.
tfe_status tfe_catalog_recall(tfe_catalog *catalog, tfe_slice name, tfe_slice key, uint32_t *tag,
                              uint32_t *metadata);

// The metadata that applies to a value: its own, or else its tag's first.
tfe_status tfe_catalog_metadata_id(tfe_catalog *catalog, uint32_t tag, const tfe_value *value,
                                   uint32_t *id);

// With the plugin that an old-style value implies. Valid until the catalog changes.
tfe_metadata tfe_catalog_metadata(const tfe_catalog *catalog, uint32_t id);

static inline tfe_tag *tfe_catalog_tag(const tfe_catalog *catalog, uint32_t id) {
  return TFE_ITEMS(tfe_tag, catalog->tags.values) + id;
}

static inline tfe_metadata_traits tfe_catalog_traits(const tfe_catalog *catalog, uint32_t id) {
  return TFE_ITEMS(tfe_metadata_traits, catalog->metadata.values)[id];
}

#endif
