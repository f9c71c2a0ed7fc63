// The caches of decisions. Rollout's draws are keyed by the seed and the state, so a decision is a
// pure function of the state and the base's choice, and a cache never changes it.
#include "planners/rollout/rollout.h"

#include <string.h>
#include <xxhash.h>

static bool work_out_answer(Search *search, SortieDecision *decision, uint64_t hash) {
    const Rollout *rollout = search->rollout;
    const SortieModel *model = rollout->setup->model;
    SortieClock *clock = search->state;
    // An endless model's keys leave the tick out, so a decision must not depend on it.
    clock->tick = model->endless ? 0 : clock->tick;
    search->choices = decision->choices;
    search->error = decision->error;
    search->stream =
        sortie_stream_branch(sortie_stream(rollout->setup->seed, SORTIE_STREAM_PLANNER, 0), hash);
    search->futures = 0;
    search->count = 1;
    Candidate *own = search->candidates;
    memcpy(own->orders, decision->orders, rollout->orders_size);
    memcpy(own->memory, decision->memory, rollout->memory_size);
    own->until = clock->tick + decision->until - decision->chance.tick;
    own->variant = -1;
    own->valued = false;
    int32_t chosen = 0;
    if (!sortie_rollout_choose(search, &chosen)) {
        return false;
    }
    if (decision->why) {
        sortie_rollout_explain(search, chosen, decision->why);
    }
    const Candidate *best = &search->candidates[chosen];
    *search->answer = (Answer){search->futures, best->until - clock->tick, chosen > 0};
    char *rest = (char *)(search->answer + 1);
    memcpy(rest, best->orders, rollout->orders_size);
    memcpy(rest + rollout->orders_size, best->memory, rollout->memory_size);
    return true;
}

static XXH128_hash_t hash_question(Search *search, const SortieDecision *decision) {
    const Rollout *rollout = search->rollout;
    char *orders = search->question + rollout->keyer.size;
    void *state = memcpy(search->state, decision->state, rollout->setup->model->state_size);
    sortie_rollout_forget_history(rollout, state);
    sortie_keyer_write(&rollout->keyer, state, search->question);
    memcpy(orders, decision->orders, rollout->orders_size);
    memcpy(orders + rollout->orders_size, decision->memory, rollout->memory_size);
    return XXH3_128bits_withSeed(search->question,
                                 rollout->keyer.size + rollout->orders_size + rollout->memory_size,
                                 sortie_mix((uint64_t)(decision->until - decision->chance.tick)));
}

// A table that is full starts again.
static void keep(SortieStates *answers, XXH128_hash_t hash, const Answer *answer, size_t size) {
    void *kept = sortie_states_add(answers, &hash, NULL);
    if (kept) {
        memcpy(kept, answer, size);
    } else {
        sortie_states_clear(answers);
    }
}

const Answer *sortie_rollout_answer(Search *search, SortieDecision *decision) {
    Rollout *rollout = search->rollout;
    size_t size = sortie_rollout_answer_size(rollout);
    XXH128_hash_t hash = hash_question(search, decision);
    if (decision->why || !isnan(rollout->settings.seconds)) {
        return work_out_answer(search, decision, hash.low64) ? search->answer : NULL;
    }
    const Answer *known = sortie_states_find(&search->answers, &hash);
    if (known) {
        return known;
    }
    pthread_mutex_lock(&rollout->lock);
    known = sortie_states_find(&rollout->answers, &hash);
    known = known ? memcpy(search->answer, known, size) : NULL;
    pthread_mutex_unlock(&rollout->lock);
    if (!known) {
        if (!work_out_answer(search, decision, hash.low64)) {
            return NULL;
        }
        pthread_mutex_lock(&rollout->lock);
        keep(&rollout->answers, hash, search->answer, size);
        pthread_mutex_unlock(&rollout->lock);
    }
    keep(&search->answers, hash, search->answer, size);
    return search->answer;
}
