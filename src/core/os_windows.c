#define _CRT_RAND_S // NOLINT: it makes stdlib.h declare rand_s()

#include "os.h"

#ifdef _WIN32

#if !defined(_WIN32_WINNT) || _WIN32_WINNT < 0x0602
#undef _WIN32_WINNT
#define _WIN32_WINNT 0x0602 // Windows 8, for the precise clock
#endif

#include <errno.h>
#include <fcntl.h>
#include <io.h>
#include <math.h>
#include <process.h>
#include <stdio.h>
#include <stdlib.h>
#include <wchar.h>
#include <windows.h>

#include <psapi.h> // after windows.h, which it needs

enum { LONGEST_PATH = 4096, LONGEST_PREFIX = 8, LONGEST_PLAIN_PATH = 240 };

static int last_error(void) {
  switch (GetLastError()) {
  case ERROR_FILE_NOT_FOUND:
  case ERROR_PATH_NOT_FOUND:
  case ERROR_INVALID_NAME:
  case ERROR_DELETE_PENDING:
    return ENOENT;
  case ERROR_FILE_EXISTS:
  case ERROR_ALREADY_EXISTS:
    return EEXIST;
  case ERROR_ACCESS_DENIED:
    return EACCES;
  case ERROR_SHARING_VIOLATION:
  case ERROR_LOCK_VIOLATION:
    return EBUSY;
  case ERROR_DISK_FULL:
  case ERROR_HANDLE_DISK_FULL:
    return ENOSPC;
  case ERROR_DIRECTORY:
    return ENOTDIR;
  case ERROR_FILENAME_EXCED_RANGE:
    return ENAMETOOLONG;
  case ERROR_TOO_MANY_OPEN_FILES:
    return EMFILE;
  case ERROR_WRITE_PROTECT:
    return EROFS;
  default:
    return EIO;
  }
}

static int outcome(BOOL succeeded) { return succeeded ? 0 : last_error(); }

static double seconds_of_ticks(LONGLONG ticks) {
  const LONGLONG ticks_before_1970 = INT64_C(116444736000000000);
  return (double)(ticks - ticks_before_1970) / 1e7;
}

static double unix_seconds(FILETIME time) {
  return seconds_of_ticks((LONGLONG)time.dwHighDateTime << 32 | time.dwLowDateTime);
}

// Paths

typedef struct {
  wchar_t text[LONGEST_PREFIX + LONGEST_PATH + sizeof "\\*"];
} wide_path;

// The absolute path. A long one takes the form \\?\C:\dir or \\?\UNC\host\dir, which has no limit
// of 260 characters. One that does not convert becomes "", which no call accepts.
static wchar_t *widen(const char *path, wide_path *wide) {
  wchar_t given[LONGEST_PATH], *full = wide->text + LONGEST_PREFIX;
  DWORD length = MultiByteToWideChar(CP_UTF8, 0, path, -1, given, LONGEST_PATH) == 0
                     ? 0
                     : GetFullPathNameW(given, LONGEST_PATH, full, NULL);
  if (length == 0 || length >= LONGEST_PATH) {
    return wcscpy(full, L"");
  }
  if (length < LONGEST_PLAIN_PATH || wcsncmp(full, L"\\\\?\\", 4) == 0) {
    return full;
  }
  return full[0] == L'\\' ? wmemcpy(full - 6, L"\\\\?\\UNC", 7) : wmemcpy(full - 4, L"\\\\?\\", 4);
}

static bool narrow(const wchar_t *wide, char out[3 * LONGEST_PATH]) {
  return WideCharToMultiByte(CP_UTF8, 0, wide, -1, out, 3 * LONGEST_PATH, NULL, NULL) != 0;
}

// Others may go on to read, write, move and delete a file, as on Unix.
enum { SHARING = FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE };

static int open_handle(const char *path, DWORD access, DWORD disposition, HANDLE *handle) {
  wide_path wide;
  DWORD flags = access == 0 ? FILE_FLAG_BACKUP_SEMANTICS : FILE_ATTRIBUTE_NORMAL; // for directories
  *handle = CreateFileW(widen(path, &wide), access, SHARING, NULL, disposition, flags, NULL);
  return outcome(*handle != INVALID_HANDLE_VALUE);
}

// RAM disks and WinFsp drives have no final paths. There it is the `given` one, with its links.
static int final_path(HANDLE handle, const char *given, tfe_buffer *out) {
  wide_path wide;
  DWORD length = GetFinalPathNameByHandleW(handle, wide.text, LONGEST_PATH, 0);
  char real[3 * LONGEST_PATH];
  if (length >= LONGEST_PATH || !narrow(length > 0 ? wide.text : widen(given, &wide), real)) {
    return ENAMETOOLONG;
  }
  char *start = strncmp(real, "\\\\?\\", 4) == 0 ? real + 4 : real;
  if (start != real && strncmp(start, "UNC\\", 4) == 0) {
    start += 2;
    *start = '/';
  }
  for (char *at = start; *at != '\0'; at++) {
    *at = *at == '\\' ? '/' : *at;
  }
  tfe_buffer_append(out, start, strlen(start));
  return out->failed ? ENOMEM : 0;
}

int tfe_os_real_path(const char *path, tfe_buffer *out) {
  HANDLE handle = NULL;
  int error = open_handle(path, 0, OPEN_EXISTING, &handle);
  if (error == 0) {
    error = final_path(handle, path, out);
    CloseHandle(handle);
  }
  return error;
}

// Open files

static HANDLE handle_of(int file) { return (HANDLE)_get_osfhandle(file); }

// By default, to ask for a descriptor that is not open ends the process.
static void tolerate(const wchar_t *expression, const wchar_t *function, const wchar_t *file,
                     unsigned line, uintptr_t reserved) {
  (void)expression, (void)function, (void)file, (void)line, (void)reserved;
}

int tfe_os_find_open(const char *name, tfe_buffer *out) {
  enum { FIRST_DESCRIPTOR = 3, LAST_DESCRIPTOR = 16 }; // for what was opened as the process began
  _invalid_parameter_handler handler = _set_invalid_parameter_handler(tolerate);
  bool is_found = false;
  for (int file = FIRST_DESCRIPTOR; file <= LAST_DESCRIPTOR && !is_found; file++) {
    tfe_buffer_clear(out);
    bool has_path = GetFileType(handle_of(file)) == FILE_TYPE_DISK &&
                    final_path(handle_of(file), "", out) == 0 && tfe_buffer_string(out) != NULL;
    const char *slash = has_path ? strrchr((const char *)out->data, '/') : NULL;
    is_found = slash != NULL && _stricmp(slash + 1, name) == 0;
  }
  _set_invalid_parameter_handler(handler);
  return is_found ? 0 : ENOENT;
}

int tfe_os_open(const char *path, tfe_open_mode mode, int *file) {
  const struct {
    DWORD access, disposition;
  } ways[] = {[TFE_OPEN_READ] = {GENERIC_READ, OPEN_EXISTING},
              [TFE_OPEN_APPEND] = {GENERIC_WRITE, OPEN_EXISTING},
              [TFE_OPEN_CREATE] = {GENERIC_WRITE, CREATE_NEW},
              [TFE_OPEN_SHARED] = {GENERIC_READ | GENERIC_WRITE, OPEN_ALWAYS}};
  HANDLE handle = NULL;
  DWORD access = ways[mode].access | FILE_READ_ATTRIBUTES;
  int error = open_handle(path, access, ways[mode].disposition, &handle);
  int flags = _O_NOINHERIT | (mode == TFE_OPEN_READ ? _O_RDONLY : _O_APPEND);
  *file = error != 0 ? TFE_NO_FILE : _open_osfhandle((intptr_t)handle, flags);
  if (error == 0 && *file == TFE_NO_FILE) {
    CloseHandle(handle);
    return EMFILE;
  }
  return error;
}

int tfe_os_close(int file) { return _close(file) < 0 ? errno : 0; }
int tfe_os_truncate(int file, uint64_t size) { return _chsize_s(file, (long long)size); }

long long tfe_os_read_some(int file, uint64_t offset, uint8_t *out, size_t size) {
  return _lseeki64(file, (long long)offset, SEEK_SET) < 0 ? -1 : _read(file, out, (unsigned)size);
}

long long tfe_os_write_some(int file, const uint8_t *data, size_t size) {
  return _write(file, data, (unsigned)size);
}

// The byte lies beyond any file, as Windows keeps others from reading what is locked.
int tfe_os_lock(int file) {
  OVERLAPPED place = {.OffsetHigh = MAXDWORD >> 1};
  return outcome(LockFileEx(handle_of(file), LOCKFILE_EXCLUSIVE_LOCK, 0, 1, 0, &place));
}

static int describe(HANDLE handle, tfe_file_info *info) {
  BY_HANDLE_FILE_INFORMATION all = {0};
  FILE_STANDARD_INFO standard = {0};
  int error = outcome(GetFileInformationByHandle(handle, &all));
  GetFileInformationByHandleEx(handle, FileStandardInfo, &standard, sizeof standard);
  bool is_directory = (all.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY) != 0;
  *info = (tfe_file_info){.is_file = !is_directory,
                          .is_directory = is_directory,
                          .is_deleted = standard.DeletePending || all.nNumberOfLinks == 0,
                          .size = (uint64_t)all.nFileSizeHigh << 32 | all.nFileSizeLow,
                          .identity = (uint64_t)all.nFileIndexHigh << 32 | all.nFileIndexLow,
                          .modified = unix_seconds(all.ftLastWriteTime)};
  return error;
}

int tfe_os_describe_open(int file, tfe_file_info *info) { return describe(handle_of(file), info); }

// Files by their paths

// The files of OneDrive are reparse points too, but stand for no other name.
static bool is_link(const char *path) {
  wide_path wide;
  const wchar_t *name = widen(path, &wide);
  DWORD attributes = GetFileAttributesW(name);
  if (attributes == INVALID_FILE_ATTRIBUTES || !(attributes & FILE_ATTRIBUTE_REPARSE_POINT)) {
    return false;
  }
  WIN32_FIND_DATAW entry;
  HANDLE search = FindFirstFileW(name, &entry);
  return search != INVALID_HANDLE_VALUE && FindClose(search) &&
         IsReparseTagNameSurrogate(entry.dwReserved0);
}

static int describe_path(const char *path, bool is_dated, tfe_file_info *info) {
  *info = (tfe_file_info){0};
  HANDLE handle = NULL;
  int error = open_handle(path, 0, OPEN_EXISTING, &handle);
  if (error == 0) {
    error = describe(handle, info);
    FILE_BASIC_INFO times;
    if (is_dated && GetFileInformationByHandleEx(handle, FileBasicInfo, &times, sizeof times)) {
      info->changed = seconds_of_ticks(times.ChangeTime.QuadPart);
    }
    CloseHandle(handle);
  }
  info->is_link = is_link(path);
  return error;
}

int tfe_os_describe(const char *path, tfe_file_info *info) {
  return describe_path(path, false, info);
}

int tfe_os_describe_dated(const char *path, tfe_file_info *info) {
  return describe_path(path, true, info);
}

// An access list with one entry, which gives the user of this process all rights.
typedef union {
  ACL header;
  uint8_t bytes[sizeof(ACL) + sizeof(ACCESS_ALLOWED_ACE) + SECURITY_MAX_SID_SIZE];
} access_list;

static int allow_only_user(access_list *list, DWORD inheritance) {
  union {
    TOKEN_USER user;
    uint8_t bytes[sizeof(TOKEN_USER) + SECURITY_MAX_SID_SIZE];
  } token;
  HANDLE handle = NULL;
  if (!OpenProcessToken(GetCurrentProcess(), TOKEN_QUERY, &handle)) {
    return last_error();
  }
  DWORD size = 0;
  int error = outcome(GetTokenInformation(handle, TokenUser, &token, sizeof token, &size) &&
                      InitializeAcl(&list->header, sizeof *list, ACL_REVISION) &&
                      AddAccessAllowedAceEx(&list->header, ACL_REVISION, inheritance,
                                            FILE_ALL_ACCESS, token.user.User.Sid));
  CloseHandle(handle);
  return error;
}

int tfe_os_make_private(const char *path) {
  tfe_file_info info;
  if (tfe_os_describe(path, &info) == 0 && info.is_file) {
    return 0;
  }
  wide_path wide;
  access_list list;
  int error =
      allow_only_user(&list, info.is_directory ? OBJECT_INHERIT_ACE | CONTAINER_INHERIT_ACE : 0);
  if (error != 0) {
    return error;
  }
  SECURITY_DESCRIPTOR descriptor;
  InitializeSecurityDescriptor(&descriptor, SECURITY_DESCRIPTOR_REVISION);
  SetSecurityDescriptorDacl(&descriptor, TRUE, &list.header, FALSE);
  SetSecurityDescriptorControl(&descriptor, SE_DACL_PROTECTED, SE_DACL_PROTECTED);
  if (info.is_directory) {
    // A memory stick has no access lists, and a share may not let us change them.
    SetFileSecurityW(widen(path, &wide), DACL_SECURITY_INFORMATION, &descriptor);
    return 0;
  }
  SECURITY_ATTRIBUTES security = {sizeof security, &descriptor, FALSE};
  HANDLE file = CreateFileW(widen(path, &wide), GENERIC_WRITE, SHARING, &security, OPEN_ALWAYS,
                            FILE_ATTRIBUTE_NORMAL, NULL);
  return outcome(file != INVALID_HANDLE_VALUE && CloseHandle(file));
}

int tfe_os_sync(const char *path) {
  tfe_file_info info;
  int error = tfe_os_describe(path, &info);
  if (error != 0 || info.is_directory) {
    return error; // NTFS commits a file's name with the file
  }
  HANDLE handle = NULL;
  error = open_handle(path, GENERIC_WRITE, OPEN_EXISTING, &handle);
  if (error == 0) {
    error = outcome(FlushFileBuffers(handle));
    CloseHandle(handle);
  }
  return error;
}

int tfe_os_remove(const char *path) {
  wide_path wide;
  return outcome(DeleteFileW(widen(path, &wide)));
}

int tfe_os_make_directory(const char *path) {
  wide_path wide;
  return outcome(CreateDirectoryW(widen(path, &wide), NULL));
}

int tfe_os_remove_directory(const char *path) {
  wide_path wide;
  return outcome(RemoveDirectoryW(widen(path, &wide)));
}

bool tfe_os_is_object_store(const char *path) {
  (void)path;
  return false;
}

int tfe_os_list(const char *path, tfe_buffer *names) {
  wide_path wide;
  wchar_t *pattern = widen(path, &wide);
  size_t length = wcslen(pattern);
  if (length == 0) {
    return ENOENT;
  }
  WIN32_FIND_DATAW entry;
  HANDLE search =
      FindFirstFileW(wcscat(pattern, pattern[length - 1] == L'\\' ? L"*" : L"\\*"), &entry);
  if (search == INVALID_HANDLE_VALUE) {
    return last_error();
  }
  do {
    char name[3 * LONGEST_PATH];
    if (narrow(entry.cFileName, name) && strcmp(name, ".") != 0 && strcmp(name, "..") != 0) {
      char kind = (entry.dwFileAttributes & FILE_ATTRIBUTE_REPARSE_POINT) ? TFE_LISTED_UNKNOWN
                  : (entry.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY)   ? TFE_LISTED_DIRECTORY
                                                                          : TFE_LISTED_FILE;
      tfe_buffer_append(names, &kind, 1);
      tfe_buffer_append(names, name, strlen(name) + 1);
    }
  } while (FindNextFileW(search, &entry));
  FindClose(search);
  return names->failed ? ENOMEM : 0;
}

// The process

typedef struct {
  uintptr_t handle;
  void (*work)(void *context);
  void *context;
} thread;

static unsigned __stdcall run_thread(void *data) {
  thread *self = data;
  self->work(self->context);
  return 0;
}

void *tfe_os_start_thread(void (*work)(void *context), void *context) {
  thread *started = malloc(sizeof *started);
  if (started == NULL) {
    return NULL;
  }
  *started = (thread){.work = work, .context = context};
  started->handle = _beginthreadex(NULL, 0, run_thread, started, 0, NULL);
  if (started->handle == 0) {
    free(started);
    return NULL;
  }
  return started;
}

void tfe_os_join_thread(void *started) {
  HANDLE handle = (HANDLE)((thread *)started)->handle; // NOLINT(performance-no-int-to-ptr)
  WaitForSingleObject(handle, INFINITE);
  CloseHandle(handle);
  free(started);
}

int tfe_os_random(uint8_t *out, size_t size) {
  int error = 0;
  for (size_t i = 0; i < size && error == 0; i++) {
    unsigned int number = 0;
    error = rand_s(&number);
    out[i] = (uint8_t)number;
  }
  return error;
}

double tfe_os_free_space(const char *directory) {
  wide_path wide;
  ULARGE_INTEGER bytes;
  bool is_known = GetDiskFreeSpaceExW(widen(directory, &wide), &bytes, NULL, NULL);
  return is_known ? (double)bytes.QuadPart : NAN;
}

double tfe_os_memory(void) {
  PROCESS_MEMORY_COUNTERS memory;
  bool is_known = K32GetProcessMemoryInfo(GetCurrentProcess(), &memory, sizeof memory);
  return is_known ? (double)memory.WorkingSetSize : NAN;
}

double tfe_os_peak_memory(void) {
  PROCESS_MEMORY_COUNTERS memory;
  bool is_known = K32GetProcessMemoryInfo(GetCurrentProcess(), &memory, sizeof memory);
  return is_known ? (double)memory.PeakWorkingSetSize : NAN;
}

double tfe_os_now(void) {
  FILETIME now;
  GetSystemTimePreciseAsFileTime(&now);
  return unix_seconds(now);
}

long tfe_os_process_id(void) { return (long)GetCurrentProcessId(); }

double tfe_os_process_start(long id) {
  HANDLE process = OpenProcess(SYNCHRONIZE | PROCESS_QUERY_LIMITED_INFORMATION, FALSE, (DWORD)id);
  if (process == NULL) {
    return GetLastError() == ERROR_INVALID_PARAMETER ? (double)INFINITY : 0;
  }
  FILETIME start, end, system, user;
  bool is_told = GetProcessTimes(process, &start, &end, &system, &user);
  bool has_ended = WaitForSingleObject(process, 0) == WAIT_OBJECT_0;
  CloseHandle(process);
  return has_ended ? (double)INFINITY : is_told ? unix_seconds(start) : 0;
}

// A flag is a bit in a block of shared memory that is named after its owner.
enum { FLAG_BYTES = 1 << 20, LONGEST_FLAGS_NAME = 32 };

static struct {
  HANDLE block;
  uint8_t *bits;
} own_flags;

static const char *flags_name(tfe_flag flag, char name[LONGEST_FLAGS_NAME]) {
  (void)snprintf(name, LONGEST_FLAGS_NAME, "Local\\tfevents-%lx", (unsigned long)flag.owner);
  return name;
}

void tfe_os_raise_flag(tfe_flag flag) {
  if (own_flags.block == NULL) {
    char name[LONGEST_FLAGS_NAME];
    own_flags.block = CreateFileMappingA(INVALID_HANDLE_VALUE, NULL, PAGE_READWRITE, 0, FLAG_BYTES,
                                         flags_name(flag, name));
    own_flags.bits = MapViewOfFile(own_flags.block, FILE_MAP_WRITE, 0, 0, FLAG_BYTES);
  }
  if (own_flags.bits != NULL && flag.number / 8 < FLAG_BYTES) {
    own_flags.bits[flag.number / 8] |= (uint8_t)(1U << flag.number % 8);
  }
}

bool tfe_os_is_flag_raised(tfe_flag flag) {
  char name[LONGEST_FLAGS_NAME];
  HANDLE block = OpenFileMappingA(FILE_MAP_READ, FALSE, flags_name(flag, name));
  if (block == NULL) {
    return false;
  }
  const uint8_t *bits = MapViewOfFile(block, FILE_MAP_READ, 0, 0, FLAG_BYTES);
  bool is_raised = bits != NULL && flag.number / 8 < FLAG_BYTES &&
                   (bits[flag.number / 8] >> flag.number % 8 & 1);
  UnmapViewOfFile(bits);
  CloseHandle(block);
  return is_raised;
}

void tfe_os_lower_flags(void) {
  if (own_flags.block != NULL) {
    UnmapViewOfFile(own_flags.bits);
    CloseHandle(own_flags.block);
    own_flags.block = NULL;
  }
}

void tfe_os_host_name(char *out, size_t size) {
  DWORD room = (DWORD)size;
  if (!GetComputerNameExA(ComputerNameDnsHostname, out, &room)) { // as Python has it
    out[0] = '\0';
  }
}

void tfe_os_survive_size_limit(bool on) { (void)on; }

void tfe_os_expect_fill(void *start, size_t size) { (void)start, (void)size; }

#endif
