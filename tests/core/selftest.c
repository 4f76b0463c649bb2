// Checks the CRC and histogram code without R, so that it can run on an emulated processor.
#include <float.h>
#include <math.h>
#include <stdio.h>

#include "../../src/core/cpu.h"
#include "../../src/core/crc32c.h"
#include "../../src/core/histogram.h"

enum { COUNT = 5003, MOST_BUCKETS = 97 };

static int failures, checks;

static void check(bool holds, const char *what) {
  checks++;
  if (!holds) {
    failures++;
    printf("failed: %s (hardware CRC %d, AVX2 %d)\n", what, tfe_cpu.crc32c, tfe_cpu.avx2);
  }
}

static uint32_t random_bits(void) {
  static uint64_t state = 1;
  state = state * UINT64_C(6364136223846793005) + 1;
  return (uint32_t)(state >> 32);
}

static uint32_t crc_bit_by_bit(const uint8_t *data, size_t size) {
  uint32_t crc = UINT32_MAX;
  for (size_t bit = 0; bit < 8 * size; bit++) {
    crc = (crc ^ (uint32_t)data[bit / 8] >> bit % 8) & 1 ? crc >> 1 ^ 0x82F63B78U : crc >> 1;
  }
  return ~crc;
}

static void check_crc(void) {
  const uint8_t *digits = (const uint8_t *)"123456789";
  check(tfe_crc32c(digits, 9) == 0xE3069283U, "CRC of the digits");
  check(tfe_mask_crc(tfe_crc32c(digits, 9)) == 0xC78AB0E5U, "masked CRC of the digits");
  uint8_t bytes[200];
  for (size_t i = 0; i < sizeof bytes; i++) {
    bytes[i] = (uint8_t)random_bits();
  }
  for (size_t size = 0; size + 8 < sizeof bytes; size++) {
    const uint8_t *start = bytes + size % 8;
    check(tfe_crc32c(start, size) == crc_bit_by_bit(start, size), "CRC of random bytes");
  }
}

static void check_counts(const double *numbers, size_t buckets) {
  double edges[MOST_BUCKETS + 1];
  uint64_t tallies[MOST_BUCKETS * TFE_TALLIES], total = 0;
  tfe_histogram histogram = {.buckets = buckets, .edges = edges, .tallies = tallies};
  tfe_range_add(&histogram.range, numbers, COUNT);
  tfe_histogram_start(&histogram);
  tfe_histogram_add(&histogram, numbers, COUNT);
  bool right = true;
  for (size_t bucket = 0; bucket < buckets; bucket++) {
    uint64_t inside = 0;
    for (size_t i = 0; i < COUNT; i++) {
      bool at_end = bucket == buckets - 1 && numbers[i] == edges[buckets];
      inside += numbers[i] >= edges[bucket] && (numbers[i] < edges[bucket + 1] || at_end);
    }
    right &= inside == tfe_histogram_count(&histogram, bucket);
    total += inside;
  }
  check(right, "each number is in its bucket");
  check(total + histogram.range.non_finite == COUNT, "each number is counted");
}

static void check_histograms(void) {
  static const double ranges[][2] = {{0, 1},         {-0.3, 0.7}, {-DBL_MAX, DBL_MAX}, {0, 2e-322},
                                     {1, 1 + 1e-15}, {7, 7},      {1e9, 1e9 + 1}};
  static double numbers[COUNT];
  for (size_t range = 0; range < sizeof ranges / sizeof *ranges; range++) {
    for (size_t buckets = 1; buckets <= MOST_BUCKETS; buckets += 12) {
      for (size_t i = 0; i < COUNT; i++) {
        // Many fall on an edge, or a rounding error away from one.
        double share = (double)(random_bits() % (2 * buckets + 1)) / (double)(2 * buckets);
        numbers[i] = ranges[range][0] * (1 - share) + ranges[range][1] * share;
      }
      check_counts(numbers, buckets);
      numbers[9] = (double)NAN;
      numbers[2000] = -(double)INFINITY;
      check_counts(numbers, buckets);
    }
  }
}

int main(void) {
  for (int portable = 0; portable < 2; portable++) {
    tfe_cpu_select(portable);
    check_crc();
    check_histograms();
  }
  printf("%d of %d checks hold\n", checks - failures, checks);
  return failures > 0;
}
