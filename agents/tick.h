// What the phases of a step share. step.c runs them in the order of the world's rules.
#ifndef SORTIE_AGENTS_TICK_H
#define SORTIE_AGENTS_TICK_H

#include "agents/map.h"

// The way that an airborne UAV flies in this tick.
typedef struct Stretch {
    SortiePoint from, to;
    int32_t cell;
} Stretch;

// The head of a stepper's scratch; the arrays follow it. Between steps the counts, `first_at` and
// `engaged` are all zero. Chains hold a UAV's index plus 1, and end with 0.
typedef struct Tick {
    SortieStepper *stepper;
    const SortieMission *mission;
    SortieState *state;
    uint8_t *targets;
    double reward;

    // Strikers that may take part in an engagement now, chained by node.
    int32_t *first_at, *next_at;
    int32_t *busy_nodes;
    int32_t busy_node_count;

    // Targets that an engagement may have kept from expiring until now.
    int32_t *released;
    int32_t released_count;
    uint8_t *engaged;

    Stretch *stretches;
    int32_t *by_cell, *cell_starts, *in_range;
} Tick;

#define UAV(index) ((SortieEntity){&sortie_uav_automaton, (index)})
#define TARGET(index) ((SortieEntity){&sortie_target_automaton, (index)})
#define SAM(index) ((SortieEntity){&sortie_sam_automaton, (index)})
#define NOBODY ((SortieEntity){NULL, 0})

static inline void tick_fire(const Tick *tick, SortieEntity entity, uint8_t *current, int event,
                             int outcome, SortieEntity partner, double reward) {
    sortie_stepper_fire(tick->stepper, current,
                        (SortieEvent){.tick = tick->state->clock.tick,
                                      .entity = entity,
                                      .partner = partner,
                                      .event = (uint8_t)event,
                                      .outcome = (uint8_t)outcome,
                                      .reward = reward});
}

static inline int shots_outcome(const SortieUavState *uav) {
    return uav->shots > 0 ? SORTIE_ARMED : SORTIE_EMPTY;
}

static inline void tick_spend_shot(const Tick *tick, int32_t index, int event,
                                   SortieEntity partner) {
    SortieUavState *uav = &sortie_state_uavs(tick->state)[index];
    uav->shots -= uav->shots != SORTIE_UNLIMITED;
    tick_fire(tick, UAV(index), &uav->phase, event, shots_outcome(uav), partner, 0);
}

// step.c
size_t sortie_tick_size(const SortieMission *mission);
void sortie_tick_lose(Tick *tick, int32_t index, int event, SortieEntity partner);

// stride.c: shortens a stride so that nothing is drawn and nothing happens before its last tick.
int32_t sortie_tick_stride(const Tick *tick, int32_t stride);

// threats.c
void sortie_tick_threats(Tick *tick);

// targets.c
void sortie_tick_hiding(Tick *tick);
void sortie_tick_engagements(Tick *tick);
void sortie_tick_expiry(Tick *tick);

#endif
