// The copier, on a whole file whose checksums are not looked at.
// What it writes must be whole records.
#include <stdlib.h>

#include "../../src/core/copier.h"
#include "../../src/core/record.h"

static tfe_tag_plan plan_by_size(void *context, tfe_slice tag, int64_t first_step) {
  (void)context;
  (void)first_step;
  return (tfe_tag_plan){tag.size != 1, tag.size != 2, tfe_slice_of(tag.size % 3 == 0 ? "new" : "")};
}

static tfe_slice cut_by_step(void *context, tfe_slice tag, int64_t step, tfe_slice value) {
  (void)context;
  (void)tag;
  return (tfe_slice){value.data, step % 2 == 0 ? value.size : value.size / 4};
}

static void copy(tfe_slice file, size_t most_points) {
  tfe_copier copier;
  tfe_copier_init(&copier);
  copier.plan = plan_by_size;
  copier.edit = cut_by_step;
  copier.most_points = most_points;
  copier.drops_graphs = copier.drops_details = most_points < SIZE_MAX;
  copier.drops_marks = most_points < SIZE_MAX;
  tfe_buffer out = {0};
  for (bool is_first = true; tfe_copier_next_pass(&copier, is_first); is_first = false) {
    const tfe_share shares[] = {
        {.end = file.size / 2, .until = 5, .replaced_from = 3},
        {.offset = 20, .end = file.size, .index = 1, .from = 2, .until = 20, .replaced_from = 9}};
    tfe_copier_start_file(&copier, file.size % 2 == 0 ? shares : NULL, file.size % 2 == 0 ? 2 : 0,
                          (tfe_stamp){.id = 1, .is_copy = file.size % 3 == 0});
    for (size_t at = 0; file.size - at >= TFE_RECORD_FRAME;) {
      size_t most = file.size - at - TFE_RECORD_FRAME, size = tfe_load16(file.data + at);
      size = size < most ? size : most;
      tfe_copier_add(&copier, (tfe_slice){file.data + at + TFE_RECORD_HEADER, size}, at, &out);
      at += size + TFE_RECORD_FRAME;
    }
  }
  for (size_t at = 0; at < out.size; at += tfe_load64(out.data + at) + TFE_RECORD_FRAME) {
    if (!tfe_record_is_sealed(out.data + at + TFE_RECORD_HEADER, tfe_load64(out.data + at),
                              tfe_crc32c)) {
      abort();
    }
  }
  tfe_buffer_free(&out);
  tfe_copier_free(&copier);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  copy((tfe_slice){data, size}, SIZE_MAX);
  copy((tfe_slice){data, size}, 2 + size % 7);
  return 0;
}
