// Maximum marginal return (den Broeder, Ellison and Emerling, 1959).
#include "problems/assignment/solver.h"

typedef struct SortieFilling {
    int32_t *rank;       // per target: how many of its strongest types are used up
    double *standing;    // per target
    int32_t *next;       // per type: its first weapon with no target
    int32_t *assignment; // per weapon
} Filling;

void sortie_filling_open(SortieAssigner *solver) {
    SortieArena *arena = solver->arena;
    size_t types = (size_t)solver->types;
    size_t targets = (size_t)solver->targets;
    Filling filling = {
        .rank = sortie_arena_alloc(arena, targets, sizeof(int32_t)),
        .standing = sortie_arena_alloc(arena, targets, sizeof(double)),
        .next = sortie_arena_alloc(arena, types, sizeof(int32_t)),
        .assignment = sortie_arena_alloc(arena, (size_t)solver->weapons, sizeof(int32_t)),
    };
    solver->filling = sortie_arena_alloc(arena, 1, sizeof filling);
    if (!arena->failed) {
        *solver->filling = filling;
    }
}

static bool has_more(const SortieAssigner *solver, int32_t type) {
    return solver->filling->next[type] < solver->problem->first_weapon[type + 1];
}

static void place(const SortieAssigner *solver, int32_t type, int32_t target) {
    Filling *filling = solver->filling;
    filling->assignment[filling->next[type]++] = target;
    filling->standing[target] *= sortie_pairs_of(solver, target)[type].miss;
}

static void place_best(const SortieAssigner *solver) {
    Filling *filling = solver->filling;
    double best = -1;
    int32_t best_type = 0;
    int32_t best_target = 0;
    for (int32_t target = 0; target < solver->targets; target++) {
        const int32_t *ranked = sortie_ranking_of(solver, target);
        while (!has_more(solver, ranked[filling->rank[target]])) {
            filling->rank[target]++;
        }
        int32_t type = ranked[filling->rank[target]];
        double gain = filling->standing[target] * (1 - sortie_pairs_of(solver, target)[type].miss);
        if (gain > best) {
            best = gain;
            best_type = type;
            best_target = target;
        }
    }
    place(solver, best_type, best_target);
}

int32_t *sortie_assigner_fill(SortieAssigner *solver) {
    Filling *filling = solver->filling;
    const int32_t *first_weapon = solver->problem->first_weapon;
    int32_t left = 0;
    for (int32_t type = 0; type < solver->types; type++) {
        filling->next[type] = first_weapon[type + 1] - solver->left[type];
        left += solver->left[type];
        for (int32_t weapon = first_weapon[type]; weapon < filling->next[type]; weapon++) {
            filling->assignment[weapon] = solver->fixed[weapon];
        }
    }
    for (int32_t target = 0; target < solver->targets; target++) {
        filling->rank[target] = 0;
        filling->standing[target] = solver->standing[target];
        const SortiePair *pairs = sortie_pairs_of(solver, target);
        for (int32_t type = 0; type < solver->types; type++) {
            for (int32_t n = pairs[type].taken; n > 0 && has_more(solver, type); n--, left--) {
                place(solver, type, target);
            }
        }
    }
    solver->work += (int64_t)solver->targets * (solver->types + left);
    for (; left > 0; left--) {
        place_best(solver);
    }
    return filling->assignment;
}
