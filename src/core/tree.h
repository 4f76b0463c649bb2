// Directories by their real paths, in a tree, so that what lies below one can be found without
// looking at all the others. Each can hold one thing.
#ifndef TFE_TREE_H
#define TFE_TREE_H

#include "map.h"
#include "path.h"

// The links are ids plus 1, or 0 for none.
typedef struct {
  void *thing;
  tfe_naming naming;
  uint32_t parent, first_child, previous, next;
  bool is_linked;
} tfe_node;

// Start with `(tfe_tree){.value_size = sizeof(tfe_node)}`, and free it as a map.
typedef tfe_map tfe_tree;

// Valid until the next tfe_tree_add().
static inline tfe_node *tfe_tree_node(const tfe_tree *tree, uint32_t id) {
  return tfe_map_value(tree, id);
}

// The directory's id, once it and all above it are linked in. TFE_NO_ID if there is no memory.
uint32_t tfe_tree_add(tfe_tree *tree, tfe_slice path);

// Calls `visit` for the thing of each node in and below a directory, which is "" for all. That
// returns what the node is to hold from then on. Nodes that lead to nothing are unlinked.
void tfe_tree_visit(tfe_tree *tree, tfe_slice path, void *(*visit)(void *thing, void *context),
                    void *context);

#endif
