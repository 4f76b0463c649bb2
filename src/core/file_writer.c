#include "file_writer.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "crc32c.h"
#include "os.h"
#include "path.h"

#define DIGITS "0123456789"
#define NAME_MARK "tfevents."

enum { MOST_PROCESS_DIGITS = 9, LEAST_OF_OUR_SERIAL_DIGITS = 6 };

// A name has whole seconds, and the start of a process is no more exact.
enum { CLOCK_SLACK_SECONDS = 2 };

// The number of digits at the start of a text, if a dot follows them; else 0.
static size_t digits_before_dot(const char *text) {
  size_t count = strspn(text, DIGITS);
  return text[count] == '.' ? count : 0;
}

// Where the time starts in a name, or NULL.
static const char *find_time(const char *name) {
  for (const char *mark = name; (mark = strstr(mark, NAME_MARK)) != NULL; mark++) {
    if (digits_before_dot(mark + strlen(NAME_MARK)) > 0) {
      return mark + strlen(NAME_MARK);
    }
  }
  return NULL;
}

// A host's name may hold numbers too, so the last two count. They are cut off after the process.
static void split_numbers(tfe_file_writer *writer) {
  for (size_t at = strlen(writer->origin); at > 0 && !writer->has_process; at--) {
    char *process = writer->origin + at;
    size_t digits = process[-1] == '.' ? digits_before_dot(process) : 0;
    size_t serial_digits = digits > 0 ? strspn(process + digits + 1, DIGITS) : 0;
    if (serial_digits > 0 && digits <= MOST_PROCESS_DIGITS) {
      char *serial = process + digits + 1;
      writer->has_process = true;
      writer->is_ours =
          serial_digits >= LEAST_OF_OUR_SERIAL_DIGITS && strcmp(serial + serial_digits, ".v2") == 0;
      writer->process = strtol(process, NULL, 10);
      writer->serial = (double)strtoull(serial, NULL, 10);
      process[digits] = '\0';
    }
  }
}

tfe_file_writer tfe_file_writer_of(const char *path) {
  tfe_file_writer writer = {.made = NAN};
  const char *name = tfe_path_base(path), *time = find_time(name);
  const char *rest = time == NULL ? name : time + digits_before_dot(time) + 1;
  (void)snprintf(writer.origin, sizeof writer.origin, "%s", rest);
  if (time != NULL) {
    writer.made = (double)strtoull(time, NULL, 10);
    tfe_spell_as_host(writer.origin);
    split_numbers(&writer);
  }
  return writer;
}

bool tfe_is_on_host(const tfe_file_writer *writer, const char *host) {
  size_t size = strlen(host);
  return writer->has_process && strncmp(writer->origin, host, size) == 0 &&
         strrchr(writer->origin, '.') == writer->origin + size;
}

// Containers can share their flags, and repeat each other's process ids. So the host counts too.
static tfe_flag closing_flag(const tfe_file_writer *writer) {
  tfe_slice origin = tfe_slice_of(writer->origin);
  return (tfe_flag){tfe_crc32c(origin.data, origin.size), (uint32_t)fmin(writer->serial, 0x1p31)};
}

void tfe_declare_closed(const char *path) {
  tfe_file_writer writer = tfe_file_writer_of(path);
  // A forked child closes the files that it has from its parent, which goes on writing to them.
  if (writer.is_ours && writer.process == tfe_os_process_id()) {
    tfe_os_raise_flag(closing_flag(&writer));
  }
}

tfe_writer_state tfe_writer_state_of(const tfe_file_writer *writer, double started) {
  // A process that started after the file was made has only been given the same id.
  if (started > writer->made + CLOCK_SLACK_SECONDS) {
    return TFE_WRITER_DEAD;
  }
  bool has_closed = writer->is_ours && tfe_os_is_flag_raised(closing_flag(writer));
  return has_closed ? TFE_WRITER_HAS_CLOSED : TFE_WRITER_HAS_OPEN;
}
