// The caches of decisions. An exact decision is a pure function of the state and the base's choice,
// and a sampled one of the seed and the replicate as well, so a cache never changes either.
#include "planners/rollout/rollout.h"

#include <string.h>
#include <xxhash.h>

static bool work_out_answer(Search *search, SortieDecision *decision, bool exactly) {
    const Rollout *rollout = search->rollout;
    const SortieModel *model = rollout->setup->model;
    SortieClock *clock = search->state;
    // An endless model's keys leave the tick out, so a decision must not depend on it.
    clock->tick = model->endless ? 0 : clock->tick;
    search->choices = decision->choices;
    search->error = decision->error;
    search->futures = 0;
    search->count = 1;
    Candidate *own = search->candidates;
    memcpy(own->orders, decision->orders, rollout->orders_size);
    memcpy(own->memory, decision->memory, rollout->memory_size);
    own->until = clock->tick + decision->until - decision->chance.tick;
    own->variant = -1;
    own->valued = false;
    int32_t chosen = 0;
    if (!(exactly ? sortie_rollout_choose_exactly : sortie_rollout_choose_by_sampling)(search,
                                                                                       &chosen)) {
        return false;
    }
    if (chosen < 0) {
        *search->answer = (Answer){0};
        return true;
    }
    if (decision->why) {
        sortie_rollout_explain(search, chosen, decision->why);
    }
    const Candidate *best = &search->candidates[chosen];
    *search->answer = (Answer){search->futures, best->until - clock->tick, chosen > 0,
                               !exactly && search->over_budget};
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

static const Answer *look_up(Search *search, SortieDecision *decision, XXH128_hash_t hash,
                             bool exactly) {
    Rollout *rollout = search->rollout;
    size_t size = sortie_rollout_answer_size(rollout);
    if (decision->why || !isnan(rollout->settings.seconds)) {
        return work_out_answer(search, decision, exactly) ? search->answer : NULL;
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
        if (!work_out_answer(search, decision, exactly)) {
            return NULL;
        }
        pthread_mutex_lock(&rollout->lock);
        keep(&rollout->answers, hash, search->answer, size);
        pthread_mutex_unlock(&rollout->lock);
    }
    keep(&search->answers, hash, search->answer, size);
    return search->answer;
}

const Answer *sortie_rollout_answer(Search *search, SortieDecision *decision) {
    const Rollout *rollout = search->rollout;
    XXH128_hash_t hash = hash_question(search, decision);
    search->replicate = sortie_replicate(rollout->planner, decision);
    if (search->enumerator) {
        // Replicates share what is exact, unless their bases differ.
        XXH128_hash_t key = {
            hash.low64, hash.high64 + (uint64_t)(search->replicate % rollout->base->replicates)};
        search->stream = hash.low64;
        const Answer *answer = look_up(search, decision, key, true);
        if (!answer || answer->wait > 0) {
            return answer;
        }
    }
    search->stream = sortie_stream_branch(
        sortie_replicate_stream(rollout->planner, search->replicate), hash.low64);
    return look_up(search, decision, (XXH128_hash_t){search->stream, hash.high64}, false);
}
