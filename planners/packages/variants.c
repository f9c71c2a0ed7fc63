// Other plans for rollout to try. Each frees some UAVs, and has them assigned again under a
// perturbed greedy rule.
#include "planners/packages/destination.h"

typedef struct Variant {
    bool regroups; // frees every ready UAV, and not only those that were given a package just now
    PerturbationKind perturbation;
    int32_t which; // the package to bar, by its turn; or a seed
} Variant;

// The likeliest to help come first, since a small budget tries only a few.
static const Variant variants[] = {
    {true, PLAIN, 0},     {false, BARRED, 1},  {false, CAUTIOUS, 0}, {false, HELD, 0},
    {false, SHUFFLED, 1}, {true, CAUTIOUS, 0}, {false, BARRED, 2},   {true, SHUFFLED, 2},
    {false, SHUFFLED, 3}, {false, BARRED, 3},  {true, SHUFFLED, 4},  {false, SHUFFLED, 5},
    {false, BARRED, 4},   {true, SHUFFLED, 6},
};

static void describe(const SortieMission *mission, const Variant *variant,
                     Perturbation perturbation, SortieText *name) {
    sortie_text_printf(name, perturbation.kind == HELD ? "hold launches for a tick"
                             : variant->regroups       ? "reassign all packages"
                                                       : "form the new packages");
    if (perturbation.kind == BARRED) {
        sortie_text_printf(name, " without %s", mission->targets[perturbation.value].id);
    } else if (perturbation.kind == CAUTIOUS) {
        sortie_text_printf(name, " with more caution");
    } else if (perturbation.kind == SHUFFLED) {
        sortie_text_printf(name, " in another order (%d)", perturbation.value);
    }
}

bool sortie_packages_vary(SortiePilot *pilot, SortieDecision *decision, int32_t index,
                          SortieText *name) {
    if (index >= SORTIE_COUNT(variants)) {
        return false;
    }
    const SortieMission *mission = ((const Assigner *)pilot->workspace)->mission;
    const Variant *variant = &variants[index];
    Memory *memory = decision->memory;
    memory->perturbation = (Perturbation){
        variant->perturbation == BARRED ? PLAIN : variant->perturbation, variant->which};
    for (int32_t uav = 0; uav < mission->uav_count; uav++) {
        Assignment *assignment = &memory->assignments[uav];
        if (variant->perturbation == BARRED && assignment->turn == variant->which) {
            memory->perturbation = (Perturbation){BARRED, assignment->target - 1};
        }
        if (assignment->turn > 0 || (variant->regroups && decision->choices[uav] > 0)) {
            *assignment = (Assignment){0};
        }
    }
    if (name) {
        describe(mission, variant, memory->perturbation, name);
    }
    return true;
}
