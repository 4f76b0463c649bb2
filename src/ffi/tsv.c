#include "../core/tsv.h"
#include "entry_points.h"

// The lines for `row_count` rows of a double matrix, after the first `skipped`.
SEXP ffi_encode_tsv(SEXP matrix, SEXP skipped, SEXP row_count) {
  size_t rows = (size_t)Rf_nrows(matrix), columns = (size_t)Rf_ncols(matrix);
  size_t start = (size_t)Rf_asInteger(skipped), end = start + (size_t)Rf_asInteger(row_count);
  const double *numbers = REAL_RO(matrix);
  tfe_buffer *out = r_scratch();
  tfe_status status = TFE_OK;
  for (size_t row = start; row < end && row < rows && status == TFE_OK; row++) {
    status = tfe_tsv_put_line(out, numbers + row, columns, rows);
  }
  return r_scratch_raw(status, "tensor");
}
