#include "tsv.h"

#include <float.h>
#include <math.h>
#include <stdio.h>

tfe_status tfe_tsv_put_line(tfe_buffer *out, const double *numbers, size_t count, size_t stride) {
  for (size_t i = 0; i < count; i++) {
    double number = numbers[i * stride];
    if (!(fabs(number) <= FLT_MAX)) {
      return TFE_OUT_OF_RANGE;
    }
    char text[32];
    int size = snprintf(text, sizeof text, "%.9g%c", (float)number, i + 1 < count ? '\t' : '\n');
    char *comma = strchr(text, ','); // in case the process has set LC_NUMERIC
    if (comma != NULL) {
      *comma = '.';
    }
    tfe_buffer_append(out, text, (size_t)size);
  }
  return tfe_buffer_status(out);
}
