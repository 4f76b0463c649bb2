// Until the end, a column's TP and FP hold only the cases for which it is the highest threshold
// met.
#include "pr_curve.h"

#include <float.h>

enum { TP, FP, TN, FN, PRECISION, RECALL };

// For scores that rounding took out of 0..1. Less than a step, even with TFE_MAX_BUCKETS
// thresholds.
static const double slack = 1e-6;

tfe_case_fault tfe_pr_curve_add(tfe_pr_curve *curve, const double *labels, const double *scores,
                                const double *weights, size_t count) {
  double steps = (double)(curve->thresholds - 1), negative = curve->negative;
  for (size_t i = 0; i < count; i++, curve->cases++) {
    double weight = weights != NULL ? weights[i] : 1;
    int is_negative = labels[i] == negative, is_positive = labels[i] == negative + 1;
    if (is_negative + is_positive == 0) {
      return TFE_BAD_LABEL;
    }
    if (!(scores[i] >= -slack && scores[i] <= 1 + slack)) {
      return TFE_BAD_SCORE;
    }
    if (!(weight >= 0 && weight <= DBL_MAX)) {
      return TFE_BAD_WEIGHT;
    }
    curve->table[TFE_PR_ROWS * (int)(scores[i] * steps) + (is_negative ? FP : TP)] += weight;
  }
  return TFE_CASE_OK;
}

static double share(double part, double rest) { return part > 0 ? part / (part + rest) : 0; }

// Summing from both ends, and never subtracting, keeps rounding from making a count negative.
void tfe_pr_curve_finish(tfe_pr_curve *curve) {
  for (size_t i = 1; i < curve->thresholds; i++) {
    double *column = curve->table + TFE_PR_ROWS * i, *lower = column - TFE_PR_ROWS;
    column[TN] = lower[TN] + lower[FP];
    column[FN] = lower[FN] + lower[TP];
  }
  double true_positives = 0, false_positives = 0;
  for (size_t i = curve->thresholds; i-- > 0;) {
    double *column = curve->table + TFE_PR_ROWS * i;
    column[TP] = true_positives += column[TP];
    column[FP] = false_positives += column[FP];
    column[PRECISION] = share(column[TP], column[FP]);
    column[RECALL] = share(column[TP], column[FN]);
  }
}
