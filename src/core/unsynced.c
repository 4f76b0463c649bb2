#include "unsynced.h"

#include <errno.h>
#include <stdlib.h>

#include "os.h"
#include "tree.h"

static tfe_tree files = {.value_size = sizeof(tfe_node)}; // each holds its path

int tfe_unsynced_add(const char *path) {
  tfe_buffer real = {0};
  int error = tfe_os_real_path(path, &real);
  if (error == 0) {
    bool is_whole = tfe_buffer_string(&real) != NULL;
    uint32_t id = is_whole ? tfe_tree_add(&files, tfe_buffer_slice(&real)) : TFE_NO_ID;
    if (id != TFE_NO_ID && tfe_tree_node(&files, id)->thing == NULL) {
      tfe_buffer_shrink(&real, real.size);
      tfe_tree_node(&files, id)->thing = real.data;
      return 0;
    }
    error = id == TFE_NO_ID ? ENOMEM : 0;
  }
  tfe_buffer_free(&real);
  return error == ENOENT ? 0 : error;
}

typedef struct {
  tfe_map directories; // that are synced
  tfe_buffer *failed;
  int error;
} syncing;

static void *sync_file(void *thing, void *context) {
  char *path = thing;
  syncing *all = context;
  int error = tfe_os_sync(path);
  for (char *slash = strchr(path + 1, '/'); error == 0 && slash; slash = strchr(slash + 1, '/')) {
    *slash = '\0';
    bool is_new;
    if (tfe_map_intern(&all->directories, tfe_slice_of(path), &is_new) == TFE_NO_ID || is_new) {
      error = tfe_os_sync(path);
      error = error == EIO || error == ENOSPC ? error : 0; // one far above may not be ours to open
    }
    *slash = '/';
  }
  if (error == 0 || error == ENOENT || error == ENOTDIR) {
    free(path);
    return NULL;
  }
  if (all->error == 0) {
    all->error = error;
    tfe_buffer_clear(all->failed);
    tfe_buffer_append(all->failed, path, strlen(path));
  }
  return path;
}

int tfe_unsynced_sync(tfe_slice directory, tfe_buffer *failed) {
  syncing all = {.failed = failed};
  tfe_tree_visit(&files, directory, sync_file, &all);
  tfe_map_free(&all.directories);
  return all.error;
}

static void *forget(void *path, void *context) {
  (void)context;
  free(path);
  return NULL;
}

void tfe_unsynced_free(void) {
  tfe_tree_visit(&files, (tfe_slice){0}, forget, NULL);
  tfe_map_free(&files);
}
