// Writes, lists and reads event files without R, so that it can run on Windows: files DIRECTORY
// It leaves the logdir DIRECTORY/kept, for TensorBoard to read.
#include <errno.h>
#include <math.h>
#include <stdio.h>

#include "../../src/core/append.h"
#include "../../src/core/cpu.h"
#include "../../src/core/file_writer.h"
#include "../../src/core/listing.h"
#include "../../src/core/os.h"
#include "../../src/core/path.h"
#include "../../src/core/reader.h"
#include "../../src/core/writer.h"

#ifdef _WIN32
#include <windows.h>

#include <aclapi.h> // after windows.h, which it needs
#endif

enum { LONGEST = 2000 };

static int failures, checks;
static const char *root;

#define CHECK(holds) check((holds), #holds, __LINE__)

static void check(bool holds, const char *what, int line) {
  checks++;
  if (!holds) {
    failures++;
    printf("failed on line %d: %s\n", line, what);
  }
}

// Valid until the fourth call from now.
static const char *at(const char *name) {
  static char paths[4][LONGEST];
  static size_t next;
  char *path = paths[next++ % 4];
  (void)snprintf(path, LONGEST, "%s/%s", root, name);
  return path;
}

static tfe_status stage(const char *logdir, const char *run, int64_t step) {
  tfe_summary summary = {.tag = tfe_slice_of("loss"),
                         .metadata = {.plugin = tfe_slice_of(TFE_SCALARS_PLUGIN)},
                         .number = (double)step / 10};
  tfe_writer *writer = NULL;
  TFE_TRY(tfe_writers_find(at(logdir), tfe_slice_of(run), &writer));
  return tfe_writer_stage_summary(writer, (tfe_moment){step, tfe_os_now()}, &summary);
}

static bool log_point(const char *logdir, const char *run, int64_t step) {
  tfe_writers_begin();
  return stage(logdir, run, step) == TFE_OK && tfe_writers_commit((double)INFINITY) == TFE_OK;
}

typedef struct {
  size_t files, points, problems; // a point counts only if its value is exactly its own
  char last_file[LONGEST];
} contents;

static contents read_logdir(const char *logdir) {
  contents found = {0};
  tfe_listing listing = {0};
  tfe_reader reader;
  tfe_reader_init(&reader, TFE_READ_SUMMARIES);
  tfe_list_event_files(&listing, at(logdir));
  for (; found.files < TFE_COUNT(tfe_listed, listing.finds.found); found.files++) {
    const char *path = TFE_ITEMS(tfe_listed, listing.finds.found)[found.files].path;
    (void)snprintf(found.last_file, LONGEST, "%s", path);
    CHECK(tfe_reader_read_file(&reader, path, &(tfe_position){0}) == TFE_OK);
  }
  for (size_t i = 0; i < TFE_COUNT(tfe_row, reader.rows); i++) {
    tfe_row row = TFE_ITEMS(tfe_row, reader.rows)[i];
    found.points += row.number == (double)row.moment.step / 10;
  }
  found.problems = TFE_COUNT(tfe_problem, reader.problems);
  tfe_reader_free(&reader);
  tfe_listing_free(&listing);
  return found;
}

static bool holds(const char *logdir, size_t files, size_t points) {
  contents found = read_logdir(logdir);
  return found.files == files && found.points == points && found.problems == 0;
}

static bool was_told(const char *kind) {
  tfe_buffer *notices = tfe_writers_notices();
  bool told = notices->size > 0 && strcmp((const char *)notices->data, kind) == 0;
  tfe_buffer_clear(notices);
  return told;
}

static void wait_a_moment(void) {
  for (double start = tfe_os_now(); tfe_os_now() - start < 1e-3;) {
  }
}

static void check_runs(void) {
  char long_run[404] = "";
  for (size_t i = 0; i + 1 < sizeof long_run; i++) {
    long_run[i] = i % 101 == 100 && i + 2 < sizeof long_run ? '/' : 'x';
  }
  for (int64_t step = 1; step <= 3; step++) {
    CHECK(log_point("kept", "", step) && log_point("kept", "caf\xC3\xA9/\xE4\xB8\xAD", step));
    CHECK(log_point("kept", long_run, step));
    // More than stay open.
    for (int run = 0; run < 70; run++) {
      char name[16];
      (void)snprintf(name, sizeof name, "run%d", run);
      CHECK(log_point("kept", name, step));
    }
  }
  CHECK(holds("kept", 73, 219));
  CHECK(tfe_writers_close(at("kept"), true) == TFE_OK);
  CHECK(!was_told("deleted"));
}

static void check_spellings(void) {
  CHECK(log_point("spelled", "", 1) && log_point("spelled/.", "", 2));
  CHECK(log_point("kept/../spelled", "", 3));
  CHECK(holds("spelled", 1, 3));
}

static void check_interference(void) {
  CHECK(log_point("deleted", "", 1));
  CHECK(tfe_os_remove(read_logdir("deleted").last_file) == 0);
#ifdef HIDES_DELETION // as wine does, until the file is closed
  CHECK(tfe_writers_close(at("deleted"), false) == TFE_OK && holds("deleted", 0, 0));
#else
  CHECK(log_point("deleted", "", 2) && was_told("deleted") && holds("deleted", 1, 1));
#endif

  CHECK(log_point("moved", "", 1));
  CHECK(rename(read_logdir("moved").last_file, at("elsewhere")) == 0);
  wait_a_moment();
  CHECK(log_point("moved", "", 2) && was_told("deleted") && holds("moved", 1, 1));

  int file = TFE_NO_FILE;
  CHECK(log_point("damaged", "", 1));
  CHECK(tfe_os_open(read_logdir("damaged").last_file, TFE_OPEN_APPEND, &file) == 0);
  CHECK(tfe_os_write(file, tfe_slice_of("not a record at all")) == 0 && tfe_os_close(file) == 0);
  CHECK(log_point("damaged", "", 2) && was_told("deleted"));
  contents found = read_logdir("damaged");
  CHECK(found.files == 2 && found.points == 2 && found.problems == 1);
}

static void check_failure(void) {
  bool is_as_seen = false;
  tfe_slice line = tfe_slice_of("a\n");
  CHECK(log_point("failed", "", 1));
  CHECK(tfe_append_text(at("failed/file"), (tfe_text_seen){0}, line, &is_as_seen) == 0 &&
        is_as_seen);
  CHECK(tfe_append_text(at("failed/file"), (tfe_text_seen){0}, line, &is_as_seen) == 0 &&
        !is_as_seen);

  tfe_writers_begin();
  CHECK(stage("failed", "", 2) == TFE_OK && stage("failed", "new/run", 2) == TFE_OK);
  const char *path = NULL;
  CHECK(stage("failed", "file", 2) == TFE_SYSTEM_ERROR && tfe_writers_failure(&path) == ENOTDIR);
  tfe_writers_drop();
  tfe_file_info info;
  CHECK(holds("failed", 1, 1) && tfe_os_describe(at("failed/new"), &info) == ENOENT);
}

static bool is_refused(const char *run, tfe_status status) {
  tfe_writers_begin();
  bool has_status = stage("names", run, 1) == status;
  tfe_writers_drop();
  return has_status;
}

static void check_names(void) {
  const char *legal[] = {"C:/a",    "C:\\a\\b", "//host/c$/a", "a b/.c/../d",
                         "console", "com10",    "a/./nul-1"};
  for (size_t i = 0; i < sizeof legal / sizeof *legal; i++) {
    CHECK(tfe_is_windows_path(tfe_slice_of(legal[i])));
  }
  const char *illegal[] = {"con", "a/NUL.txt", "Com1/a", "lpt9", "conout$", "a?b",
                           "x ",  "x./a",      "a:b",    "a/f:", "a*",      "a|b",
                           "<a>", "a\\aux",    "a\tb",   "\""};
  for (size_t i = 0; i < sizeof illegal / sizeof *illegal; i++) {
    CHECK(!tfe_is_windows_path(tfe_slice_of(illegal[i])));
    CHECK(is_refused(illegal[i], TFE_NEEDS_WINDOWS_NAMES ? TFE_SYSTEM_ERROR : TFE_OK));
  }
  CHECK(is_refused("a\\b", TFE_NEEDS_WINDOWS_NAMES ? TFE_SYSTEM_ERROR : TFE_OK));

  tfe_file_info info;
  CHECK(log_point("names", "Train/Caf\xC3\xA9", 1) && log_point("names", "Train/1", 1));
  bool ignores_case = tfe_os_describe(at("names/train"), &info) == 0;
  const char *twins[] = {"train", "train/1", "TRAIN/new", "Train/caf\xC3\xA9", "Train/Caf\xC3\x89"};
  for (size_t i = 0; i < sizeof twins / sizeof *twins; i++) {
    CHECK(is_refused(twins[i], ignores_case ? TFE_HAS_TWIN : TFE_OK));
  }
  // The logdir itself is a path, which the user may spell in any way that the system takes.
  CHECK(holds("names", 2, 2) && log_point("NAMES", "Train/1", 2));
}

#ifdef _WIN32
static bool lets_everyone_in(const char *path) {
  uint8_t everyone[SECURITY_MAX_SID_SIZE];
  DWORD size = sizeof everyone;
  ACL *list = NULL;
  PSECURITY_DESCRIPTOR descriptor = NULL;
  CHECK(CreateWellKnownSid(WinWorldSid, NULL, everyone, &size));
  CHECK(GetNamedSecurityInfoA(path, SE_FILE_OBJECT, DACL_SECURITY_INFORMATION, NULL, NULL, &list,
                              NULL, &descriptor) == ERROR_SUCCESS);
  bool is_in = false;
  ACCESS_ALLOWED_ACE *entry = NULL;
  for (DWORD i = 0; GetAce(list, i, (void **)&entry); i++) {
    is_in |=
        entry->Header.AceType == ACCESS_ALLOWED_ACE_TYPE && EqualSid(&entry->SidStart, everyone);
  }
  LocalFree(descriptor);
  return is_in;
}

static void check_windows(void) {
  bool is_as_seen = false;
  tfe_slice line = tfe_slice_of("a\n");
  CHECK(tfe_os_make_directory(at("folder")) == 0 && lets_everyone_in(at("folder")));
  CHECK(tfe_os_make_private(at("folder/file")) == 0 && !lets_everyone_in(at("folder/file")));
  CHECK(tfe_os_make_private(at("folder")) == 0 && !lets_everyone_in(at("folder")));

  // As Excel opens a file.
  HANDLE held = CreateFileA(at("folder/file"), GENERIC_READ | GENERIC_WRITE, FILE_SHARE_READ, NULL,
                            OPEN_EXISTING, 0, NULL);
  CHECK(tfe_append_text(at("folder/file"), (tfe_text_seen){0}, line, &is_as_seen) == EBUSY);
  CloseHandle(held);
  CHECK(tfe_append_text(at("folder/file"), (tfe_text_seen){0}, line, &is_as_seen) == 0);

  // As R opens its script.
  CHECK(tfe_writers_close(NULL, false) == TFE_OK);
  FILE *script = fopen(at("folder/file"), "r");
  tfe_buffer found = {0};
  CHECK(tfe_os_find_open("absent", &found) == ENOENT);
#ifndef HAS_NO_FINAL_PATHS
  CHECK(tfe_os_find_open("FILE", &found) == 0 && strstr((char *)found.data, "/folder/file"));
#endif
  CHECK(fclose(script) == 0);
  tfe_buffer_free(&found);
}
#endif

static void check_clock(void) {
  double least = 1;
  for (int i = 0; i < 20; i++) {
    double start = tfe_os_now(), end = start;
    while (end == start) {
      end = tfe_os_now();
    }
    least = fmin(least, end - start);
  }
  CHECK(least < 1e-4);
}

static void check_processes(void) {
  const long beyond_any_id = 1L << 30;
  double age = tfe_os_now() - tfe_os_process_start(tfe_os_process_id());
  CHECK(age > -2 && age < 600 && tfe_os_process_start(beyond_any_id) == (double)INFINITY);
}

static tfe_writer_state state_of(const char *logdir) {
  tfe_file_writer writer = tfe_file_writer_of(read_logdir(logdir).last_file);
  return tfe_writer_state_of(&writer, tfe_os_process_start(writer.process));
}

// With more runs than can hold a descriptor.
static void check_closing(void) {
  char run[16];
  for (int i = 0; i < 80; i++) {
    (void)snprintf(run, sizeof run, "%d", i);
    CHECK(log_point("closing", run, 1));
  }
  CHECK(tfe_writers_close(at("closing/0"), false) == TFE_OK);
  CHECK(tfe_writers_close(at("closing/79"), false) == TFE_OK);
  CHECK(state_of("closing/0") == TFE_WRITER_HAS_CLOSED);
  CHECK(state_of("closing/1") == TFE_WRITER_HAS_OPEN);
  CHECK(state_of("closing/78") == TFE_WRITER_HAS_OPEN);
  CHECK(state_of("closing/79") == TFE_WRITER_HAS_CLOSED);
}

int main(int count, char **arguments) {
  if (count != 2) {
    return 2;
  }
  root = arguments[1];
  tfe_cpu_select(false);
  check_runs();
  check_spellings();
  check_interference();
  check_failure();
  check_names();
#ifdef _WIN32
  check_windows();
#endif
  check_clock();
  check_processes();
  check_closing();
  tfe_writers_shut_down();
  printf("%d checks of files, %d failed\n", checks, failures);
  return failures > 0;
}
