// Every function that R calls, with its number of arguments. init.c registers the same list.
#ifndef TFE_ENTRY_POINTS_H
#define TFE_ENTRY_POINTS_H

#include "ffi.h"

#define FOR_EACH_ENTRY_POINT(X)                                                                    \
  X(ffi_add_to_tally, 3)                                                                           \
  X(ffi_append_file, 3)                                                                            \
  X(ffi_as_doubles, 1)                                                                             \
  X(ffi_as_path, 1)                                                                                \
  X(ffi_as_pixels, 4)                                                                              \
  X(ffi_as_steps, 1)                                                                               \
  X(ffi_as_utf8, 1)                                                                                \
  X(ffi_begin_sitting, 3)                                                                          \
  X(ffi_bind_points, 2)                                                                            \
  X(ffi_bucket_quantiles, 5)                                                                       \
  X(ffi_bytes_as_text, 1)                                                                          \
  X(ffi_check_moment, 2)                                                                           \
  X(ffi_check_names, 1)                                                                            \
  X(ffi_close_writers, 2)                                                                          \
  X(ffi_copy_run, 3)                                                                               \
  X(ffi_count_repeats, 1)                                                                          \
  X(ffi_count_writes, 0)                                                                           \
  X(ffi_decode_buckets, 1)                                                                         \
  X(ffi_decode_message, 2)                                                                         \
  X(ffi_decode_png, 1)                                                                             \
  X(ffi_decode_tensor, 2)                                                                          \
  X(ffi_decode_wav, 1)                                                                             \
  X(ffi_describe_files, 1)                                                                         \
  X(ffi_describe_picture, 1)                                                                       \
  X(ffi_describe_series, 2)                                                                        \
  X(ffi_draw_boxes, 5)                                                                             \
  X(ffi_draw_curves, 2)                                                                            \
  X(ffi_encode_apng, 3)                                                                            \
  X(ffi_encode_message, 2)                                                                         \
  X(ffi_encode_png, 1)                                                                             \
  X(ffi_encode_tensor, 3)                                                                          \
  X(ffi_encode_tsv, 3)                                                                             \
  X(ffi_encode_wav, 4)                                                                             \
  X(ffi_fill_summary, 3)                                                                           \
  X(ffi_find_courses, 1)                                                                           \
  X(ffi_find_landmarks, 2)                                                                         \
  X(ffi_find_open, 1)                                                                              \
  X(ffi_find_trainings, 1)                                                                         \
  X(ffi_free_space, 1)                                                                             \
  X(ffi_has_dynamic_syntax, 1)                                                                     \
  X(ffi_has_splice_box, 1)                                                                         \
  X(ffi_histogram, 2)                                                                              \
  X(ffi_host_name, 0)                                                                              \
  X(ffi_is_plain_file, 1)                                                                          \
  X(ffi_is_safe_run, 1)                                                                            \
  X(ffi_is_wav, 1)                                                                                 \
  X(ffi_join_spans, 2)                                                                             \
  X(ffi_limits, 0)                                                                                 \
  X(ffi_list_files, 2)                                                                             \
  X(ffi_log_event, 4)                                                                              \
  X(ffi_log_messages, 5)                                                                           \
  X(ffi_log_scalars, 2)                                                                            \
  X(ffi_make_private, 1)                                                                           \
  X(ffi_measure_png, 1)                                                                            \
  X(ffi_memory_use, 0)                                                                             \
  X(ffi_note_written, 1)                                                                           \
  X(ffi_only_picture, 1)                                                                           \
  X(ffi_parse_event_names, 1)                                                                      \
  X(ffi_plain_numbers, 2)                                                                          \
  X(ffi_pr_curve, 4)                                                                               \
  X(ffi_process_has_ended, 1)                                                                      \
  X(ffi_random_bytes, 1)                                                                           \
  X(ffi_read_buckets, 3)                                                                           \
  X(ffi_read_files, 2)                                                                             \
  X(ffi_read_payloads, 3)                                                                          \
  X(ffi_real_path, 1)                                                                              \
  X(ffi_remove_directory, 1)                                                                       \
  X(ffi_row_ids, 2)                                                                                \
  X(ffi_select_cpu, 1)                                                                             \
  X(ffi_set_timer, 1)                                                                              \
  X(ffi_shut_down, 0)                                                                              \
  X(ffi_smooth, 3)                                                                                 \
  X(ffi_summarise_series, 5)                                                                       \
  X(ffi_system_reasons, 0)                                                                         \
  X(ffi_thin, 3)                                                                                   \
  X(ffi_tile_pixels, 3)                                                                            \
  X(ffi_training_ids, 1)                                                                           \
  X(ffi_twister_seed, 1)                                                                           \
  X(ffi_writer_states, 1)

#define ARGUMENTS_0 void
#define ARGUMENTS_1 SEXP
#define ARGUMENTS_2 ARGUMENTS_1, SEXP
#define ARGUMENTS_3 ARGUMENTS_2, SEXP
#define ARGUMENTS_4 ARGUMENTS_3, SEXP
#define ARGUMENTS_5 ARGUMENTS_4, SEXP
#define ARGUMENTS_6 ARGUMENTS_5, SEXP
#define DECLARE(name, count) SEXP name(ARGUMENTS_##count);
FOR_EACH_ENTRY_POINT(DECLARE)

#endif
