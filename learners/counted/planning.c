// The learners that plan on a counted model. They differ in which states they back up, and when.
//
// A backup carries doubt as well as value, so they head for what they know too little about,
// however many steps away it is.
#include "engine/entries.h"
#include "learners/counted/counts.h"
#include "learners/explore.h"

#include <stdlib.h>

// A change in value below this share of the largest reward is none.
#define TOLERANCE 1e-7

// A state's bounds widen as this times the root of its visits. The usual logarithm earns more in
// training, but tries the runner-up too seldom to tell which of two close orders is the best.
#define RIGOUR 0.2

// What an outcome that has not been seen yet may cost or pay, as a share of the largest reward.
#define UNSEEN_OUTCOME 0.1

// The share of a state's promise that reaches the state before it. Below 1, a loop cannot hold its
// own promise up.
#define PROMISE_CARRIED 0.95

enum { MOST_SWEEPS = 200 };

typedef struct Settings {
    int64_t backups;
    double gamma;
    SortieCuriosity curiosity;
} Settings;

// `histogram` has all but the first.
static const SortieOption options[] = {
    {"backups", SORTIE_INTEGER, offsetof(Settings, backups), "10",
     "the states to back up after each step", .max = 1e6},
    SORTIE_GAMMA_OPTION(Settings),
    SORTIE_EPSILON_OPTION(Settings),
    {"bonus", SORTIE_NUMBER, offsetof(Settings, curiosity.bonus), .max = 1e6,
     .help = "the weight of doubt in choosing what to try; by default 1, or 0 if epsilon is given"},
    {0},
};

// A way into a state.
typedef struct Cause {
    SortieEntry *entry;
    const SortieArm *arm;
    const SortieLink *link;
    struct Cause *other;
} Cause;

typedef struct Node {
    double value;
    double promise; // how much more than its value it may be worth, at one unit of doubt
    double visits, rigour;
    bool explored; // any order that is still untried is one that iCCA has rejected

    // For `sweeping`.
    Cause *causes;
    double priority;
    int64_t place; // in the queue, from 1; 0 if it is not there
} Node;

typedef struct Planning {
    SortieTrail trail;
    double steps, next_solve; // for `histogram`
    SortieEntry **queue;      // for `sweeping`: a heap by priority, from place 1
    int64_t queued, room;
} Planning;

static Node *node_of(const SortieEntry *entry) {
    return (Node *)(sortie_entry_arms(entry) + entry->count);
}

static bool create(SortieLearner *learner, SortieError *error) {
    Settings *settings = learner->settings;
    sortie_curiosity_settle(&settings->curiosity, 0, 1);
    Planning *planning = learner->workspace =
        sortie_arena_alloc(&learner->arena, 1, sizeof *planning);
    if (!planning) {
        return sortie_out_of_memory(error);
    }
    planning->trail.per_order = SORTIE_COUNTED_ARRAYS;
    planning->trail.extra = SORTIE_VALUES_IN(Node);
    planning->trail.gamma = sortie_gamma_for(learner->setup.model, settings->gamma);
    return true;
}

static void destroy(SortieLearner *learner) {
    Planning *planning = learner->workspace;
    if (planning) {
        free(planning->queue);
    }
}

static bool act(SortieLearner *learner, SortieDecision *decision) {
    const Settings *settings = learner->settings;
    Planning *planning = learner->workspace;
    SortieEntry *entry = sortie_trail_here(&planning->trail, learner, decision);
    if (!entry) {
        return false;
    }
    int32_t joint = sortie_explore(learner, entry, settings->curiosity, decision);
    node_of(entry)->explored = sortie_entry_arms(entry)[joint] != NULL;
    return true;
}

static double tolerance(const Planning *planning) {
    return TOLERANCE * planning->trail.largest_reward;
}

// An order's value. Its doubt joins an empirical Bernstein bound on its own returns with the
// promise of the states that it leads to.
static inline double appraise(const SortieArm *arm, double rigour, double largest_reward,
                              double *doubt) {
    double sum = arm->rewards;
    double squares = arm->squares;
    double promise = 0;
    for (const SortieLink *link = arm->links; link; link = link->sibling) {
        const Node *next = node_of(link->next);
        sum += link->weight * next->value;
        squares += (2 * link->rewards + link->weight * next->value) * next->value;
        promise += link->weight * (next->visits > 0 ? next->promise : largest_reward);
    }
    double share = 1 / arm->tries;
    double value = sum * share;
    double variance = squares * share - value * value;
    double own = sqrt(variance > 0 ? variance * rigour * share : 0) +
                 UNSEEN_OUTCOME * largest_reward * rigour * share;
    double ahead = PROMISE_CARRIED * promise * share;
    *doubt = sqrt(own * own + ahead * ahead);
    return value;
}

// Works out the state's action values afresh, and returns how far its value and promise moved.
static double back_up(const Planning *planning, SortieEntry *entry) {
    Node *node = node_of(entry);
    if (node->visits == 0) {
        return 0;
    }
    double largest_reward = planning->trail.largest_reward;
    double *values = sortie_entry_values(entry);
    double *doubts = sortie_entry_doubts(entry);
    double best = -INFINITY;
    double hope = -INFINITY;
    double untried = 0;
    for (int32_t joint = 0; joint < entry->count; joint++) {
        const SortieArm *arm = sortie_entry_arms(entry)[joint];
        if (!arm) {
            untried = node->explored ? 0 : largest_reward;
            continue;
        }
        values[joint] = appraise(arm, node->rigour, largest_reward, &doubts[joint]);
        hope = values[joint] + doubts[joint] > hope ? values[joint] + doubts[joint] : hope;
        if (values[joint] > best) {
            best = values[joint];
            entry->best = joint;
        }
    }
    double promise = hope - best > untried ? hope - best : untried;
    double change = fabs(best - node->value) + fabs(promise - node->promise);
    node->value = best;
    node->promise = promise;
    return change;
}

// Adds the experience to the model. NULL if the table is full.
static const SortieTrailStep *count(SortieLearner *learner, const SortieExperience *experience,
                                    SortieLink **added, SortieError *error) {
    Planning *planning = learner->workspace;
    const SortieTrailStep *step = sortie_trail_add(&planning->trail, learner, experience, error);
    if (!step) {
        return NULL;
    }
    planning->trail.length = 0;
    Node *node = node_of(step->entry);
    node->rigour = RIGOUR * sqrt(1 + ++node->visits);
    double ahead = step->next ? node_of(step->next)->value : 0;
    return sortie_counts_add(learner, step, ahead, added, error) ? step : NULL;
}

// Value iteration, each time that experience has grown by a twentieth.
static bool learn_histogram(SortieLearner *learner, const SortieExperience *experience,
                            SortieError *error) {
    Planning *planning = learner->workspace;
    SortieLink *added = NULL;
    const SortieTrailStep *step = count(learner, experience, &added, error);
    if (!step) {
        return false;
    }
    back_up(planning, step->entry);
    if (++planning->steps < planning->next_solve) {
        return true;
    }
    planning->next_solve = 1.05 * planning->steps;
    const SortieEntries *entries = learner->knowledge->entries;
    double change = INFINITY;
    for (int32_t sweep = 0; sweep < MOST_SWEEPS && change > tolerance(planning); sweep++) {
        change = 0;
        for (int64_t number = entries->index.count - 1; number >= 0; number--) {
            change = fmax(change, back_up(planning, sortie_entries_at(entries, number)));
        }
        if (!sortie_control_continue(&learner->setup.control, NULL, 0, 0, error)) {
            return false;
        }
    }
    return true;
}

static bool learn_dyna(SortieLearner *learner, const SortieExperience *experience,
                       SortieError *error) {
    const Settings *settings = learner->settings;
    const Planning *planning = learner->workspace;
    SortieLink *added = NULL;
    const SortieTrailStep *step = count(learner, experience, &added, error);
    if (!step) {
        return false;
    }
    back_up(planning, step->entry);
    const SortieEntries *entries = learner->knowledge->entries;
    for (int64_t done = 0; done < settings->backups; done++) {
        uint64_t number = sortie_random_bits(&learner->random) % (uint64_t)entries->index.count;
        back_up(planning, sortie_entries_at(entries, (int64_t)number));
    }
    return true;
}

static double priority_at(const Planning *planning, int64_t place) {
    return node_of(planning->queue[place])->priority;
}

static void put(Planning *planning, SortieEntry *entry, int64_t place) {
    planning->queue[place] = entry;
    node_of(entry)->place = place;
}

static void raise_priority(Planning *planning, SortieEntry *entry, double amount) {
    Node *node = node_of(entry);
    node->priority += amount;
    if (node->priority <= tolerance(planning)) {
        return;
    }
    int64_t place = node->place > 0 ? node->place : ++planning->queued;
    for (; place > 1 && priority_at(planning, place / 2) < node->priority; place /= 2) {
        put(planning, planning->queue[place / 2], place);
    }
    put(planning, entry, place);
}

static SortieEntry *take_first(Planning *planning) {
    SortieEntry *first = planning->queue[1];
    SortieEntry *last = planning->queue[planning->queued--];
    int64_t place = 1;
    for (int64_t child = 2; child <= planning->queued; place = child, child *= 2) {
        child += child < planning->queued &&
                 priority_at(planning, child + 1) > priority_at(planning, child);
        if (priority_at(planning, child) <= node_of(last)->priority) {
            break;
        }
        put(planning, planning->queue[child], place);
    }
    put(planning, last, place);
    node_of(first)->place = 0;
    node_of(first)->priority = 0;
    return first;
}

static void sweep_from(Planning *planning, SortieEntry *entry) {
    double change = back_up(planning, entry);
    for (const Cause *cause = node_of(entry)->causes; cause && change > 0; cause = cause->other) {
        raise_priority(planning, cause->entry, change * cause->link->weight / cause->arm->tries);
    }
}

// Notes a new way into a state, and keeps room in the queue for every state.
static bool add_cause(SortieLearner *learner, const SortieTrailStep *step, const SortieLink *link,
                      SortieError *error) {
    Planning *planning = learner->workspace;
    SortieEntries *entries = learner->knowledge->entries;
    Cause *cause = sortie_entries_alloc(entries, sizeof *cause, error);
    if (!cause) {
        return false;
    }
    Node *node = node_of(step->next);
    *cause = (Cause){step->entry, sortie_entry_arms(step->entry)[step->joint], link, node->causes};
    node->causes = cause;
    if (planning->room <= entries->index.count) {
        int64_t room = 2 * entries->index.count;
        SortieEntry **queue = realloc(planning->queue, (size_t)room * sizeof(SortieEntry *));
        if (!queue) {
            return sortie_out_of_memory(error);
        }
        planning->queue = queue;
        planning->room = room;
    }
    return true;
}

static bool learn_sweeping(SortieLearner *learner, const SortieExperience *experience,
                           SortieError *error) {
    const Settings *settings = learner->settings;
    Planning *planning = learner->workspace;
    SortieLink *added = NULL;
    const SortieTrailStep *step = count(learner, experience, &added, error);
    if (!step || (added && step->next && !add_cause(learner, step, added, error))) {
        return false;
    }
    sweep_from(planning, step->entry);
    for (int64_t done = 0; done < settings->backups && planning->queued > 0; done++) {
        sweep_from(planning, take_first(planning));
    }
    return true;
}

const SortieLearnerType sortie_learner_histogram = {
    .part = {"histogram", "counts a model from experience and solves it", NULL, options + 1,
             sizeof(Settings)},
    .create = create,
    .act = act,
    .learn = learn_histogram,
};

const SortieLearnerType sortie_learner_dyna = {
    .part = {"dyna", "Dyna: backs up random states of a counted model", NULL, options,
             sizeof(Settings)},
    .create = create,
    .act = act,
    .learn = learn_dyna,
};

const SortieLearnerType sortie_learner_sweeping = {
    .part = {"sweeping", "prioritized sweeping of a counted model", NULL, options,
             sizeof(Settings)},
    .create = create,
    .destroy = destroy,
    .act = act,
    .learn = learn_sweeping,
};
