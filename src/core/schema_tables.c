// The fields of TensorBoard's messages that the package writes or reads, under their own names.
#include "schema.h"

// clang-format off
#define FIELD(number, name, type)      {#name, number, TFE_TYPE_##type, TFE_SINGLE, NULL, NULL}
#define FIELDS(number, name, type)     {#name, number, TFE_TYPE_##type, TFE_REPEATED, NULL, NULL}
#define OR_FIELD(number, name, type)   {#name, number, TFE_TYPE_##type, TFE_ONE_OF, NULL, NULL}
#define CHILD(number, name, schema)    {#name, number, TFE_TYPE_MESSAGE, TFE_SINGLE, schema, NULL}
#define CHILDREN(number, name, schema) {#name, number, TFE_TYPE_MESSAGE, TFE_REPEATED, schema, NULL}
#define OR_CHILD(number, name, schema) {#name, number, TFE_TYPE_MESSAGE, TFE_ONE_OF, schema, NULL}
#define ENUM(number, name, labels)     {#name, number, TFE_TYPE_ENUM, TFE_SINGLE, NULL, labels}
#define SCHEMA(name, ...) static const tfe_member name[] = {__VA_ARGS__, {0}}
#define LABELS(name, ...) static const char *const name[] = {__VA_ARGS__, NULL}

// Payloads in the style that came before tensors

SCHEMA(image,
  FIELD(1, height, INTEGER),
  FIELD(2, width, INTEGER),
  FIELD(3, colorspace, INTEGER),
  FIELD(4, encoded_image_string, BYTES));
SCHEMA(audio,
  FIELD(1, sample_rate, FLOAT),
  FIELD(4, encoded_audio_string, BYTES),
  FIELD(5, content_type, STRING));
SCHEMA(value,
  OR_CHILD(4, image, image),
  OR_CHILD(6, audio, audio));

// A value that describes a run, for a copy to change

SCHEMA(plugin_data, FIELD(1, plugin_name, STRING), FIELD(2, content, BYTES));
SCHEMA(metadata, CHILD(1, plugin_data, plugin_data), FIELD(4, data_class, INTEGER));
SCHEMA(tagged_value,
  FIELD(1, tag, STRING),
  OR_FIELD(8, tensor, BYTES),
  CHILD(9, metadata, metadata));

// Events other than summaries

LABELS(session_statuses, "unspecified", "start", "stop", "checkpoint");
SCHEMA(session_log, ENUM(1, status, session_statuses));

SCHEMA(dim, FIELD(1, size, INTEGER));
SCHEMA(shape, CHILDREN(2, dim, dim), FIELD(3, unknown_rank, BOOL));
SCHEMA(attr_list, FIELDS(2, s, STRING), FIELDS(3, i, INTEGER), CHILDREN(7, shape, shape));
SCHEMA(attr_value,
  OR_CHILD(1, list, attr_list),
  OR_FIELD(2, s, STRING),
  OR_FIELD(3, i, INTEGER),
  OR_FIELD(4, f, FLOAT),
  OR_FIELD(5, b, BOOL),
  OR_CHILD(7, shape, shape));
SCHEMA(attr_entry, FIELD(1, key, STRING), CHILD(2, value, attr_value));
SCHEMA(node,
  FIELD(1, name, STRING),
  FIELD(2, op, STRING),
  FIELDS(3, input, STRING),
  CHILDREN(5, attr, attr_entry));
SCHEMA(versions, FIELD(1, producer, INTEGER));
SCHEMA(graph, CHILDREN(1, node, node), CHILD(4, versions, versions));

// Plugin contents. Field 1 of each is a version, which must stay 0.

SCHEMA(audio_data, FIELD(2, encoding, INTEGER));
SCHEMA(pr_curve_data, FIELD(2, num_thresholds, INTEGER));

LABELS(mesh_parts, "undefined", "vertex", "face", "color");
SCHEMA(mesh_data,
  FIELD(2, name, STRING),
  ENUM(3, content_type, mesh_parts),
  FIELD(5, json_config, STRING),
  FIELDS(6, shape, INTEGER),
  FIELD(7, components, INTEGER));

// Custom scalar charts

SCHEMA(multiline, FIELDS(1, tag, STRING));
SCHEMA(band, FIELD(1, value, STRING), FIELD(2, lower, STRING), FIELD(3, upper, STRING));
SCHEMA(margin, CHILDREN(1, series, band));
SCHEMA(chart,
  FIELD(1, title, STRING),
  OR_CHILD(2, multiline, multiline),
  OR_CHILD(3, margin, margin));
SCHEMA(category, FIELD(1, title, STRING), CHILDREN(2, chart, chart), FIELD(3, closed, BOOL));
SCHEMA(layout, CHILDREN(2, category, category));

// Hyperparameters. A google.protobuf.Value can hold others, so its table is declared first.

static const tfe_member any_value[7];
SCHEMA(any_entry, FIELD(1, key, STRING), CHILD(2, value, any_value));
SCHEMA(any_struct, CHILDREN(1, fields, any_entry));
SCHEMA(any_list, CHILDREN(1, values, any_value));
SCHEMA(any_value,
  OR_FIELD(1, null_value, INTEGER),
  OR_FIELD(2, number_value, DOUBLE),
  OR_FIELD(3, string_value, STRING),
  OR_FIELD(4, bool_value, BOOL),
  OR_CHILD(5, struct_value, any_struct),
  OR_CHILD(6, list_value, any_list));

LABELS(hparam_types, "unset", "string", "bool", "float64");
SCHEMA(interval, FIELD(1, min_value, DOUBLE), FIELD(2, max_value, DOUBLE));
SCHEMA(hparam_info,
  FIELD(1, name, STRING),
  FIELD(2, display_name, STRING),
  FIELD(3, description, STRING),
  ENUM(4, type, hparam_types),
  OR_CHILD(5, domain_discrete, any_list),
  OR_CHILD(6, domain_interval, interval));

LABELS(dataset_types, "unknown", "training", "validation");
SCHEMA(metric_name, FIELD(1, group, STRING), FIELD(2, tag, STRING));
SCHEMA(metric_info,
  CHILD(1, name, metric_name),
  FIELD(3, display_name, STRING),
  FIELD(4, description, STRING),
  ENUM(5, dataset_type, dataset_types));

SCHEMA(experiment,
  FIELD(1, description, STRING),
  FIELD(2, user, STRING),
  FIELD(3, time_created_secs, DOUBLE),
  CHILDREN(4, hparam_infos, hparam_info),
  CHILDREN(5, metric_infos, metric_info),
  FIELD(6, name, STRING));
SCHEMA(session_start,
  CHILDREN(1, hparams, any_entry),
  FIELD(2, model_uri, STRING),
  FIELD(3, monitor_url, STRING),
  FIELD(4, group_name, STRING),
  FIELD(5, start_time_secs, DOUBLE));

LABELS(trial_statuses, "unknown", "success", "failure", "running");
SCHEMA(session_end, ENUM(1, status, trial_statuses), FIELD(2, end_time_secs, DOUBLE));
SCHEMA(hparams_data,
  OR_CHILD(2, experiment, experiment),
  OR_CHILD(3, session_start_info, session_start),
  OR_CHILD(4, session_end_info, session_end));

SCHEMA(by_name,
  CHILD(0, Value, value),
  CHILD(0, TaggedValue, tagged_value),
  CHILD(0, SessionLog, session_log),
  CHILD(0, GraphDef, graph),
  CHILD(0, AudioPluginData, audio_data),
  CHILD(0, PrCurvePluginData, pr_curve_data),
  CHILD(0, MeshPluginData, mesh_data),
  CHILD(0, Layout, layout),
  CHILD(0, HParamsPluginData, hparams_data));
// clang-format on

const tfe_member *tfe_schema_named(const char *name) {
  for (const tfe_member *entry = by_name; entry->name != NULL; entry++) {
    if (strcmp(entry->name, name) == 0) {
      return entry->schema;
    }
  }
  return NULL;
}
