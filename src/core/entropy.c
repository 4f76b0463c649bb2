#ifdef _WIN32
#define _CRT_RAND_S // NOLINT: it makes stdlib.h declare rand_s()
#endif

#include "entropy.h"

#include <stdio.h>
#include <stdlib.h>

bool tfe_random_bytes(uint8_t *out, size_t size) {
#ifdef _WIN32
  for (size_t i = 0; i < size; i++) {
    unsigned int number;
    if (rand_s(&number) != 0) {
      return false;
    }
    out[i] = (uint8_t)number;
  }
  return true;
#else
  FILE *source = fopen("/dev/urandom", "rb");
  if (source == NULL) {
    return false;
  }
  bool is_full = fread(out, 1, size, source) == size;
  return fclose(source) == 0 && is_full;
#endif
}
