// What is the same on every system. The rest is in os_posix.c and os_windows.c.
#include "os.h"

#include <errno.h>

enum { LARGEST_TRANSFER = 1 << 30 };

static size_t transfer_size(size_t size) {
  return size < LARGEST_TRANSFER ? size : LARGEST_TRANSFER;
}

int tfe_os_read(int file, uint64_t offset, uint8_t *out, size_t size, size_t *got) {
  for (*got = 0; *got < size;) {
    long long count = tfe_os_read_some(file, offset + *got, out + *got, transfer_size(size - *got));
    if (count == 0 || (count < 0 && errno != EINTR)) {
      return count == 0 ? 0 : errno;
    }
    *got += count > 0 ? (size_t)count : 0;
  }
  return 0;
}

int tfe_os_write(int file, tfe_slice bytes) {
  for (size_t done = 0; done < bytes.size;) {
    long long count = tfe_os_write_some(file, bytes.data + done, transfer_size(bytes.size - done));
    if (count == 0 || (count < 0 && errno != EINTR)) {
      return count == 0 ? ENOSPC : errno;
    }
    done += count > 0 ? (size_t)count : 0;
  }
  return 0;
}

bool tfe_os_is_refusal(int error) { return error == ESPIPE || error == EPERM || error == ENOTSUP; }
