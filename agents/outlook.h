// What a UAV could still do if all went its way: the ground of both merging and bounds.
#ifndef SORTIE_AGENTS_OUTLOOK_H
#define SORTIE_AGENTS_OUTLOOK_H

#include "agents/map.h"

// Ticks along the shortest ways at one speed.
typedef struct SortieDistances {
    int32_t *home, *refuel; // per node: to any base, and to one that refuels
    int32_t *out;           // per target: from any base
    int32_t *to;            // per node, then per target
} SortieDistances;

// What UAVs that are alike have in common.
typedef struct SortieBreed {
    const SortieUav *spec;
    const SortieDistances *distances;
    double *misses;     // per target: the chance that one try fails, or -1 if it makes none
    double doomed_gain; // the most that it can expect to earn once it cannot get home
} SortieBreed;

typedef struct SortieFleet {
    const SortieMission *mission;
    bool plain;
    bool measured;    // false if `plain`, or if the map is too large for tables of distances
    int32_t *earlier; // per UAV: the nearest earlier one that is alike, or -1
    const SortieBreed **breeds; // per UAV, if `measured`
    int32_t most_orders;
} SortieFleet;

// Where and when a UAV will next be free, and the fuel that it then has, which may be below 0.
typedef struct SortieOutlook {
    int64_t now, tick, fuel;
    int32_t node, shots;
    int32_t engaging; // the target whose engagement ends then, or -1
} SortieOutlook;

// NULL if out of memory.
SortieFleet *sortie_fleet_create(const SortieMission *mission, bool plain, SortieArena *arena);

// merge.c
void sortie_mission_merge(const void *prepared, void *state);

static inline int64_t sortie_least(int64_t first, int64_t second) {
    return first < second ? first : second;
}

static inline int64_t sortie_most(int64_t first, int64_t second) {
    return first > second ? first : second;
}

static inline int64_t sortie_fuel_ticks(int32_t fuel) {
    return fuel == SORTIE_UNLIMITED ? INT64_MAX / 2 : fuel;
}

static inline SortieOutlook sortie_outlook(const SortieUavState *uav, int32_t now) {
    return (SortieOutlook){.now = now,
                           .tick = (int64_t)now + uav->left,
                           .fuel = sortie_fuel_ticks(uav->fuel) - uav->left,
                           .node = uav->task == SORTIE_FLYING ? uav->goal : uav->node,
                           .shots = uav->shots,
                           .engaging = uav->task == SORTIE_ENGAGING ? uav->goal : -1};
}

// True if it will be lost whatever it does.
static inline bool sortie_outlook_doomed(const SortieMission *mission, const SortieBreed *breed,
                                         const SortieOutlook *outlook) {
    int64_t home = breed->distances->home[outlook->node];
    int64_t ticks_left = mission->model.horizon - outlook->tick;
    return mission->must_land ? home > outlook->fuel || home > ticks_left
                              : home > outlook->fuel && outlook->fuel <= ticks_left;
}

// The most engagements of a target that it can finish: in all, or with `safely` before it is
// doomed. `first` gets the earliest tick at which one of them ends.
static inline int64_t sortie_outlook_tries(const SortieMission *mission, const SortieBreed *breed,
                                           const SortieOutlook *outlook, int32_t index, bool safely,
                                           int64_t *first) {
    const SortieTarget *target = &mission->targets[index];
    const SortieDistances *distances = breed->distances;
    int64_t horizon = mission->model.horizon;
    int64_t duration = target->duration;
    int64_t back = safely ? distances->home[target->node] : 0;
    int64_t last = sortie_least(target->close + duration, horizon - mission->must_land * back);
    int64_t reserve = sortie_most(1, sortie_least(back, horizon - last + 1));
    int64_t spare = outlook->fuel - reserve;
    int64_t way = distances->to[(size_t)outlook->node * mission->target_count + index];
    int64_t earliest = sortie_most(outlook->tick + way, target->open) + duration;
    earliest = sortie_most(earliest, outlook->now + 1);
    bool under_way = outlook->engaging == index && spare >= 0 && outlook->tick <= last;
    *first = under_way ? outlook->tick : earliest;
    if (breed->misses[index] < 0 || *first > last) {
        return 0;
    }

    int64_t sortie = distances->out[index] + duration;
    int64_t refuel = distances->refuel[outlook->node];
    bool restores = outlook->tick + refuel + sortie <= last && refuel <= outlook->fuel &&
                    sortie + reserve <= sortie_fuel_ticks(breed->spec->fuel);
    if (!restores && distances->home[outlook->node] + sortie > spare) {
        last = sortie_least(last, outlook->tick + spare); // it cannot land to wait
    }
    int64_t span = restores ? last - earliest : sortie_least(last - earliest, spare - way - duration);
    int64_t tries = under_way + (span < 0 ? 0 : 1 + (duration > 1 ? span / duration : span));
    return restores ? tries : sortie_least(tries, outlook->shots);
}

#endif
