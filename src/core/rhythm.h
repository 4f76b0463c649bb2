// A training loop logs the same scalars in the same order at every step, so a Value message is
// mostly the one of the step before with another number in it. Recognising that costs one
// comparison, in place of decoding it and looking up its tag and metadata.
#ifndef TFE_RHYTHM_H
#define TFE_RHYTHM_H

#include "bytes.h"

enum { TFE_RHYTHM_BEATS = 256, TFE_BEAT_BYTES = 112 };

// A Value message that was decoded, and what came of it.
typedef struct {
  uint32_t tag, metadata;
  uint32_t size, number_at;
  uint8_t bytes[TFE_BEAT_BYTES];
} tfe_beat;

// Set the first two fields to 0 to start, or to forget all.
typedef struct {
  size_t count, next;
  tfe_beat beats[TFE_RHYTHM_BEATS];
} tfe_rhythm;

static inline bool tfe_beat_matches(const tfe_beat *beat, tfe_slice message) {
  size_t after = beat->number_at + sizeof(float);
  return message.size == beat->size && memcmp(message.data, beat->bytes, beat->number_at) == 0 &&
         memcmp(message.data + after, beat->bytes + after, message.size - after) == 0;
}

// The beat that the message repeats, if it is the next or the first. Else NULL.
static inline const tfe_beat *tfe_rhythm_recall(tfe_rhythm *rhythm, tfe_slice message) {
  if (rhythm->next < rhythm->count && tfe_beat_matches(rhythm->beats + rhythm->next, message)) {
    return rhythm->beats + rhythm->next++;
  }
  if (rhythm->count > 0 && tfe_beat_matches(rhythm->beats, message)) {
    rhythm->next = 1;
    return rhythm->beats;
  }
  return NULL;
}

// `number` points to the float within the message.
static inline void tfe_rhythm_learn(tfe_rhythm *rhythm, tfe_slice message, const uint8_t *number,
                                    uint32_t tag, uint32_t metadata) {
  if (message.size > TFE_BEAT_BYTES) {
    return;
  }
  rhythm->next %= TFE_RHYTHM_BEATS;
  tfe_beat *beat = rhythm->beats + rhythm->next++;
  rhythm->count = rhythm->next > rhythm->count ? rhythm->next : rhythm->count;
  beat->tag = tag;
  beat->metadata = metadata;
  beat->size = (uint32_t)message.size;
  beat->number_at = (uint32_t)(number - message.data);
  tfe_store_slice(beat->bytes, message);
}

#endif
