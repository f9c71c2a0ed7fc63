// A second, faster tick for brisk missions: those in which every order takes one tick on a listed
// edge, shots are unlimited, and there are no sites and nothing that hides.
//
// Under random orders the full tick spends half of its time on mispredicted branches, so this one
// looks answers up in tables instead. It must give the same bits, and the tests hold it to that.
#include "agents/hooks.h"
#include "agents/orders.h"
#include "agents/tick.h"
#include "engine/episode.h"

// A node, with all that a UAV needs to know when it gets there.
typedef struct SortieStop {
    const struct SortieStop *const *ways; // where each order leads; `wait` leads back here
    int32_t node, choices;
    uint8_t phase; // of a UAV that is here
    bool refuels;
    // A UAV may engage here after tick `shut`, while the state of `target` is below `finished`.
    int32_t shut, finished;
    ptrdiff_t target;
    // A simple stop has one target, with one chance for every UAV and no decay.
    bool simple;
    uint8_t becomes[2]; // the target's state after a miss, and after a hit
} Stop;

static bool is_brisk(const SortieMission *mission) {
    double longest = 0;
    for (int32_t index = 0; index < mission->edge_count; index++) {
        longest = fmax(longest, mission->edges[index].length);
    }
    for (int32_t index = 0; index < mission->uav_count; index++) {
        const SortieUav *uav = &mission->uavs[index];
        if (sortie_leg_ticks(longest, uav->speed) > 1 || uav->shots != SORTIE_UNLIMITED) {
            return false;
        }
    }
    return !mission->complete && mission->target_count > 0 && !mission->has_timed_target &&
           mission->sam_count == 0;
}

static void describe_targets(Stop *stop, const SortieMission *mission, bool all_strike) {
    const SortieNode *node = &mission->nodes[stop->node];
    stop->shut = node->first_open - 1;
    if (node->lone_target < 0) {
        stop->finished = SORTIE_MAX_STATES;
        return;
    }
    const SortieTarget *target = &mission->targets[node->lone_target];
    const int outcomes[] = {target->retry ? SORTIE_MISS_RETRY : SORTIE_MISS, SORTIE_HIT};
    for (int hit = 0; hit < 2; hit++) {
        stop->becomes[hit] = sortie_automaton_next(&sortie_target_automaton, SORTIE_TARGET_EXPOSED,
                                                   SORTIE_TARGET_ENGAGE, outcomes[hit]);
    }
    stop->target = node->lone_target;
    stop->shut = target->close > 0 ? stop->shut : SORTIE_NEVER;
    stop->finished = SORTIE_TARGET_EXPOSED + 1;
    stop->simple = all_strike && target->able.count == 0 && target->able.others > 0 &&
                   target->success.count == 0 && target->decay == 0;
}

bool sortie_mission_index_stops(SortieMission *mission) {
    if (!is_brisk(mission)) {
        return true;
    }
    SortieArena *arena = &mission->model.arena;
    size_t nodes = (size_t)mission->node_count;
    Stop *stops = sortie_arena_alloc(arena, nodes, sizeof *stops);
    const Stop **way =
        sortie_arena_alloc(arena, nodes + (size_t)mission->edge_count, sizeof(Stop *));
    if (!stops || !way) {
        return false;
    }
    bool all_strike = true;
    for (int32_t index = 0; index < mission->uav_count; index++) {
        all_strike &= mission->uavs[index].role == SORTIE_STRIKER;
    }
    uint8_t launched =
        sortie_automaton_next(&sortie_uav_automaton, SORTIE_UAV_BASE, SORTIE_LAUNCH, SORTIE_ARMED);
    uint8_t landed = sortie_automaton_next(&sortie_uav_automaton, launched, SORTIE_LAND, 0);
    for (int32_t index = 0; index < mission->node_count; index++) {
        const SortieNode *node = &mission->nodes[index];
        stops[index] = (Stop){.ways = way,
                              .node = index,

                              .choices = 1 + node->degree,
                              .phase = node->base ? landed : launched,
                              .refuels = node->refuel};
        describe_targets(&stops[index], mission, all_strike);
        *way++ = &stops[index];
        for (int32_t k = 0; k < node->degree; k++) {
            *way++ = &stops[node->edges[k].to];
        }
    }
    mission->stops = stops;
    return true;
}

// What is rare is left to the full tick, out of line, so that the rest stays in registers. These
// two return the reward so far.
__attribute__((noinline)) static double run_dry(SortieStepper *stepper, SortieState *state,
                                                double reward, int32_t index) {
    Tick tick = tick_begin(stepper, state);
    tick.reward = reward;
    tick_lose(&tick, index, SORTIE_FUEL_OUT, NOBODY);
    return tick.reward;
}

__attribute__((noinline)) static double engage_fully(SortieStepper *stepper, SortieState *state,
                                                     double reward, int32_t node, int32_t chain) {
    Tick tick = tick_begin(stepper, state);
    tick.reward = reward;
    sortie_tick_engage_at(&tick, node, chain);
    return tick.reward;
}

__attribute__((noinline)) static uint32_t after_slip(const SortieStepper *stepper, int32_t index,
                                                     uint32_t order) {
    double slip = ((const SortieMission *)stepper->model)->slip;
    return order != SORTIE_ORDER_WAIT &&
                   sortie_chance_holds(&stepper->chance, SORTIE_DRAW_SLIP, index, 0, slip)
               ? SORTIE_ORDER_WAIT
               : order;
}

// Flight and fuel. Returns the UAV's number of orders, which is 0 if it is lost.
static inline int32_t arrive(Tick *tick, SortieUavState *uav, int32_t index, const Stop *stop,
                             bool airborne) {
    uav->node = stop->node;
    uav->phase = stop->phase;
    if (uav->fuel == SORTIE_UNLIMITED) {
        return stop->choices;
    }
    uav->fuel = stop->refuels && airborne ? tick->mission->uavs[index].fuel : uav->fuel - airborne;
    if (uav->fuel > 0) {
        return stop->choices;
    }
    if (stop->phase == SORTIE_UAV_BASE) {
        return 1;
    }
    tick->reward = run_dry(tick->stepper, tick->state, tick->reward, index);
    return 0;
}

// True if both differences are negative, which takes no branch.
static inline bool may_engage(const Tick *tick, const Stop *stop) {
    return ((stop->shut - tick->now) & (tick->targets[stop->target] - stop->finished)) < 0;
}

// The UAVs of `chain` engage the target of a simple stop.
static inline void strike(Tick *tick, const Stop *stop, int32_t chain) {
    const SortieTarget *target = &tick->mission->targets[stop->target];
    const SortieChance sampled = {.stream = tick->stepper->chance.stream, .tick = tick->now - 1};
    bool hit = false;
    do {
        hit |= sortie_chance_holds(&sampled, SORTIE_DRAW_SUCCESS, chain - 1, (int32_t)stop->target,
                                   target->success.others);
        chain = tick->room->next_at[chain - 1];
    } while (chain > 0);
    tick->targets[stop->target] = stop->becomes[hit];
    tick->reward += target->reward * hit;
    tick->stepper->tallies[SORTIE_TALLY_TARGETS_DONE] += hit;
    tick->stepper->tallies[SORTIE_TALLY_COMPLETION + stop->target] += hit;
}

// Resolves the targets under the first `count` of the room's `arrivals`.
static inline void engage(Tick *tick, ptrdiff_t count) {
    for (ptrdiff_t i = 0; i < count; i++) {
        tick_enlist(tick, tick->room->arrivals[i]);
    }
    while (tick->busy_node_count > 0) {
        int32_t node = tick->room->busy_nodes[--tick->busy_node_count];
        int32_t chain = tick_take_chain(tick, node);
        const Stop *stop = &tick->mission->stops[node];
        if (stop->simple && !tick->stepper->chance.source) {
            strike(tick, stop, chain);
        } else {
            tick->reward = engage_fully(tick->stepper, tick->state, tick->reward, node, chain);
        }
    }
}

static inline void expire(const Tick *tick) {
    const SortieExpiry *expiry = &tick->mission->calendar[tick->state->next_expiry];
    if (expiry->tick <= tick->now) {
        do {
            uint8_t *target = &tick->targets[expiry->target];
            *target = sortie_target_live(*target) ? (uint8_t)SORTIE_TARGET_EXPIRED : *target;
        } while ((++expiry)->tick <= tick->now);
        tick->state->next_expiry = (int32_t)(expiry - tick->mission->calendar);
    }
}

// One tick. With `checked` it stops at an order that is not among `choices` and returns that UAV;
// otherwise it returns -1. It brings `choices` up to date on the way.
static inline int32_t tick_briskly(Tick *tick, const int32_t *orders, int32_t *choices,
                                   bool checked) {
    tick->stepper->chance.tick = tick->now;
    tick->state->clock.tick = ++tick->now;
    tick->reward = 0;
    int64_t burnt = 0;
    int32_t *arrival = tick->room->arrivals;
    SortieUavState *uav = sortie_state_uavs(tick->state);
    for (ptrdiff_t index = 0; (uint8_t *)uav != tick->targets; index++, uav++) {
        if (uav->phase == SORTIE_UAV_DEAD) {
            continue;
        }
        uint32_t order = (uint32_t)orders[index];
        if (checked && order >= (uint32_t)choices[index]) {
            return (int32_t)index;
        }
        order = tick->slips ? after_slip(tick->stepper, (int32_t)index, order) : order;
        const Stop *stop = tick->mission->stops[uav->node].ways[order];
        bool airborne = (order | uav->phase) != 0; // unless it waits at a base
        burnt += airborne;
        choices[index] = arrive(tick, uav, (int32_t)index, stop, airborne);
        if (choices[index] > 0) {
            *arrival = (int32_t)index;
            arrival += may_engage(tick, stop);
        }
    }
    engage(tick, arrival - tick->room->arrivals);
    expire(tick);
    tick_conclude(tick, burnt);
    return -1;
}

__attribute__((flatten)) double sortie_mission_step(SortieStepper *stepper, void *state,
                                                    const int32_t *orders, int32_t until) {
    if (!stepper->model->hurries || stepper->listen || until > sortie_clock(state)->tick + 1) {
        return sortie_mission_step_fully(stepper, state, orders, until);
    }
    Tick tick = tick_begin(stepper, state);
    tick_briskly(&tick, orders, tick.room->in_range, false);
    return tick.reward;
}

// In a brisk mission every living UAV is due at every step.
__attribute__((flatten)) bool sortie_mission_hurry(SortieEpisode *episode, int32_t steps) {
    Tick tick = tick_begin(&episode->stepper, episode->state);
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
