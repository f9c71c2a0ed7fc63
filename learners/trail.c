#include "learners/trail.h"

void sortie_entry_mark_untried(SortieEntry *entry) {
    for (int32_t joint = 0; joint < entry->count; joint++) {
        sortie_entry_values(entry)[joint] = SORTIE_UNTRIED;
    }
}

// A uniform pick among the joint orders that are allowed, and untried if `fresh`; or -1.
static int32_t pick(SortieLearner *learner, const SortieEntry *entry, bool fresh) {
    const double *values = sortie_entry_values(entry);
    const double *worth = learner->advice ? learner->advice->worth : NULL;
    int32_t picked = -1;
    for (int32_t joint = 0, seen = 0; joint < entry->count; joint++) {
        if ((!fresh || values[joint] == SORTIE_UNTRIED) && !(worth && worth[joint] == -INFINITY) &&
            sortie_random_below(&learner->random, ++seen) == 0) {
            picked = joint;
        }
    }
    return picked;
}

void sortie_explore(SortieLearner *learner, const SortieEntry *entry, double epsilon,
                    SortieDecision *decision) {
    int32_t agents = learner->setup.model->agents;
    int32_t joint = -1;
    if (learner->advice && entry->best < 0) {
        joint = sortie_joint_pack(agents, decision->choices, learner->advice->planned);
    }
    if (joint < 0) {
        joint = pick(learner, entry, true);
    }
    if (joint < 0 && sortie_random_unit(&learner->random) < epsilon) {
        joint = pick(learner, entry, false);
    }
    sortie_joint_unpack(agents, decision->choices, joint < 0 ? entry->best : joint,
                        decision->orders);
}
