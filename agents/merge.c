// Rewrites a state without what can no longer matter, so that states of one value become one.
#include "agents/outlook.h"

static const SortieUavState gone = {.phase = SORTIE_UAV_DEAD};

static bool comes_before(const SortieUavState *a, const SortieUavState *b) {
    return a->node != b->node     ? a->node < b->node
           : a->fuel != b->fuel   ? a->fuel < b->fuel
           : a->phase != b->phase ? a->phase < b->phase
           : a->shots != b->shots ? a->shots < b->shots
           : a->task != b->task   ? a->task < b->task
           : a->goal != b->goal   ? a->goal < b->goal
                                  : a->left < b->left;
}

static void sort_alike(const SortieFleet *fleet, SortieUavState *uavs) {
    for (int32_t index = 1; index < fleet->mission->uav_count; index++) {
        for (int32_t at = index, before;
             (before = fleet->earlier[at]) >= 0 && comes_before(&uavs[at], &uavs[before]);
             at = before) {
            SortieUavState moved = uavs[at];
            uavs[at] = uavs[before];
            uavs[before] = moved;
        }
    }
}

static void forget_the_past(const SortieMission *mission, SortieState *state) {
    SortieUavState *uavs = sortie_state_uavs(state);
    for (int32_t index = 0; index < mission->uav_count; index++) {
        if (uavs[index].phase == SORTIE_UAV_DEAD) {
            uavs[index] = gone;
        }
    }
    uint8_t *targets = sortie_state_targets(mission, state);
    for (int32_t index = 0, count = mission->target_count; index < count; index++) {
        targets[index] = sortie_target_live(targets[index]) ? targets[index] : SORTIE_TARGET_EXPIRED;
    }
}

// The solver sees everything, so what is unknown is merely hidden, and harmless if it stays so.
static void forget_sites(const SortieMission *mission, uint8_t *sams) {
    for (int32_t index = 0; index < mission->sam_count; index++) {
        if (sams[index] == SORTIE_SAM_UNKNOWN || sams[index] == SORTIE_SAM_HIDDEN) {
            sams[index] =
                mission->sams[index].hiding.emerge > 0 ? SORTIE_SAM_HIDDEN : SORTIE_SAM_DESTROYED;
        }
    }
}

static bool can_suppress_any(const SortieMission *mission, const SortieUav *spec,
                             const uint8_t *sams) {
    for (int32_t index = 0; index < mission->sam_count; index++) {
        if (sams[index] != SORTIE_SAM_DESTROYED &&
            sortie_uav_can_suppress(spec, &mission->sams[index])) {
            return true;
        }
    }
    return false;
}

// Set on a target's byte, for a moment, once some UAV is found that can reach it.
enum { IN_REACH = 0x80 };

// Marks the live targets in its reach, and returns whether there is one.
static bool mark_reach(const SortieFleet *fleet, SortieState *state, int32_t uav) {
    const SortieMission *mission = fleet->mission;
    const SortieUavState *current = &sortie_state_uavs(state)[uav];
    const SortieBreed *breed = fleet->breeds[uav];
    SortieOutlook outlook = sortie_outlook(current, state->clock.tick);
    uint8_t *targets = sortie_state_targets(mission, state);
    bool useful = current->phase != SORTIE_UAV_BASE; // only a landed one can be left out
    for (int32_t index = 0, count = mission->target_count; index < count; index++) {
        int64_t first;
        if ((sortie_target_live(targets[index]) || (!useful && (targets[index] & IN_REACH))) &&
            sortie_outlook_tries(mission, breed, &outlook, index, false, &first) > 0) {
            targets[index] |= IN_REACH;
            useful = true;
        }
    }
    return useful;
}

// A landed UAV with nothing to do stays where it is, which is as if it were gone at no cost.
static void forget_out_of_reach(const SortieFleet *fleet, SortieState *state) {
    const SortieMission *mission = fleet->mission;
    SortieUavState *uavs = sortie_state_uavs(state);
    const uint8_t *sams = sortie_state_sams(mission, state);
    for (int32_t index = 0; index < mission->uav_count; index++) {
        if (uavs[index].phase != SORTIE_UAV_DEAD && !mark_reach(fleet, state, index) &&
            !can_suppress_any(mission, &mission->uavs[index], sams)) {
            uavs[index] = gone;
            state->clock.over = --state->alive == 0;
        }
    }
    uint8_t *targets = sortie_state_targets(mission, state);
    for (int32_t index = 0, count = mission->target_count; index < count; index++) {
        targets[index] =
            targets[index] & IN_REACH ? targets[index] ^ IN_REACH : SORTIE_TARGET_EXPIRED;
    }
}

// Fuel that outlasts the horizon by one tick is as good as any more.
static void forget_spare_fuel(const SortieMission *mission, SortieState *state) {
    int32_t enough = mission->model.horizon - state->clock.tick + 1;
    SortieUavState *uavs = sortie_state_uavs(state);
    for (int32_t index = 0; index < mission->uav_count; index++) {
        if (uavs[index].fuel > enough && uavs[index].fuel != SORTIE_UNLIMITED) {
            uavs[index].fuel = enough;
        }
    }
}

void sortie_mission_merge(const void *prepared, void *bytes) {
    const SortieFleet *fleet = prepared;
    const SortieMission *mission = fleet->mission;
    SortieState *state = bytes;
    forget_the_past(mission, state);
    if (!fleet->plain) {
        forget_sites(mission, sortie_state_sams(mission, state));
        forget_spare_fuel(mission, state);
    }
    if (fleet->measured && !state->clock.over) {
        forget_out_of_reach(fleet, state);
    }
    sort_alike(fleet, sortie_state_uavs(state));
}
