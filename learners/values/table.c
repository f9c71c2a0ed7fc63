// Action values for the joint orders of each visited state. Q-learning updates after each step, and
// SARSA goes back over the episode with its lambda-returns.
#include "learners/values/values.h"

// An entry holds the values, then how often each order was tried, and then the state's visits.
static double *tries_of(const SortieEntry *entry) {
    return sortie_entry_values(entry) + entry->count;
}

static double *visits_of(const SortieEntry *entry) {
    return tries_of(entry) + entry->count;
}

static bool create(SortieLearner *learner, SortieError *error) {
    const SortieValueSettings *settings = learner->settings;
    SortieTrail *trail = learner->workspace = sortie_arena_alloc(&learner->arena, 1, sizeof *trail);
    if (!trail) {
        return sortie_out_of_memory(error);
    }
    *trail = (SortieTrail){.per_order = 2, .extra = 1, .gamma = settings->gamma};
    return true;
}

static bool act(SortieLearner *learner, SortieDecision *decision) {
    const SortieValueSettings *settings = learner->settings;
    SortieEntry *entry = sortie_trail_here(learner->workspace, learner, decision);
    if (!entry) {
        return false;
    }
    double visits = ++*visits_of(entry);
    if (visits == 1) {
        sortie_entry_mark_untried(entry);
    }
    // SARSA learns the value of its own exploring, so that must fade sooner.
    double fading =
        settings->on_policy ? sqrt(entry->count / visits) : sortie_epsilon(entry, visits);
    sortie_explore(learner, entry, isnan(settings->epsilon) ? fading : settings->epsilon, decision);
    return true;
}

static double best_value(const SortieEntry *entry) {
    return entry && entry->best >= 0 ? sortie_entry_values(entry)[entry->best] : 0;
}

// The falling step forgets early targets, which came from values that were still wrong.
static double update(const SortieValueSettings *settings, const SortieTrailStep *step,
                     double target) {
    double *value = &sortie_entry_values(step->entry)[step->joint];
    double tries = ++tries_of(step->entry)[step->joint];
    double alpha = isnan(settings->alpha) ? 3 / (2 + tries) : settings->alpha;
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
        double value = update(settings, step, target);
        ahead = value + settings->lambda * (target - value);
    }
    return true;
}

const SortieLearnerForm sortie_values_table = {.create = create, .act = act, .learn = learn};
