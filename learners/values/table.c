// Action values for the joint orders of each visited state. Q-learning updates after each step, and
// SARSA goes back over the episode with its lambda-returns.
#include "learners/values/values.h"

#define USUAL_BONUS 0.6

// An entry holds each order's value, doubt and tries, and then the tries of all.
enum { ARRAYS = 3 };

static double *tries_of(const SortieEntry *entry) {
    return sortie_entry_doubts(entry) + entry->count;
}

static double *visits_of(const SortieEntry *entry) {
    return tries_of(entry) + entry->count;
}

// Round a loop, a value that is too high holds itself up, and a bonus cannot draw Q-learning out.
// So where states recur it explores blindly.
static bool create(SortieLearner *learner, SortieError *error) {
    SortieValueSettings *settings = learner->settings;
    if (settings->on_policy) {
        sortie_curiosity_settle(&settings->curiosity, 0.1, USUAL_BONUS);
    } else if (learner->setup.model->endless) {
        sortie_curiosity_settle(&settings->curiosity, 0.2, 0);
    } else {
        sortie_curiosity_settle(&settings->curiosity, 0, USUAL_BONUS);
    }
    SortieTrail *trail = learner->workspace = sortie_arena_alloc(&learner->arena, 1, sizeof *trail);
    if (!trail) {
        return sortie_out_of_memory(error);
    }
    *trail = (SortieTrail){.per_order = ARRAYS, .extra = 1, .gamma = settings->gamma};
    return true;
}

static bool act(SortieLearner *learner, SortieDecision *decision) {
    const SortieValueSettings *settings = learner->settings;
    SortieTrail *trail = learner->workspace;
    SortieEntry *entry = sortie_trail_here(trail, learner, decision);
    if (!entry) {
        return false;
    }
    SortieCuriosity curiosity = settings->curiosity;
    curiosity.bonus *= trail->largest_reward * sqrt(log(1 + *visits_of(entry)));
    sortie_explore(learner, entry, curiosity, decision);
    return true;
}

static double best_value(const SortieEntry *entry) {
    return entry && entry->best >= 0 ? sortie_entry_values(entry)[entry->best] : 0;
}

// The step falls as c/tries, which forgets the early targets. Those are wrong for longer where they
// come round loops, or from exploring, so c is larger there.
static double update(const SortieLearner *learner, const SortieTrailStep *step, double target) {
    const SortieValueSettings *settings = learner->settings;
    double *value = &sortie_entry_values(step->entry)[step->joint];
    double tries = ++tries_of(step->entry)[step->joint];
    ++*visits_of(step->entry);
    sortie_entry_doubts(step->entry)[step->joint] = 1 / sqrt(tries);
    double haste = settings->on_policy || learner->setup.model->endless ? 10 : 3;
    double alpha = isnan(settings->alpha) ? haste / (haste - 1 + tries) : settings->alpha;
    *value = tries == 1 ? target : *value + alpha * (target - *value);
    step->entry->best = sortie_entry_highest(step->entry);
    return *value;
}

static bool learn(SortieLearner *learner, const SortieExperience *experience, SortieError *error) {
    const SortieValueSettings *settings = learner->settings;
    SortieTrail *trail = learner->workspace;
    const SortieTrailStep *newest = sortie_trail_add(trail, learner, experience, error);
    if (!newest || (settings->on_policy && !sortie_trail_due(trail))) {
        return newest != NULL;
    }
    for (double ahead = best_value(newest->next); trail->length > 0;) {
        const SortieTrailStep *step = &trail->steps[--trail->length];
        double target = step->reward + step->discount * ahead;
        double value = update(learner, step, target);
        ahead = value + settings->lambda * (target - value);
    }
    return true;
}

const SortieLearnerForm sortie_values_table = {.create = create, .act = act, .learn = learn};
