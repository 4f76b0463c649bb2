// Reads event files into a table of rows, their spans, and a list of what was wrong with them.
#ifndef TFE_READER_H
#define TFE_READER_H

#include "rhythm.h"
#include "scan.h"
#include "spans.h"

typedef enum {
  TFE_READ_ANY,       // a row for each value, and for each event without one
  TFE_READ_SUMMARIES, // a row for each value
  TFE_READ_POINTS     // no rows: each span keeps its own points
} tfe_read_mode;

// Opening a file takes about as long as reading so many bytes.
enum { TFE_COST_OF_A_FILE = 16 * 1024 };

// A point is so many doubles. A scalar is its step, time and value. Any other is its step and time,
// and the offset, index, size and file of its payload.
enum { TFE_SCALAR_WIDTH = 3, TFE_PAYLOAD_WIDTH = 6 };

typedef struct {
  tfe_moment moment;
  double number;           // if it is a scalar
  uint32_t span, metadata; // both TFE_NO_ID for an event without values
} tfe_row;

// The payload of a row that is no scalar, or the text of a version record, and where it is.
typedef struct {
  size_t row;
  uint32_t file, index; // the second counts the values of its record
  uint64_t offset, size;
  tfe_buffer bytes;
} tfe_attachment;

typedef enum {
  TFE_PROBLEM_UNREADABLE,
  TFE_PROBLEM_DAMAGED,
  TFE_PROBLEM_OVERSIZED,
  TFE_PROBLEM_UNDECODABLE,
  // Only if the reader `inspects`:
  TFE_PROBLEM_CUT,
  TFE_PROBLEM_LABEL_ENCODING,
  TFE_PROBLEM_TEXT_ENCODING,
  TFE_PROBLEM_TWO_KINDS
} tfe_problem_kind;

typedef struct {
  tfe_problem_kind kind;
  uint32_t file, tag;
  uint64_t offset;
  int error;
} tfe_problem;

// Where to go on reading a file. All zero is its start.
typedef struct {
  uint64_t offset;
  uint32_t values_done; // of the record at `offset`
  bool lost;
  uint32_t seal;     // the checksum that ends at `offset`, by which the file is known again
  bool has_graph;    // before `offset`
  bool was_replaced; // by another file, which was then read from its start
} tfe_position;

typedef struct {
  tfe_read_mode mode;
  size_t most_rows;
  bool skips_payloads; // and leaves the bytes of their attachments empty
  double file_id;      // for the points of payloads, which outlast the reading
  bool inspects;       // for what is readable, but troubles TensorBoard
  uint32_t file;       // any number that the caller wants to find in attachments and problems
  // Called every few megabytes, or NULL. It says whether to go on. Like the catalog's filter, it
  // need not return: the reader owns all that it holds.
  bool (*pause)(void *context, uint64_t bytes_read);
  void *pause_context;

  tfe_catalog catalog;
  tfe_buffer rows, attachments, problems;
  tfe_buffer points;    // a tfe_buffer for each span, up to the last that has any
  tfe_spans spans;      // of all values, wanted or not
  bool has_large_steps; // beyond 32 bits
  tfe_scanner scanner;
  tfe_rhythm rhythm;
  uint64_t bytes_read, next_pause;
} tfe_reader;

void tfe_reader_init(tfe_reader *reader, tfe_read_mode mode);
void tfe_reader_free(tfe_reader *reader);

// Those of a span, or NULL.
static inline tfe_buffer *tfe_reader_points(const tfe_reader *reader, size_t span) {
  return span < TFE_COUNT(tfe_buffer, reader->points) ? TFE_ITEMS(tfe_buffer, reader->points) + span
                                                      : NULL;
}

// Reads up to `most_rows` in all, and moves the position. What is wrong with the file is no
// failure.
tfe_status tfe_reader_read_file(tfe_reader *reader, const char *path, tfe_position *position);

// The same for a scanner that the caller has set up.
tfe_status tfe_reader_read_records(tfe_reader *reader, tfe_position *position);

#endif
