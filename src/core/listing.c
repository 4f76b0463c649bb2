#include "listing.h"

#include <errno.h>
#include <stdlib.h>

#include "os.h"
#include "path.h"

static bool has_suffix(const char *name, const char *suffix) {
  size_t size = strlen(name), suffix_size = strlen(suffix);
  return size >= suffix_size && strcmp(name + size - suffix_size, suffix) == 0;
}

// The system's work for each directory is most of the time, so threads share each round of them. A
// smaller share takes less time than starting a thread.
enum { DIRECTORIES_IN_ROUND = 1024, LEAST_SHARE = 32 };

// The run lies between two offsets in the path.
static int add(tfe_finds *finds, tfe_slice from, size_t run_start, size_t run_end,
               tfe_file_info info, int error) {
  char *path = malloc(from.size + 1);
  if (path == NULL || !tfe_buffer_reserve(&finds->found, sizeof(tfe_listed))) {
    free(path);
    return ENOMEM;
  }
  *tfe_store_slice((uint8_t *)path, from) = '\0';
  tfe_slice run = {(uint8_t *)path + (run_start < run_end ? run_start : 0),
                   run_start < run_end ? run_end - run_start : 0};
  tfe_listed listed = {path, run, info.size, info.modified, error};
  tfe_buffer_append(&finds->found, &listed, sizeof listed);
  return 0;
}

// One that is gone by now is no problem.
static int add_unlisted(tfe_finds *finds, tfe_slice directory, size_t run_start, int error) {
  return error == ENOENT
             ? 0
             : add(finds, directory, run_start, directory.size, (tfe_file_info){0}, error);
}

// `path` has been through tfe_buffer_string().
static int push_path(tfe_buffer *stack, const tfe_buffer *path) {
  tfe_buffer_append(stack, path->data, path->size + 1);
  return stack->failed ? ENOMEM : 0;
}

static int pop_path(tfe_buffer *stack, tfe_buffer *path) {
  size_t start = stack->size - 1;
  while (start > 0 && stack->data[start - 1] != '\0') {
    start--;
  }
  tfe_buffer_clear(path);
  tfe_path_append(path, tfe_slice_of((char *)stack->data + start));
  stack->size = start;
  return tfe_buffer_string(path) == NULL ? ENOMEM : 0;
}

// One thread's work

// Looks at the entry in lister->path, whose directory ends at `directory_size`.
static int visit_entry(tfe_lister *lister, int kind, size_t directory_size) {
  const char *path = tfe_buffer_string(&lister->path);
  if (path == NULL) {
    return ENOMEM;
  }
  const char *name = tfe_path_base(path);
  bool is_event_file = tfe_is_event_name(name) && !has_suffix(name, ".profile-empty");
  bool is_wanted = is_event_file != lister->listing->lists_others;
  if (kind == TFE_LISTED_FILE && !is_wanted) {
    return 0;
  }
  tfe_finds *finds = &lister->finds;
  tfe_file_info info = {.is_directory = kind == TFE_LISTED_DIRECTORY};
  int error = info.is_directory ? 0 : tfe_os_describe_dated(path, &info);
  if (error == 0 && info.is_directory) {
    return push_path(info.is_link ? &finds->links : &finds->directories, &lister->path);
  }
  bool counts = error == 0 ? info.is_file : error != ENOENT && error != ELOOP;
  if (counts && is_wanted) {
    return add(finds, tfe_slice_of(path), lister->listing->run_start, directory_size, info, error);
  }
  return 0;
}

// The one in lister->path.
static int visit_directory(tfe_lister *lister) {
  tfe_slice directory = tfe_buffer_slice(&lister->path);
  tfe_buffer_clear(&lister->names);
  int error = tfe_os_list((const char *)directory.data, &lister->names);
  if (error != 0) {
    return add_unlisted(&lister->finds, directory, lister->listing->run_start, error);
  }
  for (size_t at = 0; error == 0 && at < lister->names.size;) {
    int kind = lister->names.data[at];
    tfe_slice name = tfe_slice_of((char *)lister->names.data + at + 1);
    at += name.size + 2;
    lister->path.size = directory.size;
    tfe_path_append(&lister->path, name);
    error = visit_entry(lister, kind, directory.size);
  }
  return error;
}

static void visit_share(void *item) {
  tfe_lister *lister = item;
  while (lister->error == 0 && lister->share.size > 0) {
    if (lister == lister->listing->listers && lister->listing->pause != NULL) {
      lister->listing->pause();
    }
    lister->error = pop_path(&lister->share, &lister->path);
    lister->error = lister->error != 0 ? lister->error : visit_directory(lister);
  }
}

// Rounds

// Moves the last directory of a stack to a lister's share, unless it has been visited. Until a link
// is followed, a directory's real path is that of the logdir and its run.
static int deal_directory(tfe_listing *listing, tfe_buffer *stack, tfe_lister *lister) {
  if (pop_path(stack, &listing->path) != 0) {
    return ENOMEM;
  }
  const char *directory = (const char *)listing->path.data;
  tfe_buffer_clear(&listing->real_path);
  if (listing->has_followed_link || listing->visited.count == 0) {
    int error = tfe_os_real_path(directory, &listing->real_path);
    if (error != 0) {
      return add_unlisted(&listing->finds, tfe_slice_of(directory), listing->run_start, error);
    }
  } else {
    tfe_path_append(&listing->real_path, tfe_map_key(&listing->visited, 0));
    tfe_path_append(&listing->real_path, tfe_slice_of(directory + listing->run_start));
  }
  bool is_first = false;
  tfe_slice real_path = tfe_buffer_slice(&listing->real_path);
  if (tfe_map_intern(&listing->visited, real_path, &is_first) == TFE_NO_ID) {
    return ENOMEM;
  }
  return is_first ? push_path(&lister->share, &listing->path) : 0;
}

// If there is no memory for that, `from` keeps what it has.
static int move_all(tfe_buffer *to, tfe_buffer *from) {
  tfe_buffer_append(to, from->data, from->size);
  from->size = to->failed ? from->size : 0;
  return to->failed ? ENOMEM : 0;
}

static size_t count_in_round(const tfe_buffer *stack) {
  size_t count = 0;
  for (size_t at = stack->size; at > 0 && count < DIRECTORIES_IN_ROUND; at--) {
    count += stack->data[at - 1] == '\0';
  }
  return count;
}

// Links come last and one at a time, so that a run keeps its own name when one points to it.
static int list_round(tfe_listing *listing) {
  tfe_finds *all = &listing->finds;
  bool is_link = all->directories.size == 0;
  listing->has_followed_link |= is_link;
  size_t count = is_link ? 1 : count_in_round(&all->directories);
  size_t threads = 1 + (count / LEAST_SHARE > listing->more_threads ? listing->more_threads : 0);
  int error = 0;
  // The shares are stacks. Dealt from the last, they give their finds in one order for any number
  // of threads.
  for (size_t i = count; error == 0 && i > 0; i--) {
    tfe_lister *lister = listing->listers + (i - 1) * threads / count;
    lister->listing = listing;
    error = deal_directory(listing, is_link ? &all->links : &all->directories, lister);
  }
  if (error == 0) {
    tfe_in_parallel(&listing->crew, visit_share, listing->listers, sizeof(tfe_lister), threads);
  }
  for (tfe_lister *one = listing->listers; error == 0 && one < listing->listers + threads; one++) {
    error = one->error != 0 ? one->error : move_all(&all->found, &one->finds.found);
    error = error != 0 ? error : move_all(&all->directories, &one->finds.directories);
    error = error != 0 ? error : move_all(&all->links, &one->finds.links);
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
  tfe_finds *all = &listing->finds;
  size_t size = strlen(logdir);
  if (!info.is_directory) {
    return add(all, tfe_slice_of(logdir), 0, 0, info, 0);
  }
  listing->run_start = has_suffix(logdir, "/") ? size : size + 1;
  tfe_buffer_append(&all->directories, logdir, size + 1);
  error = all->directories.failed ? ENOMEM : 0;
  while (error == 0 && all->directories.size + all->links.size > 0) {
    error = list_round(listing);
  }
  if (all->found.size > 0) {
    qsort(all->found.data, TFE_COUNT(tfe_listed, all->found), sizeof(tfe_listed), by_run_then_name);
  }
  return error;
}

static void free_finds(tfe_finds *finds) {
  for (size_t i = 0; i < TFE_COUNT(tfe_listed, finds->found); i++) {
    free(TFE_ITEMS(tfe_listed, finds->found)[i].path);
  }
  tfe_buffer_free(&finds->found);
  tfe_buffer_free(&finds->directories);
  tfe_buffer_free(&finds->links);
}

void tfe_listing_free(tfe_listing *listing) {
  tfe_crew_wait(&listing->crew);
  for (tfe_lister *one = listing->listers; one < listing->listers + TFE_MOST_THREADS; one++) {
    free_finds(&one->finds);
    tfe_buffer_free(&one->share);
    tfe_buffer_free(&one->path);
    tfe_buffer_free(&one->names);
  }
  free_finds(&listing->finds);
  tfe_buffer_free(&listing->path);
  tfe_buffer_free(&listing->real_path);
  tfe_map_free(&listing->visited);
}
