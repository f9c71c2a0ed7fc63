// One step of a mission: a tick, or a stride of ticks of which only the last has anything in it.
#include "agents/hooks.h"
#include "agents/orders.h"
#include "agents/tick.h"

static void *carve(char *scratch, size_t *used, size_t count, size_t size) {
    size_t start = *used;
    *used += (count * size + 7) / 8 * 8;
    return scratch ? scratch + start : NULL;
}

// Points the arrays into `scratch`, or with NULL only measures them.
static size_t lay_out(Tick *tick, const SortieMission *mission, char *scratch) {
    size_t uavs = (size_t)mission->uav_count;
    size_t used = sizeof *tick;
    tick->mission = mission;
    tick->first_at = carve(scratch, &used, (size_t)mission->node_count, sizeof(int32_t));
    tick->next_at = carve(scratch, &used, uavs, sizeof(int32_t));
    tick->busy_nodes = carve(scratch, &used, uavs, sizeof(int32_t));
    tick->released = carve(scratch, &used, uavs, sizeof(int32_t));
    tick->engaged = carve(scratch, &used, (size_t)mission->target_count, 1);
    tick->stretches = carve(scratch, &used, uavs, sizeof(Stretch));
    tick->by_cell = carve(scratch, &used, uavs, sizeof(int32_t));
    tick->cell_starts = carve(scratch, &used, uavs + 3, sizeof(int32_t));
    tick->in_range = carve(scratch, &used, uavs, sizeof(int32_t));
    return used;
}

size_t sortie_tick_size(const SortieMission *mission) {
    Tick tick;
    return lay_out(&tick, mission, NULL);
}

void sortie_tick_lose(Tick *tick, int32_t index, int event, SortieEntity partner) {
    const SortieMission *mission = tick->mission;
    const SortieUav *spec = &mission->uavs[index];
    SortieUavState *uav = &sortie_state_uavs(tick->state)[index];
    int outcome = event == SORTIE_THREAT_ENGAGE ? SORTIE_DOWNED : 0;
    tick_fire(tick, UAV(index), &uav->phase, event, outcome, partner, -spec->loss);
    tick->reward -= spec->loss;
    if (uav->task == SORTIE_ENGAGING && event != SORTIE_STRANDED) {
        tick->released[tick->released_count++] = uav->goal;
    }
    uav->fuel = 0;
    uav->shots = 0;

    int64_t *tallies = tick->stepper->tallies;
    tallies[SORTIE_TALLY_UAVS_LOST]++;
    tallies[SORTIE_TALLY_ANY_LOSS] += tick->state->alive == mission->uav_count;
    tallies[SORTIE_TALLY_COMPLETION + mission->target_count + spec->entry]++;
    tick->state->clock.over |= --tick->state->alive == 0;
}

// Returns the ticks until this UAV is next due, which are `patience` if it waits.
static inline int32_t obey(const Tick *tick, const SortieMission *mission, SortieUavState *uav,
                           int32_t index, int32_t order, int32_t patience) {
    if (order == SORTIE_ORDER_WAIT) {
        return patience;
    }
    if (order > mission->nodes[uav->node].degree) {
        uav->goal = sortie_order_meaning(mission, tick->state, index, order).goal;
        uav->task = SORTIE_ENGAGING;
        return uav->left = mission->targets[uav->goal].duration;
    }
    if (mission->slip > 0 &&
        sortie_chance_holds(&tick->stepper->chance, SORTIE_DRAW_SLIP, index, 0, mission->slip)) {
        return 1;
    }
    SortieEdge edge = sortie_map_edge(mission, uav->node, order - 1);
    if (uav->phase == SORTIE_UAV_BASE) {
        tick_fire(tick, UAV(index), &uav->phase, SORTIE_LAUNCH, shots_outcome(uav), NOBODY, 0);
    }
    uav->goal = edge.to;
    uav->task = SORTIE_FLYING;
    return uav->left = sortie_leg_ticks(edge.length, mission->uavs[index].speed);
}

static void land(const Tick *tick, SortieUavState *uav, int32_t index) {
    tick_fire(tick, UAV(index), &uav->phase, SORTIE_LAND, 0, NOBODY, 0);
    if (tick->mission->nodes[uav->node].refuel) {
        uav->fuel = tick->mission->uavs[index].fuel;
        uav->shots = tick->mission->uavs[index].shots;
    }
}

static inline bool has_open_target(const Tick *tick, const SortieNode *node, int32_t now) {
    const SortieMission *mission = tick->mission;
    for (int32_t i = 0; i < node->target_count; i++) {
        int32_t target = mission->targets_by_node[node->first_target + i];
        if (sortie_target_live(tick->targets[target]) && mission->targets[target].open <= now) {
            return true;
        }
    }
    return false;
}

static inline void enlist(Tick *tick, int32_t index, int32_t node) {
    if (tick->first_at[node] == 0) {
        tick->busy_nodes[tick->busy_node_count++] = node;
    }
    tick->next_at[index] = tick->first_at[node];
    tick->first_at[node] = index + 1;
}

// Flight and fuel for one airborne UAV. An engagement that ends keeps its task until it resolves.
static inline void fly(Tick *tick, const SortieMission *mission, SortieUavState *uav, int32_t index,
                       int32_t stride) {
    if (uav->fuel != SORTIE_UNLIMITED) {
        uav->fuel -= stride;
    }
    if (uav->left > stride) {
        uav->left -= stride;
        uav->spent += stride;
    } else {
        uav->left = 0;
        uav->spent = 0;
        if (uav->task == SORTIE_FLYING) {
            uav->node = uav->goal;
            uav->goal = 0;
            uav->task = SORTIE_IDLE;
        }
        const SortieNode *node = &mission->nodes[uav->node];
        if (node->base) {
            land(tick, uav, index);
            return;
        }
        if (uav->fuel > 0 && (uav->task == SORTIE_ENGAGING ||
                              has_open_target(tick, node, tick->state->clock.tick))) {
            enlist(tick, index, uav->node);
        }
    }
    if (uav->fuel == 0) {
        sortie_tick_lose(tick, index, SORTIE_FUEL_OUT, NOBODY);
    }
}

static void reach_horizon(Tick *tick) {
    tick->state->clock.over = true;
    for (int32_t index = 0; tick->mission->must_land && index < tick->mission->uav_count; index++) {
        if (sortie_uav_airborne(&sortie_state_uavs(tick->state)[index])) {
            sortie_tick_lose(tick, index, SORTIE_STRANDED, NOBODY);
        }
    }
}

double sortie_mission_step(SortieStepper *stepper, void *state_bytes, const int32_t *orders,
                           int32_t until) {
    const SortieMission *mission = (const SortieMission *)stepper->model;
    SortieState *state = state_bytes;
    SortieUavState *uavs = sortie_state_uavs(state);
    Tick *tick = stepper->scratch;
    if (!tick->mission) {
        lay_out(tick, mission, stepper->scratch);
    }
    tick->stepper = stepper;
    tick->state = state;
    tick->targets = sortie_state_targets(mission, state);

    // Orders.
    int32_t start = stepper->chance.tick = state->clock.tick;
    int32_t stride = SORTIE_NEVER;
    int32_t airborne = 0;
    for (int32_t index = 0; index < mission->uav_count; index++) {
        SortieUavState *uav = &uavs[index];
        if (uav->phase != SORTIE_UAV_DEAD) {
            int32_t due = uav->task != SORTIE_IDLE
                              ? uav->left
                              : obey(tick, mission, uav, index, orders[index], until - start);
            stride = due < stride ? due : stride;
            airborne += uav->phase != SORTIE_UAV_BASE;
        }
    }
    stride = stride > 1 && !stepper->single_ticks ? sortie_tick_stride(tick, stride) : 1;

    // Threats. A longer stride stays out of range.
    int64_t burnt = (int64_t)airborne * stride;
    stepper->tallies[SORTIE_TALLY_FUEL_USED] += burnt;
    tick->reward = 0 - mission->fuel_cost * (double)burnt;
    if (mission->sam_count > 0 && stride == 1 && airborne > 0) {
        sortie_tick_threats(tick);
    }

    // Flight and fuel.
    int32_t now = state->clock.tick = start + stride;
    stepper->chance.tick = now - 1;
    for (int32_t index = 0; index < mission->uav_count; index++) {
        if (sortie_uav_airborne(&uavs[index])) {
            fly(tick, mission, &uavs[index], index, stride);
        }
    }

    // Hiding, targets, expiry and the horizon.
    if (mission->hiding_target_count > 0 || mission->sams_hide) {
        sortie_tick_hiding(tick);
    }
    if (tick->busy_node_count > 0) {
        sortie_tick_engagements(tick);
    }
    if (mission->calendar[state->next_expiry].tick <= now || tick->released_count > 0) {
        sortie_tick_expiry(tick);
    }
    if (now >= mission->model.horizon) {
        reach_horizon(tick);
    }
    return tick->reward;
}
