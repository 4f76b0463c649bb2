// Statistics over several series at each step.
#ifndef TFE_STATISTICS_H
#define TFE_STATISTICS_H

#include <stdbool.h>
#include <stddef.h>

// A *cell* is one step of one group of series. A group's cells follow each other, by step.
typedef struct {
  size_t count;
  const double *steps;
  const int *group_ends; // for each cell, the last of its group
  double *mean, *sd, *min, *max;
  int *n;
} tfe_cells;

// The points of each series follow each other, one to a step. Cells are counted from 1.
typedef struct {
  size_t count;
  const int *series, *cells;
  const double *values;
  bool interpolates;  // at the cells between two points
  const int *carries; // for each point that ends a series: whether it goes on to the group's end
} tfe_members;

// Fills in the statistics. One NaN makes all of a cell's NaN, and `sd` is NaN for a single value.
void tfe_summarise(tfe_members members, tfe_cells cells);

#endif
