// Bytes that nobody can guess, from the system.
#ifndef TFE_ENTROPY_H
#define TFE_ENTROPY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// On failure, errno says why.
bool tfe_random_bytes(uint8_t *out, size_t size);

#endif
