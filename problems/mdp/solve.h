// The ways to solve a table. Each fills in the job's results, and leaves its best so far there if
// it is interrupted.
#ifndef SORTIE_PROBLEMS_MDP_SOLVE_H
#define SORTIE_PROBLEMS_MDP_SOLVE_H

#include "engine/control.h"
#include "problems/mdp/graph.h"

// What is done with a policy before it is improved again.
typedef enum SortieMdpScheme {
    SORTIE_MDP_BY_VALUE,    // nothing
    SORTIE_MDP_BY_MODIFIED, // a few sweeps of that policy alone
    SORTIE_MDP_BY_POLICY,   // its value is found
} SortieMdpScheme;

typedef struct SortieMdpJob {
    SortieMdpScheme scheme;
    int64_t policy_sweeps; // the most in a round of the modified scheme
    double tolerance;
    const SortieControl *control;
    SortieArena *arena; // holds the results and all working room
    SortieError *error;

    double *values;  // per state; NULL until there is something to show
    int32_t *policy; // per state: a row, or -1
    double proved;   // no value is further than this from the optimum
    int64_t sweeps;
} SortieMdpJob;

// Counts a sweep, and asks whether to go on.
static inline bool sortie_mdp_continue(SortieMdpJob *job) {
    return sortie_control_continue(job->control, "sweeps", (double)++job->sweeps, 0, job->error);
}

// With a discount of 1, every state must be able to end, and every loop must lose.
bool sortie_mdp_iterate(SortieMdpJob *job, const SortieMdpTable *table, double discount);

// The undiscounted total of any table. A state's value is INFINITY if it can reach a loop that
// gains, NAN if one whose rewards cancel out, and -INFINITY if it cannot avoid one that loses.
bool sortie_mdp_total(SortieMdpJob *job, const SortieMdpTable *table);

// The mean reward per tick in the long run, from each state.
bool sortie_mdp_average(SortieMdpJob *job, const SortieMdpTable *table);

// With `every_tick` the policy has a block of states for each tick, and otherwise for tick 0.
bool sortie_mdp_backward(SortieMdpJob *job, const SortieMdpTable *table, double discount,
                         int32_t horizon, bool every_tick);

// Bounds on the best mean reward per tick inside each loop.
typedef struct SortieMdpGains {
    double *low, *high;
    int32_t *policy; // per state of a loop
    double rounding;
} SortieMdpGains;

// With `sign_only` it stops once each gain is known to be above 0, below it, or 0 within rounding.
bool sortie_mdp_gains(SortieMdpJob *job, const SortieMdpTable *table, const SortieMdpLoops *loops,
                      bool sign_only, SortieMdpGains *gains);

enum { SORTIE_MDP_MAX_ELIMINATED = 1024 };

// Solves a table of at most one row a state by elimination, in `room` of states * (states + 2)
// numbers. False, with the values untouched, if it all but never ends.
bool sortie_mdp_eliminate(const SortieMdpTable *chain, SortieMdpValues *values, double *room);

#endif
