// What the tags of one run have held, so that the user is told once of what TensorBoard will not
// show, and so that a step that goes back is noticed. A value is told of only once it is written.
#ifndef TFE_TAG_HISTORY_H
#define TFE_TAG_HISTORY_H

#include "event.h"
#include "map.h"

typedef struct {
  tfe_map tags, plugins;
  tfe_buffer news; // of the values that are not yet written
} tfe_tag_history;

void tfe_tag_history_init(tfe_tag_history *history);
void tfe_tag_history_free(tfe_tag_history *history);

tfe_status tfe_tag_history_stage(tfe_tag_history *history, int64_t step,
                                 const tfe_summary *summary);

// `kind` is "two_kinds" or "overflow".
typedef void tfe_tag_teller(const char *kind, const char *directory, tfe_slice tag);
void tfe_tag_history_commit(tfe_tag_history *history, tfe_tag_teller *tell, const char *directory);

static inline void tfe_tag_history_drop(tfe_tag_history *history) {
  tfe_buffer_clear(&history->news);
}

#endif
