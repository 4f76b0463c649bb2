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

bool tfe_run_name_is_safe(tfe_slice name) {
  bool is_on_drive =
      name.size > 2 && is_letter(name.data[0]) && name.data[1] == ':' && is_separator(name.data[2]);
  return !is_on_drive && tfe_run_is_safe(name);
}

uint32_t tfe_run_depth(tfe_slice run) {
  uint32_t depth = 0;
  for (size_t start = 0, end = 0; start < run.size; start = ++end) {
    while (end < run.size && run.data[end] != '/') {
      end++;
    }
    depth += end > start && !tfe_slice_is((tfe_slice){run.data + start, end - start}, ".");
  }
  return depth;
}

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
