#include "learners/explore.h"

void sortie_curiosity_settle(SortieCuriosity *curiosity, double epsilon, double bonus) {
    if (isnan(curiosity->bonus)) {
        curiosity->bonus = isnan(curiosity->epsilon) ? bonus : 0;
    }
    if (isnan(curiosity->epsilon)) {
        curiosity->epsilon = epsilon;
    }
}

// Chance breaks ties.
static int32_t pick(SortieLearner *learner, const SortieEntry *entry, SortieCuriosity curiosity) {
    const double *values = sortie_entry_values(entry);
    const double *doubts = sortie_entry_doubts(entry);
    const double *worth = learner->advice ? learner->advice->worth : NULL;
    bool blind = sortie_random_unit(&learner->random) < curiosity.epsilon;
    int32_t picked = 0;
    double highest = -INFINITY;
    for (int32_t joint = 0, equals = 0; joint < entry->count; joint++) {
        double hope = values[joint] == SORTIE_UNTRIED ? INFINITY
                      : blind                         ? 0
                              : values[joint] + curiosity.bonus * doubts[joint];
        if (hope < highest || (worth && worth[joint] == -INFINITY)) {
            continue;
        }
        equals = hope > highest ? 1 : equals + 1;
        highest = hope;
        picked = equals == 1 || sortie_random_below(&learner->random, equals) == 0 ? joint : picked;
    }
    return picked;
}

int32_t sortie_explore(SortieLearner *learner, SortieEntry *entry, SortieCuriosity curiosity,
                       SortieDecision *decision) {
    int32_t agents = learner->setup.model->agents;
    bool is_new = entry->best < 0;
    if (is_new) {
        sortie_entry_mark_untried(entry);
    }
    int32_t joint = is_new && learner->advice
                        ? sortie_joint_pack(agents, decision->choices, learner->advice->planned)
                        : pick(learner, entry, curiosity);
    sortie_joint_unpack(agents, decision->choices, joint, decision->orders);
    return joint;
}
