// The course of a curve, for its diagnosis: what is left of it without its noise.
//
// Its finite values are cut into at most 50 stretches. The course is the median of each, smoothed
// once more by the median of it and its two neighbours.
#ifndef TFE_COURSE_H
#define TFE_COURSE_H

#include "series.h"

enum { TFE_MOST_STRETCHES = 50 };

// R has these in the same order, as `course_names`.
typedef enum {
  TFE_COURSE_COUNT,    // of finite values
  TFE_COURSE_SIZE,     // its stretches
  TFE_COURSE_STEP_SUM, // this and the next are of the finite values
  TFE_COURSE_OPENING,  // the mean of the first three, or of the first fifth if that is fewer
  TFE_COURSE_START,
  TFE_COURSE_END,       // the level of its last fifth
  TFE_COURSE_NOISE,     // the standard deviation about it
  TFE_COURSE_LOW,       // its lowest level
  TFE_COURSE_LOW_AT,    // how far along that is, from 0 to 1
  TFE_COURSE_LOW_UNTIL, // the last step at which it is at most half as high again
  TFE_COURSE_LATER_LOW, // its lowest level after the first stretch
  TFE_COURSE_FIELDS
} tfe_course_field;

// `scratch` has room for a double for each point. A curve of fewer than three finite values gets
// only their count.
void tfe_find_course(tfe_series curve, double *scratch, double levels[TFE_MOST_STRETCHES],
                     double fields[TFE_COURSE_FIELDS]);

#endif
