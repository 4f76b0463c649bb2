#include "tag_history.h"

#include <float.h>
#include <math.h>

#include "sittings.h"
#include "trainings.h"

typedef struct {
  uint64_t values;
  uint64_t serial; // counts the tags of all runs, in the order of their first values
  int64_t last_step;
  uint32_t plugin;
  bool has_plugin, told_two_kinds, told_overflow;
} tag_past;

typedef struct {
  uint32_t tag, plugin;
  bool overflows;
} tag_news;

void tfe_tag_history_init(tfe_tag_history *history) {
  *history = (tfe_tag_history){.tags = {.value_size = sizeof(tag_past)}};
}

void tfe_tag_history_free(tfe_tag_history *history) {
  tfe_map_free(&history->tags);
  tfe_map_free(&history->plugins);
  tfe_buffer_free(&history->news);
}

// Whether another training may begin with this value: its step goes back, or it was logged once
// before a loop and now comes again. The readers decide.
static bool may_begin_training(tag_past *past, int64_t step) {
  static uint64_t tags, newest_curve;
  bool goes_back = past->values > 0 && step < past->last_step;
  bool comes_again = past->values == 1 && past->serial < newest_curve;
  past->last_step = step;
  past->values++;
  if (past->values == 1) {
    past->serial = ++tags;
  } else if (past->values == TFE_LEAST_RISING_STEPS && past->serial > newest_curve) {
    newest_curve = past->serial;
  }
  return goes_back || comes_again;
}

tfe_status tfe_tag_history_stage(tfe_tag_history *history, int64_t step,
                                 const tfe_summary *summary) {
  tag_news news = {.tag = tfe_map_intern(&history->tags, summary->tag, NULL)};
  if (news.tag == TFE_NO_ID) {
    return TFE_NO_MEMORY;
  }
  tag_past *past = tfe_map_value(&history->tags, news.tag);
  tfe_slice plugin = summary->metadata.plugin;
  if (may_begin_training(past, step) || tfe_slice_is(plugin, TFE_HPARAMS_PLUGIN)) {
    tfe_order_advance();
  }
  news.overflows = fabs(summary->number) <= DBL_MAX && fabsf((float)summary->number) > FLT_MAX;
  if (past->has_plugin && !news.overflows &&
      tfe_slice_equal(plugin, tfe_map_key(&history->plugins, past->plugin))) {
    return TFE_OK;
  }
  news.plugin = tfe_map_intern(&history->plugins, plugin, NULL);
  tfe_buffer_append(&history->news, &news, sizeof news);
  return news.plugin == TFE_NO_ID ? TFE_NO_MEMORY : tfe_buffer_status(&history->news);
}

void tfe_tag_history_commit(tfe_tag_history *history, tfe_tag_teller *tell, const char *directory) {
  for (size_t i = 0; i < TFE_COUNT(tag_news, history->news); i++) {
    tag_news news = TFE_ITEMS(tag_news, history->news)[i];
    tag_past *past = tfe_map_value(&history->tags, news.tag);
    if (!past->has_plugin) {
      past->plugin = news.plugin;
      past->has_plugin = true;
    }
    if (news.plugin != past->plugin && !past->told_two_kinds) {
      past->told_two_kinds = true;
      tell("two_kinds", directory, tfe_map_key(&history->tags, news.tag));
    }
    if (news.overflows && !past->told_overflow) {
      past->told_overflow = true;
      tell("overflow", directory, tfe_map_key(&history->tags, news.tag));
    }
  }
}
