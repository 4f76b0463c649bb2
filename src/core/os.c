#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#define _FILE_OFFSET_BITS 64

#include "os.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>

enum { LARGEST_TRANSFER = 1 << 30, LARGE_BLOCK = 4 << 20 };

static int outcome(long long result) { return result < 0 ? errno : 0; }

static void append_name(tfe_buffer *names, const char *name) {
  if (strcmp(name, ".") != 0 && strcmp(name, "..") != 0) {
    tfe_buffer_append(names, name, strlen(name) + 1);
  }
}

static int open_flags(tfe_open_mode mode) {
  const int flags[] = {[TFE_OPEN_READ] = O_RDONLY,
                       [TFE_OPEN_APPEND] = O_WRONLY | O_APPEND,
                       [TFE_OPEN_CREATE] = O_WRONLY | O_APPEND | O_CREAT | O_EXCL,
                       [TFE_OPEN_SHARED] = O_RDWR | O_APPEND | O_CREAT};
  return flags[mode];
}

#ifdef _WIN32

#include <direct.h>
#include <io.h>
#include <windows.h>

enum { LONGEST_PATH = 4096 };

typedef struct {
  wchar_t text[LONGEST_PATH];
} wide_path;

// A path that does not convert becomes "", which no call accepts.
static const wchar_t *widen(const char *path, wide_path *wide) {
  if (MultiByteToWideChar(CP_UTF8, 0, path, -1, wide->text, LONGEST_PATH) == 0) {
    wide->text[0] = L'\0';
  }
  return wide->text;
}

static bool narrow(const wchar_t *wide, char out[3 * LONGEST_PATH]) {
  return WideCharToMultiByte(CP_UTF8, 0, wide, -1, out, 3 * LONGEST_PATH, NULL, NULL) != 0;
}

static long long read_at(int file, uint64_t offset, uint8_t *out, size_t size) {
  return _lseeki64(file, (long long)offset, SEEK_SET) < 0 ? -1 : _read(file, out, (unsigned)size);
}

static long long write_some(int file, const uint8_t *data, size_t size) {
  return _write(file, data, (unsigned)size);
}

static tfe_file_info info_from(const struct _stat64 *status) {
  return (tfe_file_info){.is_file = (status->st_mode & _S_IFMT) == _S_IFREG,
                         .is_directory = (status->st_mode & _S_IFMT) == _S_IFDIR,
                         .size = (uint64_t)status->st_size};
}

int tfe_os_open(const char *path, tfe_open_mode mode, int *file) {
  wide_path wide;
  *file =
      _wopen(widen(path, &wide), open_flags(mode) | _O_BINARY | _O_NOINHERIT, _S_IREAD | _S_IWRITE);
  return outcome(*file);
}

int tfe_os_close(int file) { return outcome(_close(file)); }
int tfe_os_truncate(int file, uint64_t size) { return _chsize_s(file, (long long)size); }
int tfe_os_sync(int file) { return outcome(_commit(file)); }

int tfe_os_sync_directory(const char *path) {
  (void)path; // NTFS commits a file's name with the file
  return 0;
}

int tfe_os_describe_open(int file, tfe_file_info *info) {
  struct _stat64 status = {0};
  int error = outcome(_fstat64(file, &status));
  *info = info_from(&status);
  return error;
}

int tfe_os_describe(const char *path, tfe_file_info *info) {
  wide_path wide;
  struct _stat64 status = {0};
  int error = outcome(_wstat64(widen(path, &wide), &status));
  *info = info_from(&status);
  info->is_link = error == 0 && (GetFileAttributesW(wide.text) & FILE_ATTRIBUTE_REPARSE_POINT);
  return error;
}

int tfe_os_remove(const char *path) {
  wide_path wide;
  return outcome(_wunlink(widen(path, &wide)));
}

int tfe_os_make_directory(const char *path) {
  wide_path wide;
  return outcome(_wmkdir(widen(path, &wide)));
}

int tfe_os_real_path(const char *path, tfe_buffer *out) {
  wide_path wide;
  HANDLE handle =
      CreateFileW(widen(path, &wide), 0, FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE,
                  NULL, OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS, NULL);
  if (handle == INVALID_HANDLE_VALUE) {
    return ENOENT;
  }
  DWORD length = GetFinalPathNameByHandleW(handle, wide.text, LONGEST_PATH, 0);
  CloseHandle(handle);
  char real[3 * LONGEST_PATH];
  if (length == 0 || length >= LONGEST_PATH || !narrow(wide.text, real)) {
    return ENAMETOOLONG;
  }
  // The answer is \\?\C:\dir or \\?\UNC\host\dir, forms in which `/` is no separator.
  char *start = real + 4;
  if (strncmp(start, "UNC\\", 4) == 0) {
    start += 2;
    *start = '/';
  }
  for (char *at = start; *at != '\0'; at++) {
    *at = *at == '\\' ? '/' : *at;
  }
  tfe_buffer_append(out, start, strlen(start));
  return out->failed ? ENOMEM : 0;
}

int tfe_os_list(const char *path, tfe_buffer *names) {
  wide_path wide;
  if (wcslen(widen(path, &wide)) + 3 > LONGEST_PATH) {
    return ENAMETOOLONG;
  }
  WIN32_FIND_DATAW entry;
  HANDLE search = FindFirstFileW(wcscat(wide.text, L"/*"), &entry);
  if (search == INVALID_HANDLE_VALUE) {
    return GetLastError() == ERROR_ACCESS_DENIED ? EACCES : ENOENT;
  }
  do {
    char name[3 * LONGEST_PATH];
    if (narrow(entry.cFileName, name)) {
      append_name(names, name);
    }
  } while (FindNextFileW(search, &entry));
  FindClose(search);
  return names->failed ? ENOMEM : 0;
}

double tfe_os_now(void) {
  const uint64_t ticks_before_1970 = UINT64_C(116444736000000000);
  FILETIME now;
  GetSystemTimeAsFileTime(&now);
  uint64_t ticks = (uint64_t)now.dwHighDateTime << 32 | now.dwLowDateTime;
  return (double)(ticks - ticks_before_1970) / 1e7;
}

long tfe_os_process_id(void) { return (long)GetCurrentProcessId(); }

void tfe_os_host_name(char *out, size_t size) {
  DWORD room = (DWORD)size;
  if (!GetComputerNameA(out, &room)) {
    out[0] = '\0';
  }
}

void tfe_os_survive_size_limit(bool on) { (void)on; }

void tfe_os_expect_fill(void *start, size_t size) { (void)start, (void)size; }

// The byte lies beyond any file, as Windows keeps others from reading what is locked.
int tfe_os_lock(int file) {
  OVERLAPPED place = {.OffsetHigh = MAXDWORD >> 1};
  HANDLE handle = (HANDLE)_get_osfhandle(file);
  return LockFileEx(handle, LOCKFILE_EXCLUSIVE_LOCK, 0, 1, 0, &place) ? 0 : ENOLCK;
}

#else

#include <dirent.h>
#include <signal.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

static long long read_at(int file, uint64_t offset, uint8_t *out, size_t size) {
  return pread(file, out, size, (off_t)offset);
}

static long long write_some(int file, const uint8_t *data, size_t size) {
  return write(file, data, size);
}

static tfe_file_info info_from(mode_t mode, uint64_t links, uint64_t size, uint64_t identity) {
  return (tfe_file_info){.is_file = S_ISREG(mode),
                         .is_directory = S_ISDIR(mode),
                         .is_link = S_ISLNK(mode),
                         .is_deleted = links == 0,
                         .size = size,
                         .identity = identity};
}

// Of the open file, or else of the path.
static int describe(int file, const char *path, int flags, tfe_file_info *info) {
  bool is_open = file != TFE_NO_FILE;
#ifdef STATX_TYPE
  // Asking for a file's times, as stat() does, makes Linux record the next write's more finely,
  // which doubles its cost.
  const unsigned wanted = STATX_TYPE | STATX_NLINK | STATX_SIZE | STATX_INO;
  struct statx some;
  if (statx(is_open ? file : AT_FDCWD, path, is_open ? AT_EMPTY_PATH : flags, wanted, &some) == 0 &&
      (some.stx_mask & wanted) == wanted) {
    *info = info_from(some.stx_mode, some.stx_nlink, some.stx_size, some.stx_ino);
    return 0;
  }
#endif
  struct stat all = {0};
  int error = outcome(is_open ? fstat(file, &all) : fstatat(AT_FDCWD, path, &all, flags));
  *info = info_from(all.st_mode, all.st_nlink, (uint64_t)all.st_size, all.st_ino);
  return error == ESTALE ? ENOENT : error; // on NFS: another machine deleted it
}

int tfe_os_open(const char *path, tfe_open_mode mode, int *file) {
  do {
    // Without O_NONBLOCK, a pipe that took a file's place would hang the call.
    *file = open(path, open_flags(mode) | O_CLOEXEC | O_NONBLOCK, 0666);
  } while (*file < 0 && errno == EINTR);
  return outcome(*file);
}

int tfe_os_close(int file) { return outcome(close(file)); }
int tfe_os_truncate(int file, uint64_t size) { return outcome(ftruncate(file, (off_t)size)); }
int tfe_os_sync(int file) { return outcome(fsync(file)); }

int tfe_os_sync_directory(const char *path) {
  int directory = TFE_NO_FILE;
  int error = tfe_os_open(path, TFE_OPEN_READ, &directory);
  if (error == 0) {
    error = tfe_os_sync(directory);
    close(directory);
  }
  return error == EINVAL ? 0 : error; // some file systems cannot sync a directory
}

int tfe_os_describe_open(int file, tfe_file_info *info) { return describe(file, "", 0, info); }

int tfe_os_describe(const char *path, tfe_file_info *info) {
  int error = describe(TFE_NO_FILE, path, AT_SYMLINK_NOFOLLOW, info);
  if (error == 0 && info->is_link) {
    error = describe(TFE_NO_FILE, path, 0, info);
    info->is_link = true;
  }
  return error;
}

int tfe_os_remove(const char *path) { return outcome(unlink(path)); }
int tfe_os_make_directory(const char *path) { return outcome(mkdir(path, 0777)); }

int tfe_os_real_path(const char *path, tfe_buffer *out) {
  char *real = realpath(path, NULL);
  if (real == NULL) {
    return errno;
  }
  tfe_buffer_append(out, real, strlen(real));
  free(real);
  return out->failed ? ENOMEM : 0;
}

int tfe_os_list(const char *path, tfe_buffer *names) {
  DIR *directory = opendir(path);
  if (directory == NULL) {
    return errno;
  }
  errno = 0;
  for (const struct dirent *entry; (entry = readdir(directory)) != NULL; errno = 0) {
    append_name(names, entry->d_name);
  }
  int error = names->failed ? ENOMEM : errno;
  closedir(directory);
  return error;
}

double tfe_os_now(void) {
  struct timespec now = {0};
  clock_gettime(CLOCK_REALTIME, &now);
  return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

long tfe_os_process_id(void) { return getpid(); }

void tfe_os_host_name(char *out, size_t size) {
  memset(out, 0, size);
  gethostname(out, size - 1);
}

void tfe_os_expect_fill(void *start, size_t size) {
#ifdef MADV_HUGEPAGE
  // Whole pages round the block, so that the allocator's mapping stays one that it can resize.
  size_t page = (size_t)sysconf(_SC_PAGESIZE), before = (uintptr_t)start % page;
  if (size >= LARGE_BLOCK) {
    madvise((char *)start - before, before + size, MADV_HUGEPAGE);
  }
#else
  (void)start, (void)size;
#endif
}

int tfe_os_lock(int file) {
  struct flock all = {.l_type = F_WRLCK, .l_whence = SEEK_SET};
  int error = 0;
  do {
    error = outcome(fcntl(file, F_SETLKW, &all));
  } while (error == EINTR);
  return error;
}

// A handler, not SIG_IGN, which the programs that R starts would inherit.
static void do_nothing(int signal_number) { (void)signal_number; }

void tfe_os_survive_size_limit(bool on) {
  struct sigaction action;
  if (sigaction(SIGXFSZ, NULL, &action) == 0 && action.sa_handler == (on ? SIG_DFL : do_nothing)) {
    action.sa_handler = on ? do_nothing : SIG_DFL;
    sigaction(SIGXFSZ, &action, NULL);
  }
}

#endif

static size_t transfer_size(size_t size) {
  return size < LARGEST_TRANSFER ? size : LARGEST_TRANSFER;
}

int tfe_os_read(int file, uint64_t offset, uint8_t *out, size_t size, size_t *got) {
  for (*got = 0; *got < size;) {
    long long count = read_at(file, offset + *got, out + *got, transfer_size(size - *got));
    if (count == 0 || (count < 0 && errno != EINTR)) {
      return outcome(count);
    }
    *got += count > 0 ? (size_t)count : 0;
  }
  return 0;
}

int tfe_os_write(int file, tfe_slice bytes) {
  for (size_t done = 0; done < bytes.size;) {
    long long count = write_some(file, bytes.data + done, transfer_size(bytes.size - done));
    if (count == 0 || (count < 0 && errno != EINTR)) {
      return count == 0 ? ENOSPC : errno;
    }
    done += count > 0 ? (size_t)count : 0;
  }
  return 0;
}
