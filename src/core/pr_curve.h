// Precision and recall at evenly spaced thresholds, in one pass over the cases.
#ifndef TFE_PR_CURVE_H
#define TFE_PR_CURVE_H

#include <stddef.h>

enum { TFE_PR_ROWS = 6 }; // TP, FP, TN, FN, precision, recall

typedef enum { TFE_CASE_OK, TFE_BAD_LABEL, TFE_BAD_SCORE, TFE_BAD_WEIGHT } tfe_case_fault;

typedef struct {
  size_t thresholds;
  double negative; // the label of a negative case; that of a positive one is 1 more
  double *table;   // column-major, TFE_PR_ROWS x thresholds; all zero to begin with
  size_t cases;    // added so far
} tfe_pr_curve;

// Stops before the first case with a fault. `weights` may be NULL.
tfe_case_fault tfe_pr_curve_add(tfe_pr_curve *curve, const double *labels, const double *scores,
                                const double *weights, size_t count);

// Completes the table.
void tfe_pr_curve_finish(tfe_pr_curve *curve);

#endif
