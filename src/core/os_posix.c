#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#define _FILE_OFFSET_BITS 64

#include "os.h"

#ifndef _WIN32

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <time.h>
#include <unistd.h>

#ifdef __linux__
#include <mntent.h>
#elif defined(__APPLE__)
#include <mach/mach.h>
#include <sys/sysctl.h>
#endif

enum { LARGE_BLOCK = 4 << 20 };

static int outcome(long long result) { return result < 0 ? errno : 0; }

long long tfe_os_read_some(int file, uint64_t offset, uint8_t *out, size_t size) {
  return pread(file, out, size, (off_t)offset);
}

long long tfe_os_write_some(int file, const uint8_t *data, size_t size) {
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

#ifdef __APPLE__
#define st_mtim st_mtimespec
#define st_ctim st_ctimespec
#endif

static double unix_seconds(struct timespec time) {
  return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

// Of the open file, or else of the path.
static int describe_dated(int file, const char *path, int flags, tfe_file_info *info) {
  struct stat all = {0};
  int error =
      outcome(file != TFE_NO_FILE ? fstat(file, &all) : fstatat(AT_FDCWD, path, &all, flags));
  *info = info_from(all.st_mode, all.st_nlink, (uint64_t)all.st_size, all.st_ino);
  info->modified = unix_seconds(all.st_mtim);
  info->changed = unix_seconds(all.st_ctim);
  return error == ESTALE ? ENOENT : error; // on NFS: another machine deleted it
}

// Asking for a file's times, as stat() does, makes Linux record the next write's more finely, which
// doubles its cost.
static int describe(int file, const char *path, int flags, tfe_file_info *info) {
#ifdef STATX_TYPE
  bool is_open = file != TFE_NO_FILE;
  const unsigned wanted = STATX_TYPE | STATX_NLINK | STATX_SIZE | STATX_INO;
  struct statx some;
  if (statx(is_open ? file : AT_FDCWD, path, is_open ? AT_EMPTY_PATH : flags, wanted, &some) == 0 &&
      (some.stx_mask & wanted) == wanted) {
    *info = info_from(some.stx_mode, some.stx_nlink, some.stx_size, some.stx_ino);
    return 0;
  }
#endif
  return describe_dated(file, path, flags, info);
}

int tfe_os_open(const char *path, tfe_open_mode mode, int *file) {
  const int flags[] = {[TFE_OPEN_READ] = O_RDONLY,
                       [TFE_OPEN_APPEND] = O_WRONLY | O_APPEND,
                       [TFE_OPEN_CREATE] = O_WRONLY | O_APPEND | O_CREAT | O_EXCL,
                       [TFE_OPEN_SHARED] = O_RDWR | O_APPEND | O_CREAT};
  do {
    // Without O_NONBLOCK, a pipe that took a file's place would hang the call.
    *file = open(path, flags[mode] | O_CLOEXEC | O_NONBLOCK, 0666);
  } while (*file < 0 && errno == EINTR);
  return outcome(*file);
}

int tfe_os_close(int file) { return outcome(close(file)); }
int tfe_os_truncate(int file, uint64_t size) { return outcome(ftruncate(file, (off_t)size)); }

static int sync_open(int file) {
#ifdef F_FULLFSYNC
  // On macOS, fsync() leaves the data in the drive's own cache.
  if (fcntl(file, F_FULLFSYNC) == 0) {
    return 0;
  }
#endif
  return outcome(fsync(file));
}

int tfe_os_sync(const char *path) {
  int file = TFE_NO_FILE;
  int error = tfe_os_open(path, TFE_OPEN_READ, &file);
  if (error == 0) {
    error = sync_open(file);
    close(file);
  }
  return error == EINVAL ? 0 : error; // some file systems cannot sync a directory
}

int tfe_os_describe_open(int file, tfe_file_info *info) { return describe(file, "", 0, info); }

typedef int describer(int file, const char *path, int flags, tfe_file_info *info);

static int describe_target(describer *look, const char *path, tfe_file_info *info) {
  int error = look(TFE_NO_FILE, path, AT_SYMLINK_NOFOLLOW, info);
  if (error == 0 && info->is_link) {
    error = look(TFE_NO_FILE, path, 0, info);
    info->is_link = true;
  }
  return error;
}

int tfe_os_describe(const char *path, tfe_file_info *info) {
  return describe_target(describe, path, info);
}

int tfe_os_describe_dated(const char *path, tfe_file_info *info) {
  return describe_target(describe_dated, path, info);
}

int tfe_os_remove(const char *path) { return outcome(unlink(path)); }
int tfe_os_make_directory(const char *path) { return outcome(mkdir(path, 0777)); }
int tfe_os_remove_directory(const char *path) { return outcome(rmdir(path)); }

int tfe_os_real_path(const char *path, tfe_buffer *out) {
  char *real = realpath(path, NULL);
  if (real == NULL) {
    return errno;
  }
  tfe_buffer_append(out, real, strlen(real));
  free(real);
  return out->failed ? ENOMEM : 0;
}

int tfe_os_make_private(const char *path) {
  (void)path;
  return 0;
}

int tfe_os_find_open(const char *name, tfe_buffer *out) {
  (void)name, (void)out;
  return ENOENT;
}

#ifdef __linux__
// Mountpoint, blobfuse and older versions of gcsfuse have the plain type.
static bool is_object_store_type(const char *type) {
  static const char *const types[] = {"fuse",        "fuse.gcsfuse",  "fuse.s3fs",
                                      "fuse.rclone", "fuse.blobfuse", "fuse.blobfuse2",
                                      "fuse.goofys", "fuse.geesefs",  "fuse.ossfs"};
  for (size_t i = 0; i < sizeof types / sizeof *types; i++) {
    if (strcmp(type, types[i]) == 0) {
      return true;
    }
  }
  return false;
}

bool tfe_os_is_object_store(const char *path) {
  FILE *table = setmntent("/proc/self/mounts", "re");
  if (table == NULL) {
    return false;
  }
  bool is_store = false;
  size_t deepest = 0;
  for (const struct mntent *mount; (mount = getmntent(table)) != NULL;) {
    size_t size = strcmp(mount->mnt_dir, "/") == 0 ? 0 : strlen(mount->mnt_dir);
    // Of two mounts in one place, the later hides the earlier.
    if (size >= deepest && strncmp(path, mount->mnt_dir, size) == 0 &&
        (path[size] == '/' || path[size] == '\0')) {
      deepest = size;
      is_store = is_object_store_type(mount->mnt_type);
    }
  }
  endmntent(table);
  return is_store;
}
#else
bool tfe_os_is_object_store(const char *path) {
  (void)path;
  return false;
}
#endif

int tfe_os_list(const char *path, tfe_buffer *names) {
  DIR *directory = opendir(path);
  if (directory == NULL) {
    return errno;
  }
  errno = 0;
  for (const struct dirent *entry; (entry = readdir(directory)) != NULL; errno = 0) {
    if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0) {
      uint8_t kind = entry->d_type == DT_REG   ? TFE_LISTED_FILE
                     : entry->d_type == DT_DIR ? TFE_LISTED_DIRECTORY
                                               : TFE_LISTED_UNKNOWN;
      tfe_buffer_append(names, &kind, 1);
      tfe_buffer_append(names, entry->d_name, strlen(entry->d_name) + 1);
    }
  }
  int error = names->failed ? ENOMEM : errno;
  closedir(directory);
  return error;
}

int tfe_os_random(uint8_t *out, size_t size) {
  int source = TFE_NO_FILE;
  int error = tfe_os_open("/dev/urandom", TFE_OPEN_READ, &source);
  if (error == 0) {
    error = read(source, out, size) == (ssize_t)size ? 0 : EIO;
    close(source);
  }
  return error;
}

double tfe_os_free_space(const char *directory) {
  struct statvfs disk;
  return statvfs(directory, &disk) == 0 ? (double)disk.f_bavail * (double)disk.f_frsize : NAN;
}

#ifndef __APPLE__
// The start of one of Linux's accounts of a process, or "".
static const char *read_account(const char *path, char *text, size_t size) {
  memset(text, 0, size);
  int file = TFE_NO_FILE;
  if (tfe_os_open(path, TFE_OPEN_READ, &file) == 0) {
    tfe_os_read_some(file, 0, (uint8_t *)text, size - 1);
    tfe_os_close(file);
  }
  return text;
}
#endif

double tfe_os_memory(void) {
#ifdef __APPLE__
  struct mach_task_basic_info task;
  mach_msg_type_number_t size = MACH_TASK_BASIC_INFO_COUNT;
  kern_return_t status =
      task_info(mach_task_self(), MACH_TASK_BASIC_INFO, (task_info_t)&task, &size);
  return status == KERN_SUCCESS ? (double)task.resident_size : NAN;
#else
  // The second number in this file is a count of pages.
  char text[64];
  const char *pages = strchr(read_account("/proc/self/statm", text, sizeof text), ' ');
  return pages != NULL ? strtod(pages, NULL) * (double)sysconf(_SC_PAGESIZE) : NAN;
#endif
}

double tfe_os_peak_memory(void) {
#ifdef __APPLE__
  const double unit = 1;
#else
  const double unit = 1024;
#endif
  struct rusage usage;
  return getrusage(RUSAGE_SELF, &usage) == 0 ? (double)usage.ru_maxrss * unit : NAN;
}

double tfe_os_now(void) {
  struct timespec now = {0};
  clock_gettime(CLOCK_REALTIME, &now);
  return unix_seconds(now);
}

long tfe_os_process_id(void) { return getpid(); }

// A process that has ended is a zombie until its parent asks for its status.
static double start_of_known_process(long id) {
#ifdef __APPLE__
  int name[] = {CTL_KERN, KERN_PROC, KERN_PROC_PID, (int)id};
  struct kinfo_proc info;
  size_t size = sizeof info;
  if (sysctl(name, 4, &info, &size, NULL, 0) != 0 || size == 0) {
    return 0;
  }
  return info.kp_proc.p_stat == SZOMB ? INFINITY : (double)info.kp_proc.p_starttime.tv_sec;
#elif defined(__linux__)
  // The fields after the program's name begin with the state. The start is in ticks since booting.
  enum { FIELDS_UP_TO_START = 20 };
  char path[64], text[1024];
  (void)snprintf(path, sizeof path, "/proc/%ld/stat", id);
  const char *field = strrchr(read_account(path, text, sizeof text), ')');
  if (field != NULL && strncmp(field, ") Z", 3) == 0) {
    return INFINITY;
  }
  for (int i = 0; i < FIELDS_UP_TO_START && field != NULL; i++) {
    field = strchr(field + 1, ' ');
  }
  struct timespec up;
  if (field == NULL || clock_gettime(CLOCK_BOOTTIME, &up) != 0) {
    return 0;
  }
  double booted = tfe_os_now() - unix_seconds(up);
  return booted + strtod(field, NULL) / (double)sysconf(_SC_CLK_TCK);
#else
  (void)id;
  return 0;
#endif
}

double tfe_os_process_start(long id) {
  bool is_gone = kill((pid_t)id, 0) != 0 && errno == ESRCH;
  return is_gone ? (double)INFINITY : start_of_known_process(id);
}

// A flag is a read lock on one byte of a directory that every process can open. That keeps nobody
// from anything, and takes one descriptor for any number of flags.
#define FLAG_DIRECTORY "/tmp"

// The older kind of lock goes as soon as its process closes any descriptor of the directory.
#ifdef F_OFD_SETLK
#define SET_LOCK F_OFD_SETLK
#else
#define SET_LOCK F_SETLK
#endif

static struct {
  int directory;
  pid_t process; // a forked child needs a descriptor of its own, or its flags would outlive it
} flags = {.directory = TFE_NO_FILE};

void tfe_os_lower_flags(void) {
  if (flags.directory != TFE_NO_FILE) {
    close(flags.directory);
    flags.directory = TFE_NO_FILE;
  }
}

// Gives the type of lock that the command leaves in its argument, or F_UNLCK if it fails.
static int lock_flag(tfe_flag flag, int command, short type) {
  if (flags.process != getpid() || flags.directory == TFE_NO_FILE) {
    tfe_os_lower_flags();
    flags.process = getpid();
    tfe_os_open(FLAG_DIRECTORY, TFE_OPEN_READ, &flags.directory);
  }
  off_t byte = (off_t)(flag.owner >> 1) << 32 | flag.number; // an offset has only 63 bits
  struct flock lock = {.l_type = type, .l_whence = SEEK_SET, .l_start = byte, .l_len = 1};
  return fcntl(flags.directory, command, &lock) == 0 ? lock.l_type : F_UNLCK;
}

void tfe_os_raise_flag(tfe_flag flag) { lock_flag(flag, SET_LOCK, F_RDLCK); }

bool tfe_os_is_flag_raised(tfe_flag flag) { return lock_flag(flag, F_GETLK, F_WRLCK) != F_UNLCK; }

void tfe_os_host_name(char *out, size_t size) {
  memset(out, 0, size);
  gethostname(out, size - 1);
}

void tfe_os_expect_fill(void *start, size_t size) {
#ifdef MADV_HUGEPAGE
  // Whole pages round the block, so that the allocator's mapping stays one that it can resize.
  if (size >= LARGE_BLOCK) {
    size_t before = (uintptr_t)start % (size_t)sysconf(_SC_PAGESIZE);
    madvise((char *)start - before, before + size, MADV_HUGEPAGE);
  }
#else
  (void)start, (void)size;
#endif
}

typedef struct {
  pthread_t id;
  void (*work)(void *context);
  void *context;
} thread;

static void *run_thread(void *data) {
  thread *self = data;
  self->work(self->context);
  return NULL;
}

void *tfe_os_start_thread(void (*work)(void *context), void *context) {
  thread *started = malloc(sizeof *started);
  if (started == NULL) {
    return NULL;
  }
  *started = (thread){.work = work, .context = context};
  // A thread inherits the signals that are blocked when it starts.
  sigset_t all, before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  int error = pthread_create(&started->id, NULL, run_thread, started);
  pthread_sigmask(SIG_SETMASK, &before, NULL);
  if (error != 0) {
    free(started);
    return NULL;
  }
  return started;
}

void tfe_os_join_thread(void *started) {
  pthread_join(((thread *)started)->id, NULL);
  free(started);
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
