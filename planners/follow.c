// Flies a plan file. Its memory is, for each UAV, one more than the number of orders carried out.
#include "agents/orders.h"
#include "planners/route/route.h"

typedef struct Settings {
    const char *plan;
} Settings;

static const SortieOption options[] = {
    {"plan", SORTIE_STRING, offsetof(Settings, plan),
     .help = "the file of timed orders, from `plan --out` or written by hand; required"},
    {0},
};

static bool create(SortiePlanner *planner, SortieError *error) {
    const Settings *settings = planner->settings;
    const SortieMission *mission = sortie_mission_of(planner->setup.model);
    if (!settings->plan) {
        return sortie_fail(
            error, SORTIE_BAD_INPUT,
            "follow needs a plan, as in follow:plan=FILE; `sortie plan --out FILE` writes one");
    }
    planner->memory_size = (size_t)mission->uav_count * sizeof(int32_t);
    planner->shared = sortie_arena_alloc(&planner->arena, 1, sizeof(SortiePlan));
    if (!planner->shared) {
        return sortie_out_of_memory(error);
    }
    return sortie_plan_open(planner->shared, mission, error) &&
           sortie_plan_read(planner->shared, settings->plan, error);
}

static void destroy(SortiePlanner *planner) {
    if (planner->shared) {
        sortie_plan_free(planner->shared);
    }
}

static bool open_pilot(SortiePilot *pilot, SortieError *error) {
    const SortiePlan *plan = pilot->planner->shared;
    pilot->workspace = sortie_router_create(
        plan->mission, (SortieTravelRules){.risk = SORTIE_DEFAULT_RISK}, &pilot->arena);
    return pilot->workspace || sortie_out_of_memory(error);
}

// Where the plan has the UAV once it has carried out `done` orders.
static int32_t node_after(const SortiePlan *plan, int32_t uav, int32_t done) {
    if (done == 0) {
        return plan->mission->uavs[uav].base;
    }
    const SortiePlanOrder *order = &plan->routes[uav].orders[done - 1];
    return order->task == SORTIE_FLYING ? order->goal : order->node;
}

// The latest point of the plan at this node that is not in the future, or else the first, or -1.
static int32_t rejoin(const SortiePlan *plan, int32_t uav, int32_t node, int32_t tick) {
    const SortiePlanRoute *route = &plan->routes[uav];
    int32_t found = -1;
    for (int32_t done = 0; done <= route->order_count; done++) {
        if (node_after(plan, uav, done) == node &&
            (found < 0 || route->orders[done - 1].end <= tick)) {
            found = done;
        }
    }
    return found;
}

static int32_t wait_for(int32_t tick, int32_t *until) {
    *until = tick < *until ? tick : *until;
    return SORTIE_ORDER_WAIT;
}

// A `go` is done once the UAV has arrived, so one that slips is given again.
static int32_t next_order(const SortiePlan *plan, const SortieState *state, int32_t uav,
                          int32_t *done, int32_t *until) {
    const SortieMission *mission = plan->mission;
    const SortiePlanRoute *route = &plan->routes[uav];
    int32_t tick = state->clock.tick;
    for (; *done < route->order_count; ++*done) {
        const SortiePlanOrder *order = &route->orders[*done];
        if (order->tick > tick) {
            return wait_for(order->tick, until);
        }
        if (order->task == SORTIE_FLYING) {
            int32_t go = sortie_order_go(mission, state, uav, order->goal);
            return go == SORTIE_ORDER_ILLEGAL ? SORTIE_ORDER_WAIT : go;
        }
        int32_t engage = sortie_order_engage(mission, state, uav, order->goal);
        if (engage != SORTIE_ORDER_ILLEGAL) {
            ++*done;
            return engage;
        }
        // It waits for a target that is hidden or not yet open, until the next order is due.
        int32_t open = mission->targets[order->goal].open;
        int32_t due = *done + 1 < route->order_count ? order[1].tick : mission->model.horizon;
        if (tick < due && sortie_target_live(sortie_state_targets(mission, state)[order->goal])) {
            return wait_for(tick < open && open < due ? open : due, until);
        }
    }
    return SORTIE_ORDER_WAIT;
}

static bool decide(SortiePilot *pilot, SortieDecision *decision) {
    const SortiePlan *plan = pilot->planner->shared;
    const SortieState *state = decision->state;
    int32_t *progress = decision->memory;
    decision->until = plan->mission->model.horizon;
    for (int32_t uav = 0; uav < plan->mission->uav_count; uav++) {
        if (decision->choices[uav] == 0) {
            continue;
        }
        int32_t node = sortie_state_uavs(state)[uav].node;
        int32_t done = progress[uav] - 1;
        if (done < 0 || node_after(plan, uav, done) != node) {
            bool arrived = done >= 0 && done < plan->routes[uav].order_count &&
                           node_after(plan, uav, done + 1) == node;
            done = arrived ? done + 1 : rejoin(plan, uav, node, state->clock.tick);
        }
        if (done >= 0) {
            decision->orders[uav] = next_order(plan, state, uav, &done, &decision->until);
        } else {
            sortie_router_observe(pilot->workspace, state);
            decision->orders[uav] =
                sortie_route_order(pilot->workspace, &(SortieRoute){.uav = uav}, &decision->until);
        }
        progress[uav] = done + 1;
        if (decision->why && done >= 0) {
            sortie_text_printf(&decision->why[uav], "%d of the plan's %d orders done", done,
                               plan->routes[uav].order_count);
        } else if (decision->why) {
            sortie_text_printf(&decision->why[uav], "off the plan, and going home");
        }
    }
    return true;
}

const SortiePlannerType sortie_planner_follow = {
    .part = {"follow", "flies a saved plan", "mission", options, sizeof(Settings)},
    .create = create,
    .destroy = destroy,
    .open = open_pilot,
    .decide = decide,
};
