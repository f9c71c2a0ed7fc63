// Policy iteration with each policy solved by elimination. Its cost depends on how the states are
// linked, and not on how slowly sweeps converge.
#ifndef SORTIE_PROBLEMS_MDP_DIRECT_H
#define SORTIE_PROBLEMS_MDP_DIRECT_H

#include "problems/mdp/eliminate.h"
#include "problems/mdp/solve.h"

typedef struct SortieMdpDirect {
    SortieMdpJob *job;
    SortieMdpElimination elimination;
    SortieMdpPolicy policy, trial;
    double *bonus;               // per state
    const SortieMdpLoops *loops; // for an average reward, or else NULL
    SortieMdpGraph graph;
    int32_t *queue;
    SortieArena arena;
} SortieMdpDirect;

// These fail with an error, or with none and `elimination.too_costly` set.

// It starts from a copy of `rows`. Free `arena` afterwards, even on failure.
bool sortie_mdp_direct_open(SortieMdpDirect *direct, SortieMdpJob *job, const SortieMdpTable *table,
                            double discount, const SortieMdpLoops *loops, const int32_t *rows);

// Improves the policy until no row is ahead of it by more than `margin`, or rounding.
bool sortie_mdp_improve(SortieMdpDirect *direct, double margin);

// Solves `trial`, and takes its rows where it is clearly worth more.
bool sortie_mdp_adopt_trial(SortieMdpDirect *direct, bool *adopted);

// How much more than the state's value the row earns, if `values` follow it, before any bonus.
// `*doubt` gets the most that this can be off, given the `errors` of the values, which may be NULL.
double sortie_mdp_advantage(const SortieMdpDirect *direct, const double *values,
                            const double *errors, int32_t state, int32_t row, double *doubt);

#endif
