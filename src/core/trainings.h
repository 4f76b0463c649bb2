// The rule that tells trainings apart.
#ifndef TFE_TRAININGS_H
#define TFE_TRAININGS_H

// Two rising steps come about by chance wherever results arrive out of order.
enum { TFE_STEPS_IN_CLIMB = 3 };

#endif
