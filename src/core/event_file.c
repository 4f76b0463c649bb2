#include "event_file.h"

#include <errno.h>
#include <math.h>

#include "event.h"
#include "file_writer.h"
#include "os.h"
#include "unsynced.h"

// Well under the smallest usual limit on descriptors, which is macOS's 256.
enum { MOST_OPEN = 64, MOST_NAME_CLASHES = 100 };

// On an object store a run's first file is closed at once, so that the run shows. Then each stays
// open twice as long as the last, within these bounds, so that a long run has few files.
enum { LEAST_OPEN_SECONDS = 4, MOST_OPEN_SECONDS = 60 };

static bool has_met_object_store;

static tfe_event_file *open_files[MOST_OPEN];
static size_t next_slot;

// Once a mount has refused, which takes rclone a second each time, no file is opened again.
static int refusal_to_reopen;

// A network file system may report a failed write only now.
static void release_descriptor(tfe_event_file *file) {
  if (file != NULL && file->descriptor != TFE_NO_FILE) {
    int error = tfe_os_close(file->descriptor);
    file->close_error = file->close_error != 0 ? file->close_error : error;
    file->descriptor = TFE_NO_FILE;
    open_files[file->slot] = NULL;
  }
}

static const char *name_of(const tfe_event_file *file) {
  return tfe_path_base((const char *)file->path.data);
}

static int acquire_descriptor(tfe_event_file *file, tfe_open_mode mode) {
  if (file->descriptor != TFE_NO_FILE) {
    return 0;
  }
  if (mode == TFE_OPEN_APPEND && refusal_to_reopen != 0) {
    return refusal_to_reopen;
  }
  // Take a free slot if there is one; else this comes round to the next in turn.
  for (size_t tried = 0; tried < MOST_OPEN && open_files[next_slot] != NULL; tried++) {
    next_slot = (next_slot + 1) % MOST_OPEN;
  }
  release_descriptor(open_files[next_slot]);

  const char *path = (const char *)file->path.data;
  int error = tfe_os_open(path, mode, &file->descriptor);
  if (error == EMFILE || error == ENFILE) {
    for (size_t slot = 0; slot < MOST_OPEN; slot++) {
      release_descriptor(open_files[slot]);
    }
    error = tfe_os_open(path, mode, &file->descriptor);
  }
  if (error == 0) {
    file->is_reopened = mode == TFE_OPEN_APPEND;
    file->slot = next_slot;
    open_files[next_slot] = file;
    next_slot = (next_slot + 1) % MOST_OPEN;
  }
  return error;
}

static int write_version(tfe_event_file *file) {
  tfe_buffer record = {0};
  tfe_status status = tfe_encode_event(&record, (tfe_moment){0, tfe_os_now()},
                                       TFE_EVENT_FILE_VERSION, tfe_slice_of(TFE_FILE_VERSION));
  int error = status == TFE_OK ? tfe_event_file_append(file, tfe_buffer_slice(&record)) : ENOMEM;
  tfe_buffer_free(&record);
  return error;
}

static bool is_gone(int error) { return error == ENOENT || error == ENOTDIR; }

// An open file notices neither a move, which is how file managers delete, nor a changed link.
// Looking up its path costs a fifth of a call, so a burst of calls shares one look.
static bool has_moved(tfe_event_file *file, tfe_buffer *directory, const tfe_file_info *open) {
  const double burst_seconds = 50e-6;
  double now = tfe_os_now();
  if (fabs(now - file->seen_at_path) < burst_seconds) {
    return false;
  }
  tfe_file_info named;
  size_t directory_size = directory->size;
  tfe_path_append(directory, tfe_slice_of(name_of(file)));
  const char *path = tfe_buffer_string(directory);
  int error = path == NULL ? ENOMEM : tfe_os_describe(path, &named);
  directory->size = directory_size;
  directory->data[directory_size] = '\0';
  bool moved = error == 0 ? named.identity != open->identity : is_gone(error);
  file->seen_at_path = moved ? 0 : now;
  return moved;
}

static int look_for_signs(tfe_event_file *file, tfe_buffer *directory, unsigned *signs) {
  tfe_file_info info = {0};
  int error = tfe_os_describe_open(file->descriptor, &info);
  if (error == 0) {
    bool moved = !(file->false_signs & TFE_MOVED) && has_moved(file, directory, &info);
    *signs = (info.is_deleted ? TFE_UNLINKED : 0U) | (info.size != file->size ? TFE_RESIZED : 0U) |
             (moved ? TFE_MOVED : 0U);
  }
  return error;
}

int tfe_event_file_create(tfe_event_file *file, tfe_buffer *directory, tfe_naming *naming) {
  *file = (tfe_event_file){
      .descriptor = TFE_NO_FILE, .aged_from = tfe_os_now(), .usual_seconds = INFINITY};
  tfe_os_survive_size_limit(true);
  int error = tfe_buffer_string(directory) == NULL ? ENOMEM : EEXIST;
  for (int tried = 0; error == EEXIST && tried < MOST_NAME_CLASHES; tried++) {
    tfe_buffer_clear(&file->path);
    tfe_path_append(&file->path, tfe_buffer_slice(directory));
    error = tfe_append_new_event_name(&file->path, naming);
    error = error != 0 ? error : acquire_descriptor(file, TFE_OPEN_CREATE);
  }
  if (error != 0) {
    file->is_finished = true;
    return error;
  }
  if (tfe_os_is_object_store((const char *)directory->data)) {
    has_met_object_store = true;
    file->usual_seconds = 0;
  }
  unsigned signs = 0;
  error = write_version(file);
  error = error != 0 ? error : look_for_signs(file, directory, &signs);
  error = error != 0 ? error : tfe_unsynced_add((const char *)file->path.data);
  file->false_signs = signs;
  file->seen_at_path = 0;
  if (error != 0) {
    tfe_event_file_discard(file);
  }
  return error;
}

int tfe_event_file_renew(tfe_event_file *file, tfe_buffer *directory, tfe_naming *naming) {
  tfe_event_file last = *file;
  int error = tfe_event_file_close(file);
  error = error != 0 ? error : tfe_event_file_create(file, directory, naming);
  if (error == 0 && last.has_aged) {
    // So a run that logs seldom has each call in a closed file.
    file->aged_from = last.aged_from;
    if (file->usual_seconds == 0) {
      file->usual_seconds =
          fmin(fmax(2 * last.usual_seconds, LEAST_OPEN_SECONDS), MOST_OPEN_SECONDS);
    }
  }
  return error;
}

void tfe_event_file_discard(tfe_event_file *file) {
  release_descriptor(file);
  tfe_os_remove((const char *)file->path.data);
  file->is_finished = true;
}

int tfe_event_file_check(tfe_event_file *file, tfe_buffer *directory) {
  if (file->close_error != 0) {
    int error = file->close_error;
    file->close_error = 0;
    file->is_finished = true;
    return error;
  }
  int error = file->is_finished ? 0 : acquire_descriptor(file, TFE_OPEN_APPEND);
  if (is_gone(error)) {
    return ENOENT;
  }
  if (error != 0 || file->is_finished) {
    tfe_file_info info;
    file->is_finished = true;
    return is_gone(tfe_os_describe(tfe_buffer_string(directory), &info)) ? ENOENT : 0;
  }
  unsigned signs = 0;
  error = look_for_signs(file, directory, &signs);
  return (signs & ~file->false_signs) != 0 ? ENOENT : error;
}

static void cut_back(tfe_event_file *file) {
  if (acquire_descriptor(file, TFE_OPEN_APPEND) != 0 ||
      tfe_os_truncate(file->descriptor, file->size) != 0) {
    file->is_finished = true;
  }
}

int tfe_event_file_append(tfe_event_file *file, tfe_slice records) {
  bool is_reopened = file->is_reopened || file->descriptor == TFE_NO_FILE;
  int error = acquire_descriptor(file, TFE_OPEN_APPEND);
  error = error != 0 ? error : tfe_os_write(file->descriptor, records);
  if (error == 0) {
    file->size += records.size;
    file->is_reopened = false;
  } else if (is_reopened && tfe_os_is_refusal(error)) {
    // A refusal, so nothing was written. Such a mount may repeat it on closing.
    refusal_to_reopen = error;
    release_descriptor(file);
    file->close_error = 0;
    file->is_finished = true;
  } else {
    cut_back(file);
  }
  return error;
}

void tfe_event_file_retract(tfe_event_file *file, size_t size) {
  file->size -= size;
  cut_back(file);
}

void tfe_event_files_finish(double seconds) {
  if (isnan(seconds) && !has_met_object_store) {
    return;
  }
  double now = tfe_os_now();
  for (size_t slot = 0; slot < MOST_OPEN; slot++) {
    tfe_event_file *file = open_files[slot];
    if (file != NULL &&
        fabs(now - file->aged_from) >= (isnan(seconds) ? file->usual_seconds : seconds)) {
      file->is_finished = file->has_aged = true;
      file->aged_from = now;
      release_descriptor(file);
    }
  }
}

int tfe_event_file_close(tfe_event_file *file) {
  release_descriptor(file);
  if (file->path.size > 0 && tfe_buffer_string(&file->path) != NULL) {
    tfe_declare_closed((const char *)file->path.data);
  }
  tfe_buffer_free(&file->path);
  int error = file->close_error;
  *file = (tfe_event_file){.descriptor = TFE_NO_FILE, .is_finished = true};
  return error;
}
