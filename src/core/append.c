#include "append.h"

#include "os.h"
#include "unsynced.h"

enum { LONGEST_START = 4096 };

static int compare(int file, uint64_t size, tfe_text_seen seen, bool *is_as_seen) {
  *is_as_seen = size == 0 && seen.start.size == 0;
  if (size == 0 || seen.start.size == 0) {
    return 0;
  }
  uint8_t start[LONGEST_START], last = 0;
  size_t wanted = seen.start.size < sizeof start ? seen.start.size : sizeof start, got = 0, one = 0;
  int error = tfe_os_read(file, 0, start, wanted, &got);
  error = error != 0 ? error : tfe_os_read(file, size - 1, &last, 1, &one);
  *is_as_seen = error == 0 && got == wanted && memcmp(start, seen.start.data, got) == 0 &&
                seen.ends_line == (last == '\n' || last == '\r');
  return error;
}

int tfe_append_text(const char *path, tfe_text_seen seen, tfe_slice bytes, bool *is_as_seen) {
  int file = TFE_NO_FILE;
  int error = tfe_os_open(path, TFE_OPEN_SHARED, &file);
  if (error != 0) {
    return error;
  }
  tfe_os_survive_size_limit(true);
  tfe_os_lock(file); // Where there are no locks, one write still keeps the lines whole.
  tfe_file_info info;
  error = tfe_os_describe_open(file, &info);
  error = error != 0 ? error : tfe_unsynced_add(path);
  error = error != 0 ? error : compare(file, info.size, seen, is_as_seen);
  if (error == 0 && *is_as_seen && (error = tfe_os_write(file, bytes)) != 0) {
    tfe_os_truncate(file, info.size);
  }
  int close_error = tfe_os_close(file);
  return error != 0 ? error : close_error;
}
