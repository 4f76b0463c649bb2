#include "twister.h"

enum { WORDS = TFE_TWISTER_WORDS, MIDDLE = 397, MOST_BLOCKS = 420000 };

static const uint32_t top_bit = 0x80000000U, twist = 0x9908b0dfU;

// R fills the words by this rule, and has applied it 53 times to the seed by the second word.
static const uint32_t multiplier = 69069U, inverse_multiplier = 2783094533U;
enum { STEPS_TO_SECOND_WORD = 53 };

// A new word is an older one in the middle, mixed with the top bit of its own former value and the
// other bits of the next. Gives back those 32 bits.
static uint32_t unmix(const uint32_t *words, int at) {
  uint32_t mixed = words[at] ^ words[(at + MIDDLE) % WORDS];
  uint32_t was_odd = mixed >> 31;
  return (mixed ^ (was_odd * twist)) << 1 | was_odd;
}

static void go_back_a_block(uint32_t *words) {
  for (int at = WORDS - 1; at >= 0; at--) {
    uint32_t top = unmix(words, at) & top_bit;
    words[at] = top | (unmix(words, (at + WORDS - 1) % WORDS) & ~top_bit);
  }
}

// The first word is left out, as only its top bit is ever used.
static bool is_freshly_seeded(const uint32_t *words) {
  int at = 2;
  while (at < WORDS && words[at] == multiplier * words[at - 1] + 1) {
    at++;
  }
  return at == WORDS;
}

bool tfe_twister_seed(uint32_t *words, uint32_t *seed) {
  for (int block = 0; !is_freshly_seeded(words); block++) {
    if (block == MOST_BLOCKS) {
      return false;
    }
    go_back_a_block(words);
  }
  *seed = words[1];
  for (int step = 0; step < STEPS_TO_SECOND_WORD; step++) {
    *seed = (*seed - 1) * inverse_multiplier;
  }
  return true;
}
