// The `assignment` kind: static weapon-target assignment, in one tick.
#ifndef SORTIE_PROBLEMS_ASSIGNMENT_ASSIGNMENT_H
#define SORTIE_PROBLEMS_ASSIGNMENT_ASSIGNMENT_H

#include "problems/problem.h"

enum {
    SORTIE_ASSIGNMENT_MAX_WEAPONS = 10000,
    SORTIE_ASSIGNMENT_MAX_TARGETS = 10000,
    SORTIE_ASSIGNMENT_MAX_PAIRS = 4000000, // of an entry of `weapons` and a target
};

// Each weapon is an agent, and its orders are the targets. A type is one entry of `weapons`.
typedef struct SortieAssignment {
    SortieModel model;
    int32_t targets, types;
    double *values;
    double total;          // of the values
    double *success;       // per type, per target
    int32_t *first_weapon; // per type, and one more
    int32_t *type_of;      // per weapon
    const char **weapon_names, **target_names;
} SortieAssignment;

extern const SortieKind sortie_kind_assignment;

static inline double sortie_assignment_success(const SortieAssignment *problem, int32_t type,
                                               int32_t target) {
    return problem->success[(size_t)type * (size_t)problem->targets + (size_t)target];
}

// The expected surviving value, given each weapon's target. `after` gets each target's part of it.
double sortie_assignment_surviving(const SortieAssignment *problem, const int32_t *assignment,
                                   double *after);

#endif
