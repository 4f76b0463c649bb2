# The graphs in a logdir, as TensorBoard's own classes decode them: for each, a list of nodes that
# is named by them.
stored_graphs <- function(logdir) {
  script <- "
import json, sys
from google.protobuf.json_format import MessageToDict
from tensorboard.backend.event_processing.event_file_loader import LegacyEventFileLoader
from tensorboard.compat.proto.graph_pb2 import GraphDef
for path in sys.argv[1:]:
    for event in LegacyEventFileLoader(path).Load():
        if event.HasField('graph_def'):
            print(json.dumps(MessageToDict(GraphDef.FromString(event.graph_def))['node']))
"
  python <- tensorboard_python()
  testthat::skip_if_not_installed("processx")
  output <- processx::run(python, c("-c", script, event_files(logdir)), timeout = 300)$stdout
  lapply(parse_json_lines(strsplit(output, "\n")[[1]]), by_node_name)
}

by_node_name <- function(nodes) stats::setNames(nodes, vapply(nodes, `[[`, "", "name"))

node_inputs <- function(nodes) lapply(by_node_name(nodes), function(node) as.character(node$input))

node_attribute <- function(node, key) Find(function(entry) entry$key == key, node$attr)$value

node_shapes <- function(node) {
  shapes <- node_attribute(node, "_output_shapes")$list$shape
  lapply(shapes, function(shape) as.double(unlist(shape$dim)))
}
