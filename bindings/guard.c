#include "bindings/guard.h"

#include "learners/risk.h"

#include <stdlib.h>
#include <string.h>

struct SortieGuard {
    const SortieBatch *batch;
    SortiePlanner *planner;
    SortiePilot pilot;
    SortieRisk *risk;
    SortieDecision planned;
    int32_t *choices, *proposed;
};

static bool equip(SortieGuard *guard, const SortieRiskSettings *settings, SortieError *error) {
    if (!sortie_pilot_open(&guard->pilot, guard->planner, error)) {
        return false;
    }
    SortieArena *arena = &guard->pilot.arena;
    size_t uavs = (size_t)guard->batch->mission->uav_count;
    guard->choices = sortie_arena_alloc(arena, uavs, sizeof(int32_t));
    guard->proposed = sortie_arena_alloc(arena, uavs, sizeof(int32_t));
    guard->planned =
        (SortieDecision){.choices = guard->choices,
                         .memory = sortie_arena_alloc(arena, 1, guard->planner->memory_size),
                         .orders = sortie_arena_alloc(arena, uavs, sizeof(int32_t)),
                         .error = error};
    if (arena->failed) {
        return sortie_out_of_memory(error);
    }
    guard->risk = sortie_risk_open(guard->planner, settings, error);
    return guard->risk != NULL;
}

SortieGuard *sortie_guard_open(SortieSession *session, const SortieBatch *batch,
                               const char *planner, int32_t rule, double reserve, double tolerance,
                               int64_t samples) {
    SortieError *error = &session->error;
    if (session->scenario.world->fingerprint != batch->mission->model.fingerprint) {
        sortie_fail(error, SORTIE_BAD_INPUT, "the guard's scenario is not the environment's");
        return NULL;
    }
    SortieRiskSettings settings = sortie_risk_defaults();
    settings.rule = rule;
    settings.reserve = reserve < 0 ? settings.reserve : reserve;
    settings.tolerance = tolerance < 0 ? settings.tolerance : tolerance;
    settings.samples = samples < 0 ? settings.samples : samples;
    SortieGuard *guard = sortie_alloc(1, sizeof *guard, error);
    if (!guard) {
        return NULL;
    }
    guard->batch = batch;
    guard->planner = sortie_planner_create(&session->setup, planner, error);
    if (guard->planner && equip(guard, &settings, error)) {
        return guard;
    }
    sortie_guard_close(guard);
    return NULL;
}

void sortie_guard_close(SortieGuard *guard) {
    sortie_risk_close(guard->risk);
    sortie_pilot_close(&guard->pilot);
    sortie_planner_free(guard->planner);
    free(guard);
}

static void give_actions(const SortieGuard *guard, const SortieDecision *decision,
                         int64_t *actions) {
    for (int32_t uav = 0; uav < guard->batch->mission->uav_count; uav++) {
        actions[uav] = decision->choices[uav] == 0
                           ? 0
                           : sortie_order_action(&guard->batch->actions, decision->state, uav,
                                                 decision->orders[uav]);
    }
}

bool sortie_guard_advise(SortieGuard *guard, int64_t *planned) {
    const SortieBatch *batch = guard->batch;
    const SortieState *state = sortie_batch_seen(batch, sortie_batch_state(batch, 0));
    guard->planned.state = state;
    guard->planned.chance.stream = batch->worlds[0].planner_stream;
    if (state->clock.tick == 0) {
        memset(guard->planned.memory, 0, guard->planner->memory_size);
    }
    const SortieModel *model = &batch->mission->model;
    memset(guard->choices, 0, (size_t)model->agents * sizeof *guard->choices);
    if (!state->clock.over && model->kind->choices(model, state, guard->choices) > 0 &&
        !sortie_pilot_decide(&guard->pilot, &guard->planned)) {
        return false;
    }
    give_actions(guard, &guard->planned, planned);
    return true;
}

bool sortie_guard_filter(SortieGuard *guard, int64_t *actions) {
    SortieDecision decision = guard->planned;
    decision.orders = guard->proposed;
    for (int32_t uav = 0; uav < guard->batch->mission->uav_count; uav++) {
        int32_t order =
            sortie_action_order(&guard->batch->actions, decision.state, uav, actions[uav]);
        decision.orders[uav] = order < 0 ? SORTIE_ORDER_WAIT : order;
    }
    if (sortie_risk_guard(guard->risk, &decision, guard->planned.orders) < 0) {
        return false;
    }
    give_actions(guard, &decision, actions);
    return true;
}
