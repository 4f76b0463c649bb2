// Every difference between operating systems. Paths are native bytes, or UTF-8 on Windows.
// A function that returns int gives 0 or an errno.
#ifndef TFE_OS_H
#define TFE_OS_H

#include "buffer.h"

enum { TFE_NO_FILE = -1 };

#ifdef _WIN32
#define TFE_NULL_DEVICE "nul:"
#define TFE_NEEDS_WINDOWS_NAMES true
#else
#define TFE_NULL_DEVICE "/dev/null"
#define TFE_NEEDS_WINDOWS_NAMES false
#endif

typedef enum {
  TFE_OPEN_READ,
  TFE_OPEN_APPEND,
  TFE_OPEN_CREATE, // to append; fails if the file exists
  TFE_OPEN_SHARED  // to read and append; creates it if need be
} tfe_open_mode;

typedef struct {
  bool is_file, is_directory, is_link; // the first two are of a link's target
  bool is_deleted;                     // open, but no longer in any directory
  uint64_t size, identity;             // the second tells files apart, where the system can
  // In Unix seconds; only tfe_os_describe_dated() must tell. Programs can set the first back.
  double modified, changed;
} tfe_file_info;

// Child processes do not inherit the descriptor. EBUSY means that another program keeps others out.
int tfe_os_open(const char *path, tfe_open_mode mode, int *file);
int tfe_os_close(int file);

// Reads `size` bytes, or fewer at the end of the file.
int tfe_os_read(int file, uint64_t offset, uint8_t *out, size_t size, size_t *got);

// Writes all, or fails, perhaps after writing some.
int tfe_os_write(int file, tfe_slice bytes);

// Whether an error is how a mount says that it cannot add to a file that was closed.
bool tfe_os_is_refusal(int error);

// What reading and writing are built on: how many bytes were moved, or -1 with errno set.
long long tfe_os_read_some(int file, uint64_t offset, uint8_t *out, size_t size);
long long tfe_os_write_some(int file, const uint8_t *data, size_t size);

// Waits until no other process has the lock. Closing the file gives it up.
int tfe_os_lock(int file);

int tfe_os_truncate(int file, uint64_t size);
int tfe_os_describe_open(int file, tfe_file_info *info);
int tfe_os_describe(const char *path, tfe_file_info *info);
int tfe_os_describe_dated(const char *path, tfe_file_info *info);
int tfe_os_remove(const char *path);
int tfe_os_make_directory(const char *path);
int tfe_os_remove_directory(const char *path); // if it is empty

// Where there is no umask: keeps other users from a new file, which it makes, or from all that will
// be made in a directory.
int tfe_os_make_private(const char *path);

// Waits until a file, or the names in a directory, are on the disk.
int tfe_os_sync(const char *path);

// Appends the absolute path without links, with `/` between its parts.
int tfe_os_real_path(const char *path, tfe_buffer *out);

// The same for the first file of this name that the process has open. Only Windows tells.
int tfe_os_find_open(const char *name, tfe_buffer *out);

// Whether a real path is on a mount that may keep a file only once it is closed. Only Linux tells.
bool tfe_os_is_object_store(const char *path);

// Appends the names in a directory, less `.` and `..`. Each ends in NUL, and follows one byte that
// says what it is, as far as the system tells without a look at it.
enum { TFE_LISTED_FILE = 'f', TFE_LISTED_DIRECTORY = 'd', TFE_LISTED_UNKNOWN = '?' };
int tfe_os_list(const char *path, tfe_buffer *names);

// A hint that a large block is about to be filled, which spares the system many page faults.
void tfe_os_expect_fill(void *start, size_t size);

// NULL if the system refuses. The thread takes no signals, which are R's to handle.
void *tfe_os_start_thread(void (*work)(void *context), void *context);
void tfe_os_join_thread(void *thread);

// Bytes that nobody can guess.
int tfe_os_random(uint8_t *out, size_t size);

// In bytes, or NaN where the system does not tell.
double tfe_os_free_space(const char *directory); // that this user may fill
double tfe_os_memory(void);                      // that this process has in RAM
double tfe_os_peak_memory(void);                 // the most that it ever had

double tfe_os_now(void); // Unix seconds
long tfe_os_process_id(void);
void tfe_os_host_name(char *out, size_t size);

// When a process started, in Unix seconds. INFINITY if it has ended, and 0 if that is all that the
// system tells.
double tfe_os_process_start(long id);

// A process can raise flags for all others on its machine to see. The system takes them down when
// the process ends, so they leave nothing behind. Where it refuses, a flag stays down. The flags of
// one process have one `owner`, and small numbers.
typedef struct {
  uint32_t owner, number;
} tfe_flag;
void tfe_os_raise_flag(tfe_flag flag);
bool tfe_os_is_flag_raised(tfe_flag flag);
void tfe_os_lower_flags(void);

// While on, passing the limit on a file's size is an error, where by default it kills the process.
void tfe_os_survive_size_limit(bool on);

#endif
