// Which special instructions may be used. Until tfe_cpu_select() is called, none are.
#ifndef TFE_CPU_H
#define TFE_CPU_H

#include <stdbool.h>

#if defined(__x86_64__) && defined(__GNUC__)
#define TFE_X86 1
#endif

// GCC for Windows does not align the stack for 32-byte vectors.
#if defined(TFE_X86) && !defined(_WIN32)
#define TFE_AVX2 1
#endif

typedef struct {
  bool crc32c, avx2;
} tfe_cpu_features;

extern tfe_cpu_features tfe_cpu;

// Uses what this processor has, or with `portable` nothing, so that tests can compare the two.
void tfe_cpu_select(bool portable);

#endif
