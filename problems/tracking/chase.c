// Each UAV heads for the nearest target, whatever the others do.
#include "engine/planner.h"
#include "problems/tracking/tracking.h"

// The first of the nearest.
static int32_t nearest(const SortieCell *cells, int32_t count, SortieCell to) {
    int32_t best = 0;
    for (int32_t i = 1; i < count; i++) {
        if (sortie_cell_distance_squared(cells[i], to) <
            sortie_cell_distance_squared(cells[best], to)) {
            best = i;
        }
    }
    return best;
}

static bool decide(SortiePilot *pilot, SortieDecision *decision) {
    const SortieTracking *tracking = (const SortieTracking *)pilot->planner->setup.model;
    const SortieCell *targets = sortie_tracking_targets(tracking, decision->state);
    for (int32_t uav = 0; uav < tracking->model.agents; uav++) {
        SortieCell here = sortie_tracking_uavs(decision->state)[uav];
        SortieCell moves[SORTIE_TRACKING_MOVES];
        int32_t count = sortie_tracking_moves(tracking, here, moves);
        int32_t target = nearest(targets, tracking->targets, here);
        decision->orders[uav] = nearest(moves, count, targets[target]);
        if (decision->why) {
            sortie_text_printf(&decision->why[uav], "%s is the nearest target",
                               tracking->target_names[target]);
        }
    }
    return true;
}

const SortiePlannerType sortie_planner_chase = {
    .part = {.name = "chase", .summary = "heads for the nearest target", .kind = "tracking"},
    .decide = decide,
};
