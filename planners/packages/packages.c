// Greedy air packages: strikers and weasels that share a target and reach it together.
#include "agents/orders.h"
#include "planners/packages/destination.h"

enum { FORMED, ABORTED };

typedef struct Settings {
    int64_t strikers, weasels;
} Settings;

static const SortieOption options[] = {
    {"strikers", SORTIE_INTEGER, offsetof(Settings, strikers),
     .help = "strikers in every package; by default as many as pay", .min = 1, .max = 10000},
    {"weasels", SORTIE_INTEGER, offsetof(Settings, weasels),
     .help = "weasels in every package; by default as many as pay", .max = 10000},
    {0},
};

static bool has_enough(const SortieMission *mission, SortieRole role, const char *option,
                       int64_t wanted, SortieError *error) {
    int32_t count = 0;
    for (int32_t uav = 0; uav < mission->uav_count; uav++) {
        count += mission->uavs[uav].role == role;
    }
    return wanted <= count ||
           sortie_fail(error, SORTIE_BAD_INPUT,
                       "packages: %s=%d, but the scenario has %d, so no package could form; lower "
                       "it or leave it out",
                       option, (int)wanted, count);
}

static bool create(SortiePlanner *planner, SortieError *error) {
    const Settings *settings = planner->settings;
    const SortieMission *mission = sortie_mission_of(planner->setup.model);
    planner->memory_size = sizeof(Memory) + (size_t)mission->uav_count * sizeof(Assignment);
    return has_enough(mission, SORTIE_STRIKER, "strikers", settings->strikers, error) &&
           has_enough(mission, SORTIE_WEASEL, "weasels", settings->weasels, error);
}

static bool open_pilot(SortiePilot *pilot, SortieError *error) {
    const Settings *settings = pilot->planner->settings;
    Assigner *assigner = pilot->workspace = sortie_arena_alloc(&pilot->arena, 1, sizeof *assigner);
    if (!assigner || !sortie_assigner_open(assigner, sortie_mission_of(pilot->planner->setup.model),
                                           &pilot->arena)) {
        return sortie_out_of_memory(error);
    }
    assigner->control = &pilot->planner->setup.control;
    assigner->fixed_strikers = (int32_t)settings->strikers;
    assigner->fixed_weasels = (int32_t)settings->weasels;
    return true;
}

// For a wait, `until` is lowered to its end.
static int32_t order_for(Assigner *assigner, int32_t uav, const Destination *destination,
                         int32_t *until) {
    const SortieMission *mission = assigner->mission;
    const SortieState *state = assigner->state;
    int32_t now = state->clock.tick;
    int32_t node = sortie_state_uavs(state)[uav].node;
    int32_t next = sortie_destination_next(assigner, uav, node, destination);
    int32_t order = SORTIE_ORDER_ILLEGAL;
    int32_t wakes = destination->raid ? now + 1 : *until;
    if (next != node) {
        wakes = destination->leave;
        order = now >= wakes ? sortie_order_go(mission, state, uav, next) : order;
    } else if (destination->raid && !destination->raid->engaging) {
        wakes = destination->raid->quote.strike;
        order = now >= wakes
                    ? sortie_order_engage(mission, state, uav, destination->raid->package.target)
                    : order;
    }
    if (order != SORTIE_ORDER_ILLEGAL) {
        return order;
    }
    *until = sortie_least(*until, sortie_most(wakes, now + 1));
    return SORTIE_ORDER_WAIT;
}

static void explain(const Assigner *assigner, int32_t uav, const Destination *destination,
                    SortieText *why) {
    const SortieUavState *current = &sortie_state_uavs(assigner->state)[uav];
    if (!destination->raid) {
        const char *reason = current->shots == 0 ? "no shots left" : "no package gains by it";
        const char *action = destination->to == SORTIE_REFUELLING_BASE ? "flying back to refuel"
                             : destination->to == SORTIE_ANY_BASE      ? "flying home"
                                                                       : "staying where it is";
        sortie_text_printf(why, "%s: %s", reason, action);
        return;
    }
    const Package *package = &destination->raid->package;
    const Quote *quote = &destination->raid->quote;
    sortie_text_printf(why, "package for %s: %d striker%s and %d weasel%s",
                       assigner->mission->targets[package->target].id, package->strikers,
                       package->strikers == 1 ? "" : "s", package->weasels,
                       package->weasels == 1 ? "" : "s");
    if (destination->raid->engaging) {
        sortie_text_printf(why, ", covering the strike");
        return;
    }
    if (destination->leave > assigner->state->clock.tick) {
        sortie_text_printf(why, ", setting out at tick %d", destination->leave);
    }
    sortie_text_printf(why, ", striking at tick %d; expected gain %.1f, after losses of %.1f",
                       quote->strike, quote->gain, quote->losses);
}

static bool decide(SortiePilot *pilot, SortieDecision *decision) {
    Assigner *assigner = pilot->workspace;
    bool perturbed = ((const Memory *)decision->memory)->perturbation.kind != UNPERTURBED;
    sortie_assigner_review(assigner, decision->state, decision->memory);
    if (!sortie_assigner_add_free_uavs(assigner, decision->error)) {
        return false;
    }
    pilot->counters[FORMED] += assigner->formed;
    pilot->counters[ABORTED] += assigner->aborted;
    // Those that a perturbation has left idle get another look at the next tick.
    decision->until = perturbed ? decision->until : assigner->mission->model.horizon;
    for (int32_t uav = 0; uav < assigner->mission->uav_count; uav++) {
        if (decision->choices[uav] > 0) {
            Destination destination = sortie_destination_of(assigner, uav);
            decision->orders[uav] = order_for(assigner, uav, &destination, &decision->until);
            if (decision->why) {
                explain(assigner, uav, &destination, &decision->why[uav]);
            }
        }
    }
    return true;
}

const SortiePlannerType sortie_planner_packages = {
    .part = {"packages", "greedy packages of strikers and weasels, by marginal expected gain",
             "mission", options, sizeof(Settings)},
    .counters = {[FORMED] = "packages", [ABORTED] = "aborts"},
    .create = create,
    .open = open_pilot,
    .decide = decide,
    .vary = sortie_packages_vary,
    .plan = sortie_packages_plan,
};
