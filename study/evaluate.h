// A planner's exact expected return.
#ifndef SORTIE_STUDY_EVALUATE_H
#define SORTIE_STUDY_EVALUATE_H

#include "engine/interval.h"

// The mean over the planner's replicates, each of which is exact. It has an interval only if they
// differ. Adds the states that were walked to `states`.
bool sortie_evaluate(const SortieModel *world, const SortiePlanner *planner, SortieInterval *value,
                     int64_t *states, SortieError *error);

#endif
