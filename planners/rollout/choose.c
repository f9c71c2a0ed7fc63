// One decision: exact values where the futures are few, and sampled ones where they are not.
#include "planners/rollout/rollout.h"

enum {
    MOST_LISTED_BITS = 48, // with more chance than this in one future, listing is not even tried
    // How many changes are tried where the joint orders are too many.
    LISTED_CANDIDATES = 64,
    SAMPLED_CANDIDATES = 32,
};

// Of equal values the earliest wins, and the base's choice is the first.
static int32_t best_listed(const Scout *scout) {
    int32_t best = 0;
    for (int32_t i = 1; i < scout->count; i++) {
        double held = scout->candidates[best].value;
        best = scout->candidates[i].value > held + 1e-9 * fabs(held) + 1e-12 ? i : best;
    }
    return best;
}

// Looks one decision further each time, for as long as that fits.
static bool try_listing(Scout *scout, int32_t *chosen, bool *listed) {
    const Rollout *rollout = scout->rollout;
    bool all = sortie_rollout_tries_all(scout, rollout->capacity);
    bool fits = true;
    if (!sortie_rollout_propose(scout, all || rollout->capacity < LISTED_CANDIDATES
                                           ? rollout->capacity
                                           : LISTED_CANDIDATES)) {
        return false;
    }
    for (int32_t lookahead = 1; fits && lookahead <= (all ? rollout->settings.lookahead : 1);
         lookahead++) {
        if (!sortie_rollout_list(scout, lookahead, &fits)) {
            return false;
        }
        *listed |= fits;
    }
    *chosen = *listed ? best_listed(scout) : 0;
    return true;
}

bool sortie_rollout_choose(Scout *scout, int32_t *chosen) {
    const Rollout *rollout = scout->rollout;
    Probe probe;
    bool listed = false;
    if (!sortie_rollout_probe(scout, &probe) ||
        (scout->lister && probe.bits <= MOST_LISTED_BITS && !try_listing(scout, chosen, &listed))) {
        return false;
    }
    if (listed) {
        return true;
    }
    int32_t most = sortie_rollout_affordable(scout, &probe);
    // With no budget to stop it, a large team would try far too many changes.
    if (!sortie_rollout_tries_all(scout, most) && rollout->settings.budget == INT64_MAX &&
        most > SAMPLED_CANDIDATES) {
        most = SAMPLED_CANDIDATES;
    }
    return sortie_rollout_propose(scout, most) &&
           (scout->count == 1 || sortie_rollout_race(scout, chosen));
}
