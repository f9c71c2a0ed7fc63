#include "learners/trail.h"

void sortie_entry_mark_untried(SortieEntry *entry) {
    for (int32_t joint = 0; joint < entry->count; joint++) {
        sortie_entry_values(entry)[joint] = SORTIE_UNTRIED;
    }
}

// The allowed joint order with the highest value and bonus, or with `blind` any. Untried orders
// come before all others, and chance breaks ties.
static int32_t pick(SortieLearner *learner, const SortieEntry *entry, double bonus, bool blind) {
    const double *values = sortie_entry_values(entry);
    const double *tries = sortie_entry_tries(entry);
    const double *worth = learner->advice ? learner->advice->worth : NULL;
    int32_t picked = 0;
    double highest = -INFINITY;
    for (int32_t joint = 0, equals = 0; joint < entry->count; joint++) {
        double hope = values[joint] == SORTIE_UNTRIED ? INFINITY
                      : blind                         ? 0
                                                      : values[joint] + bonus / sqrt(tries[joint]);
        if (hope < highest || (worth && worth[joint] == -INFINITY)) {
            continue;
        }
        equals = hope > highest ? 1 : equals + 1;
        highest = hope;
        picked = equals == 1 || sortie_random_below(&learner->random, equals) == 0 ? joint : picked;
    }
    return picked;
}

void sortie_curiosity_settle(SortieCuriosity *curiosity, double epsilon, double bonus) {
    if (isnan(curiosity->bonus)) {
        curiosity->bonus = isnan(curiosity->epsilon) ? bonus : 0;
    }
    if (isnan(curiosity->epsilon)) {
        curiosity->epsilon = epsilon;
    }
}

bool sortie_explore(SortieTrail *trail, SortieLearner *learner, const SortieCuriosity *curiosity,
                    SortieDecision *decision) {
    SortieEntry *entry = sortie_trail_here(trail, learner, decision);
    if (!entry) {
        return false;
    }
    double visits = 0;
    for (int32_t joint = 0; joint < entry->count; joint++) {
        visits += sortie_entry_tries(entry)[joint];
    }
    if (visits == 0) {
        sortie_entry_mark_untried(entry);
    }
    int32_t agents = learner->setup.model->agents;
    int32_t joint = 0;
    if (visits == 0 && learner->advice) {
        joint = sortie_joint_pack(agents, decision->choices, learner->advice->planned);
    } else {
        double bonus = curiosity->bonus * trail->largest_reward * sqrt(log(1 + visits));
        joint =
            pick(learner, entry, bonus, sortie_random_unit(&learner->random) < curiosity->epsilon);
    }
    sortie_joint_unpack(agents, decision->choices, joint, decision->orders);
    return true;
}
