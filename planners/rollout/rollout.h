// What the parts of rollout share. A decision has three stages: list candidates, value each by the
// futures that the base planner would fly after it, and take the best.
#ifndef SORTIE_PLANNERS_ROLLOUT_ROLLOUT_H
#define SORTIE_PLANNERS_ROLLOUT_ROLLOUT_H

#include "agents/mission.h"
#include "engine/planner.h"
#include "engine/states.h"

#include <pthread.h>

typedef enum Aim { AIM_AVERAGE, AIM_WORST } Aim;

typedef struct Settings {
    const char *base;
    int64_t samples, budget, listing, lookahead, depth;
    double seconds, evidence;
    int32_t aim;
} Settings;

// The planner's shared part. Its settings have every default filled in.
typedef struct Rollout {
    Settings settings;
    const SortieSetup *setup;
    const SortieMission *mission; // NULL for another kind
    SortiePlanner *base;
    bool trusts_base; // it is optimal, so that there is nothing to improve
    SortiePlannerType with_routes;
    SortieKeyer keyer;
    size_t memory_size, orders_size;
    int32_t capacity; // of candidates
    // The models that futures are flown in: those across a range of belief, or the believed one.
    const SortieModel *const *models;
    int32_t model_count;
    pthread_mutex_t lock;
    SortieStates verdicts; // decisions that any thread has made
} Rollout;

// Orders for this tick, and what the base planner remembers afterwards.
typedef struct Candidate {
    int32_t *orders;
    void *memory;
    int32_t until;
    int32_t variant; // of the base's own, or -1
    bool valued;
    int32_t samples; // 0 if its value is exact
    double value;
    double margin; // the standard error of its lead over the base
    double trial;  // its value in a walk that may yet stop short
} Candidate;

// One thread's. The first candidate is the base planner's own choice.
typedef struct Scout {
    Rollout *rollout;
    SortiePilot base;
    SortieStepper *steppers; // one for each model
    SortieError *error;
    void *state; // the one that is being decided
    const int32_t *choices;
    uint64_t stream; // a function of the seed and the state, never of the episode
    Candidate *candidates;
    int32_t count;
    int64_t futures; // flown for this decision
    struct Sampler *sampler;
    struct Lister *lister;
} Scout;

// What one future of the base's own choice was like.
typedef struct Probe {
    int64_t steps;
    double bits; // how much chance there was in it
} Probe;

// choose.c. Given the base's choice as the only candidate, adds others and names the one to take.
bool sortie_rollout_choose(Scout *scout, int32_t *chosen);

// candidates.c

// How many joint orders there are, or more than `most`.
int32_t sortie_rollout_count_joint(const int32_t *choices, int32_t agents, int32_t most);

// True if `most` candidates leave room for every joint order.
bool sortie_rollout_tries_all(const Scout *scout, int32_t most);

// True if these orders only swap those of two UAVs that are alike and in the same state.
bool sortie_rollout_mirrors(const Rollout *rollout, const void *state, const int32_t *orders);

// Steps through the joint orders, from all zeros. False after the last.
bool sortie_rollout_next_joint(const int32_t *choices, int32_t agents, int32_t *orders);

// Leaves the base's choice and adds up to `most` candidates in all: every joint order if they fit,
// or else the likeliest changes. False on an error.
bool sortie_rollout_propose(Scout *scout, int32_t most);

// Wipes from a mission's state what only tells of the past, so that more futures meet.
void sortie_rollout_forget(const Rollout *rollout, void *state);

// When the base's waits are reconsidered.
int32_t sortie_rollout_until(const SortieModel *model, int32_t tick, int32_t until);

// hedge.c. The base for a range of belief. Its memory starts with which part of the range it plans
// on, and its first variants change that.
typedef int64_t Stance;
enum { OTHER_STANCES = 2 };
SortiePlanner *sortie_rollout_hedge(Rollout *rollout, SortieError *error);

// listing.c

enum { MOST_LISTED_STEPS = 128 }; // in one future

struct Lister *sortie_lister_create(const Rollout *rollout, SortieArena *arena);
void sortie_lister_free(struct Lister *lister);

// Values the candidates exactly, with `lookahead` ticks of best orders, this one included, if that
// fits the budget. False on an error.
bool sortie_rollout_list(Scout *scout, int32_t lookahead, bool *fits);

// sampling.c

struct Sampler *sortie_sampler_create(const Rollout *rollout, SortieArena *arena);
bool sortie_rollout_probe(Scout *scout, Probe *probe);

// How many candidates the budget lets it tell apart.
int32_t sortie_rollout_affordable(const Scout *scout, const Probe *probe);

// Values the candidates on sampled futures, and names the one to take.
bool sortie_rollout_race(Scout *scout, int32_t *chosen);

// explain.c. Adds the values to the reasons that the base gave.
void sortie_rollout_explain(Scout *scout, int32_t chosen, SortieText *why);

// A future stops here, if the episode has not ended.
static inline int32_t sortie_rollout_last_tick(const Scout *scout) {
    int64_t last = sortie_clock(scout->state)->tick + scout->rollout->settings.depth;
    return last < SORTIE_NEVER ? (int32_t)last : SORTIE_NEVER;
}

#endif
