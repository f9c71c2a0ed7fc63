// Other plans for rollout to try. Each frees some UAVs, and has them mustered again with a twist.
#include "planners/packages/errand.h"

typedef struct Variant {
    bool regroups; // frees every ready UAV, and not only those that were given a package just now
    TwistKind twist;
    int32_t which; // the package to bar, by its turn; or a seed
} Variant;

// The likeliest to help come first, since a small budget tries only a few.
static const Variant variants[] = {
    {true, PLAIN, 0},     {false, BARRED, 1},  {false, CAUTIOUS, 0}, {false, HELD, 0},
    {false, SHUFFLED, 1}, {true, CAUTIOUS, 0}, {false, BARRED, 2},   {true, SHUFFLED, 2},
    {false, SHUFFLED, 3}, {false, BARRED, 3},  {true, SHUFFLED, 4},  {false, SHUFFLED, 5},
    {false, BARRED, 4},   {true, SHUFFLED, 6},
};

static void describe(const SortieMission *mission, const Variant *variant, Twist twist,
                     SortieText *name) {
    sortie_text_printf(name, twist.kind == HELD  ? "hold launches for a tick"
                             : variant->regroups ? "reassign all packages"
                                                 : "form the new packages");
    if (twist.kind == BARRED) {
        sortie_text_printf(name, " without %s", mission->targets[twist.value].id);
    } else if (twist.kind == CAUTIOUS) {
        sortie_text_printf(name, " with more caution");
    } else if (twist.kind == SHUFFLED) {
        sortie_text_printf(name, " in another order (%d)", twist.value);
    }
}

bool sortie_packages_vary(SortiePilot *pilot, SortieDecision *decision, int32_t index,
                          SortieText *name) {
    if (index >= SORTIE_COUNT(variants)) {
        return false;
    }
    const SortieMission *mission = ((const Muster *)pilot->workspace)->mission;
    const Variant *variant = &variants[index];
    Tasking *tasking = decision->memory;
    tasking->twist = (Twist){variant->twist == BARRED ? PLAIN : variant->twist, variant->which};
    for (int32_t uav = 0; uav < mission->uav_count; uav++) {
        Duty *duty = &tasking->duties[uav];
        if (variant->twist == BARRED && duty->turn == variant->which) {
            tasking->twist = (Twist){BARRED, duty->target - 1};
        }
        if (duty->turn > 0 || (variant->regroups && decision->choices[uav] > 0)) {
            *duty = (Duty){0};
        }
    }
    if (name) {
        describe(mission, variant, tasking->twist, name);
    }
    return true;
}
