#include "agents/outlook.h"

// The most engagements of a target that it can finish: in all, or with `safely` before it is
// doomed. `first` gets the earliest tick at which one of them ends.
static int64_t count_tries(const SortieMission *mission, const SortieBreed *breed,
                           const SortieUavOutlook *outlook, int32_t index, bool safely,
                           int64_t *first) {
    const SortieTarget *target = &mission->targets[index];
    const SortieDistances *distances = breed->distances;
    int64_t horizon = mission->model.horizon;
    int64_t duration = target->duration;
    int64_t back = safely ? distances->home[target->node] : 0;
    int64_t last = sortie_least64(target->close + duration, horizon - mission->must_land * back);
    int64_t reserve = sortie_most64(1, sortie_least64(back, horizon - last + 1));
    int64_t spare = outlook->fuel - reserve;
    int64_t way = distances->to[(size_t)outlook->node * mission->target_count + index];
    int64_t earliest = sortie_most64(outlook->tick + way, target->open) + duration;
    earliest = sortie_most64(earliest, outlook->now + 1);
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
        last = sortie_least64(last, outlook->tick + spare); // it cannot land to wait
    }
    int64_t span =
        restores ? last - earliest : sortie_least64(last - earliest, spare - way - duration);
    int64_t tries = under_way + (span < 0 ? 0 : 1 + (duration > 1 ? span / duration : span));
    return restores ? tries : sortie_least64(tries, outlook->shots);
}

static double miss_of(const SortieMission *mission, const SortieBreed *breed, int32_t target,
                      int64_t tries) {
    return sortie_power(breed->misses[target],
                        mission->targets[target].retry ? tries : sortie_least64(tries, 1));
}

// At a target it cannot be doomed until its fuel, or the time, is too short for the way home.
static int64_t count_rash_tries(const SortieMission *mission, const SortieBreed *breed,
                                const SortieUavOutlook *outlook, int32_t index, int64_t first) {
    const SortieTarget *target = &mission->targets[index];
    int64_t horizon = mission->model.horizon;
    int64_t spent = sortie_least64(horizon, outlook->tick + outlook->fuel);
    int64_t span = sortie_least64((int64_t)target->close + target->duration, horizon) -
                   sortie_most64(first, spent - breed->distances->home[target->node] + 1);
    return span < 0 ? 0 : 1 + span / sortie_most64(target->duration, 1);
}

SortieHope sortie_outlook_hope(const SortieMission *mission, const SortieBreed *breed,
                               const SortieUavOutlook *outlook, int32_t target) {
    SortieHope hope = {.miss = 1, .first = SORTIE_NEVER};
    int64_t first;
    int64_t tries = count_tries(mission, breed, outlook, target, false, &first);
    if (tries == 0) {
        return hope;
    }
    hope.reach = SORTIE_IN_REACH;
    if (!sortie_outlook_doomed(mission, breed, outlook)) {
        int64_t rash =
            sortie_least64(tries, count_rash_tries(mission, breed, outlook, target, first));
        hope.rash = mission->targets[target].reward * (1 - miss_of(mission, breed, target, rash));
        tries = count_tries(mission, breed, outlook, target, true, &first);
    }
    if (tries > 0) {
        hope.reach |= SORTIE_IN_SAFE_REACH;
        hope.miss = miss_of(mission, breed, target, tries);
        hope.first = (int32_t)first;
    }
    return hope;
}

static int32_t count_levels(int32_t full) {
    return full == SORTIE_UNLIMITED ? 1 : full + 1;
}

// The reverse of sortie_outlook_hopes.
static SortieUavOutlook outlook_of_row(const SortieMission *mission, const SortieBreed *breed,
                                       int32_t row) {
    bool free_now = row % 2;
    row /= 2;
    int32_t shots = breed->shot_levels > 1 ? row % breed->shot_levels : breed->spec->shots;
    row /= breed->shot_levels;
    int32_t fuel = breed->fuel_levels > 1 ? row % breed->fuel_levels : breed->spec->fuel;
    row /= breed->fuel_levels;
    int32_t tick = row / mission->node_count;
    return (SortieUavOutlook){.now = tick - !free_now,
                              .tick = tick,
                              .fuel = sortie_fuel_ticks(fuel),
                              .node = row % mission->node_count,
                              .shots = shots,
                              .engaging = -1};
}

bool sortie_breed_tabulate(const SortieMission *mission, SortieBreed *breed, double most,
                           SortieArena *arena) {
    breed->fuel_levels = count_levels(breed->spec->fuel);
    breed->shot_levels = count_levels(breed->spec->shots);
    double rows = 2 * (mission->model.horizon + 1.0) * mission->node_count * breed->fuel_levels *
                  breed->shot_levels;
    if (mission->target_count == 0 || rows * mission->target_count > most) {
        return true;
    }
    SortieHope *hope =
        sortie_arena_alloc(arena, (size_t)rows * mission->target_count, sizeof *hope);
    breed->hopes = hope;
    for (int32_t row = 0; hope && row < rows; row++) {
        SortieUavOutlook outlook = outlook_of_row(mission, breed, row);
        for (int32_t target = 0; target < mission->target_count; target++) {
            *hope++ = sortie_outlook_hope(mission, breed, &outlook, target);
        }
    }
    return breed->hopes != NULL;
}
