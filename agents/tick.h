// What the phases of a step share. step.c runs them in the order of the world's rules.
#ifndef SORTIE_AGENTS_TICK_H
#define SORTIE_AGENTS_TICK_H

#include "agents/map.h"

// The way that an airborne UAV flies in this tick.
typedef struct Stretch {
    SortiePoint from, to;
    int32_t cell;
} Stretch;

// The head of a stepper's scratch; the arrays follow it. Between steps, `first_at` and `engaged`
// are all zero.
typedef struct TickRoom {
    // Strikers that may take part in an engagement now, chained by node. A link is a UAV's index
    // plus 1, and a chain ends with 0.
    int32_t *first_at, *next_at;
    int32_t *busy_nodes;

    // Targets that an engagement may have kept from expiring until now.
    int32_t *released;
    uint8_t *engaged;

    Stretch *stretches;
    int32_t *by_cell, *cell_starts, *in_range;
} TickRoom;

typedef struct Tick {
    SortieStepper *stepper;
    const SortieMission *mission;
    SortieState *state;
    uint8_t *targets;
    TickRoom *room;
    // The step is compiled twice. With this set, the mission is brisk and nobody listens, and the
    // compiler drops whatever cannot happen then.
    bool brisk;
    bool slips;
    int32_t now;
    int32_t busy_node_count, released_count;
    double reward;
} Tick;

#define UAV(index) ((SortieEntity){&sortie_uav_automaton, (index)})
#define TARGET(index) ((SortieEntity){&sortie_target_automaton, (index)})
#define SAM(index) ((SortieEntity){&sortie_sam_automaton, (index)})
#define NOBODY ((SortieEntity){NULL, 0})

static inline void tick_fire(const Tick *tick, SortieEntity entity, uint8_t *current, int event,
                             int outcome, SortieEntity partner, double reward) {
    sortie_automaton_fire(current,
                          (SortieEvent){.tick = tick->now,
                                        .entity = entity,
                                        .partner = partner,
                                        .event = (uint8_t)event,
                                        .outcome = (uint8_t)outcome,
                                        .reward = reward},
                          tick->brisk ? NULL : tick->stepper->listen, tick->stepper->listener);
}

static inline bool tick_engaging(const Tick *tick, const SortieUavState *uav) {
    return !tick->brisk && uav->task == SORTIE_ENGAGING;
}

static inline int shots_outcome(const SortieUavState *uav) {
    return uav->shots > 0 ? SORTIE_ARMED : SORTIE_EMPTY;
}

static inline void tick_spend_shot(const Tick *tick, int32_t index, int event,
                                   SortieEntity partner) {
    SortieUavState *uav = &sortie_state_uavs(tick->state)[index];
    if (uav->shots != SORTIE_UNLIMITED) {
        uav->shots--;
    }
    tick_fire(tick, UAV(index), &uav->phase, event, shots_outcome(uav), partner, 0);
}

static inline void tick_lose(Tick *tick, int32_t index, int event, SortieEntity partner) {
    const SortieMission *mission = tick->mission;
    const SortieUav *spec = &mission->uavs[index];
    SortieUavState *uav = &sortie_state_uavs(tick->state)[index];
    int outcome = event == SORTIE_THREAT_ENGAGE ? SORTIE_DOWNED : 0;
    tick_fire(tick, UAV(index), &uav->phase, event, outcome, partner, -spec->loss);
    tick->reward -= spec->loss;
    if (tick_engaging(tick, uav)) {
        tick->room->released[tick->released_count++] = uav->goal;
    }
    uav->fuel = 0;
    uav->shots = 0;

    int64_t *tallies = tick->stepper->tallies;
    tallies[SORTIE_TALLY_UAVS_LOST]++;
    tallies[SORTIE_TALLY_ANY_LOSS] += tick->state->alive == mission->uav_count;
    tallies[SORTIE_TALLY_COMPLETION + mission->target_count + spec->entry]++;
    if (--tick->state->alive == 0) {
        tick->state->clock.over = SORTIE_ENDED;
    }
}

// step.c
size_t sortie_tick_room_size(const SortieMission *mission);

// stride.c: shortens a stride so that nothing is drawn and nothing happens before its last tick.
int32_t sortie_tick_stride(const Tick *tick, int32_t stride);

// threats.c
void sortie_tick_threats(Tick *tick);

// hiding.c
void sortie_tick_hiding(const Tick *tick);

#endif
