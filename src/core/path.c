#include "path.h"

#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "os.h"

#define NAME_PREFIX "events.out.tfevents."

void tfe_path_append(tfe_buffer *path, tfe_slice name) {
  if (name.size > 0 && path->size > 0 && path->data[path->size - 1] != '/') {
    tfe_buffer_append(path, "/", 1);
  }
  tfe_buffer_append(path, name.data, name.size);
}

const char *tfe_path_base(const char *path) {
  const char *slash = strrchr(path, '/');
  return slash == NULL ? path : slash + 1;
}

static bool is_letter(int byte) { return (byte | 0x20) >= 'a' && (byte | 0x20) <= 'z'; }
static bool is_digit(int byte) { return byte >= '0' && byte <= '9'; }

static bool is_separator(int byte) { return byte == '/' || byte == '\\'; }

bool tfe_run_is_safe(tfe_slice run) {
  for (size_t start = 0, end = 0; start < run.size; start = ++end) {
    while (end < run.size && !is_separator(run.data[end])) {
      end++;
    }
    if (end == 0 || tfe_slice_is((tfe_slice){run.data + start, end - start}, "..")) {
      return false;
    }
  }
  return true;
}

static bool is_on_drive(tfe_slice path) {
  return path.size > 2 && is_letter(path.data[0]) && path.data[1] == ':' &&
         is_separator(path.data[2]);
}

bool tfe_run_name_is_safe(tfe_slice name) { return !is_on_drive(name) && tfe_run_is_safe(name); }

static size_t end_of_part(tfe_slice path, size_t start) {
  while (start < path.size && path.data[start] != '/') {
    start++;
  }
  return start;
}

uint32_t tfe_run_depth(tfe_slice run) {
  uint32_t depth = 0;
  for (size_t start = 0, end = 0; start < run.size; start = ++end) {
    end = end_of_part(run, start);
    depth += end > start && !tfe_slice_is((tfe_slice){run.data + start, end - start}, ".");
  }
  return depth;
}

// Names that only some systems keep apart

static int lower(int byte) { return is_letter(byte) ? byte | 0x20 : byte; }

// Whatever follows a dot, and whatever the case.
static bool is_device(tfe_slice name) {
  static const char *const devices[] = {"con", "prn", "aux", "nul", "conin$", "conout$"};
  char stem[sizeof "conout$ "] = "";
  size_t size = 0;
  for (; size < name.size && size + 1 < sizeof stem && name.data[size] != '.'; size++) {
    stem[size] = (char)lower(name.data[size]);
  }
  bool is_port = strncmp(stem, "com", 3) == 0 || strncmp(stem, "lpt", 3) == 0;
  bool is_named = is_port && size == 4 && is_digit(stem[3]);
  for (size_t i = 0; i < sizeof devices / sizeof *devices; i++) {
    is_named |= strcmp(stem, devices[i]) == 0;
  }
  return is_named;
}

static bool is_windows_name(tfe_slice name) {
  if (name.size == 0 || tfe_slice_is(name, ".") || tfe_slice_is(name, "..")) {
    return true;
  }
  for (size_t i = 0; i < name.size; i++) {
    if (name.data[i] < ' ' || strchr("<>:\"|?*", name.data[i]) != NULL) {
      return false;
    }
  }
  return strchr(". ", name.data[name.size - 1]) == NULL && !is_device(name);
}

bool tfe_is_windows_path(tfe_slice path) {
  for (size_t start = is_on_drive(path) ? 2 : 0, end = start; start < path.size; start = ++end) {
    while (end < path.size && !is_separator(path.data[end])) {
      end++;
    }
    if (!is_windows_name((tfe_slice){path.data + start, end - start})) {
      return false;
    }
  }
  return true;
}

int tfe_check_names(tfe_slice path, size_t run_start) {
  // A run with a backslash would come back with a slash.
  bool splits_run = memchr(path.data + run_start, '\\', path.size - run_start) != NULL;
  return TFE_NEEDS_WINDOWS_NAMES && (splits_run || !tfe_is_windows_path(path)) ? EILSEQ : 0;
}

// Beyond ASCII, the system has said that the two are one, and nearly all letters keep their size.
static bool is_same_but_for_case(const char *name, const char *other) {
  for (; *name != '\0' && *other != '\0'; name++, other++) {
    if (lower(*name) != lower(*other) && !(*name & *other & 0x80)) {
      return false;
    }
  }
  return *name == *other;
}

// Returns whether the name has anything that may be a letter.
static bool swap_case(char *name) {
  bool has_letter = false;
  for (; *name != '\0'; name++) {
    has_letter |= is_letter(*name) || (*name & 0x80);
    *name = (char)(is_letter(*name) ? *name ^ 0x20 : *name);
  }
  return has_letter;
}

// `name` is the last part of `path`. Only where case is ignored does this take a listing.
static bool is_spelled_otherwise(char *path, char *name) {
  tfe_file_info info;
  bool has_both = swap_case(name) && tfe_os_describe(path, &info) == 0;
  swap_case(name);
  if (!has_both || tfe_os_describe(path, &info) != 0) {
    return false;
  }
  char first = *name;
  tfe_buffer names = {0};
  *name = '\0';
  tfe_os_list(path, &names);
  *name = first;
  bool has_own = false, has_twin = false;
  for (size_t at = 0; at < names.size; at += strlen((char *)names.data + at) + 1) {
    const char *other = (char *)names.data + at + 1;
    has_own |= strcmp(name, other) == 0;
    has_twin |= is_same_but_for_case(name, other);
  }
  tfe_buffer_free(&names);
  return has_twin && !has_own;
}

bool tfe_leads_to_twin(tfe_buffer *path, size_t start) {
  for (size_t end = 0; start < path->size && tfe_buffer_string(path) != NULL; start = end + 1) {
    char *text = (char *)path->data;
    end = end_of_part(tfe_buffer_slice(path), start);
    char after = text[end];
    text[end] = '\0';
    if (is_spelled_otherwise(text, text + start)) {
      path->size = end;
      return true;
    }
    text[end] = after;
  }
  return false;
}

// Directories and event files

bool tfe_is_event_name(const char *name) { return strstr(name, "tfevents") != NULL; }

// Another process may make the same directory at the same time, so the result counts, not the call.
static int ensure_directory(const char *path, int *made) {
  int error = tfe_os_make_directory(path);
  *made += error == 0;
  tfe_file_info info;
  if (error != 0 && tfe_os_describe(path, &info) == 0) {
    return info.is_directory ? 0 : ENOTDIR;
  }
  return error;
}

int tfe_make_directories(tfe_buffer *path, int *made) {
  if (tfe_buffer_string(path) == NULL) {
    return ENOMEM;
  }
  char *text = (char *)path->data;
  int error = ensure_directory(text, made);
  if (error != ENOENT || path->size == 0) {
    return error;
  }
  int first_error = 0;
  for (char *slash = strchr(text + 1, '/'); slash != NULL; slash = strchr(slash + 1, '/')) {
    *slash = '\0';
    error = ensure_directory(text, made);
    first_error = error == 0 || first_error == 0 ? error : first_error;
    *slash = '/';
  }
  // The parent that could not be made tells more than its child's "no such directory".
  error = ensure_directory(text, made);
  return error != 0 && first_error != 0 ? first_error : error;
}

void tfe_remove_directories(tfe_buffer *path, int count) {
  for (; count > 0 && tfe_buffer_string(path) != NULL; count--) {
    const char *text = (const char *)path->data, *slash = strrchr(text, '/');
    if (tfe_os_remove_directory(text) != 0 || slash == NULL) {
      break;
    }
    path->size = (size_t)(slash - text);
  }
}

void tfe_spell_as_host(char *text) {
  for (char *at = text; *at != '\0'; at++) {
    if (!is_letter(*at) && !is_digit(*at) && *at != '.') {
      *at = '-';
    }
  }
}

void tfe_host_name(char out[TFE_HOST_NAME_SIZE]) {
  tfe_os_host_name(out, TFE_HOST_NAME_SIZE);
  tfe_spell_as_host(out);
}

enum { LONGEST_NAME = 192 };

static void format_name(char name[LONGEST_NAME], double seconds, const char *rest) {
  (void)snprintf(name, LONGEST_NAME, NAME_PREFIX "%010.0f.%s", seconds, rest);
}

// The least time, from `seconds` on, that makes a name with this rest sort after all the others.
static double seconds_after_all(const char *directory, double seconds, const char *rest,
                                size_t *count) {
  char name[LONGEST_NAME];
  format_name(name, seconds, rest);
  // A directory that cannot be listed may still be written to.
  tfe_buffer names = {0};
  tfe_os_list(directory, &names);
  for (size_t at = 0; at < names.size; at += strlen((char *)names.data + at) + 1) {
    const char *other = (char *)names.data + at + 1;
    ++*count;
    if (strncmp(other, NAME_PREFIX, strlen(NAME_PREFIX)) == 0 && strcmp(other, name) >= 0) {
      double after = (double)strtoull(other + strlen(NAME_PREFIX), NULL, 10) + 1;
      seconds = after > seconds && after < 1e10 ? after : seconds;
      format_name(name, seconds, rest);
    }
  }
  tfe_buffer_free(&names);
  return seconds;
}

int tfe_append_new_event_name(tfe_buffer *path, tfe_naming *naming) {
  static unsigned long files_named;
  const char *directory = tfe_buffer_string(path);
  if (directory == NULL) {
    return ENOMEM;
  }
  char host[TFE_HOST_NAME_SIZE], rest[128], name[LONGEST_NAME];
  tfe_host_name(host);
  (void)snprintf(rest, sizeof rest, "%s.%ld.%06lu.v2", host, tfe_os_process_id(), files_named++);

  // Listing thousands of files for each new one would take quadratic time. So a look at a directory
  // serves for 20 microseconds for each file beyond the first hundred.
  double now = tfe_os_now();
  if (fabs(now - naming->looked_at) >= naming->trusted_for) {
    size_t count = 0;
    naming->least_seconds = seconds_after_all(directory, floor(now), rest, &count);
    naming->looked_at = now;
    naming->trusted_for = count > 100 ? 20e-6 * (double)(count - 100) : 0;
  }
  format_name(name, fmax(floor(now), naming->least_seconds), rest);
  tfe_path_append(path, tfe_slice_of(name));
  return tfe_buffer_string(path) == NULL ? ENOMEM : 0;
}
