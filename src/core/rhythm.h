// A training loop logs the same scalars in the same order at every step, so a Value message is
// mostly the one of the step before with another number in it. Recognising that costs one
// comparison, in place of decoding it and looking up its tag and metadata.
#ifndef TFE_RHYTHM_H
#define TFE_RHYTHM_H

#include "event.h"

enum { TFE_RHYTHM_BEATS = 256, TFE_BEAT_BYTES = 112 };

// A Value message that was decoded, and what came of it. `mask` is 0 where its number is.
typedef struct {
  uint32_t tag, metadata;
  uint32_t size, number_at, exact_at; // the last is 0 for none
  uint8_t bytes[TFE_BEAT_BYTES], mask[TFE_BEAT_BYTES];
} tfe_beat;

// Set the first two fields to 0 to start, or to forget all.
typedef struct {
  size_t count, next;
  tfe_beat beats[TFE_RHYTHM_BEATS];
} tfe_rhythm;

static inline uint64_t tfe_beat_difference(const tfe_beat *beat, tfe_slice message, size_t at) {
  return (tfe_load64(message.data + at) ^ tfe_load64(beat->bytes + at)) &
         tfe_load64(beat->mask + at);
}

// A word at a time; the last may overlap the one before.
TFE_HOT bool tfe_beat_matches(const tfe_beat *beat, tfe_slice message) {
  if (message.size != beat->size) {
    return false;
  }
  size_t last = beat->size - sizeof(uint64_t);
  uint64_t difference = tfe_beat_difference(beat, message, last);
  for (size_t at = 0; at < last; at += sizeof(uint64_t)) {
    difference |= tfe_beat_difference(beat, message, at);
  }
  return difference == 0;
}

static inline double tfe_beat_number(const tfe_beat *beat, tfe_slice message) {
  return tfe_load_scalar(message.data + beat->number_at,
                         beat->exact_at > 0 ? message.data + beat->exact_at : NULL);
}

// The beat that the message repeats, if it is the next or the first. Else NULL.
TFE_HOT const tfe_beat *tfe_rhythm_recall(tfe_rhythm *rhythm, tfe_slice message) {
  if (rhythm->next < rhythm->count && tfe_beat_matches(rhythm->beats + rhythm->next, message)) {
    return rhythm->beats + rhythm->next++;
  }
  if (rhythm->count > 0 && tfe_beat_matches(rhythm->beats, message)) {
    rhythm->next = 1;
    return rhythm->beats;
  }
  return NULL;
}

static inline void tfe_rhythm_learn(tfe_rhythm *rhythm, tfe_slice message, const tfe_value *value,
                                    uint32_t tag, uint32_t metadata) {
  size_t size = message.size;
  if (size < sizeof(uint64_t) || size > TFE_BEAT_BYTES) {
    return;
  }
  rhythm->next %= TFE_RHYTHM_BEATS;
  tfe_beat *beat = rhythm->beats + rhythm->next++;
  rhythm->count = rhythm->next > rhythm->count ? rhythm->next : rhythm->count;
  bool has_exact = value->exact != NULL;
  beat->tag = tag;
  beat->metadata = metadata;
  beat->size = (uint32_t)size;
  beat->number_at = (uint32_t)(value->number - message.data);
  beat->exact_at = has_exact ? (uint32_t)(value->exact - message.data) : 0;
  memcpy(beat->bytes, message.data, size);
  memset(beat->mask, 0xFF, size);
  memset(beat->mask + beat->number_at, 0, sizeof(float));
  memset(beat->mask + beat->exact_at, 0, has_exact ? sizeof(double) : 0);
}

#endif
