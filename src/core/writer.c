#include "writer.h"

#include <errno.h>
#include <stdlib.h>

#include "event_file.h"
#include "map.h"
#include "os.h"
#include "sittings.h"
#include "tag_history.h"
#include "tree.h"
#include "unsynced.h"

struct tfe_writer {
  tfe_buffer directory; // its real path
  tfe_event_file file;
  tfe_tag_history tags;
  tfe_buffer staged;
  size_t last_staged; // the offset of the last record there
  uint64_t serial;
  uint64_t stamped; // the order in its file's latest stamp, or 0 if it needs one
  bool keeps_order; // in this batch; see tfe_writer_keep_order()
  uint32_t node, depth;
  int directories_made; // for it
  bool is_new;          // until its first commit
  bool in_batch;
  tfe_writer *next_in_batch;
};

// A spelling of a path stands for one writer. Once that has ended, it may lead somewhere else.
typedef struct {
  uint32_t node;
  uint64_t serial;
} spelling;

static struct {
  long process;
  uint64_t started;
  tfe_writer *batch;
  tfe_tree directories; // each with its writer, or NULL
  tfe_map spellings;
  tfe_buffer path, real_path, failed_path, notices;
  int error;
} writers = {.directories = {.value_size = sizeof(tfe_node)},
             .spellings = {.value_size = sizeof(spelling)}};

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

// The writer for writers.path, if it has one yet.
static tfe_writer *look_up(void) {
  uint32_t id = tfe_map_find(&writers.spellings, tfe_buffer_slice(&writers.path));
  if (id == TFE_NO_ID) {
    return NULL;
  }
  const spelling *known = tfe_map_value(&writers.spellings, id);
  tfe_writer *writer = tfe_tree_node(&writers.directories, known->node)->thing;
  return writer != NULL && writer->serial == known->serial ? writer : NULL;
}

static void remember(uint32_t node, const tfe_writer *writer) {
  uint32_t id = tfe_map_intern(&writers.spellings, tfe_buffer_slice(&writers.path), NULL);
  if (id != TFE_NO_ID) {
    *(spelling *)tfe_map_value(&writers.spellings, id) = (spelling){node, writer->serial};
  }
}

static int destroy(tfe_writer *writer) {
  int error = tfe_event_file_close(&writer->file);
  tfe_buffer_free(&writer->directory);
  tfe_buffer_free(&writer->staged);
  tfe_tag_history_free(&writer->tags);
  free(writer);
  return error;
}

// The functions for visit_writers(). They keep the first errno, and the path that it is about.

static void note_error(const tfe_buffer *path, int error, int *first_error) {
  if (*first_error == 0) {
    *first_error = error;
    tfe_buffer_clear(&writers.failed_path);
    tfe_buffer_append(&writers.failed_path, path->data, path->size);
  }
}

static void *end(void *thing, void *first_error) {
  tfe_writer *writer = thing;
  tfe_buffer directory = writer->directory;
  writer->directory = (tfe_buffer){0};
  tfe_order_advance(); // The next writer can't see that a step has gone back.
  int error = destroy(writer);
  if (error != 0) {
    note_error(&directory, error, first_error);
  }
  tfe_buffer_free(&directory);
  return NULL;
}

static void *end_if_lost(void *thing, void *first_error) {
  tfe_writer *writer = thing;
  bool is_lost =
      !writer->in_batch && tfe_event_file_check(&writer->file, &writer->directory) == ENOENT;
  return is_lost ? end(writer, first_error) : writer;
}

// Those in and below a real path. Returns the first error.
static int visit_writers(tfe_slice directory, void *(*visit)(void *, void *)) {
  int first_error = 0;
  tfe_tree_visit(&writers.directories, directory, visit, &first_error);
  return first_error;
}

static tfe_node *node_of(const tfe_writer *writer) {
  return tfe_tree_node(&writers.directories, writer->node);
}

static int start_file(tfe_writer *writer) {
  writer->stamped = 0;
  return tfe_event_file_renew(&writer->file, &writer->directory, &node_of(writer)->naming);
}

static tfe_status start_writer(uint32_t node, int directories_made, tfe_writer **started) {
  tfe_writer *writer = malloc(sizeof *writer);
  if (writer == NULL) {
    return TFE_NO_MEMORY;
  }
  *writer = (tfe_writer){.file = {.descriptor = TFE_NO_FILE},
                         .serial = ++writers.started,
                         .node = node,
                         .directories_made = directories_made,
                         .is_new = true};
  tfe_tag_history_init(&writer->tags);
  tfe_buffer_append(&writer->directory, writers.real_path.data, writers.real_path.size);
  int error = start_file(writer);
  if (error != 0) {
    tfe_remove_directories(&writer->directory, directories_made);
    destroy(writer);
    return fail(error, &writers.path);
  }
  node_of(writer)->thing = *started = writer;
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
  if ((*writer = look_up()) != NULL) {
    return TFE_OK;
  }
  int made = 0;
  int error = tfe_make_directories(&writers.path, &made);
  error = error != 0 ? error : resolve((const char *)writers.path.data);
  if (error != 0) {
    return fail(error, &writers.path);
  }
  uint32_t id = tfe_tree_add(&writers.directories, tfe_buffer_slice(&writers.real_path));
  if (id == TFE_NO_ID) {
    return TFE_NO_MEMORY;
  }
  *writer = tfe_tree_node(&writers.directories, id)->thing;
  TFE_TRY(*writer == NULL ? start_writer(id, made, writer) : TFE_OK);
  remember(id, *writer);
  return TFE_OK;
}

// For one whose link now leads elsewhere, while its writer goes on under another.
static void forget_spelling(void) {
  uint32_t id = tfe_map_find(&writers.spellings, tfe_buffer_slice(&writers.path));
  if (id != TFE_NO_ID) {
    ((spelling *)tfe_map_value(&writers.spellings, id))->serial = 0;
  }
}

// Ends all of the logdir's writers that lost their files, so that the user is told once.
static tfe_status replace_lost(const char *logdir, tfe_writer **writer) {
  notice("deleted", logdir, (tfe_slice){0});
  tfe_buffer_clear(&writers.real_path);
  tfe_path_append(&writers.real_path, tfe_buffer_slice(&(*writer)->directory));
  if (tfe_buffer_string(&writers.real_path) == NULL) {
    return TFE_NO_MEMORY;
  }
  visit_writers(tfe_buffer_slice(&writers.real_path), end_if_lost);
  forget_spelling();
  TFE_TRY(find_or_start(writer));
  if (resolve(logdir) == 0) {
    visit_writers(tfe_buffer_slice(&writers.real_path), end_if_lost);
  }
  return find_or_start(writer);
}

// Whether writers.path, which ends in the run, leads to a directory of just that name.
static tfe_status check_names(tfe_slice run) {
  size_t run_start = writers.path.size - run.size;
  int error = tfe_check_names(tfe_buffer_slice(&writers.path), run_start);
  if (error != 0) {
    return fail(error, &writers.path);
  }
  return tfe_leads_to_twin(&writers.path, run_start) ? TFE_HAS_TWIN : TFE_OK;
}

tfe_status tfe_writers_find(const char *logdir, tfe_slice run, tfe_writer **writer) {
  tfe_buffer_clear(&writers.path);
  tfe_path_append(&writers.path, tfe_slice_of(logdir));
  tfe_path_append(&writers.path, run);
  TFE_TRY(tfe_buffer_status(&writers.path));
  if ((*writer = look_up()) == NULL) {
    TFE_TRY(check_names(run));
    TFE_TRY(find_or_start(writer));
  }
  if ((*writer)->in_batch) {
    return TFE_OK;
  }
  int error = tfe_event_file_check(&(*writer)->file, &writers.path);
  if (error == ENOENT) {
    TFE_TRY(replace_lost(logdir, writer));
  } else if (error != 0) {
    return fail(error, &(*writer)->file.path);
  }
  if ((*writer)->file.is_finished && (error = start_file(*writer)) != 0) {
    return fail(error, &(*writer)->directory);
  }
  (*writer)->in_batch = true;
  (*writer)->next_in_batch = writers.batch;
  writers.batch = *writer;
  return TFE_OK;
}

void tfe_writer_join_logdir(tfe_writer *writer, tfe_slice run) {
  uint32_t depth = tfe_run_depth(run);
  if (depth > writer->depth) {
    writer->depth = depth;
    writer->stamped = 0;
  }
}

// Writing

void tfe_writers_drop(void) {
  while (writers.batch != NULL) {
    tfe_writer *writer = writers.batch;
    writers.batch = writer->next_in_batch;
    writer->in_batch = writer->keeps_order = false;
    if (writer->staged.size > 0) {
      writer->stamped = 0;
    }
    tfe_buffer_clear(&writer->staged);
    tfe_tag_history_drop(&writer->tags);
    if (writer->is_new) {
      if (!writer->file.is_finished) {
        tfe_event_file_discard(&writer->file);
      }
      tfe_remove_directories(&writer->directory, writer->directories_made);
      node_of(writer)->thing = NULL;
      destroy(writer);
    }
  }
}

void tfe_writers_begin(void) {
  tfe_writers_drop();
  // A forked child must not append to its parent's files.
  long process = tfe_os_process_id();
  if (process != writers.process) {
    writers.process = process;
    tfe_order_advance();
    visit_writers((tfe_slice){0}, end);
  }
}

tfe_status tfe_writer_stage_summary(tfe_writer *writer, tfe_moment moment,
                                    const tfe_summary *summary) {
  writer->last_staged = writer->staged.size;
  TFE_TRY(tfe_encode_summary(&writer->staged, moment, summary));
  return tfe_tag_history_stage(&writer->tags, moment.step, summary);
}

// Stamps the staged record at this offset, unless the file's latest stamp still holds.
static tfe_status stamp(tfe_writer *writer, size_t offset) {
  if (writer->stamped == tfe_order() || writer->staged.size == 0) {
    return TFE_OK;
  }
  writer->stamped = tfe_order();
  tfe_stamp known = tfe_sittings_stamp(tfe_buffer_slice(&writer->directory), writer->depth);
  return tfe_stamp_record(&writer->staged, offset, &known);
}

tfe_status tfe_writer_keep_order(tfe_writer *writer) {
  writer->keeps_order = true;
  return stamp(writer, writer->last_staged);
}

tfe_status tfe_writer_stage_event(tfe_writer *writer, tfe_moment moment, tfe_event_kind kind,
                                  tfe_slice body) {
  return tfe_encode_event(&writer->staged, moment, kind, body);
}

static int write_staged(tfe_writer *writer) {
  int error = tfe_event_file_append(&writer->file, tfe_buffer_slice(&writer->staged));
  if (error != 0 && writer->file.is_finished && start_file(writer) == 0 &&
      stamp(writer, 0) == TFE_OK) {
    error = tfe_event_file_append(&writer->file, tfe_buffer_slice(&writer->staged));
  }
  return error;
}

tfe_status tfe_writers_commit(double most_open_seconds) {
  for (tfe_writer *writer = writers.batch; writer != NULL; writer = writer->next_in_batch) {
    TFE_TRY(writer->keeps_order ? TFE_OK : stamp(writer, 0));
  }
  for (tfe_writer *writer = writers.batch; writer != NULL; writer = writer->next_in_batch) {
    int error = write_staged(writer);
    if (error != 0) {
      for (tfe_writer *done = writers.batch; done != writer; done = done->next_in_batch) {
        tfe_event_file_retract(&done->file, done->staged.size);
      }
      return fail(error, writer->file.is_finished ? &writer->directory : &writer->file.path);
    }
  }
  for (tfe_writer *writer = writers.batch; writer != NULL; writer = writer->next_in_batch) {
    if (writer->is_new && tfe_is_event_name(tfe_path_base(directory_of(writer)))) {
      notice("hidden_run", directory_of(writer), (tfe_slice){0});
    }
    writer->is_new = false;
    tfe_buffer_clear(&writer->staged);
    tfe_tag_history_commit(&writer->tags, notice, directory_of(writer));
  }
  tfe_writers_drop();
  tfe_event_files_finish(most_open_seconds);
  return TFE_OK;
}

// Closing

tfe_status tfe_writers_close(const char *directory, bool sync) {
  tfe_writers_begin();
  tfe_buffer target = {0};
  // A directory that is gone has no real path, but its writers may bear the given one.
  if (directory != NULL && tfe_os_real_path(directory, &target) != 0) {
    tfe_path_append(&target, tfe_slice_of(directory));
  }
  int error = target.failed ? ENOMEM : 0;
  if (error == 0) {
    error = visit_writers(tfe_buffer_slice(&target), end);
  }
  if (error == 0 && sync) {
    error = tfe_unsynced_sync(tfe_buffer_slice(&target), &writers.failed_path);
  }
  tfe_status status = error != 0 ? fail(error, &writers.failed_path) : TFE_OK;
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
  tfe_map_free(&writers.directories);
  tfe_map_free(&writers.spellings);
  tfe_buffer_free(&writers.failed_path);
  tfe_unsynced_free();
  tfe_sittings_free();
  tfe_buffer_free(&writers.path);
  tfe_buffer_free(&writers.real_path);
  tfe_buffer_free(&writers.notices);
  tfe_os_lower_flags();
  tfe_os_survive_size_limit(false);
}
