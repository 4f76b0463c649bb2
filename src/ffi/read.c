// Runs the reader over a list of files, then makes each R column once.
#include <math.h>
#include <stdio.h>

#include "../core/os.h"
#include "../core/reader.h"
#include "entry_points.h"

typedef struct {
  SEXP files, wants_tag, plugins, on_progress;
  bool with_details, with_spans;
  size_t *row_ends; // after each file
  tfe_reader reader;
} job;

static SEXP call_with(SEXP function, SEXP argument) {
  SEXP call = PROTECT(Rf_lang2(function, PROTECT(argument)));
  SEXP result = Rf_eval(call, R_BaseEnv);
  UNPROTECT(2);
  return result;
}

static bool wants_tag(void *data, tfe_slice tag) {
  return Rf_asLogical(call_with(((job *)data)->wants_tag, Rf_ScalarString(r_string(tag)))) == TRUE;
}

static bool wants_plugin(void *data, tfe_slice plugin) {
  SEXP plugins = ((job *)data)->plugins;
  for (R_xlen_t i = 0; i < XLENGTH(plugins); i++) {
    if (tfe_slice_is(plugin, CHAR(STRING_ELT(plugins, i)))) {
      return true;
    }
  }
  return false;
}

static void pause_reading(void *data, uint64_t bytes_read) {
  R_CheckUserInterrupt();
  SEXP on_progress = ((job *)data)->on_progress;
  if (on_progress != R_NilValue) {
    call_with(on_progress, Rf_ScalarReal((double)bytes_read));
  }
}

static SEXP file_column(const job *task, const char *name, int type) {
  SEXP values = r_element(task->files, name);
  r_expect(TYPEOF(values) == type && XLENGTH(values) == Rf_xlength(r_element(task->files, "path")),
           name);
  return values;
}

static tfe_position position_in(const job *task, R_xlen_t file) {
  return (tfe_position){.offset = (uint64_t)REAL_ELT(file_column(task, "offset", REALSXP), file),
                        .values_done =
                            (uint32_t)INTEGER_ELT(file_column(task, "values_done", INTSXP), file),
                        .lost = LOGICAL_ELT(file_column(task, "lost", LGLSXP), file) == TRUE,
                        .seal = (uint32_t)REAL_ELT(file_column(task, "seal", REALSXP), file)};
}

// The column `open_spans` may be absent.
static void start_spans(job *task, R_xlen_t file) {
  SEXP open = r_element(task->files, "open_spans");
  tfe_slice memory = r_bytes(file < Rf_xlength(open) ? VECTOR_ELT(open, file) : R_NilValue);
  tfe_reader *reader = &task->reader;
  r_check(tfe_spans_start_file(&reader->spans, &reader->catalog, (uint32_t)file, memory), "logdir");
}

static SEXP open_spans(const tfe_reader *reader) {
  tfe_buffer *memory = r_scratch();
  return r_scratch_raw(tfe_spans_remember(&reader->spans, &reader->catalog, memory), "logdir");
}

// Returns where each file was left, with what is remembered of it and of its run by then.
static SEXP read_files(job *task) {
  SEXP paths = file_column(task, "path", STRSXP), runs = file_column(task, "run", STRSXP);
  SEXP memory = file_column(task, "memory", VECSXP);
  R_xlen_t count = XLENGTH(paths);
  task->row_ends = (size_t *)(void *)R_alloc((size_t)count, sizeof(size_t));

  const char *fields[] = {"offset", "values_done", "lost",       "seal", "was_replaced",
                          "memory", "open_spans",  "open_count", ""};
  SEXP out = PROTECT(Rf_mkNamed(VECSXP, fields));
  double *offsets = REAL(r_new_element(out, 0, REALSXP, count));
  int *values_done = INTEGER(r_new_element(out, 1, INTSXP, count));
  int *lost = LOGICAL(r_new_element(out, 2, LGLSXP, count));
  double *seals = REAL(r_new_element(out, 3, REALSXP, count));
  int *was_replaced = LOGICAL(r_new_element(out, 4, LGLSXP, count));
  SEXP new_memory = r_new_element(out, 5, VECSXP, count);
  SEXP open = r_new_element(out, 6, VECSXP, count);
  int *open_counts = INTEGER(r_new_element(out, 7, INTSXP, count));

  tfe_reader *reader = &task->reader;
  for (R_xlen_t i = 0; i < count; i++) {
    if (i == 0 || STRING_ELT(runs, i) != STRING_ELT(runs, i - 1)) {
      r_check(tfe_catalog_start_run(&reader->catalog, r_bytes(VECTOR_ELT(memory, i))), "logdir");
    }
    tfe_position position = position_in(task, i);
    reader->file = (uint32_t)i;
    start_spans(task, i);
    r_check(tfe_reader_read_file(reader, CHAR(STRING_ELT(paths, i)), &position), "logdir");
    task->row_ends[i] = TFE_COUNT(tfe_row, reader->rows);
    offsets[i] = (double)position.offset;
    values_done[i] = (int)position.values_done;
    lost[i] = position.lost;
    seals[i] = position.seal;
    was_replaced[i] = position.was_replaced;
    open_counts[i] = (int)(TFE_COUNT(tfe_span, reader->spans.all) - reader->spans.first_open);
    if (r_element(task->files, "open_spans") != R_NilValue) {
      SET_VECTOR_ELT(open, i, open_spans(reader));
    }
    if (i + 1 == count || STRING_ELT(runs, i) != STRING_ELT(runs, i + 1)) {
      SET_VECTOR_ELT(new_memory, i, r_raw(tfe_buffer_slice(&reader->catalog.memory)));
    }
  }
  UNPROTECT(1);
  return out;
}

static SEXP tag_names(const tfe_catalog *catalog) {
  SEXP names = PROTECT(Rf_allocVector(STRSXP, catalog->tags.count));
  for (uint32_t id = 0; id < catalog->tags.count; id++) {
    SET_STRING_ELT(names, id, r_string(tfe_map_key(&catalog->tags, id)));
  }
  UNPROTECT(1);
  return names;
}

// Fills the three columns of numbers, and `spans` with each row's, from 1. It works from the end
// and frees the rows as it goes, so that memory never holds both in full.
static void move_numbers(tfe_reader *reader, SEXP out, int *spans) {
  enum { ROWS_AT_ONCE = 1 << 17 };
  R_xlen_t count = (R_xlen_t)TFE_COUNT(tfe_row, reader->rows);
  bool is_large = reader->has_large_steps;
  SEXP steps = r_new_element(out, 2, is_large ? REALSXP : INTSXP, count);
  double *large_steps = is_large ? REAL(steps) : NULL;
  int *small_steps = is_large ? NULL : INTEGER(steps);
  double *wall_times = REAL(r_new_element(out, 3, REALSXP, count));
  double *values = REAL(r_new_element(out, 4, REALSXP, count));
  const double absent = NA_REAL, not_a_number = R_NaN;

  for (R_xlen_t end = count, start = 0; end > 0; end = start) {
    start = end > ROWS_AT_ONCE ? end - ROWS_AT_ONCE : 0;
    const tfe_row *rows = TFE_ITEMS(tfe_row, reader->rows);
    for (R_xlen_t i = start; i < end; i++) {
      if (is_large) {
        large_steps[i] = (double)rows[i].moment.step;
      } else {
        small_steps[i] = (int)rows[i].moment.step;
      }
      wall_times[i] = rows[i].moment.wall_time;
      bool has_value = rows[i].span != TFE_NO_ID;
      spans[i] = has_value ? (int)rows[i].span + 1 : 0;
      bool is_scalar =
          has_value && tfe_catalog_traits(&reader->catalog, rows[i].metadata).is_scalar;
      // One NaN, whatever its bits, so that none passes for NA.
      values[i] = !is_scalar ? absent : isnan(rows[i].number) ? not_a_number : rows[i].number;
    }
    tfe_buffer_shrink(&reader->rows, (size_t)start * sizeof(tfe_row));
  }
  for (size_t i = 0; i < TFE_COUNT(tfe_attachment, reader->attachments); i++) {
    values[TFE_ITEMS(tfe_attachment, reader->attachments)[i].row] = absent;
  }
}

// Uses up the reader's rows.
static SEXP plain_columns(job *task, SEXP names, int *ids) {
  R_xlen_t count = (R_xlen_t)TFE_COUNT(tfe_row, task->reader.rows);
  SEXP out =
      PROTECT(Rf_mkNamed(VECSXP, (const char *[]){"run", "tag", "step", "wall_time", "value", ""}));
  tfe_os_expect_fill(ids, (size_t)count * sizeof *ids);
  move_numbers(&task->reader, out, ids);

  // Strings come last: an allocation may start a collection, which would walk all of them.
  SEXP tags = r_new_element(out, 1, STRSXP, count);
  const SEXP *name_of = STRING_PTR_RO(names);
  for (R_xlen_t i = 0; i < count; i++) {
    const tfe_span *span = ids[i] > 0 ? tfe_span_at(&task->reader.spans, (size_t)ids[i] - 1) : NULL;
    SET_STRING_ELT(tags, i, span == NULL ? NA_STRING : name_of[span->tag]);
  }
  SEXP runs = r_new_element(out, 0, STRSXP, count), run_of_file = r_element(task->files, "run");
  for (R_xlen_t file = 0, i = 0; i < count; file++) {
    for (SEXP run = STRING_ELT(run_of_file, file); (size_t)i < task->row_ends[file]; i++) {
      SET_STRING_ELT(runs, i, run);
    }
  }
  UNPROTECT(1);
  return out;
}

static SEXP string_or_na(tfe_slice text) { return text.size > 0 ? r_string(text) : NA_STRING; }

static SEXP distinct_metadata(const tfe_catalog *catalog) {
  const char *fields[] = {"plugin_name",    "display_name", "description",
                          "plugin_content", "key",          ""};
  SEXP out = PROTECT(Rf_mkNamed(VECSXP, fields));
  for (int field = 0; field < 5; field++) {
    r_new_element(out, field, field < 3 ? STRSXP : VECSXP, catalog->metadata.count);
  }
  for (uint32_t id = 0; id < catalog->metadata.count; id++) {
    tfe_metadata metadata = tfe_catalog_metadata(catalog, id);
    SET_STRING_ELT(VECTOR_ELT(out, 0), id, string_or_na(metadata.plugin));
    SET_STRING_ELT(VECTOR_ELT(out, 1), id, string_or_na(metadata.display_name));
    SET_STRING_ELT(VECTOR_ELT(out, 2), id, string_or_na(metadata.description));
    SET_VECTOR_ELT(VECTOR_ELT(out, 4), id, r_raw(tfe_map_key(&catalog->metadata, id)));
    if (metadata.content.size > 0) {
      SET_VECTOR_ELT(VECTOR_ELT(out, 3), id, r_raw(metadata.content));
    }
  }
  UNPROTECT(1);
  return out;
}

static SEXP attachments(tfe_reader *reader) {
  const char *fields[] = {"row", "file", "offset", "index", "size", "bytes", ""};
  SEXP out = PROTECT(Rf_mkNamed(VECSXP, fields));
  R_xlen_t count = (R_xlen_t)TFE_COUNT(tfe_attachment, reader->attachments);
  double *rows = REAL(r_new_element(out, 0, REALSXP, count));
  int *files = INTEGER(r_new_element(out, 1, INTSXP, count));
  double *offsets = REAL(r_new_element(out, 2, REALSXP, count));
  int *indices = INTEGER(r_new_element(out, 3, INTSXP, count));
  double *sizes = REAL(r_new_element(out, 4, REALSXP, count));
  SEXP bytes = r_new_element(out, 5, VECSXP, count);
  for (R_xlen_t i = 0; i < count; i++) {
    tfe_attachment *attachment = TFE_ITEMS(tfe_attachment, reader->attachments) + i;
    rows[i] = (double)attachment->row + 1;
    files[i] = (int)attachment->file + 1;
    offsets[i] = (double)attachment->offset;
    indices[i] = (int)attachment->index;
    sizes[i] = (double)attachment->size;
    if (!reader->skips_payloads) {
      SET_VECTOR_ELT(bytes, i, r_raw(tfe_buffer_slice(&attachment->bytes)));
    }
    tfe_buffer_free(&attachment->bytes);
  }
  UNPROTECT(1);
  return out;
}

static SEXP details(tfe_reader *reader) {
  SEXP out = PROTECT(Rf_mkNamed(VECSXP, (const char *[]){"metadata_id", "attached", ""}));
  R_xlen_t count = (R_xlen_t)TFE_COUNT(tfe_row, reader->rows);
  int *ids = INTEGER(r_new_element(out, 0, INTSXP, count));
  for (R_xlen_t i = 0; i < count; i++) {
    uint32_t id = TFE_ITEMS(tfe_row, reader->rows)[i].metadata;
    ids[i] = id == TFE_NO_ID ? NA_INTEGER : (int)id + 1;
  }
  SET_VECTOR_ELT(out, 1, attachments(reader));
  UNPROTECT(1);
  return out;
}

static SEXP training_id(uint64_t id) {
  char digits[2 * sizeof id + 1];
  (void)snprintf(digits, sizeof digits, "%08lx%08lx", (unsigned long)(id >> 32),
                 (unsigned long)(id & UINT32_MAX));
  return id == 0 ? NA_STRING : Rf_mkChar(digits);
}

// See describe_spans() in R for the columns.
static SEXP spans(const tfe_reader *reader, SEXP names) {
  enum { TAG, STAMP_ID, IS_COPY, FIRST_INTEGER, INTEGERS = 5, DOUBLES = 12 };
  const char *fields[] = {
      "tag",        "stamp_id",  "is_copy", "file",  "metadata_id", "index", "depth",
      "declared",   "values",    "steps",   "first", "second",      "last",  "stride",
      "first_time", "last_time", "offset",  "end",   "sitting",     "order", ""};
  SEXP out = PROTECT(Rf_mkNamed(VECSXP, fields));
  R_xlen_t count = (R_xlen_t)TFE_COUNT(tfe_span, reader->spans.all);
  SEXP tags = r_new_element(out, TAG, STRSXP, count);
  SEXP ids = r_new_element(out, STAMP_ID, STRSXP, count);
  int *is_copy = LOGICAL(r_new_element(out, IS_COPY, LGLSXP, count));
  int *integer_columns[INTEGERS];
  for (int column = 0; column < INTEGERS; column++) {
    integer_columns[column] = INTEGER(r_new_element(out, FIRST_INTEGER + column, INTSXP, count));
  }
  double *double_columns[DOUBLES];
  for (int column = 0; column < DOUBLES; column++) {
    int field = FIRST_INTEGER + INTEGERS + column;
    double_columns[column] = REAL(r_new_element(out, field, REALSXP, count));
  }
  for (R_xlen_t i = 0; i < count; i++) {
    const tfe_span *span = tfe_span_at(&reader->spans, (size_t)i);
    bool is_mark = span->tag == TFE_NO_ID;
    bool has_same_id = i > 0 && span[-1].stamp.id == span->stamp.id;
    SET_STRING_ELT(tags, i, is_mark ? NA_STRING : STRING_ELT(names, span->tag));
    SET_STRING_ELT(ids, i, has_same_id ? STRING_ELT(ids, i - 1) : training_id(span->stamp.id));
    is_copy[i] = span->stamp.is_copy;
    const int integers[INTEGERS] = {
        (int)span->place.file + 1, is_mark ? NA_INTEGER : (int)span->metadata + 1,
        (int)span->place.index, (int)span->stamp.depth, (int)span->stamp.declared};
    const double doubles[DOUBLES] = {(double)span->values,
                                     (double)span->steps,
                                     (double)span->first,
                                     span->steps > 1 ? (double)span->second : R_NaN,
                                     (double)span->last,
                                     (double)span->stride,
                                     span->first_time,
                                     span->last_time,
                                     (double)span->place.offset,
                                     (double)span->place.end,
                                     (double)span->stamp.sitting,
                                     (double)span->stamp.order};
    for (int column = 0; column < INTEGERS; column++) {
      integer_columns[column][i] = integers[column];
    }
    for (int column = 0; column < DOUBLES; column++) {
      double_columns[column][i] = doubles[column];
    }
  }
  UNPROTECT(1);
  return out;
}

static SEXP problems(const tfe_reader *reader, SEXP names) {
  static const char *const kinds[] = {[TFE_PROBLEM_UNREADABLE] = "unreadable",
                                      [TFE_PROBLEM_DAMAGED] = "damaged",
                                      [TFE_PROBLEM_OVERSIZED] = "oversized",
                                      [TFE_PROBLEM_UNDECODABLE] = "undecodable",
                                      [TFE_PROBLEM_CUT] = "cut",
                                      [TFE_PROBLEM_LABEL_ENCODING] = "label_encoding",
                                      [TFE_PROBLEM_TEXT_ENCODING] = "text_encoding",
                                      [TFE_PROBLEM_TWO_KINDS] = "two_kinds"};
  R_xlen_t count = (R_xlen_t)TFE_COUNT(tfe_problem, reader->problems);
  SEXP out = PROTECT(Rf_mkNamed(VECSXP, (const char *[]){"file", "offset", "kind", "detail", ""}));
  int *files = INTEGER(r_new_element(out, 0, INTSXP, count));
  double *offsets = REAL(r_new_element(out, 1, REALSXP, count));
  SEXP kind = r_new_element(out, 2, STRSXP, count), detail = r_new_element(out, 3, STRSXP, count);
  for (R_xlen_t i = 0; i < count; i++) {
    tfe_problem problem = TFE_ITEMS(tfe_problem, reader->problems)[i];
    files[i] = (int)problem.file + 1;
    offsets[i] = (double)problem.offset;
    SET_STRING_ELT(kind, i, Rf_mkChar(kinds[problem.kind]));
    SET_STRING_ELT(detail, i,
                   problem.tag != TFE_NO_ID ? STRING_ELT(names, problem.tag)
                   : problem.error != 0     ? Rf_mkChar(strerror(problem.error))
                                            : NA_STRING);
  }
  UNPROTECT(1);
  return out;
}

static SEXP run(void *data) {
  job *task = data;
  const char *fields[] = {"positions", "rows",  "details",   "problems",
                          "metadata",  "spans", "row_spans", ""};
  SEXP out = PROTECT(Rf_mkNamed(VECSXP, fields));
  SET_VECTOR_ELT(out, 0, read_files(task));
  SEXP names = PROTECT(tag_names(&task->reader.catalog));
  SET_VECTOR_ELT(out, 2, task->with_details ? details(&task->reader) : R_NilValue);
  SET_VECTOR_ELT(out, 3, problems(&task->reader, names));
  SET_VECTOR_ELT(out, 4, distinct_metadata(&task->reader.catalog));
  SET_VECTOR_ELT(out, 5, task->with_spans ? spans(&task->reader, names) : R_NilValue);
  SEXP ids = r_new_element(out, 6, INTSXP, (R_xlen_t)TFE_COUNT(tfe_row, task->reader.rows));
  SET_VECTOR_ELT(out, 1, plain_columns(task, names, INTEGER(ids)));
  UNPROTECT(2);
  return out;
}

static void clean_up(void *data) { tfe_reader_free(&((job *)data)->reader); }

static tfe_read_mode mode_named(const char *name) {
  static const char *const names[] = {
      [TFE_READ_ANY] = "any", [TFE_READ_SUMMARIES] = "summary", [TFE_READ_PROBLEMS] = "problems"};
  for (int mode = TFE_READ_ANY; mode <= TFE_READ_PROBLEMS; mode++) {
    if (strcmp(name, names[mode]) == 0) {
      return (tfe_read_mode)mode;
    }
  }
  r_stop_internal("a mode of reading");
}

static bool flag(SEXP options, const char *name) {
  return Rf_asLogical(r_element(options, name)) == TRUE;
}

// See scan_files() in R for the options.
SEXP ffi_read_files(SEXP files, SEXP options) {
  job task = {.files = files,
              .wants_tag = r_element(options, "wants_tag"),
              .plugins = r_element(options, "plugins"),
              .on_progress = r_element(options, "on_progress"),
              .with_details = flag(options, "details"),
              .with_spans = flag(options, "spans")};
  double most = Rf_asReal(r_element(options, "n"));
  tfe_reader *reader = &task.reader;
  tfe_reader_init(reader, mode_named(CHAR(Rf_asChar(r_element(options, "mode")))));
  reader->most_rows = most >= 0 && most < (double)SIZE_MAX ? (size_t)most : SIZE_MAX;
  reader->skips_payloads = !flag(options, "payloads");
  reader->pause = pause_reading;
  reader->pause_context = &task;
  reader->catalog.filter = (tfe_filter){task.wants_tag == R_NilValue ? NULL : wants_tag,
                                        task.plugins == R_NilValue ? NULL : wants_plugin, &task};
  return R_ExecWithCleanup(run, &task, clean_up, &task);
}
