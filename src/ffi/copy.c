// Runs the copier over the files of one run.
#include "../core/copier.h"
#include "../core/scan.h"
#include "entry_points.h"

enum { BYTES_A_WRITE = 256 * 1024, BYTES_A_PAUSE = 4 * 1024 * 1024 };

typedef struct {
  SEXP files, plan, edit;
  tfe_buffer edited;
  tfe_copier copier;
  tfe_scanner scanner;
  tfe_buffer records;
  int target;
} job;

static tfe_tag_plan plan_tag(void *data, tfe_slice tag, int64_t first_step) {
  SEXP own = PROTECT(Rf_ScalarString(r_string(tag)));
  SEXP step = PROTECT(Rf_ScalarReal((double)first_step));
  SEXP answer = PROTECT(Rf_eval(PROTECT(Rf_lang3(((job *)data)->plan, own, step)), R_BaseEnv));
  SEXP name = Rf_asChar(r_element(answer, "name"));
  tfe_tag_plan plan = {
      name != NA_STRING, Rf_asLogical(r_element(answer, "is_series")) == TRUE, {0}};
  if (plan.is_wanted && name != STRING_ELT(own, 0)) {
    tfe_slice text = r_utf8(name);
    uint8_t *lasting = (uint8_t *)R_alloc(text.size + 1, 1);
    tfe_store_slice(lasting, text);
    plan.name = (tfe_slice){lasting, text.size};
  }
  UNPROTECT(4);
  return plan;
}

static tfe_slice edit_value(void *data, tfe_slice tag, int64_t step, tfe_slice value) {
  job *task = data;
  SEXP name = PROTECT(Rf_ScalarString(r_string(tag))), at = PROTECT(Rf_ScalarReal((double)step));
  SEXP bytes = PROTECT(r_raw(value));
  SEXP call = PROTECT(Rf_lang4(task->edit, name, at, bytes));
  tfe_slice edited = r_bytes(PROTECT(Rf_eval(call, R_BaseEnv)));
  tfe_buffer_clear(&task->edited);
  tfe_buffer_append(&task->edited, edited.data, edited.size);
  UNPROTECT(5);
  r_check(tfe_buffer_status(&task->edited), "record");
  return tfe_buffer_slice(&task->edited);
}

static const char *path_at(const job *task, const char *column, R_xlen_t i) {
  return CHAR(STRING_ELT(r_element(task->files, column), i));
}

static void check_target(const job *task, R_xlen_t i, int error) {
  if (error != 0) {
    r_stop_system("write", path_at(task, "target", i), error);
  }
}

static void write_records(job *task, R_xlen_t i) {
  check_target(task, i, tfe_os_write(task->target, tfe_buffer_slice(&task->records)));
  task->records.size = 0;
}

typedef struct {
  bool has_records, is_damaged;
} findings;

static double number_at(SEXP table, const char *column, R_xlen_t i) {
  return REAL_ELT(r_element(table, column), i);
}

static void start_file(job *task, R_xlen_t file) {
  SEXP spans = VECTOR_ELT(r_element(task->files, "spans"), file);
  SEXP keys = r_element(spans, "metadata_key");
  size_t count = (size_t)Rf_xlength(keys);
  tfe_share *shares =
      spans == R_NilValue ? NULL : (tfe_share *)(void *)R_alloc(count + 1, sizeof *shares);
  for (R_xlen_t i = 0; shares != NULL && (size_t)i < count; i++) {
    tfe_slice key = r_bytes(VECTOR_ELT(keys, i)); // see core/catalog.c
    r_expect(key.size > 0, "the key of metadata");
    shares[i] = (tfe_share){.offset = (uint64_t)number_at(spans, "offset", i),
                            .end = (uint64_t)number_at(spans, "end", i),
                            .index = (uint32_t)INTEGER_ELT(r_element(spans, "index"), i),
                            .from = number_at(spans, "from_step", i),
                            .until = number_at(spans, "overtaken_from", i),
                            .replaced_from = number_at(spans, "replaced_from", i),
                            .metadata = {key.data + 1, key.size - 1}};
  }
  SEXP id = STRING_ELT(r_element(task->files, "training_id"), file);
  tfe_stamp stamp = {0};
  if (id != NA_STRING) {
    stamp = (tfe_stamp){.id = r_training_id(id),
                        .sitting = (uint64_t)number_at(task->files, "sitting", file),
                        .order = (uint64_t)number_at(task->files, "order", file),
                        .depth = (uint32_t)number_at(task->files, "depth", file),
                        .is_copy = true};
  }
  tfe_copier_start_file(&task->copier, shares, count, stamp);
}

static findings pass_over_file(job *task, R_xlen_t i) {
  tfe_scanner *scanner = &task->scanner;
  uint64_t from = (uint64_t)number_at(task->files, "from", i);
  if (!tfe_scanner_open(scanner, path_at(task, "path", i), from)) {
    r_stop_system("read", path_at(task, "path", i), scanner->error);
  }
  // The file may be growing, and each pass must see the same records.
  uint64_t size = from + (uint64_t)number_at(task->files, "size", i), next_pause = 0;
  scanner->size = size < scanner->size ? size : scanner->size;
  start_file(task, i);

  findings found = {0};
  for (;;) {
    if (scanner->offset >= next_pause) {
      R_CheckUserInterrupt();
      next_pause = scanner->offset + BYTES_A_PAUSE;
    }
    tfe_slice record;
    tfe_scan_result result = tfe_scan_on(scanner, &record);
    if (result == TFE_SCAN_END || result == TFE_SCAN_CUT) {
      return found;
    }
    if (result == TFE_SCAN_FAILED) {
      r_stop_system("read", path_at(task, "path", i), scanner->error);
    }
    found.is_damaged |= result != TFE_SCAN_RECORD;
    if (result == TFE_SCAN_RECORD) {
      found.has_records = true;
      r_check(tfe_copier_add(&task->copier, record, scanner->start, &task->records), "record");
    }
    if (task->records.size >= BYTES_A_WRITE) {
      write_records(task, i);
    }
  }
}

static findings copy_file(job *task, R_xlen_t i) {
  check_target(task, i, tfe_os_open(path_at(task, "target", i), TFE_OPEN_CREATE, &task->target));
  // Without the record that opens a file, TensorBoard reads the rest by older rules.
  if (number_at(task->files, "from", i) > 0) {
    tfe_moment moment = {0, number_at(task->files, "started", i)};
    r_check(tfe_encode_event(&task->records, moment, TFE_EVENT_FILE_VERSION,
                             tfe_slice_of(TFE_FILE_VERSION)),
            "record");
  }
  findings found = pass_over_file(task, i);
  write_records(task, i);
  int error = tfe_os_close(task->target);
  task->target = TFE_NO_FILE;
  check_target(task, i, error);
  return found;
}

static SEXP copy_run(void *data) {
  job *task = data;
  tfe_copier *copier = &task->copier;
  R_xlen_t count = Rf_xlength(r_element(task->files, "path"));
  const char *fields[] = {"is_damaged", "replaced",    "thinned", "is_emptied",
                          "joins_tags", "has_records", ""};
  SEXP out = PROTECT(Rf_mkNamed(VECSXP, fields));
  int *is_damaged = LOGICAL(r_new_element(out, 0, LGLSXP, count));
  int *has_records = LOGICAL(r_new_element(out, 5, LGLSXP, count));
  for (bool is_first = true; tfe_copier_next_pass(copier, is_first); is_first = false) {
    for (R_xlen_t i = 0; i < count; i++) {
      findings found = copier->pass == TFE_PASS_COPY ? copy_file(task, i) : pass_over_file(task, i);
      is_damaged[i] = found.is_damaged;
      has_records[i] = found.has_records;
    }
  }
  SET_VECTOR_ELT(out, 1, Rf_ScalarReal((double)copier->fates[TFE_REPLACED]));
  SET_VECTOR_ELT(out, 2, Rf_ScalarReal((double)copier->fates[TFE_THINNED]));
  SET_VECTOR_ELT(out, 3, Rf_ScalarLogical(copier->kept_records == 0 && copier->unwanted > 0));
  SET_VECTOR_ELT(out, 4, Rf_ScalarLogical(copier->joins_tags));
  UNPROTECT(1);
  return out;
}

static void clean_up(void *data) {
  job *task = data;
  if (task->target != TFE_NO_FILE) {
    tfe_os_close(task->target);
  }
  tfe_scanner_free(&task->scanner);
  tfe_copier_free(&task->copier);
  tfe_buffer_free(&task->records);
  tfe_buffer_free(&task->edited);
}

// See copy_events() in R for the arguments.
SEXP ffi_copy_run(SEXP files, SEXP plan, SEXP options) {
  job task = {
      .files = files, .plan = plan, .scanner = {.file = TFE_NO_FILE}, .target = TFE_NO_FILE};
  double most = Rf_asReal(r_element(options, "max_points"));
  r_expect(most >= 2, "room for both ends");
  tfe_copier_init(&task.copier);
  task.copier.plan = plan == R_NilValue ? NULL : plan_tag;
  task.edit = r_element(options, "edit");
  task.copier.edit = edit_value;
  task.copier.context = &task;
  task.copier.drops_graphs = Rf_asLogical(r_element(options, "drops_graphs")) == TRUE;
  task.copier.drops_details = Rf_asLogical(r_element(options, "drops_details")) == TRUE;
  task.copier.most_points = most < (double)SIZE_MAX ? (size_t)most : SIZE_MAX;
  task.copier.drops_marks = Rf_asLogical(r_element(options, "drops_marks")) == TRUE;
  tfe_os_survive_size_limit(true);
  return R_ExecWithCleanup(copy_run, &task, clean_up, &task);
}
