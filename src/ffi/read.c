// Runs the reader over a list of files, then makes each R column once. See scan_files() in R.
#include <math.h>
#include <stdio.h>

#include "../core/reading.h"
#include "entry_points.h"

typedef struct {
  SEXP files, wants_tag, on_progress;
  const char **plugins; // those that are wanted, up to a NULL
  bool with_details;
  size_t most_threads;
  tfe_reader model;
  tfe_reading reading;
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
  const char **wanted = ((job *)data)->plugins;
  while (*wanted != NULL && !tfe_slice_is(plugin, *wanted)) {
    wanted++;
  }
  return *wanted != NULL;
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

// The column `id` may be absent.
static void list_sources(job *task) {
  SEXP paths = file_column(task, "path", STRSXP), runs = file_column(task, "run", STRSXP);
  SEXP memory = file_column(task, "memory", VECSXP), open = file_column(task, "open_spans", VECSXP);
  const double *sizes = REAL_RO(file_column(task, "size", REALSXP));
  const double *offsets = REAL_RO(file_column(task, "offset", REALSXP));
  const double *seals = REAL_RO(file_column(task, "seal", REALSXP));
  const int *values_done = INTEGER_RO(file_column(task, "values_done", INTSXP));
  const int *lost = LOGICAL_RO(file_column(task, "lost", LGLSXP));
  const int *has_graph = LOGICAL_RO(file_column(task, "has_graph", LGLSXP));
  SEXP ids = r_element(task->files, "id");
  R_xlen_t count = XLENGTH(paths);
  tfe_source *sources = (void *)R_alloc((size_t)count, sizeof *sources);
  for (R_xlen_t i = 0; i < count; i++) {
    sources[i] =
        (tfe_source){.path = CHAR(STRING_ELT(paths, i)),
                     .id = i < Rf_xlength(ids) ? INTEGER_ELT(ids, i) : 0,
                     .unread_bytes = (uint64_t)fmax(0, sizes[i] - offsets[i]),
                     .starts_run = i == 0 || STRING_ELT(runs, i) != STRING_ELT(runs, i - 1),
                     .run_memory = r_bytes(VECTOR_ELT(memory, i)),
                     .span_memory = r_bytes(VECTOR_ELT(open, i)),
                     .position = {.offset = (uint64_t)offsets[i],
                                  .values_done = (uint32_t)values_done[i],
                                  .lost = lost[i] == TRUE,
                                  .seal = (uint32_t)seals[i],
                                  .has_graph = has_graph[i] == TRUE}};
  }
  task->reading.sources = sources;
  task->reading.source_count = (size_t)count;
}

// Where each file was left, with what is remembered of it and of its run by then.
static SEXP positions(const tfe_reading *reading) {
  R_xlen_t count = (R_xlen_t)reading->source_count;
  const char *fields[] = {"offset", "values_done", "lost",       "seal",      "was_replaced",
                          "memory", "open_spans",  "open_count", "has_graph", ""};
  SEXP out = PROTECT(Rf_mkNamed(VECSXP, fields));
  double *offsets = REAL(r_new_element(out, 0, REALSXP, count));
  int *values_done = INTEGER(r_new_element(out, 1, INTSXP, count));
  int *lost = LOGICAL(r_new_element(out, 2, LGLSXP, count));
  double *seals = REAL(r_new_element(out, 3, REALSXP, count));
  int *was_replaced = LOGICAL(r_new_element(out, 4, LGLSXP, count));
  SEXP new_memory = r_new_element(out, 5, VECSXP, count);
  SEXP open = r_new_element(out, 6, VECSXP, count);
  int *open_counts = INTEGER(r_new_element(out, 7, INTSXP, count));
  int *has_graph = LOGICAL(r_new_element(out, 8, LGLSXP, count));
  for (R_xlen_t i = 0; i < count; i++) {
    const tfe_source *source = reading->sources + i;
    offsets[i] = (double)source->position.offset;
    values_done[i] = (int)source->position.values_done;
    lost[i] = source->position.lost;
    seals[i] = source->position.seal;
    was_replaced[i] = source->position.was_replaced;
    has_graph[i] = source->position.has_graph;
    open_counts[i] = (int)source->open_spans;
    if (reading->remembers_spans) {
      SET_VECTOR_ELT(open, i, r_raw(tfe_buffer_slice(&source->new_span_memory)));
    }
    if (i + 1 == count || source[1].starts_run) {
      SET_VECTOR_ELT(new_memory, i, r_raw(tfe_buffer_slice(&source->new_run_memory)));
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

// Rows

// One reader's part of the columns of numbers.
typedef struct {
  tfe_reader *reader;
  int *small_steps, *spans; // the steps are either these or the next
  double *large_steps, *wall_times, *values;
  int spans_before; // in other readers
  double absent, not_a_number;
} row_part;

// Works from the end and frees the rows as it goes, so that memory never holds both in full.
static void move_numbers(void *item) {
  enum { ROWS_AT_ONCE = 1 << 17 };
  const row_part to = *(row_part *)item;
  tfe_reader *reader = to.reader;
  for (size_t end = TFE_COUNT(tfe_row, reader->rows), start = 0; end > 0; end = start) {
    start = end > ROWS_AT_ONCE ? end - ROWS_AT_ONCE : 0;
    const tfe_row *rows = TFE_ITEMS(tfe_row, reader->rows);
    for (size_t i = start; i < end; i++) {
      if (to.large_steps != NULL) {
        to.large_steps[i] = (double)rows[i].moment.step;
      } else {
        to.small_steps[i] = (int)rows[i].moment.step;
      }
      to.wall_times[i] = rows[i].moment.wall_time;
      bool has_value = rows[i].span != TFE_NO_ID;
      to.spans[i] = has_value ? to.spans_before + (int)rows[i].span + 1 : 0;
      bool is_scalar =
          has_value && tfe_catalog_traits(&reader->catalog, rows[i].metadata).is_scalar;
      // One NaN, whatever its bits, so that none passes for NA.
      to.values[i] = !is_scalar              ? to.absent
                     : isnan(rows[i].number) ? to.not_a_number
                                             : rows[i].number;
    }
    tfe_buffer_shrink(&reader->rows, start * sizeof(tfe_row));
  }
  for (size_t i = 0; i < TFE_COUNT(tfe_attachment, reader->attachments); i++) {
    to.values[TFE_ITEMS(tfe_attachment, reader->attachments)[i].row] = to.absent;
  }
}

static void *new_numbers(SEXP list, R_xlen_t i, SEXPTYPE type, R_xlen_t count) {
  SEXP column = r_new_element(list, i, type, count);
  return type == REALSXP ? (void *)REAL(column) : (void *)INTEGER(column);
}

static size_t rows_in(const tfe_reading *reading, const tfe_stint *stint) {
  return stint->to > stint->from ? reading->sources[stint->to - 1].row_end : 0;
}

// The `step`, `wall_time` and `value` of each row, and its `span`, from 1. Uses up the rows.
static void fill_numbers(tfe_reading *reading, SEXP rows, R_xlen_t count) {
  bool is_large = false;
  for (size_t i = 0; i < reading->stint_count; i++) {
    is_large |= reading->stints[i].reader.has_large_steps;
  }
  void *steps = new_numbers(rows, 2, is_large ? REALSXP : INTSXP, count);
  double *wall_times = new_numbers(rows, 3, REALSXP, count);
  double *values = new_numbers(rows, 4, REALSXP, count);
  int *spans = new_numbers(rows, 5, INTSXP, count);
  row_part parts[TFE_MOST_THREADS];
  size_t row = 0, span = 0;
  for (size_t i = 0; count > 0 && i < reading->stint_count; i++) {
    tfe_reader *reader = &reading->stints[i].reader;
    parts[i] = (row_part){.reader = reader,
                          .small_steps = is_large ? NULL : (int *)steps + row,
                          .large_steps = is_large ? (double *)steps + row : NULL,
                          .wall_times = wall_times + row,
                          .values = values + row,
                          .spans = spans + row,
                          .spans_before = (int)span,
                          .absent = NA_REAL,
                          .not_a_number = R_NaN};
    row += TFE_COUNT(tfe_row, reader->rows);
    span += TFE_COUNT(tfe_span, reader->spans.all);
  }
  tfe_in_parallel(&reading->crew, move_numbers, parts, sizeof *parts,
                  count > 0 ? reading->stint_count : 0);
}

// `parts` has the other results of each reader.
static SEXP rows(job *task, SEXP parts) {
  tfe_reading *reading = &task->reading;
  R_xlen_t count = 0;
  for (size_t i = 0; i < reading->stint_count; i++) {
    count += (R_xlen_t)rows_in(reading, reading->stints + i);
  }
  const char *fields[] = {"run", "tag", "step", "wall_time", "value", "span", ""};
  SEXP out = PROTECT(Rf_mkNamed(VECSXP, fields));
  fill_numbers(reading, out, count);

  // Strings come last: an allocation may start a collection, which would walk all of them.
  SEXP runs = r_new_element(out, 0, STRSXP, count), tags = r_new_element(out, 1, STRSXP, count);
  const int *spans = INTEGER_RO(VECTOR_ELT(out, 5));
  R_xlen_t row = 0, spans_before = 0;
  for (size_t i = 0; i < reading->stint_count; i++) {
    SEXP span_tags = r_element(r_element(VECTOR_ELT(parts, (R_xlen_t)i), "spans"), "tag");
    const SEXP *tag_of = STRING_PTR_RO(span_tags);
    const R_xlen_t first = row;
    for (size_t file = reading->stints[i].from; file < reading->stints[i].to; file++) {
      SEXP run = STRING_ELT(r_element(task->files, "run"), (R_xlen_t)file);
      for (; row < first + (R_xlen_t)reading->sources[file].row_end; row++) {
        SET_STRING_ELT(runs, row, run);
        SET_STRING_ELT(tags, row,
                       spans[row] > 0 ? tag_of[spans[row] - spans_before - 1] : NA_STRING);
      }
    }
    spans_before += XLENGTH(span_tags);
  }
  UNPROTECT(1);
  return out;
}

// What each reader has besides

// A reader numbers its own rows and metadata. R gets them numbered through all readers, from 1.
typedef struct {
  size_t row;
  int metadata;
} first_numbers;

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

static SEXP attachments(tfe_reader *reader, first_numbers first) {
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
    rows[i] = (double)(first.row + attachment->row);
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

static SEXP metadata_ids(const tfe_reader *reader, first_numbers first) {
  R_xlen_t count = (R_xlen_t)TFE_COUNT(tfe_row, reader->rows);
  SEXP out = Rf_allocVector(INTSXP, count);
  int *ids = INTEGER(out);
  for (R_xlen_t i = 0; i < count; i++) {
    uint32_t id = TFE_ITEMS(tfe_row, reader->rows)[i].metadata;
    ids[i] = id == TFE_NO_ID ? NA_INTEGER : first.metadata + (int)id;
  }
  return out;
}

static SEXP training_id(uint64_t id) {
  char digits[2 * sizeof id + 1];
  (void)snprintf(digits, sizeof digits, "%08lx%08lx", (unsigned long)(id >> 32),
                 (unsigned long)(id & UINT32_MAX));
  return id == 0 ? NA_STRING : Rf_mkChar(digits);
}

static double finite_or_zero(double time) { return isfinite(time) ? time : 0; }

// See describe_spans() in R for the columns.
static SEXP spans(const tfe_reader *reader, SEXP names, first_numbers first) {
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
        (int)span->place.file + 1, is_mark ? NA_INTEGER : first.metadata + (int)span->metadata,
        (int)span->place.index, (int)span->stamp.depth, (int)span->stamp.declared};
    const double doubles[DOUBLES] = {(double)span->values,
                                     (double)span->steps,
                                     (double)span->first,
                                     span->steps > 1 ? (double)span->second : R_NaN,
                                     (double)span->last,
                                     (double)span->stride,
                                     finite_or_zero(span->first_time),
                                     finite_or_zero(span->last_time),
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

// Uses up the reader's points.
static SEXP points(tfe_reader *reader) {
  SEXP out = PROTECT(Rf_allocVector(VECSXP, (R_xlen_t)TFE_COUNT(tfe_span, reader->spans.all)));
  for (size_t i = 0; i < TFE_COUNT(tfe_buffer, reader->points); i++) {
    tfe_buffer *own = tfe_reader_points(reader, i);
    if (own->size > 0) {
      R_xlen_t count = (R_xlen_t)TFE_COUNT(double, *own);
      memcpy(new_numbers(out, (R_xlen_t)i, REALSXP, count), own->data, own->size);
    }
    tfe_buffer_free(own);
  }
  UNPROTECT(1);
  return out;
}

static SEXP reader_results(const job *task, tfe_reader *reader, first_numbers first) {
  const char *fields[] = {"problems", "metadata", "spans", "points", "metadata_id", "attached", ""};
  SEXP out = PROTECT(Rf_mkNamed(VECSXP, fields));
  SEXP names = PROTECT(tag_names(&reader->catalog));
  SET_VECTOR_ELT(out, 0, problems(reader, names));
  SET_VECTOR_ELT(out, 1, distinct_metadata(&reader->catalog));
  SET_VECTOR_ELT(out, 2, spans(reader, names, first));
  SET_VECTOR_ELT(out, 3, reader->mode == TFE_READ_POINTS ? points(reader) : R_NilValue);
  if (task->with_details) {
    SET_VECTOR_ELT(out, 4, metadata_ids(reader, first));
    SET_VECTOR_ELT(out, 5, attachments(reader, first));
  }
  UNPROTECT(2);
  return out;
}

static SEXP run(void *data) {
  job *task = data;
  tfe_reading *reading = &task->reading;
  list_sources(task);
  r_check(tfe_read_sources(reading, &task->model, task->most_threads), "logdir");

  SEXP out = PROTECT(Rf_mkNamed(VECSXP, (const char *[]){"positions", "parts", "rows", ""}));
  SET_VECTOR_ELT(out, 0, positions(reading));
  SEXP parts = r_new_element(out, 1, VECSXP, (R_xlen_t)reading->stint_count);
  first_numbers first = {1, 1};
  for (size_t i = 0; i < reading->stint_count; i++) {
    tfe_reader *reader = &reading->stints[i].reader;
    SET_VECTOR_ELT(parts, (R_xlen_t)i, reader_results(task, reader, first));
    first.row += TFE_COUNT(tfe_row, reader->rows);
    first.metadata += (int)reader->catalog.metadata.count;
  }
  SET_VECTOR_ELT(out, 2, rows(task, parts));
  UNPROTECT(1);
  return out;
}

static void clean_up(void *data) { tfe_reading_free(&((job *)data)->reading); }

static tfe_read_mode mode_named(const char *name) {
  static const char *const names[] = {
      [TFE_READ_ANY] = "any", [TFE_READ_SUMMARIES] = "summary", [TFE_READ_POINTS] = "points"};
  for (int mode = TFE_READ_ANY; mode <= TFE_READ_POINTS; mode++) {
    if (strcmp(name, names[mode]) == 0) {
      return (tfe_read_mode)mode;
    }
  }
  r_stop_internal("a mode of reading");
}

static bool flag(SEXP options, const char *name) {
  return Rf_asLogical(r_element(options, name)) == TRUE;
}

// As plain C, for any thread to read.
static const char **plugin_names(SEXP plugins) {
  R_xlen_t count = Rf_xlength(plugins);
  const char **names = (const char **)(void *)R_alloc((size_t)count + 1, sizeof *names);
  for (R_xlen_t i = 0; i < count; i++) {
    names[i] = CHAR(STRING_ELT(plugins, i));
  }
  names[count] = NULL;
  return names;
}

SEXP ffi_read_files(SEXP files, SEXP options) {
  SEXP plugins = r_element(options, "plugins");
  job task = {.files = files,
              .wants_tag = r_element(options, "wants_tag"),
              .plugins = plugin_names(plugins),
              .on_progress = r_element(options, "on_progress"),
              .with_details = flag(options, "details"),
              .reading = {.remembers_spans = flag(options, "follows"),
                          .pause = pause_reading,
                          .pause_context = &task}};
  double most = Rf_asReal(r_element(options, "n"));
  tfe_reader *model = &task.model;
  tfe_reader_init(model, mode_named(CHAR(Rf_asChar(r_element(options, "mode")))));
  model->most_rows = most >= 0 && most < (double)SIZE_MAX ? (size_t)most : SIZE_MAX;
  model->skips_payloads = !flag(options, "payloads");
  model->inspects = flag(options, "inspects");
  model->catalog.filter = (tfe_filter){task.wants_tag == R_NilValue ? NULL : wants_tag,
                                       plugins == R_NilValue ? NULL : wants_plugin, &task};
  // The filter of tags is R code, and a page of rows ends wherever it is full.
  bool can_share = task.wants_tag == R_NilValue && model->most_rows == SIZE_MAX;
  task.most_threads = can_share ? r_most_threads() : 1;
  return R_ExecWithCleanup(run, &task, clean_up, &task);
}
