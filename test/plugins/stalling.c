// A learner plug-in that only waits. With $STALL set, its run 0 never ends.
#include "engine/plugin.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static bool act(SortieLearner *learner, SortieDecision *decision) {
    uint64_t of_first_run = sortie_stream(learner->setup.seed, SORTIE_STREAM_LEARNER, 0);
    while (learner->random.position == of_first_run && getenv("STALL")) {
        pause();
    }
    memset(decision->orders, 0, (size_t)learner->setup.model->agents * sizeof *decision->orders);
    return true;
}

static bool learn(SortieLearner *learner, const SortieExperience *step, SortieError *error) {
    (void)learner, (void)step, (void)error;
    return true;
}

SORTIE_PLUGIN(learner) = {.part = {.name = "stalling"}, .act = act, .learn = learn};
