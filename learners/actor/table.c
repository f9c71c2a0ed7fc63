// Actor-critic with a softmax over the joint orders of each visited state. A state's preferences
// move only when it is visited, so a step costs the same however large the table is.
#include "learners/actor/actor.h"

// How far behind the leader a preference may fall, in units of tau, so that it can come back.
#define WIDEST_GAP 8.0

// How fast preferences follow the advice of iCCA's critic.
#define ADVICE_GAIN 50.0

// An entry holds these arrays and then a Node. The critic's are w for `nac`, and Q for rule=q.
enum { PREFERENCES, CHANCES, CRITIC, ARRAYS };

typedef struct Node {
    double value;
    double drift; // no preference has moved farther since the chances were worked out
    int64_t visits;
} Node;

typedef struct Actor {
    SortieTrail trail;
    SortiePace pace;
} Actor;

static inline double *array(const SortieEntry *entry, int32_t which) {
    return sortie_entry_values(entry) + (ptrdiff_t)which * entry->count;
}

static inline Node *node_of(const SortieEntry *entry) {
    return (Node *)array(entry, ARRAYS);
}

static bool create(SortieLearner *learner, SortieError *error) {
    SortieActorSettings *settings = learner->settings;
    if (!settings->greedy) {
        return sortie_fail(error, SORTIE_BAD_INPUT,
                           "%s: greedy=false needs features=linear; a table's policy keeps one "
                           "order for each state",
                           learner->type->part.name);
    }
    settings->alpha = isnan(settings->alpha) ? 0.1 : settings->alpha;
    settings->beta = isnan(settings->beta) ? 0.1 : settings->beta;
    Actor *actor = learner->workspace = sortie_arena_alloc(&learner->arena, 1, sizeof *actor);
    if (!actor) {
        return sortie_out_of_memory(error);
    }
    actor->trail.per_order = ARRAYS;
    actor->trail.extra = SORTIE_VALUES_IN(Node);
    actor->trail.gamma = settings->gamma;
    actor->pace.settings = settings;
    return true;
}

// Works out the softmax and the best order. No preference is left more than `gap` behind.
static void refresh(SortieEntry *entry, double tau, double gap) {
    double *preferences = array(entry, PREFERENCES);
    double *chances = array(entry, CHANCES);
    entry->best = sortie_entry_highest(entry);
    double highest = preferences[entry->best];
    double lowest = highest - gap * tau;
    double least = exp(-gap);
    double sum = 0;
    for (int32_t joint = 0; joint < entry->count; joint++) {
        if (preferences[joint] > lowest) {
            chances[joint] =
                preferences[joint] == highest ? 1 : exp((preferences[joint] - highest) / tau);
        } else if (preferences[joint] > -INFINITY) {
            preferences[joint] = lowest;
            chances[joint] = least;
        } else {
            chances[joint] = 0;
        }
        sum += chances[joint];
    }
    sum = 1 / sum;
    for (int32_t joint = 0; joint < entry->count; joint++) {
        chances[joint] *= sum;
    }
    node_of(entry)->drift = 0;
}

// With iCCA's critic every order's advantage is known, so a step follows the whole gradient.
static void follow_critic(SortieEntry *entry, const SortieActorSettings *settings,
                          const SortieAdvice *advice) {
    double *preferences = array(entry, PREFERENCES);
    const double *chances = array(entry, CHANCES);
    double mean = 0;
    double mass = 0;
    for (int32_t joint = 0; joint < entry->count; joint++) {
        if (advice->worth[joint] > -INFINITY) {
            mean += chances[joint] * advice->worth[joint];
            mass += chances[joint];
        }
    }
    mean = mass > 0 ? mean / mass : 0;
    double step = advice->scale > 0 ? 10 * ADVICE_GAIN * settings->beta / advice->scale : 0;
    for (int32_t joint = 0; joint < entry->count; joint++) {
        double share = settings->rule == SORTIE_RULE_NATURAL ? 1 : chances[joint];
        preferences[joint] = advice->worth[joint] > -INFINITY
                                 ? preferences[joint] + step * share * (advice->worth[joint] - mean)
                                 : -INFINITY;
    }
}

static bool has_critic(const SortieAdvice *advice) {
    return advice && advice->scale >= 0;
}

static void take_advice(SortieLearner *learner, SortieEntry *entry, const int32_t *choices) {
    const SortieActorSettings *settings = learner->settings;
    const SortieAdvice *advice = learner->advice;
    double *preferences = array(entry, PREFERENCES);
    if (entry->best < 0) {
        preferences[sortie_joint_pack(learner->setup.model->agents, choices, advice->planned)] =
            advice->head_start;
    } else if (has_critic(advice)) {
        follow_critic(entry, settings, advice);
    } else {
        for (int32_t joint = 0; joint < entry->count; joint++) {
            preferences[joint] =
                advice->worth[joint] == -INFINITY ? -advice->penalty : preferences[joint];
        }
    }
    refresh(entry, settings->tau, has_critic(advice) ? WIDEST_GAP : INFINITY);
}

static bool act(SortieLearner *learner, SortieDecision *decision) {
    Actor *actor = learner->workspace;
    SortieEntry *entry = sortie_trail_here(&actor->trail, learner, decision);
    if (!entry) {
        return false;
    }
    double *chances = array(entry, CHANCES);
    if (learner->advice) {
        take_advice(learner, entry, decision->choices);
    } else if (entry->best < 0) {
        refresh(entry, actor->pace.settings->tau, WIDEST_GAP);
    }
    double left = sortie_random_unit(&learner->random) - chances[entry->best];
    int32_t joint = entry->best;
    for (int32_t other = 0; left >= 0 && other < entry->count; other++) {
        if (other != entry->best && chances[other] > 0) {
            joint = other;
            left -= chances[other];
        }
    }
    sortie_joint_unpack(learner->setup.model->agents, decision->choices, joint, decision->orders);
    return true;
}

// These move the preferences, and return the size of the largest move.

// w += alpha (difference - psi.w) psi, then theta += beta w, where psi = (taken - chances) / tau.
static double step_naturally(SortieEntry *entry, int32_t taken, double difference,
                             const SortiePace *pace) {
    double *preferences = array(entry, PREFERENCES);
    const double *chances = array(entry, CHANCES);
    double *advantages = array(entry, CRITIC);
    double predicted = advantages[taken];
    for (int32_t joint = 0; joint < entry->count; joint++) {
        predicted -= chances[joint] * advantages[joint];
    }
    double correction = pace->alpha * (difference - predicted);
    advantages[taken] += correction;
    double largest = 0;
    for (int32_t joint = 0; joint < entry->count; joint++) {
        advantages[joint] -= correction * chances[joint];
        preferences[joint] += pace->beta * pace->settings->tau * advantages[joint];
        largest = fabs(advantages[joint]) > largest ? fabs(advantages[joint]) : largest;
    }
    return pace->beta * pace->settings->tau * largest;
}

static double step_plainly(SortieEntry *entry, int32_t taken, double change) {
    double *preferences = array(entry, PREFERENCES);
    const double *chances = array(entry, CHANCES);
    preferences[taken] += change;
    for (int32_t joint = 0; joint < entry->count; joint++) {
        preferences[joint] -= change * chances[joint];
    }
    return fabs(change);
}

static double step_by_value(SortieEntry *entry, int32_t taken, double target, double factor,
                            const SortiePace *pace) {
    double *value = &array(entry, CRITIC)[taken];
    *value += pace->alpha * (target - *value);
    array(entry, PREFERENCES)[taken] += pace->beta * factor * *value;
    return fabs(pace->beta * factor * *value);
}

static void improve(SortieLearner *learner, const SortieTrailStep *step, double target) {
    Actor *actor = learner->workspace;
    SortiePace *pace = &actor->pace;
    const SortieActorSettings *settings = pace->settings;
    Node *node = node_of(step->entry);
    double difference = target - node->value;
    double averaging = 1 / (double)++node->visits;
    node->value += (averaging > pace->alpha ? averaging : pace->alpha) * difference;
    if (node->visits == 1 && settings->rule != SORTIE_RULE_Q) {
        return; // there was no value to differ from
    }
    double factor = sortie_pace_rescale(pace, difference);
    node->drift += settings->rule == SORTIE_RULE_NATURAL
                       ? step_naturally(step->entry, step->joint, factor * difference, pace)
                   : settings->rule == SORTIE_RULE_TD
                       ? step_plainly(step->entry, step->joint, pace->beta * factor * difference)
                       : step_by_value(step->entry, step->joint, target, factor, pace);
    // The softmax is the dearest part of a step, so it waits for a change that matters.
    if (node->drift > 0.25 * settings->tau) {
        refresh(step->entry, settings->tau, learner->advice ? INFINITY : WIDEST_GAP);
    }
}

static bool learn(SortieLearner *learner, const SortieExperience *experience, SortieError *error) {
    Actor *actor = learner->workspace;
    SortieTrail *trail = &actor->trail;
    if (has_critic(learner->advice)) {
        trail->here = NULL;
        return true;
    }
    SortieTrailStep *newest = sortie_trail_add(trail, learner, experience, error);
    if (!newest) {
        return false;
    }
    sortie_pace_step(&actor->pace);
    newest->reward = sortie_pace_net(&actor->pace, learner->setup.model, newest->reward);
    if (!sortie_trail_due(trail)) {
        return true;
    }
    double lambda = actor->pace.settings->lambda;
    double target = newest->next ? node_of(newest->next)->value : 0;
    while (trail->length > 0) {
        const SortieTrailStep *step = &trail->steps[--trail->length];
        double ahead = step->next ? node_of(step->next)->value : 0;
        target = step->reward + step->discount * (ahead + lambda * (target - ahead));
        improve(learner, step, target);
    }
    return true;
}

const SortieLearnerForm sortie_actor_table = {.create = create, .act = act, .learn = learn};
