// The entry points that write. Each returns the writers' notices, or NULL, for R to warn about.
#include "../core/os.h"
#include "../core/path.h"
#include "../core/sittings.h"
#include "../core/unsynced.h"
#include "../core/writer.h"
#include "entry_points.h"
#include "flatten.h"

static void check_write(tfe_status status) {
  if (status != TFE_OK) {
    tfe_writers_drop();
  }
  if (status == TFE_SYSTEM_ERROR || status == TFE_HAS_TWIN) {
    const char *path = NULL;
    int error = tfe_writers_failure(&path);
    if (status == TFE_HAS_TWIN) {
      r_stop("stop_twin_run", 1, (SEXP[]){PROTECT(r_path_string(path))});
    }
    r_stop_system("write", path, error);
  }
  r_check(status, "record");
}

// With R's nullfile() as the logdir, values are checked and then dropped.
static bool is_off(SEXP logdir) { return strcmp(r_path(logdir), TFE_NULL_DEVICE) == 0; }

static double most_open_seconds(void) {
  static SEXP name;
  name = name != NULL ? name : Rf_install("tfevents.max_open_seconds");
  SEXP option = Rf_GetOption1(name);
  if (option == R_NilValue) {
    return R_NaN;
  }
  bool is_number = !Rf_isObject(option) && Rf_isNumeric(option) && XLENGTH(option) == 1;
  if (!is_number || !(Rf_asReal(option) >= 0)) {
    tfe_writers_drop();
    r_stop("stop_bad_open_seconds", 1, &option);
  }
  return Rf_asReal(option);
}

static double writes, timer;

SEXP ffi_count_writes(void) { return Rf_ScalarReal(writes); }

// The first write from this time on gives the notice "timer". 0 is never.
SEXP ffi_set_timer(SEXP time) {
  timer = Rf_asReal(time);
  return R_NilValue;
}

static SEXP commit(void) {
  check_write(tfe_writers_commit(most_open_seconds()));
  writes++;
  tfe_buffer *notices = tfe_writers_notices();
  if (timer > 0 && tfe_os_now() >= timer) {
    static const char notice[] = "timer\0\0"; // with no directory and no tag
    tfe_buffer_append(notices, notice, sizeof notice);
    timer = 0;
  }
  if (notices->size == 0) {
    return R_NilValue;
  }
  R_xlen_t count = 0;
  for (size_t i = 0; i < notices->size; i++) {
    count += notices->data[i] == '\0';
  }
  SEXP strings = PROTECT(Rf_allocVector(STRSXP, count));
  const char *at = (const char *)notices->data;
  for (R_xlen_t i = 0; i < count; i++, at += strlen(at) + 1) {
    SET_STRING_ELT(strings, i, r_string(tfe_slice_of(at)));
  }
  tfe_buffer_clear(notices);
  UNPROTECT(1);
  return strings;
}

static int64_t step_from(SEXP step) {
  int64_t number = 0;
  if (Rf_xlength(step) != 1 || !r_try_step(step, 0, &number)) {
    r_stop("stop_bad_step", 1, &step);
  }
  return number;
}

static tfe_moment moment_from(SEXP step, SEXP wall_time) {
  tfe_moment moment = {step_from(step), 0};
  if (wall_time == R_NilValue) {
    moment.wall_time = tfe_os_now();
  } else if (Rf_xlength(wall_time) != 1 || !r_try_time(wall_time, 0, &moment.wall_time)) {
    r_stop("stop_bad_wall_time", 1, &wall_time);
  }
  return moment;
}

SEXP ffi_check_moment(SEXP step, SEXP wall_time) {
  moment_from(step, wall_time);
  return R_NilValue;
}

SEXP ffi_log_event(SEXP logdir, SEXP data, SEXP step, SEXP wall_time) {
  r_flat flat;
  PROTECT(r_flatten(&flat, data, step, moment_from(step, wall_time)));
  if (is_off(logdir)) {
    UNPROTECT(1);
    return R_NilValue;
  }
  const char *path = r_path(logdir);

  tfe_writers_begin();
  tfe_writer *writer = NULL;
  for (const r_entry *entry = flat.entries; entry < flat.entries + flat.count; entry++) {
    if (entry == flat.entries || !tfe_slice_equal(entry->run, entry[-1].run)) {
      check_write(tfe_writers_find(path, entry->run, &writer));
      tfe_writer_join_logdir(writer, entry->run);
    }
    check_write(tfe_writer_stage_summary(writer, entry->moment, &entry->summary));
  }
  UNPROTECT(1);
  return commit();
}

SEXP ffi_is_safe_run(SEXP name) {
  return Rf_ScalarLogical(tfe_run_name_is_safe(r_utf8(Rf_asChar(name))));
}

static tfe_slice run_from(SEXP run) {
  r_expect(TYPEOF(run) == STRSXP && XLENGTH(run) == 1, "a run");
  tfe_slice name = r_utf8(STRING_ELT(run, 0));
  r_check_run(name);
  return name;
}

static tfe_writer *begin_in_run(SEXP logdir, tfe_slice run) {
  tfe_writer *writer = NULL;
  tfe_writers_begin();
  check_write(tfe_writers_find(r_path(logdir), run, &writer));
  tfe_writer_join_logdir(writer, run);
  return writer;
}

SEXP ffi_log_messages(SEXP logdir, SEXP run, SEXP schema, SEXP messages, SEXP step) {
  r_expect(TYPEOF(messages) == VECSXP, "a list of messages");
  bool is_graph = strcmp(CHAR(Rf_asChar(schema)), "GraphDef") == 0;
  r_expect(is_graph || strcmp(CHAR(Rf_asChar(schema)), "SessionLog") == 0, "an event's schema");
  tfe_event_kind kind = is_graph ? TFE_EVENT_GRAPH : TFE_EVENT_SESSION_LOG;
  tfe_moment moment = moment_from(step, R_NilValue);
  if (is_off(logdir)) {
    return R_NilValue;
  }

  tfe_writer *writer = begin_in_run(logdir, run_from(run));
  for (R_xlen_t i = 0; i < XLENGTH(messages); i++) {
    check_write(tfe_writer_stage_event(writer, moment, kind, r_bytes(VECTOR_ELT(messages, i))));
  }
  return commit();
}

static tfe_moment moment_at(SEXP steps, SEXP times, R_xlen_t i, double now) {
  tfe_moment moment = {0, now};
  r_expect(r_try_step(steps, i, &moment.step), "whole steps");
  r_expect(times == R_NilValue || r_try_time(times, i, &moment.wall_time), "times");
  return moment;
}

static bool is_as_before(SEXP strings, R_xlen_t i) {
  return i > 0 && STRING_ELT(strings, i) == STRING_ELT(strings, i - 1);
}

SEXP ffi_log_scalars(SEXP logdir, SEXP points) {
  SEXP runs = r_element(points, "run"), tags = r_element(points, "tag");
  SEXP steps = r_element(points, "step"), times = r_element(points, "wall_time");
  SEXP values = r_element(points, "value");
  R_xlen_t count = Rf_xlength(values);
  r_expect(TYPEOF(runs) == STRSXP && TYPEOF(tags) == STRSXP && TYPEOF(values) == REALSXP, "points");
  r_expect(XLENGTH(runs) == count && XLENGTH(tags) == count && Rf_xlength(steps) == count &&
               (times == R_NilValue || Rf_xlength(times) == count),
           "columns of one length");

  // All is checked first, so that an error leaves no file behind.
  double now = tfe_os_now();
  for (R_xlen_t i = 0; i < count; i++) {
    if (!is_as_before(runs, i)) {
      r_check_run(r_utf8(STRING_ELT(runs, i)));
    }
    r_utf8(STRING_ELT(tags, i));
    moment_at(steps, times, i, now);
  }
  if (is_off(logdir)) {
    return R_NilValue;
  }

  const char *path = r_path(logdir);
  const double *numbers = REAL_RO(values);
  tfe_writers_begin();
  tfe_writer *writer = NULL;
  tfe_summary summary = {.metadata = {.plugin = tfe_slice_of(TFE_SCALARS_PLUGIN)}};
  for (R_xlen_t i = 0; i < count; i++) {
    if (!is_as_before(runs, i)) {
      check_write(tfe_writers_find(path, r_utf8(STRING_ELT(runs, i)), &writer));
    }
    summary.tag = r_utf8(STRING_ELT(tags, i));
    summary.number = numbers[i];
    check_write(tfe_writer_stage_summary(writer, moment_at(steps, times, i, now), &summary));
    check_write(tfe_writer_keep_order(writer));
  }
  return commit();
}

SEXP ffi_begin_sitting(SEXP directory, SEXP id, SEXP declared) {
  tfe_slice path = tfe_slice_of(r_path(directory));
  tfe_declared kind = (tfe_declared)Rf_asInteger(declared);
  r_check(tfe_sittings_begin(path, r_training_id(Rf_asChar(id)), kind), "logdir");
  return R_NilValue;
}

SEXP ffi_close_writers(SEXP logdir, SEXP sync) {
  const char *path = logdir == R_NilValue ? NULL : r_path(logdir);
  check_write(tfe_writers_close(path, Rf_asLogical(sync) == TRUE));
  return R_NilValue;
}

SEXP ffi_note_written(SEXP path) {
  int error = tfe_unsynced_add(r_path(path));
  if (error != 0) {
    r_stop_system("write", r_path(path), error);
  }
  return R_NilValue;
}
