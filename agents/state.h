// The state of a mission: the tick, and the state of each automaton.
#ifndef SORTIE_AGENTS_STATE_H
#define SORTIE_AGENTS_STATE_H

#include "agents/mission.h"

SORTIE_BEGIN_PUBLIC

enum { SORTIE_UAV_BASE, SORTIE_UAV_INGRESS, SORTIE_UAV_EGRESS, SORTIE_UAV_DEAD };

// The first three are live. Sites hide in the same way, so they share those numbers.
enum {
    SORTIE_TARGET_EXPOSED,
    SORTIE_TARGET_HIDDEN,
    SORTIE_TARGET_UNKNOWN,
    SORTIE_TARGET_DONE,
    SORTIE_TARGET_MISSED,
    SORTIE_TARGET_EXPIRED,
};
enum { SORTIE_SAM_ACTIVE, SORTIE_SAM_HIDDEN, SORTIE_SAM_UNKNOWN, SORTIE_SAM_DESTROYED };

enum {
    SORTIE_LAUNCH,
    SORTIE_THREAT_ENGAGE,
    SORTIE_TARGET_ENGAGE,
    SORTIE_LAND,
    SORTIE_FUEL_OUT,
    SORTIE_STRANDED,
    SORTIE_HIDE,
    SORTIE_EMERGE,
    SORTIE_EXPIRE,
};

// How an event turned out: for a UAV, for a target, for a site.
enum { SORTIE_ARMED = 1, SORTIE_EMPTY, SORTIE_DOWNED };
enum { SORTIE_HIT = 1, SORTIE_MISS, SORTIE_MISS_RETRY };
enum { SORTIE_FIRES = 1, SORTIE_SURVIVES, SORTIE_SUPPRESSED };

// The purposes of the world's draws.
enum {
    SORTIE_DRAW_SLIP,
    SORTIE_DRAW_SUPPRESS,
    SORTIE_DRAW_KILL,
    SORTIE_DRAW_TARGET_HIDING,
    SORTIE_DRAW_SAM_HIDING,
    SORTIE_DRAW_SUCCESS,
};

// The tallies. Completion per target follows these, and then losses per entry of `uavs`.
enum {
    SORTIE_TALLY_TARGETS_DONE,
    SORTIE_TALLY_UAVS_LOST,
    SORTIE_TALLY_FUEL_USED,
    SORTIE_TALLY_ANY_LOSS,
    SORTIE_TALLY_COMPLETION,
};

extern const SortieAutomaton sortie_uav_automaton, sortie_target_automaton, sortie_sam_automaton;

typedef enum SortieTask { SORTIE_IDLE, SORTIE_FLYING, SORTIE_ENGAGING } SortieTask;

// A dead UAV keeps the place and task that it had, so that it can be drawn.
typedef struct SortieUavState {
    uint8_t phase; // SORTIE_UAV_...
    uint8_t task;  // SortieTask
    uint16_t unused;
    int32_t node;  // where it is, or the node that it left
    int32_t goal;  // the node that it flies to, or the target that it engages; 0 when idle
    int32_t left;  // ticks until the task ends
    int32_t spent; // ticks since the task began
    int32_t fuel, shots;
} SortieUavState;

// The UAVs follow this header, then a byte for each target, then a byte for each site.
typedef struct SortieState {
    SortieClock clock;
    int32_t alive;
    int32_t next_expiry; // the first entry of the calendar that lies after this tick
} SortieState;

// Like strchr, these take a constant state and leave it to the caller whether to write.
static inline SortieUavState *sortie_state_uavs(const SortieState *state) {
    return (SortieUavState *)(state + 1);
}

static inline uint8_t *sortie_state_targets(const SortieMission *mission,
                                            const SortieState *state) {
    return (uint8_t *)(sortie_state_uavs(state) + mission->uav_count);
}

static inline uint8_t *sortie_state_sams(const SortieMission *mission, const SortieState *state) {
    return sortie_state_targets(mission, state) + mission->target_count;
}

static inline bool sortie_uav_airborne(const SortieUavState *uav) {
    return uav->phase == SORTIE_UAV_INGRESS || uav->phase == SORTIE_UAV_EGRESS;
}

static inline bool sortie_uav_ready(const SortieUavState *uav) {
    return uav->task == SORTIE_IDLE && uav->phase != SORTIE_UAV_DEAD;
}

static inline bool sortie_target_live(uint8_t target) {
    return target <= SORTIE_TARGET_UNKNOWN;
}

// Makes every finished target EXPIRED: how one went has no bearing on what follows.
static inline void sortie_state_forget_endings(const SortieMission *mission, SortieState *state) {
    uint8_t *targets = sortie_state_targets(mission, state);
    for (int32_t index = 0, count = mission->target_count; index < count; index++) {
        targets[index] =
            sortie_target_live(targets[index]) ? targets[index] : (uint8_t)SORTIE_TARGET_EXPIRED;
    }
}

SORTIE_END_PUBLIC

#endif
