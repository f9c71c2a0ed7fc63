// The base planner, where a belief is a range. It can plan on the middle of the range or on either
// end, and its memory says which. Without that, a base that is too bold for the worst case could
// only be delayed, and would set out a tick later in every future.
#include "planners/rollout/rollout.h"

#include <string.h>

enum { STANCES = OTHER_STANCES + 1 };

static const char *const stance_names[STANCES] = {"middle", "high end", "low end"};

// The pilot of the stance that leads the memory, and the decision as that pilot sees it.
static SortiePilot *step_in(const SortiePilot *pilot, const SortieDecision *decision,
                            SortieDecision *inner) {
    *inner = *decision;
    inner->memory = (Stance *)decision->memory + 1;
    return (SortiePilot *)pilot->workspace + *(const Stance *)decision->memory;
}

static bool create(SortiePlanner *planner, SortieError *error) {
    const Rollout *rollout = planner->shared;
    SortiePlanner **bases = planner->shared =
        sortie_arena_alloc(&planner->arena, STANCES, sizeof(SortiePlanner *));
    if (!bases) {
        return sortie_out_of_memory(error);
    }
    SortieSetup setup = planner->setup;
    const SortieModel *models[STANCES] = {
        setup.model, setup.alternatives[setup.alternative_count - 1], setup.alternatives[0]};
    setup.alternative_count = 0;
    for (int stance = 0; stance < STANCES; stance++) {
        setup.model = models[stance];
        bases[stance] = sortie_planner_create(&setup, rollout->settings.base, error);
        if (!bases[stance]) {
            return false;
        }
        size_t size = sizeof(Stance) + bases[stance]->memory_size;
        planner->memory_size = size > planner->memory_size ? size : planner->memory_size;
        planner->not_enumerable = bases[stance]->not_enumerable;
    }
    return true;
}

static void destroy(SortiePlanner *planner) {
    SortiePlanner **bases = planner->shared;
    for (int stance = 0; bases && stance < STANCES; stance++) {
        sortie_planner_free(bases[stance]);
    }
}

static bool open_pilots(SortiePilot *pilot, SortieError *error) {
    SortiePlanner *const *bases = pilot->planner->shared;
    SortiePilot *pilots = pilot->workspace =
        sortie_arena_alloc(&pilot->arena, STANCES, sizeof *pilots);
    bool opened = pilots || sortie_out_of_memory(error);
    for (int stance = 0; pilots && opened && stance < STANCES; stance++) {
        opened = sortie_pilot_open(&pilots[stance], bases[stance], error);
    }
    return opened;
}

static void close_pilots(SortiePilot *pilot) {
    SortiePilot *pilots = pilot->workspace;
    for (int stance = 0; pilots && stance < STANCES; stance++) {
        sortie_pilot_close(&pilots[stance]);
    }
}

static bool decide(SortiePilot *pilot, SortieDecision *decision) {
    SortieDecision inner;
    SortiePilot *base = step_in(pilot, decision, &inner);
    bool decided = sortie_pilot_decide(base, &inner);
    decision->until = inner.until;
    return decided;
}

// The other stances come first, and then the base's own variants.
static bool vary(SortiePilot *pilot, SortieDecision *decision, int32_t variant, SortieText *name) {
    if (variant >= OTHER_STANCES) {
        SortieDecision inner;
        SortiePilot *base = step_in(pilot, decision, &inner);
        return base->planner->type->vary &&
               base->planner->type->vary(base, &inner, variant - OTHER_STANCES, name);
    }
    Stance stance = (*(const Stance *)decision->memory + 1 + variant) % STANCES;
    memset(decision->memory, 0, pilot->planner->memory_size);
    *(Stance *)decision->memory = stance;
    if (name) {
        sortie_text_printf(name, "plan on the %s of the range", stance_names[stance]);
    }
    return true;
}

static const SortiePlannerType hedge = {
    .part = {.name = "the base"},
    .create = create,
    .destroy = destroy,
    .open = open_pilots,
    .close = close_pilots,
    .decide = decide,
    .vary = vary,
};

SortiePlanner *sortie_rollout_hedge(Rollout *rollout, SortieError *error) {
    return sortie_planner_create_from(rollout->setup, &hedge, rollout, error);
}
