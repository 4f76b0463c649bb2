#include "statistics.h"

#include <math.h>

typedef void (*visitor)(tfe_cells cells, size_t cell, double value);

static void add_value(tfe_cells cells, size_t cell, double value) {
  bool replaces = cells.n[cell]++ == 0 || isnan(value);
  cells.mean[cell] += value;
  cells.min[cell] = replaces || value < cells.min[cell] ? value : cells.min[cell];
  cells.max[cell] = replaces || value > cells.max[cell] ? value : cells.max[cell];
}

static void add_deviation(tfe_cells cells, size_t cell, double value) {
  cells.sd[cell] += (value - cells.mean[cell]) * (value - cells.mean[cell]);
}

static void visit_values(tfe_members members, tfe_cells cells, visitor visit) {
  for (size_t i = 0; i < members.count; i++) {
    size_t cell = (size_t)members.cells[i] - 1;
    double value = members.values[i];
    visit(cells, cell, value);
    bool is_last = i + 1 == members.count || members.series[i + 1] != members.series[i];
    if (is_last && members.carries[i]) {
      for (size_t later = cell + 1; later < (size_t)cells.group_ends[cell]; later++) {
        visit(cells, later, value);
      }
    } else if (!is_last && members.interpolates) {
      size_t next = (size_t)members.cells[i + 1] - 1;
      for (size_t between = cell + 1; between < next; between++) {
        double share =
            (cells.steps[between] - cells.steps[cell]) / (cells.steps[next] - cells.steps[cell]);
        visit(cells, between, value + share * (members.values[i + 1] - value));
      }
    }
  }
}

// In two passes, which keeps the digits of a small spread round a large mean.
void tfe_summarise(tfe_members members, tfe_cells cells) {
  for (size_t cell = 0; cell < cells.count; cell++) {
    cells.mean[cell] = cells.sd[cell] = cells.min[cell] = cells.max[cell] = 0;
    cells.n[cell] = 0;
  }
  visit_values(members, cells, add_value);
  for (size_t cell = 0; cell < cells.count; cell++) {
    cells.mean[cell] /= cells.n[cell];
  }
  visit_values(members, cells, add_deviation);
  for (size_t cell = 0; cell < cells.count; cell++) {
    cells.sd[cell] = sqrt(cells.sd[cell] / (cells.n[cell] - 1));
  }
}
