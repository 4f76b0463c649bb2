// Finds the seed that R's default generator, the Mersenne Twister, began from. So a rerun can
// repeat the random numbers that a script drew before its trial, where nothing could record them.
#ifndef TFE_TWISTER_H
#define TFE_TWISTER_H

#include <stdbool.h>
#include <stdint.h>

enum { TFE_TWISTER_WORDS = 624 };

// Runs the generator backwards from `words`, which it changes, until they are as set.seed() leaves
// them. False if they are not so within about a second, which undoes 260 million draws.
bool tfe_twister_seed(uint32_t *words, uint32_t *seed);

#endif
