// One step of a mission: a tick, or a stride of ticks of which only the last has anything in it.
#include "agents/engagements.h"
#include "agents/hooks.h"
#include "agents/orders.h"
#include "engine/episode.h"

static void *carve(char *scratch, size_t *used, size_t count, size_t size) {
    size_t start = *used;
    *used += (count * size + 7) / 8 * 8;
    return scratch ? scratch + start : NULL;
}

// Points the arrays into `scratch`, or with NULL only measures them.
__attribute__((noinline)) static size_t lay_out(char *scratch, const SortieMission *mission) {
    TickRoom measured;
    TickRoom *room = scratch ? (TickRoom *)scratch : &measured;
    size_t uavs = (size_t)mission->uav_count;
    size_t used = sizeof *room;
    room->first_at = carve(scratch, &used, (size_t)mission->node_count, sizeof(int32_t));
    room->next_at = carve(scratch, &used, uavs, sizeof(int32_t));
    room->busy_nodes = carve(scratch, &used, uavs, sizeof(int32_t));
    room->released = carve(scratch, &used, uavs, sizeof(int32_t));
    room->engaged = carve(scratch, &used, (size_t)mission->target_count, 1);
    room->stretches = carve(scratch, &used, uavs, sizeof(Stretch));
    room->by_cell = carve(scratch, &used, uavs, sizeof(int32_t));
    room->cell_starts = carve(scratch, &used, uavs + 3, sizeof(int32_t));
    room->in_range = carve(scratch, &used, uavs, sizeof(int32_t));
    return used;
}

size_t sortie_tick_room_size(const SortieMission *mission) {
    return lay_out(NULL, mission);
}

// Returns the ticks until this UAV is next due, which are `patience` if it waits.
static inline int32_t obey(const Tick *tick, SortieUavState *uav, int32_t index, int32_t order,
                           int32_t patience) {
    const SortieMission *mission = tick->mission;
    if (order == SORTIE_ORDER_WAIT) {
        return patience;
    }
    if (!tick->brisk && order > mission->nodes[uav->node].degree) {
        uav->goal = sortie_order_meaning(mission, tick->state, index, order).goal;
        uav->task = SORTIE_ENGAGING;
        return uav->left = mission->targets[uav->goal].duration;
    }
    if (tick->slips &&
        sortie_chance_holds(&tick->stepper->chance, SORTIE_DRAW_SLIP, index, 0, mission->slip)) {
        return 1;
    }
    if (uav->phase == SORTIE_UAV_BASE) {
        tick_fire(tick, UAV(index), &uav->phase, SORTIE_LAUNCH, shots_outcome(uav), NOBODY, 0);
    }
    if (tick->brisk) {
        uav->node = mission->nodes[uav->node].edges[(ptrdiff_t)order - 1].to;
        return 1;
    }
    SortieEdge edge = sortie_map_edge(mission, uav->node, order - 1);
    uav->goal = edge.to;
    uav->task = SORTIE_FLYING;
    return uav->left = sortie_leg_ticks(edge.length, mission->uavs[index].speed);
}

// False while the task goes on. An engagement that ends stays the task until it is resolved.
static inline bool finish_task(SortieUavState *uav, int32_t stride) {
    if (uav->left > stride) {
        uav->left -= stride;
        uav->spent += stride;
        return false;
    }
    uav->left = 0;
    uav->spent = 0;
    if (uav->task == SORTIE_FLYING) {
        uav->node = uav->goal;
        uav->goal = 0;
        uav->task = SORTIE_IDLE;
    }
    return true;
}

// Flight and fuel for one airborne UAV. If it is then ready, returns its `wait` and `go` orders.
static inline int32_t fly(Tick *tick, SortieUavState *uav, int32_t index, int32_t stride) {
    const SortieMission *mission = tick->mission;
    bool at_node = tick->brisk || finish_task(uav, stride);
    const SortieNode *node = &mission->nodes[uav->node];
    if (uav->fuel != SORTIE_UNLIMITED) {
        uav->fuel -= stride;
    }
    if (at_node && node->base) {
        if (node->refuel) {
            uav->fuel = mission->uavs[index].fuel;
            uav->shots = mission->uavs[index].shots;
        }
        tick_fire(tick, UAV(index), &uav->phase, SORTIE_LAND, 0, NOBODY, 0);
        return uav->fuel > 0 ? 1 + node->degree : 1;
    }
    if (uav->fuel == 0) {
        tick_lose(tick, index, SORTIE_FUEL_OUT, NOBODY);
        return 0;
    }
    if (at_node && (tick_engaging(tick, uav) || may_find_target(tick, node))) {
        enlist(tick, index, uav->node);
    }
    return 1 + node->degree;
}

// The phases after hiding. `burnt` is the step's airborne ticks.
static inline void conclude(Tick *tick, int64_t burnt) {
    const SortieMission *mission = tick->mission;
    SortieState *state = tick->state;
    resolve_engagements(tick);
    if (mission->calendar[state->next_expiry].tick <= tick->now || tick->released_count > 0) {
        expire_targets(tick);
    }
    if (tick->now >= mission->model.horizon) {
        state->clock.over = SORTIE_ENDED;
        for (int32_t index = 0; mission->must_land && index < mission->uav_count; index++) {
            if (sortie_uav_airborne(&sortie_state_uavs(state)[index])) {
                tick_lose(tick, index, SORTIE_STRANDED, NOBODY);
            }
        }
    }
    tick->stepper->tallies[SORTIE_TALLY_FUEL_USED] += burnt;
    tick->reward -= mission->fuel_cost * (double)burnt;
}

static inline Tick begin(SortieStepper *stepper, SortieState *state, bool brisk) {
    const SortieMission *mission = (const SortieMission *)stepper->model;
    if (!((TickRoom *)stepper->scratch)->first_at) {
        lay_out(stepper->scratch, mission);
    }
    return (Tick){.stepper = stepper,
                  .mission = mission,
                  .state = state,
                  .targets = sortie_state_targets(mission, state),
                  .room = stepper->scratch,
                  .brisk = brisk,
                  .slips = mission->slip > 0,
                  .now = state->clock.tick};
}

// The step of any mission.
__attribute__((noinline)) static double step_fully(SortieStepper *stepper, SortieState *state,
                                                   const int32_t *orders, int32_t until) {
    Tick tick = begin(stepper, state, false);
    const SortieMission *mission = tick.mission;
    SortieUavState *uavs = sortie_state_uavs(state);
    stepper->chance.tick = tick.now;

    // Orders.
    int32_t stride = SORTIE_NEVER;
    int32_t airborne = 0;
    for (int32_t index = 0; index < mission->uav_count; index++) {
        SortieUavState *uav = &uavs[index];
        if (uav->phase != SORTIE_UAV_DEAD) {
            int32_t due = uav->task != SORTIE_IDLE
                              ? uav->left
                              : obey(&tick, uav, index, orders[index], until - tick.now);
            stride = due < stride ? due : stride;
            airborne += uav->phase != SORTIE_UAV_BASE;
        }
    }
    stride = stride > 1 && !stepper->single_ticks ? sortie_tick_stride(&tick, stride) : 1;

    // Threats. A longer stride stays out of range.
    if (mission->sam_count > 0 && stride == 1 && airborne > 0) {
        sortie_tick_threats(&tick);
    }

    // Flight and fuel.
    state->clock.tick = tick.now += stride;
    stepper->chance.tick = tick.now - 1;
    for (int32_t index = 0; index < mission->uav_count; index++) {
        if (sortie_uav_airborne(&uavs[index])) {
            fly(&tick, &uavs[index], index, stride);
        }
    }

    if (mission->hiding_target_count > 0 || mission->sams_hide) {
        sortie_tick_hiding(&tick);
    }
    conclude(&tick, (int64_t)airborne * stride);
    return tick.reward;
}

// The same phases for one tick of a brisk mission, where nothing comes between order and flight.
// With `checked` it tests each order against `choices`, stops at an illegal one and returns that
// UAV, or else -1. It brings `choices` up to date on the way.
static inline int32_t tick_briskly(Tick *tick, const int32_t *orders, int32_t *choices,
                                   bool checked) {
    tick->stepper->chance.tick = tick->now;
    tick->state->clock.tick = ++tick->now;
    tick->reward = 0;
    int64_t airborne = 0;
    SortieUavState *uav = sortie_state_uavs(tick->state);
    for (ptrdiff_t index = 0; (uint8_t *)uav != tick->targets; index++, uav++) {
        if (uav->phase == SORTIE_UAV_DEAD) {
            continue;
        }
        if (checked && (uint32_t)orders[index] >= (uint32_t)choices[index]) {
            return index;
        }
        obey(tick, uav, index, orders[index], 1);
        if (uav->phase != SORTIE_UAV_BASE) {
            airborne++;
            choices[index] = fly(tick, uav, index, 1);
        }
    }
    conclude(tick, airborne);
    return -1;
}

__attribute__((flatten)) double sortie_mission_step(SortieStepper *stepper, void *state,
                                                    const int32_t *orders, int32_t until) {
    Tick tick = begin(stepper, state, true);
    if (!stepper->model->hurries || stepper->listen || until > tick.now + 1) {
        return step_fully(stepper, state, orders, until);
    }
    tick_briskly(&tick, orders, tick.room->in_range, false);
    return tick.reward;
}

// In a brisk mission every living UAV is due at every step.
__attribute__((flatten)) bool sortie_mission_hurry(SortieEpisode *episode, int32_t steps) {
    Tick tick = begin(&episode->stepper, episode->state, true);
    SortieDecision *decision = &episode->decision;
    for (; steps > 0 && !tick.state->clock.over; steps--) {
        if (!sortie_pilot_ask(&episode->pilot, decision, tick.now)) {
            return false;
        }
        if (decision->until > tick.now + 1) {
            if (!sortie_pilot_check(&episode->pilot, decision)) {
                return false;
            }
            episode->due = tick.state->alive;
            sortie_episode_advance(episode);
            tick.now = tick.state->clock.tick;
            continue;
        }
        episode->decisions += tick.state->alive;
        int32_t offender = tick_briskly(&tick, decision->orders, episode->choices, true);
        if (offender >= 0) {
            return sortie_pilot_blame(&episode->pilot, decision, offender);
        }
        episode->total += tick.reward;
    }
    episode->due = tick.state->clock.over ? 0 : tick.state->alive;
    return true;
}
