#include "listing.h"

#include <errno.h>
#include <stdlib.h>

#include "os.h"
#include "path.h"

static bool has_suffix(const char *name, const char *suffix) {
  size_t size = strlen(name), suffix_size = strlen(suffix);
  return size >= suffix_size && strcmp(name + size - suffix_size, suffix) == 0;
}

// Adds listing->path. Its run lies between two offsets in it.
static int add(tfe_listing *listing, size_t run_start, size_t run_end, tfe_file_info info,
               int error) {
  char *path = malloc(listing->path.size + 1);
  if (path == NULL || !tfe_buffer_reserve(&listing->found, sizeof(tfe_listed))) {
    free(path);
    return ENOMEM;
  }
  *tfe_store_slice((uint8_t *)path, tfe_buffer_slice(&listing->path)) = '\0';
  tfe_slice run = {(uint8_t *)path + (run_start < run_end ? run_start : 0),
                   run_start < run_end ? run_end - run_start : 0};
  tfe_listed listed = {path, run, info.size, info.modified, error};
  tfe_buffer_append(&listing->found, &listed, sizeof listed);
  return 0;
}

// Moves the last path of a stack of NUL-ended ones to listing->path.
static const char *pop_path(tfe_listing *listing, tfe_buffer *stack) {
  size_t start = stack->size - 1;
  while (start > 0 && stack->data[start - 1] != '\0') {
    start--;
  }
  tfe_buffer_clear(&listing->path);
  tfe_path_append(&listing->path, tfe_slice_of((char *)stack->data + start));
  stack->size = start;
  return tfe_buffer_string(&listing->path);
}

// Until a link is followed, a directory's real path is that of the logdir and its run.
static int is_first_visit(tfe_listing *listing, size_t run_start, bool *first) {
  const char *directory = (const char *)listing->path.data;
  tfe_buffer_clear(&listing->names);
  int error = 0;
  if (listing->has_followed_link || listing->visited.count == 0) {
    error = tfe_os_real_path(directory, &listing->names);
  } else {
    tfe_path_append(&listing->names, tfe_map_key(&listing->visited, 0));
    tfe_path_append(&listing->names, tfe_slice_of(directory + run_start));
  }
  tfe_slice real_path = tfe_buffer_slice(&listing->names);
  *first = false;
  return error == 0 && tfe_map_intern(&listing->visited, real_path, first) == TFE_NO_ID ? ENOMEM
                                                                                        : error;
}

// Looks at the entry in listing->path, whose directory ends at `directory_size`.
static int visit_entry(tfe_listing *listing, int kind, size_t run_start, size_t directory_size) {
  const char *path = tfe_buffer_string(&listing->path);
  if (path == NULL) {
    return ENOMEM;
  }
  const char *name = tfe_path_base(path);
  bool is_event_file = tfe_is_event_name(name) && !has_suffix(name, ".profile-empty");
  bool is_wanted = is_event_file != listing->lists_others;
  if (kind == TFE_LISTED_FILE && !is_wanted) {
    return 0;
  }
  tfe_file_info info = {.is_directory = kind == TFE_LISTED_DIRECTORY};
  int error = info.is_directory ? 0 : tfe_os_describe_dated(path, &info);
  if (error == 0 && info.is_directory) {
    tfe_buffer *stack = info.is_link ? &listing->links : &listing->directories;
    tfe_buffer_append(stack, path, listing->path.size + 1);
    return stack->failed ? ENOMEM : 0;
  }
  bool counts = error == 0 ? info.is_file : error != ENOENT && error != ELOOP;
  if (counts && is_wanted) {
    return add(listing, run_start, directory_size, info, error);
  }
  return 0;
}

static int visit_directory(tfe_listing *listing, const char *directory, size_t run_start) {
  size_t directory_size = listing->path.size;
  bool first = false;
  int error = is_first_visit(listing, run_start, &first);
  tfe_buffer_clear(&listing->names);
  error = first && error == 0 ? tfe_os_list(directory, &listing->names) : error;
  if (error != 0) {
    return error == ENOENT ? 0 : add(listing, run_start, directory_size, (tfe_file_info){0}, error);
  }
  for (size_t at = 0; error == 0 && at < listing->names.size;) {
    int kind = listing->names.data[at];
    tfe_slice name = tfe_slice_of((char *)listing->names.data + at + 1);
    at += name.size + 2;
    listing->path.size = directory_size;
    tfe_path_append(&listing->path, name);
    error = visit_entry(listing, kind, run_start, directory_size);
  }
  return error;
}

static int by_run_then_name(const void *left, const void *right) {
  const tfe_listed *a = left, *b = right;
  int order =
      memcmp(a->run.data, b->run.data, a->run.size < b->run.size ? a->run.size : b->run.size);
  order = order != 0 ? order : (a->run.size > b->run.size) - (a->run.size < b->run.size);
  return order != 0 ? order : strcmp(a->path, b->path);
}

int tfe_list_event_files(tfe_listing *listing, const char *logdir) {
  tfe_file_info info;
  int error = tfe_os_describe_dated(logdir, &info);
  if (error != 0) {
    return error;
  }
  size_t size = strlen(logdir);
  if (!info.is_directory) {
    tfe_path_append(&listing->path, tfe_slice_of(logdir));
    return listing->path.failed ? ENOMEM : add(listing, 0, 0, info, 0);
  }
  size_t run_start = has_suffix(logdir, "/") ? size : size + 1;
  tfe_buffer_append(&listing->directories, logdir, size + 1);
  error = listing->directories.failed ? ENOMEM : 0;
  // Links come last, so that a run keeps its own name when one points to it.
  while (error == 0 && listing->directories.size + listing->links.size > 0) {
    if (listing->pause != NULL) {
      listing->pause();
    }
    listing->has_followed_link |= listing->directories.size == 0;
    const char *directory =
        pop_path(listing, listing->directories.size > 0 ? &listing->directories : &listing->links);
    error = directory == NULL ? ENOMEM : visit_directory(listing, directory, run_start);
  }
  if (listing->found.size > 0) {
    qsort(listing->found.data, TFE_COUNT(tfe_listed, listing->found), sizeof(tfe_listed),
          by_run_then_name);
  }
  return error;
}

void tfe_listing_free(tfe_listing *listing) {
  for (size_t i = 0; i < TFE_COUNT(tfe_listed, listing->found); i++) {
    free(TFE_ITEMS(tfe_listed, listing->found)[i].path);
  }
  tfe_buffer_free(&listing->found);
  tfe_buffer_free(&listing->directories);
  tfe_buffer_free(&listing->links);
  tfe_buffer_free(&listing->path);
  tfe_buffer_free(&listing->names);
  tfe_map_free(&listing->visited);
}
