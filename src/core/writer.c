#include "writer.h"

#include <errno.h>
#include <float.h>
#include <math.h>
#include <stdlib.h>

#include "event_file.h"
#include "map.h"
#include "os.h"
#include "path.h"

typedef struct {
  uint32_t plugin;
  bool told_two_kinds, told_overflow;
} tag_history;

struct tfe_writer {
  tfe_buffer directory; // its real path
  tfe_event_file file;
  tfe_map tags; // to tag_history
  tfe_buffer staged;
  bool in_batch;
  tfe_writer *next, *next_in_batch;
};

static struct {
  long process;
  tfe_writer *all, *batch;
  tfe_map by_path; // each spelling seen so far, to its writer
  tfe_map plugins;
  tfe_buffer path, real_path, notices;
  int error;
} writers = {.by_path = {.value_size = sizeof(tfe_writer *)}};

static const char *directory_of(const tfe_writer *writer) {
  return (const char *)writer->directory.data;
}

static tfe_status fail(int error, const tfe_buffer *path) {
  writers.error = error;
  if (path != &writers.path) {
    tfe_buffer_clear(&writers.path);
    tfe_buffer_append(&writers.path, path->data, path->size);
  }
  return error == ENOMEM ? TFE_NO_MEMORY : TFE_SYSTEM_ERROR;
}

static void notice(const char *kind, const char *directory, tfe_slice tag) {
  size_t kind_size = strlen(kind) + 1, directory_size = strlen(directory) + 1;
  if (tfe_buffer_reserve(&writers.notices, kind_size + directory_size + tag.size + 1)) {
    tfe_buffer_append(&writers.notices, kind, kind_size);
    tfe_buffer_append(&writers.notices, directory, directory_size);
    tfe_buffer_append(&writers.notices, tag.data, tag.size);
    tfe_buffer_append(&writers.notices, "", 1);
  }
}

// Finding and ending writers

static tfe_writer *look_up(const tfe_buffer *path) {
  uint32_t id = tfe_map_find(&writers.by_path, tfe_buffer_slice(path));
  return id == TFE_NO_ID ? NULL : *(tfe_writer **)tfe_map_value(&writers.by_path, id);
}

static void remember(const tfe_buffer *path, tfe_writer *writer) {
  if (look_up(path) == NULL) {
    uint32_t id = tfe_map_add(&writers.by_path, tfe_buffer_slice(path));
    if (id != TFE_NO_ID) {
      *(tfe_writer **)tfe_map_value(&writers.by_path, id) = writer;
    }
  }
}

static int destroy(tfe_writer *writer) {
  int error = tfe_event_file_close(&writer->file);
  tfe_buffer_free(&writer->directory);
  tfe_buffer_free(&writer->staged);
  tfe_map_free(&writer->tags);
  free(writer);
  return error;
}

typedef bool (*writer_test)(tfe_writer *writer, const char *directory);

// Ends the writers that pass a test, and returns the first error in closing their files.
static int end_writers(writer_test test, const char *directory) {
  int first_error = 0;
  tfe_map_free(&writers.by_path);
  for (tfe_writer **link = &writers.all; *link != NULL;) {
    tfe_writer *writer = *link;
    if (test(writer, directory)) {
      *link = writer->next;
      int error = destroy(writer);
      first_error = first_error != 0 ? first_error : error;
    } else {
      remember(&writer->directory, writer);
      link = &writer->next;
    }
  }
  return first_error;
}

static bool is_within(tfe_writer *writer, const char *directory) {
  return tfe_path_is_within(directory_of(writer), directory);
}

static bool is_lost(tfe_writer *writer, const char *directory) {
  return !writer->in_batch && is_within(writer, directory) &&
         tfe_event_file_check(&writer->file, &writer->directory) == ENOENT;
}

static tfe_status start_writer(tfe_writer **started) {
  tfe_writer *writer = calloc(1, sizeof *writer);
  if (writer == NULL) {
    return TFE_NO_MEMORY;
  }
  writer->tags.value_size = sizeof(tag_history);
  tfe_buffer_append(&writer->directory, writers.real_path.data, writers.real_path.size);
  int error = tfe_event_file_create(&writer->file, (const char *)writers.real_path.data);
  if (error != 0 || tfe_buffer_string(&writer->directory) == NULL) {
    destroy(writer);
    return fail(error != 0 ? error : ENOMEM, &writers.path);
  }
  if (tfe_is_event_name(tfe_path_base(directory_of(writer)))) {
    notice("hidden_run", directory_of(writer), (tfe_slice){0});
  }
  writer->next = writers.all;
  writers.all = *started = writer;
  remember(&writer->directory, writer);
  return TFE_OK;
}

// Sets writers.real_path, or returns an errno.
static int resolve(const char *path) {
  tfe_buffer_clear(&writers.real_path);
  int error = tfe_os_real_path(path, &writers.real_path);
  return error == 0 && tfe_buffer_string(&writers.real_path) == NULL ? ENOMEM : error;
}

// The writer for writers.path.
static tfe_status find_or_start(tfe_writer **writer) {
  if ((*writer = look_up(&writers.path)) != NULL) {
    return TFE_OK;
  }
  int error = tfe_make_directories(&writers.path);
  error = error != 0 ? error : resolve((const char *)writers.path.data);
  if (error != 0) {
    return fail(error, &writers.path);
  }
  if ((*writer = look_up(&writers.real_path)) == NULL) {
    TFE_TRY(start_writer(writer));
  }
  remember(&writers.path, *writer);
  return TFE_OK;
}

// Ends all of the logdir's writers that lost their files, so that the user is told once.
static tfe_status replace_lost(const char *logdir, tfe_writer **writer) {
  notice("deleted", logdir, (tfe_slice){0});
  tfe_buffer_clear(&writers.real_path);
  tfe_path_append(&writers.real_path, tfe_buffer_slice(&(*writer)->directory));
  if (tfe_buffer_string(&writers.real_path) == NULL) {
    return TFE_NO_MEMORY;
  }
  end_writers(is_lost, (const char *)writers.real_path.data);
  TFE_TRY(find_or_start(writer));
  if (resolve(logdir) == 0) {
    end_writers(is_lost, (const char *)writers.real_path.data);
  }
  return find_or_start(writer);
}

tfe_status tfe_writers_find(const char *logdir, tfe_slice run, tfe_writer **writer) {
  tfe_buffer_clear(&writers.path);
  tfe_path_append(&writers.path, tfe_slice_of(logdir));
  tfe_path_append(&writers.path, run);
  TFE_TRY(tfe_buffer_status(&writers.path));
  TFE_TRY(find_or_start(writer));
  if ((*writer)->in_batch) {
    return TFE_OK;
  }
  int error = tfe_event_file_check(&(*writer)->file, &writers.path);
  if (error == ENOENT) {
    TFE_TRY(replace_lost(logdir, writer));
  } else if (error != 0) {
    return fail(error, &(*writer)->file.path);
  }
  (*writer)->in_batch = true;
  (*writer)->next_in_batch = writers.batch;
  writers.batch = *writer;
  return TFE_OK;
}

// Writing

static void drop_batch(void) {
  for (; writers.batch != NULL; writers.batch = writers.batch->next_in_batch) {
    writers.batch->in_batch = false;
    tfe_buffer_clear(&writers.batch->staged);
  }
}

void tfe_writers_begin(void) {
  drop_batch();
  // A forked child must not append to its parent's files.
  long process = tfe_os_process_id();
  if (process != writers.process) {
    writers.process = process;
    end_writers(is_within, "");
  }
}

static tfe_status watch_tag(tfe_writer *writer, const tfe_summary *summary) {
  tfe_slice plugin = summary->metadata.plugin;
  uint32_t id = tfe_map_find(&writer->tags, summary->tag);
  if (id == TFE_NO_ID) {
    uint32_t plugin_id = tfe_map_find(&writers.plugins, plugin);
    plugin_id = plugin_id != TFE_NO_ID ? plugin_id : tfe_map_add(&writers.plugins, plugin);
    if (plugin_id == TFE_NO_ID || (id = tfe_map_add(&writer->tags, summary->tag)) == TFE_NO_ID) {
      return TFE_NO_MEMORY;
    }
    ((tag_history *)tfe_map_value(&writer->tags, id))->plugin = plugin_id;
  }
  tag_history *history = tfe_map_value(&writer->tags, id);
  if (!history->told_two_kinds &&
      !tfe_slice_equal(plugin, tfe_map_key(&writers.plugins, history->plugin))) {
    history->told_two_kinds = true;
    notice("two_kinds", directory_of(writer), summary->tag);
  }
  bool overflows = fabs(summary->number) <= DBL_MAX && fabsf((float)summary->number) > FLT_MAX;
  if (overflows && !history->told_overflow) {
    history->told_overflow = true;
    notice("overflow", directory_of(writer), summary->tag);
  }
  return TFE_OK;
}

tfe_status tfe_writer_stage_summary(tfe_writer *writer, tfe_moment moment,
                                    const tfe_summary *summary) {
  TFE_TRY(tfe_encode_summary(&writer->staged, moment, summary));
  return watch_tag(writer, summary);
}

tfe_status tfe_writer_stage_event(tfe_writer *writer, tfe_moment moment, tfe_event_kind kind,
                                  tfe_slice body) {
  return tfe_encode_event(&writer->staged, moment, kind, body);
}

tfe_status tfe_writers_commit(void) {
  tfe_status status = TFE_OK;
  for (tfe_writer *writer = writers.batch; writer != NULL; writer = writer->next_in_batch) {
    int error = tfe_event_file_append(&writer->file, tfe_buffer_slice(&writer->staged));
    if (error != 0) {
      for (tfe_writer *done = writers.batch; done != writer; done = done->next_in_batch) {
        tfe_event_file_retract(&done->file, done->staged.size);
      }
      status = fail(error, &writer->file.path);
      break;
    }
  }
  drop_batch();
  return status;
}

// Closing

static tfe_status sync_writers(const char *directory) {
  tfe_status status = TFE_OK;
  for (tfe_writer *writer = writers.all; writer != NULL; writer = writer->next) {
    if (is_within(writer, directory)) {
      int error = tfe_event_file_sync(&writer->file);
      error = error != 0 ? error : tfe_os_sync_directory(directory_of(writer));
      status = error != 0 && error != ENOENT ? fail(error, &writer->file.path) : status;
    }
  }
  return status;
}

tfe_status tfe_writers_close(const char *directory, bool sync) {
  tfe_writers_begin();
  tfe_buffer target = {0};
  // A directory that is gone has no real path, but its writers may bear the given one.
  if (directory != NULL && tfe_os_real_path(directory, &target) != 0) {
    tfe_path_append(&target, tfe_slice_of(directory));
  }
  const char *path = tfe_buffer_string(&target);
  tfe_status status = path == NULL ? TFE_NO_MEMORY : sync ? sync_writers(path) : TFE_OK;
  int error = path == NULL ? 0 : end_writers(is_within, path);
  status = status == TFE_OK && error != 0 ? fail(error, &target) : status;
  tfe_buffer_free(&target);
  return status;
}

int tfe_writers_failure(const char **path) {
  const char *known = tfe_buffer_string(&writers.path);
  *path = known == NULL ? "" : known;
  return writers.error;
}

tfe_buffer *tfe_writers_notices(void) { return &writers.notices; }

void tfe_writers_shut_down(void) {
  tfe_writers_close(NULL, false);
  tfe_map_free(&writers.plugins);
  tfe_buffer_free(&writers.path);
  tfe_buffer_free(&writers.real_path);
  tfe_buffer_free(&writers.notices);
  tfe_os_survive_size_limit(false);
}
