// Finds options that would have no effect beside a learner's other options.
#ifndef SORTIE_LEARNERS_UNHEEDED_H
#define SORTIE_LEARNERS_UNHEEDED_H

#include "engine/learner.h"

// False, with a message for each, if the learner was given any. This is asked before training, and
// not as the learner is made, so that a saved policy flies whatever its spec holds.
bool sortie_learner_heeds_options(const SortieLearner *learner, SortieError *error);

#endif
