#include "parked.h"

#include <stdio.h>

#include "os.h"

enum { LONGEST_PATH = 4096, LONGEST_LINE = 256 };

static struct {
  char directory[LONGEST_PATH], path[LONGEST_PATH + 64];
  long process; // a forked child must not write to its parent's list
  int file;
} list = {.file = TFE_NO_FILE};

static bool is_ours(void) {
  return list.file != TFE_NO_FILE && list.process == tfe_os_process_id();
}

static void close_list(void) {
  if (list.file != TFE_NO_FILE) {
    tfe_os_close(list.file);
  }
  if (is_ours()) {
    tfe_os_remove(list.path);
  }
  list.file = TFE_NO_FILE;
}

static void write_line(char sign, const char *name) {
  char line[LONGEST_LINE];
  if (is_ours() && snprintf(line, sizeof line, "%c%s\n", sign, name) < (int)sizeof line) {
    tfe_os_write(list.file, tfe_slice_of(line));
  }
}

void tfe_parked_set_directory(const char *directory) {
  close_list();
  (void)snprintf(list.directory, sizeof list.directory, "%s", directory == NULL ? "" : directory);
}

void tfe_parked_add(const char *name) {
  if (!is_ours() && list.directory[0] != '\0') {
    close_list();
    list.process = tfe_os_process_id();
    (void)snprintf(list.path, sizeof list.path, "%s/parked-runs.%ld", list.directory, list.process);
    tfe_os_remove(list.path);
    tfe_os_open(list.path, TFE_OPEN_CREATE, &list.file);
  }
  write_line('+', name);
}

void tfe_parked_remove(const char *name) { write_line('-', name); }
