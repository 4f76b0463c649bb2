#include "tree.h"

// The root is "", and so are "/" and the parent of "C:".
static tfe_slice without_slashes(tfe_slice path) {
  while (path.size > 0 && path.data[path.size - 1] == '/') {
    path.size--;
  }
  return path;
}

static tfe_slice parent_of(tfe_slice path) {
  while (path.size > 0 && path.data[path.size - 1] != '/') {
    path.size--;
  }
  return without_slashes(path);
}

uint32_t tfe_tree_add(tfe_tree *tree, tfe_slice path) {
  path = without_slashes(path);
  uint32_t id = tfe_map_intern(tree, path, NULL);
  if (id == TFE_NO_ID || path.size == 0 || tfe_tree_node(tree, id)->is_linked) {
    return id;
  }
  uint32_t parent_id = tfe_tree_add(tree, parent_of(path));
  if (parent_id == TFE_NO_ID) {
    return TFE_NO_ID;
  }
  tfe_node *node = tfe_tree_node(tree, id), *parent = tfe_tree_node(tree, parent_id);
  node->parent = parent_id + 1;
  node->previous = 0;
  node->next = parent->first_child;
  node->is_linked = true;
  if (node->next > 0) {
    tfe_tree_node(tree, node->next - 1)->previous = id + 1;
  }
  parent->first_child = id + 1;
  return id;
}

static void unlink_node(tfe_tree *tree, tfe_node *node) {
  if (node->previous > 0) {
    tfe_tree_node(tree, node->previous - 1)->next = node->next;
  } else {
    tfe_tree_node(tree, node->parent - 1)->first_child = node->next;
  }
  if (node->next > 0) {
    tfe_tree_node(tree, node->next - 1)->previous = node->previous;
  }
  node->is_linked = false;
}

static void visit_node(tfe_tree *tree, tfe_node *node, void *(*visit)(void *, void *),
                       void *context) {
  for (uint32_t link = node->first_child; link > 0;) {
    tfe_node *child = tfe_tree_node(tree, link - 1);
    link = child->next;
    visit_node(tree, child, visit, context);
  }
  node->thing = node->thing == NULL ? NULL : visit(node->thing, context);
  if (node->is_linked && node->thing == NULL && node->first_child == 0) {
    unlink_node(tree, node);
  }
}

void tfe_tree_visit(tfe_tree *tree, tfe_slice path, void *(*visit)(void *thing, void *context),
                    void *context) {
  uint32_t id = tfe_map_find(tree, without_slashes(path));
  if (id != TFE_NO_ID) {
    visit_node(tree, tfe_tree_node(tree, id), visit, context);
  }
}
