// Plain numbers, durations, strings, lists and summaries are taken apart here. All else goes
// through as_event() in R, as does anything that looks wrong: there the errors are worded.
#include "flatten.h"

#include "../core/path.h"
#include "../core/tensor.h"
#include "entry_points.h"

static SEXP keep(r_flat *flat, SEXP object) {
  SETCDR(flat->kept, Rf_cons(object, CDR(flat->kept)));
  return object;
}

static void add(r_flat *flat, tfe_slice run, tfe_moment moment, const tfe_summary *summary) {
  r_check(tfe_summary_fits(summary) ? TFE_OK : TFE_TOO_LARGE, "record");
  if (flat->count == flat->capacity) {
    r_entry *larger = (r_entry *)(void *)R_alloc(4 * flat->capacity, sizeof *larger);
    flat->entries = memcpy(larger, flat->entries, flat->count * sizeof *larger);
    flat->capacity *= 4;
  }
  flat->entries[flat->count++] = (r_entry){run, moment, *summary};
}

static void stop_unsafe_run(tfe_slice run) {
  r_stop("stop_unsafe_run", 1, (SEXP[]){PROTECT(Rf_ScalarString(r_string(run)))});
}

void r_check_run(tfe_slice run) {
  if (!tfe_run_is_safe(run)) {
    stop_unsafe_run(run);
  }
}

// The `name` that as_event() methods are given: ".", then the names down to the value.
static SEXP current_name(const r_flat *flat) {
  SEXP name = PROTECT(Rf_allocVector(STRSXP, flat->depth + 1));
  SET_STRING_ELT(name, 0, Rf_mkChar("."));
  for (int i = 0; i < flat->depth; i++) {
    SET_STRING_ELT(name, i + 1, flat->names[i]);
  }
  UNPROTECT(1);
  return name;
}

// Records: summaries and events

typedef struct {
  R_xlen_t length;
  SEXP tag, value, payload, plugin, display_name, description, content;
} summary_columns;

static SEXP column(SEXP rcrd, const char *name, int type, R_xlen_t length) {
  SEXP values = r_element(rcrd, name);
  bool is_number = type == REALSXP && TYPEOF(values) == INTSXP;
  if ((TYPEOF(values) != type && !is_number) || XLENGTH(values) != length) {
    r_stop("stop_corrupt_rcrd", 1, (SEXP[]){PROTECT(Rf_mkString(name))});
  }
  return values;
}

static summary_columns columns_of(SEXP summary, R_xlen_t length) {
  SEXP metadata = r_element(summary, "metadata");
  return (summary_columns){length,
                           column(summary, "tag", STRSXP, length),
                           column(summary, "value", REALSXP, length),
                           column(summary, "payload", VECSXP, length),
                           column(metadata, "plugin_name", STRSXP, length),
                           column(metadata, "display_name", STRSXP, length),
                           column(metadata, "description", STRSXP, length),
                           column(metadata, "plugin_content", VECSXP, length)};
}

static tfe_slice optional_text(SEXP strings, R_xlen_t i) {
  return STRING_ELT(strings, i) == NA_STRING ? (tfe_slice){0} : r_utf8(STRING_ELT(strings, i));
}

static double plain_number(SEXP x, R_xlen_t i) {
  if (TYPEOF(x) == REALSXP) {
    return REAL_ELT(x, i);
  }
  int number = TYPEOF(x) == INTSXP ? INTEGER_ELT(x, i) : LOGICAL_ELT(x, i);
  return number == NA_INTEGER ? R_NaN : number;
}

static tfe_summary summary_at(const summary_columns *columns, R_xlen_t i) {
  return (tfe_summary){.tag = optional_text(columns->tag, i),
                       .metadata = {.plugin = optional_text(columns->plugin, i),
                                    .content = r_bytes(VECTOR_ELT(columns->content, i)),
                                    .display_name = optional_text(columns->display_name, i),
                                    .description = optional_text(columns->description, i)},
                       .number = plain_number(columns->value, i),
                       .payload = r_bytes(VECTOR_ELT(columns->payload, i))};
}

static void add_events(r_flat *flat, SEXP events) {
  R_xlen_t length = Rf_xlength(r_element(events, "run"));
  SEXP runs = column(events, "run", STRSXP, length);
  SEXP steps = column(events, "step", REALSXP, length);
  SEXP times = column(events, "wall_time", REALSXP, length);
  summary_columns columns = columns_of(r_element(events, "summary"), length);
  for (R_xlen_t i = 0; i < length; i++) {
    if (STRING_ELT(columns.tag, i) == NA_STRING) {
      continue; // an event that was read and holds no summary, such as a version record
    }
    tfe_moment moment;
    if (!r_try_step(steps, i, &moment.step) || !r_try_time(times, i, &moment.wall_time)) {
      r_stop("stop_corrupt_rcrd", 1, (SEXP[]){PROTECT(Rf_mkString("step"))});
    }
    tfe_slice run = r_utf8(STRING_ELT(runs, i));
    r_check_run(run);
    tfe_summary summary = summary_at(&columns, i);
    add(flat, run, moment, &summary);
  }
}

static void add_through_r(r_flat *flat, SEXP x) {
  SEXP name = PROTECT(current_name(flat));
  SEXP wall_time = PROTECT(Rf_ScalarReal(flat->moment.wall_time));
  SEXP events = PROTECT(r_call("events_of", 4, (SEXP[]){x, flat->step, wall_time, name}));
  add_events(flat, keep(flat, events));
  UNPROTECT(3);
}

// Plain values. Each of these adds nothing, and returns false, to leave a value to R.

static bool has_first_class(SEXP x, const char *name) {
  return strcmp(CHAR(STRING_ELT(Rf_getAttrib(x, R_ClassSymbol), 0)), name) == 0;
}

static bool try_summary(r_flat *flat, SEXP x, tfe_slice run, tfe_slice name) {
  if (!has_first_class(x, "tfevents_summary_values") || Rf_xlength(r_element(x, "tag")) != 1) {
    return false;
  }
  summary_columns columns = columns_of(x, 1);
  tfe_summary summary = summary_at(&columns, 0);
  if ((name.size > 0) == (summary.tag.size > 0)) {
    return false;
  }
  summary.tag = name.size > 0 ? name : summary.tag;
  add(flat, run, flat->moment, &summary);
  return true;
}

static tfe_slice joined(tfe_slice path, tfe_slice name) {
  if (path.size == 0 || name.size == 0) {
    return path.size == 0 ? name : path;
  }
  uint8_t *both = (uint8_t *)R_alloc(path.size + 1 + name.size, 1);
  tfe_store_slice(tfe_store_slice(tfe_store_slice(both, path), tfe_slice_of("/")), name);
  return (tfe_slice){both, path.size + 1 + name.size};
}

static bool is_numbers(SEXP x) {
  return TYPEOF(x) == REALSXP || TYPEOF(x) == INTSXP || TYPEOF(x) == LGLSXP;
}

static void add_number(r_flat *flat, tfe_slice run, tfe_slice tag, double number) {
  tfe_summary summary = {
      .tag = tag, .metadata = {.plugin = tfe_slice_of(TFE_SCALARS_PLUGIN)}, .number = number};
  add(flat, run, flat->moment, &summary);
}

static bool try_numbers(r_flat *flat, SEXP x, tfe_slice run, tfe_slice tag) {
  if (XLENGTH(x) == 1 && tag.size > 0) {
    add_number(flat, run, tag, plain_number(x, 0));
    return true;
  }
  SEXP names = Rf_getAttrib(x, R_NamesSymbol); // which `x` keeps alive
  size_t count = flat->count;
  for (R_xlen_t i = 0; i < Rf_xlength(names); i++) {
    tfe_slice name;
    if (!r_try_utf8(STRING_ELT(names, i), &name) || name.size == 0) {
      flat->count = count;
      break;
    }
    add_number(flat, run, joined(tag, name), plain_number(x, i));
  }
  return flat->count > count;
}

static bool try_duration(r_flat *flat, SEXP x, tfe_slice run, tfe_slice tag) {
  static const struct {
    const char *name;
    double seconds;
  } units[] = {{"secs", 1}, {"mins", 60}, {"hours", 3600}, {"days", 86400}, {"weeks", 604800}};
  SEXP unit = Rf_getAttrib(x, Rf_install("units"));
  if (!has_first_class(x, "difftime") || XLENGTH(x) != 1 || tag.size == 0 ||
      TYPEOF(unit) != STRSXP || XLENGTH(unit) != 1) {
    return false;
  }
  for (size_t i = 0; i < sizeof units / sizeof *units; i++) {
    if (strcmp(CHAR(STRING_ELT(unit, 0)), units[i].name) == 0) {
      add_number(flat, run, tag, plain_number(x, 0) * units[i].seconds);
      return true;
    }
  }
  return false;
}

static bool try_string(r_flat *flat, SEXP x, tfe_slice run, tfe_slice tag) {
  tfe_slice text;
  if (XLENGTH(x) != 1 || tag.size == 0 || !r_try_utf8(STRING_ELT(x, 0), &text)) {
    return false;
  }
  tfe_status status = tfe_tensor_encode_strings(r_scratch(), &(tfe_shape){.count = 1}, &text);
  tfe_summary summary = {.tag = tag, .metadata = {.plugin = tfe_slice_of(TFE_TEXT_PLUGIN)}};
  summary.payload = r_bytes(keep(flat, PROTECT(r_scratch_raw(status, "record"))));
  UNPROTECT(1);
  add(flat, run, flat->moment, &summary);
  return true;
}

// Other functions have arguments of these names. As a text, the values would go to the wrong place.
static void check_not_a_place(SEXP text, tfe_slice name) {
  static const char *const places[] = {"logdir", "log_dir", ".logdir", "run", ".run"};
  for (size_t i = 0; i < sizeof places / sizeof *places; i++) {
    if (tfe_slice_is(name, places[i])) {
      r_stop("stop_place_as_text", 2, (SEXP[]){PROTECT(Rf_mkString(places[i])), text});
    }
  }
}

static void add_list(r_flat *flat, SEXP list, tfe_slice run);

static bool try_plain(r_flat *flat, SEXP x, tfe_slice run) {
  tfe_slice name;
  if (flat->depth > TFE_MAX_DEPTH || !r_try_utf8(flat->names[flat->depth - 1], &name)) {
    return false;
  }
  if (TYPEOF(x) == STRSXP && flat->depth == 1 && XLENGTH(x) == 1) {
    check_not_a_place(x, name);
  }
  if (Rf_isObject(x)) {
    return is_numbers(x) ? try_duration(flat, x, run, name)
                         : TYPEOF(x) == VECSXP && try_summary(flat, x, run, name);
  }
  if (TYPEOF(x) == VECSXP) {
    if (!tfe_run_name_is_safe(name)) {
      stop_unsafe_run(name);
    }
    add_list(flat, x, joined(run, name));
    return true;
  }
  if (is_numbers(x)) {
    return try_numbers(flat, x, run, name);
  }
  return x == R_NilValue || (TYPEOF(x) == STRSXP && try_string(flat, x, run, name));
}

static void add_list(r_flat *flat, SEXP list, tfe_slice run) {
  SEXP names = PROTECT(Rf_getAttrib(list, R_NamesSymbol));
  flat->depth++;
  for (R_xlen_t i = 0; i < XLENGTH(list); i++) {
    flat->names[flat->depth - 1] = names == R_NilValue ? R_BlankString : STRING_ELT(names, i);
    if (!try_plain(flat, VECTOR_ELT(list, i), run)) {
      add_through_r(flat, VECTOR_ELT(list, i));
    }
  }
  flat->depth--;
  UNPROTECT(1);
}

static void check_distinct_names(SEXP data) {
  SEXP names = Rf_getAttrib(data, R_NamesSymbol);
  if (Rf_xlength(names) > 1 && Rf_any_duplicated(names, FALSE) > 0) {
    r_call("check_distinct_names", 1, &names);
  }
}

SEXP r_flatten(r_flat *flat, SEXP data, SEXP step, tfe_moment moment) {
  r_expect(TYPEOF(data) == VECSXP, "a list");
  check_distinct_names(data);
  flat->entries = flat->first_entries;
  flat->count = 0;
  flat->capacity = sizeof flat->first_entries / sizeof *flat->first_entries;
  flat->step = step;
  flat->moment = moment;
  flat->depth = 0;
  flat->kept = PROTECT(Rf_cons(R_NilValue, R_NilValue));
  add_list(flat, data, (tfe_slice){0});
  UNPROTECT(1);
  return flat->kept;
}

// The same walk for tagged_values(), where lists make tags

// Counts the numbers, and stores them if there are `tags`. False if anything else is among them.
static bool collect_numbers(SEXP list, tfe_slice path, int depth, SEXP numbers, SEXP tags,
                            R_xlen_t *count) {
  SEXP names = Rf_getAttrib(list, R_NamesSymbol);
  if (depth > TFE_MAX_DEPTH || Rf_xlength(names) != XLENGTH(list)) {
    return false;
  }
  for (R_xlen_t i = 0; i < XLENGTH(list); i++) {
    SEXP x = VECTOR_ELT(list, i);
    tfe_slice name;
    if (Rf_isObject(x) || !r_try_utf8(STRING_ELT(names, i), &name) || name.size == 0) {
      return false;
    }
    if (is_numbers(x) && XLENGTH(x) == 1) {
      if (tags != R_NilValue) {
        REAL(numbers)[*count] = plain_number(x, 0);
        SET_STRING_ELT(tags, *count, r_string(joined(path, name)));
      }
      ++*count;
    } else if (x != R_NilValue &&
               (TYPEOF(x) != VECSXP ||
                !collect_numbers(x, joined(path, name), depth + 1, numbers, tags, count))) {
      return false;
    }
  }
  return true;
}

// The single numbers in nested named lists, named by their tags; or NULL if there is anything else.
SEXP ffi_plain_numbers(SEXP list, SEXP prefix) {
  tfe_slice path = prefix == R_NilValue ? (tfe_slice){0} : r_utf8(Rf_asChar(prefix));
  R_xlen_t count = 0;
  if (TYPEOF(list) != VECSXP || !collect_numbers(list, path, 1, R_NilValue, R_NilValue, &count) ||
      count == 0 || (prefix != R_NilValue && path.size == 0)) {
    return R_NilValue;
  }
  SEXP numbers = PROTECT(Rf_allocVector(REALSXP, count));
  SEXP tags = PROTECT(Rf_allocVector(STRSXP, count));
  count = 0;
  collect_numbers(list, path, 1, numbers, tags, &count);
  Rf_setAttrib(numbers, R_NamesSymbol, tags);
  UNPROTECT(2);
  return numbers;
}

// A copy of a summary, as summary_rcrd() lays it out, with other content.
SEXP ffi_fill_summary(SEXP blank, SEXP value, SEXP payload) {
  enum { VALUE = 2, PAYLOAD = 4, FIELDS };
  r_expect(TYPEOF(blank) == VECSXP && XLENGTH(blank) == FIELDS, "a summary");
  SEXP summary = PROTECT(Rf_shallow_duplicate(blank));
  SET_VECTOR_ELT(summary, VALUE, value);
  SET_VECTOR_ELT(r_new_element(summary, PAYLOAD, VECSXP, 1), 0, payload);
  UNPROTECT(1);
  return summary;
}
