#include "planners/packages/danger.h"

// Later shots at one site add little, and ticks this far into a range are all alike.
enum { SALVOS_A_PASS = 4, TICKS_TOLD_APART = 8 };

bool sortie_danger_open(Danger *danger, const SortieMission *mission, SortieArena *arena) {
    danger->mission = mission;
    danger->pace = 1 / fmax(1 - mission->slip, 1e-3);
    for (int32_t hops = 0; hops < LISTED_HOPS; hops++) {
        for (int32_t spare = 0; spare < LISTED_SPARE; spare++) {
            danger->overruns[hops][spare] = sortie_slip_overrun(mission->slip, hops, spare);
        }
    }
    return sortie_atlas_open(&danger->atlas, mission, arena);
}

void sortie_danger_observe(Danger *danger, const SortieState *state) {
    danger->state = state;
    danger->salvo_count = 0;
    sortie_atlas_observe(&danger->atlas, state);
}

double sortie_danger_overrun(const Danger *danger, int32_t hops, int32_t spare) {
    if (spare < 0 || danger->mission->slip <= 0) {
        return spare < 0;
    }
    return hops < LISTED_HOPS && spare < LISTED_SPARE
               ? danger->overruns[hops][spare]
               : sortie_slip_overrun(danger->mission->slip, hops, spare);
}

bool sortie_danger_on(const Danger *danger, const Course *course) {
    for (int32_t i = 0; i < course->exposure_count; i++) {
        const Exposure *exposure = &course->exposures[i];
        if (exposure->kill > 0 && sortie_atlas_stands(&danger->atlas, exposure->site)) {
            return true;
        }
    }
    return false;
}

// For a site that stands.
static inline double active_at(const Danger *danger, int32_t site, int32_t tick) {
    const SortieMission *mission = danger->mission;
    bool active = sortie_state_sams(mission, danger->state)[site] == SORTIE_SAM_ACTIVE;
    if (active && mission->sams[site].hiding.hide <= 0) {
        return 1;
    }
    return sortie_hiding_outlook(&mission->sams[site].hiding, active,
                                 tick - danger->state->clock.tick);
}

// The chance that a site, if it is active at this tick, has outlasted the salvos up to then.
static double standing_at(const Danger *danger, int32_t site, int32_t tick) {
    double stands = 1;
    for (int32_t i = 0; i < danger->salvo_count; i++) {
        const Salvo *salvo = &danger->salvos[i];
        if (salvo->site == site && salvo->tick <= tick) {
            stands *= salvo->tick == tick ? salvo->fails : salvo->lasts;
        }
    }
    return stands;
}

static double survive_pass(const Danger *danger, const Exposure *exposure, int32_t first,
                           int32_t ticks) {
    const SortieHiding *hiding = &danger->mission->sams[exposure->site].hiding;
    bool steady = danger->salvo_count == 0 && hiding->hide <= 0 && hiding->emerge <= 0;
    if (steady) {
        return sortie_power(1 - exposure->kill, ticks);
    }
    double survives = 1;
    for (int32_t k = 0; k < ticks && k < TICKS_TOLD_APART; k++) {
        double fires = standing_at(danger, exposure->site, first + k);
        double active = active_at(danger, exposure->site, first + k);
        if (k + 1 < TICKS_TOLD_APART) {
            survives *= 1 - exposure->kill * fires * active;
        } else {
            active = fmax(active, active_at(danger, exposure->site, first + ticks - 1));
            survives *= sortie_power(1 - exposure->kill * fires * active, ticks - k);
        }
    }
    return survives;
}

// A slip at a node in range is one more tick there.
static double with_slips(const Danger *danger, const Course *course, double survives) {
    return danger->pace > 1 && course->hops > 0 && survives < 1 ? pow(survives, danger->pace)
                                                                : survives;
}

double sortie_danger_survival(const Danger *danger, const Course *course, int32_t tick,
                              int32_t repeats) {
    double survives = 1;
    for (int32_t i = 0; repeats > 0 && i < course->exposure_count; i++) {
        const Exposure *exposure = &course->exposures[i];
        if (sortie_atlas_stands(&danger->atlas, exposure->site)) {
            survives *=
                survive_pass(danger, exposure, tick + exposure->first, exposure->ticks * repeats);
        }
    }
    return with_slips(danger, course, survives);
}

static void fire(Danger *danger, Escort *escort, const Exposure *exposure, int32_t first,
                 int32_t ticks) {
    // A weasel that slips may fall behind those that it escorts.
    double present = escort->survives / danger->pace;
    ticks = sortie_least(sortie_least(ticks, escort->shots), SALVOS_A_PASS);
    for (int32_t k = 0; k < ticks && danger->salvo_count < MOST_SALVOS; k++) {
        double armed = escort->shots - escort->spent;
        if (armed <= 0) {
            return;
        }
        armed = armed < 1 ? armed : 1;
        double active = active_at(danger, exposure->site, first + k);
        double fails = sortie_power(1 - exposure->suppress * present, escort->count);
        double fires = armed * active * standing_at(danger, exposure->site, first + k - 1);
        escort->spent += fires;
        danger->cleared += fires * (1 - fails);
        danger->salvos[danger->salvo_count++] = (Salvo){
            exposure->site, first + k, 1 - armed * (1 - fails), 1 - armed * active * (1 - fails)};
        present *= 1 - exposure->kill;
    }
}

void sortie_danger_escort(Danger *danger, Escort *escort, const Course *course, int32_t tick,
                          int32_t repeats) {
    for (int32_t i = 0; repeats > 0 && i < course->exposure_count; i++) {
        const Exposure *exposure = &course->exposures[i];
        if (!sortie_atlas_stands(&danger->atlas, exposure->site)) {
            continue;
        }
        int32_t first = tick + exposure->first;
        int32_t ticks = exposure->ticks * repeats;
        if (exposure->suppress > 0) {
            fire(danger, escort, exposure, first, ticks);
        }
        escort->survives *=
            with_slips(danger, course, survive_pass(danger, exposure, first, ticks));
    }
}

// To stay airborne until the horizon, or until the fuel runs out.
static Exit stay(Danger *danger, int32_t uav, Position from) {
    const SortieMission *mission = danger->mission;
    int32_t left = mission->model.horizon - from.tick;
    int32_t ticks = sortie_least(left, from.fuel);
    Exit exit = {.cost = mission->fuel_cost * ticks, .spare = sortie_least(left, from.fuel - 1)};
    exit.latest = exit.spare;
    exit.doomed = mission->must_land || from.fuel <= left;
    double survives = 0;
    if (!exit.doomed) {
        const Course *hover = sortie_atlas_course(&danger->atlas, uav, from.node, from.node, HOVER);
        survives = sortie_danger_survival(danger, hover, from.tick, ticks);
    }
    exit.cost += (1 - survives) * mission->uavs[uav].loss;
    return exit;
}

// Takes the flight home in this manner if it is no dearer. True if a safer one may be worth a look.
static bool consider_flight(Danger *danger, int32_t uav, Position from, int32_t hub,
                            int32_t earlier_hops, Manner manner, Exit *exit) {
    const SortieMission *mission = danger->mission;
    const Course *course = sortie_atlas_course(&danger->atlas, uav, from.node, hub, manner);
    int32_t left = mission->model.horizon - from.tick;
    bool must_arrive = mission->must_land || from.fuel <= left;
    if (course->ticks == SORTIE_NEVER) {
        return false;
    }
    int32_t spare = must_arrive ? sortie_least(left, from.fuel) - course->ticks : left;
    if (spare < 0) {
        return false;
    }
    double survives = sortie_danger_survival(danger, course, from.tick, 1);
    double late =
        must_arrive ? sortie_danger_overrun(danger, course->hops + earlier_hops, spare) : 0;
    double ticks = course->ticks + (danger->pace - 1) * course->hops;
    double cost = mission->fuel_cost * (ticks < left ? ticks : left) +
                  (1 - survives * (1 - late)) * mission->uavs[uav].loss;
    if (cost < exit->cost || (cost == exit->cost && !exit->flies)) {
        *exit = (Exit){cost, spare, spare, .flies = true, .manner = manner};
        if (must_arrive && mission->slip > 0) {
            int32_t hops = course->hops + earlier_hops;
            exit->spare = sortie_most(spare - sortie_travel_reserve(danger->atlas.calm, hops), 0);
            exit->last_risk = sortie_danger_overrun(danger, hops, 0);
        }
    }
    return survives < 1;
}

Exit sortie_danger_exit(Danger *danger, int32_t uav, Position from, int32_t hub,
                        int32_t earlier_hops) {
    if (!from.airborne) {
        return (Exit){0};
    }
    Exit exit = stay(danger, uav, from);
    if (consider_flight(danger, uav, from, hub, earlier_hops, QUICKEST, &exit) &&
        sortie_atlas_detours(&danger->atlas, uav, from.node, hub)) {
        consider_flight(danger, uav, from, hub, earlier_hops, SAFEST, &exit);
    }
    return exit;
}
