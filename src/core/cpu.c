#include "cpu.h"

tfe_cpu_features tfe_cpu;

void tfe_cpu_select(bool portable) {
  tfe_cpu = (tfe_cpu_features){0};
  if (portable) {
    return;
  }
#if defined(TFE_X86)
  __builtin_cpu_init();
  tfe_cpu.crc32c = __builtin_cpu_supports("sse4.2") != 0;
  tfe_cpu.avx2 = __builtin_cpu_supports("avx2") != 0;
#elif defined(__ARM_FEATURE_CRC32)
  tfe_cpu.crc32c = true;
#endif
}
