#include "planners/packages/price.h"

// Tries and ticks of waiting past these are left out of a price, though they may yet be flown.
enum { MOST_TRIES = 16, LONGEST_WATCH = 64 };

// One flight's way to the target.
typedef struct Approach {
    const SortieUav *spec;
    const Course *course, *station;
    Position from;
    int32_t fuel, shots; // at the tick of the strike
    double reaches;      // the chance that it is there and alive then
    double outlasts;     // and that it then survives an engagement
} Approach;

// What the members do and pay at the target, added up.
typedef struct Station {
    double misses;            // the chance that the first try fails, or is never made
    double all_miss, present; // that every shot of a try fails, and that the strikers are there
    double retry_misses;      // that a later try fails
    double first_cost;        // of the first engagement
    double tick_cost;         // of each further tick
    double late_cost;         // and more, for each tick out of the reserve for slips
    int32_t spare, latest, shots;
} Station;

// How many targets at a node, other than `wanted`, take a shot from a striker that is there then.
static int32_t shots_taken(const Pricer *pricer, const SortieUav *spec, int32_t node, int32_t tick,
                           int32_t wanted) {
    const SortieMission *mission = pricer->mission;
    const uint8_t *states = sortie_state_targets(mission, pricer->danger.state);
    bool first_served = mission->targets[wanted].duration == 0 &&
                        mission->targets[wanted].node == node &&
                        mission->targets[wanted].hiding.emerge <= 0;
    int32_t taken = 0;
    for (int32_t i = 0; i < mission->nodes[node].target_count; i++) {
        int32_t index = mission->targets_by_node[mission->nodes[node].first_target + i];
        const SortieTarget *target = &mission->targets[index];
        taken += index != wanted && !(first_served && index > wanted) && target->duration == 0 &&
                 sortie_target_live(states[index]) && target->open <= tick &&
                 tick <= target->close && sortie_uav_can_strike(spec, target);
    }
    return taken;
}

static int32_t shots_on_arrival(Pricer *pricer, const Package *package, int32_t uav,
                                const Approach *approach, int32_t tick, Manner manner) {
    const SortieMission *mission = pricer->mission;
    int32_t shots = approach->course->first_dry >= 0
                        ? approach->spec->shots
                        : sortie_state_uavs(pricer->danger.state)[uav].shots;
    if (!pricer->passes || shots == SORTIE_UNLIMITED || approach->spec->role == SORTIE_WEASEL) {
        return shots;
    }
    int32_t end = mission->targets[package->target].node;
    for (int32_t node = approach->from.node; node != end && manner != STAGED;) {
        SortieWay hop = sortie_atlas_hop(&pricer->danger.atlas, uav, node, end, manner);
        node = hop.next;
        tick += hop.ticks;
        shots -= shots_taken(pricer, approach->spec, node, tick, package->target);
    }
    return shots;
}

// Finds each flight's course and the tick of the strike. False if that comes too late.
static bool find_courses(const Package *package, Pricer *pricer, Approach *approaches,
                         Quote *quote) {
    const SortieMission *mission = pricer->mission;
    const SortieTarget *target = &mission->targets[package->target];
    Atlas *atlas = &pricer->danger.atlas;
    int32_t now = pricer->danger.state->clock.tick;
    int32_t unavoidable = SORTIE_NEVER;
    quote->strike = sortie_most(target->open, now + (target->duration == 0));
    for (int32_t i = 0; i < package->flight_count; i++) {
        int32_t uav = package->flights[i].uav;
        Approach *approach = &approaches[i];
        *approach =
            (Approach){.spec = &mission->uavs[uav], .from = sortie_pricer_position(pricer, uav)};
        approach->course =
            sortie_atlas_course(atlas, uav, approach->from.node, target->node, quote->manner);
        approach->station = sortie_atlas_course(atlas, uav, target->node, target->node, HOVER);
        int32_t arrival = sortie_ticks_add(approach->from.tick, approach->course->ticks);
        quote->strike = sortie_most(quote->strike, arrival);
        // A striker over a target of duration 0 cannot hold its fire for the others.
        if (target->duration == 0 && approach->course->hops == 0 &&
            approach->spec->role == SORTIE_STRIKER) {
            unavoidable = sortie_least(unavoidable, sortie_most(arrival, now + 1));
        }
    }
    return quote->strike <= target->close &&
           quote->strike <= sortie_most(unavoidable, target->open) &&
           sortie_ticks_add(quote->strike, target->duration) <= mission->model.horizon;
}

static void schedule(const Package *package, Pricer *pricer, const Approach *approaches,
                     Quote *quote) {
    const SortieMission *mission = pricer->mission;
    const SortieTarget *target = &mission->targets[package->target];
    Danger *danger = &pricer->danger;
    int32_t first_striker = SORTIE_NEVER;
    for (int32_t i = 0; i < package->flight_count; i++) {
        const Approach *approach = &approaches[i];
        const Position *from = &approach->from;
        int32_t leave = quote->strike - approach->course->ticks;
        if (leave > from->tick && mission->slip > 0) {
            int32_t reserve = sortie_travel_reserve(danger->atlas.calm, approach->course->hops);
            leave -= sortie_least(sortie_most(reserve - (target->close - quote->strike), 0), leave);
        }
        bool may_come_early = target->duration > 0 || package->strikers == 1;
        if (leave > from->tick && from->airborne && may_come_early && package->weasels == 0 &&
            sortie_danger_on(danger, sortie_atlas_course(&danger->atlas, package->flights[i].uav,
                                                         from->node, from->node, HOVER))) {
            leave = from->tick;
        }
        quote->leaves[i] = sortie_most(leave, from->tick);
        if (approach->spec->role == SORTIE_STRIKER) {
            first_striker = sortie_least(first_striker, quote->leaves[i]);
        }
    }
    for (int32_t i = 0; package->weasels > 0 && i < package->flight_count; i++) {
        if (approaches[i].spec->role == SORTIE_WEASEL && quote->leaves[i] > first_striker) {
            quote->leaves[i] = sortie_most(first_striker, approaches[i].from.tick);
        }
    }
}

// Works out the fuel that is left at the strike, and returns the chance of running dry before.
static double spend_fuel(const Danger *danger, Approach *approach, int32_t leave, int32_t strike) {
    const Course *course = approach->course;
    int32_t fuel =
        sortie_burn(approach->from.fuel, approach->from.airborne ? leave - approach->from.tick : 0);
    if (course->first_dry < 0) {
        approach->fuel = sortie_burn(fuel, strike - leave);
        return 0;
    }
    int32_t full = approach->spec->fuel;
    approach->fuel = sortie_burn(full, strike - leave - course->ticks + course->last_dry);
    int32_t spare = sortie_least(fuel - course->first_dry, full - course->longest_dry);
    return sortie_danger_overrun(danger, course->hops, spare);
}

// Flies one flight to the target and through one engagement. False if it cannot.
static bool fly_in(const Package *package, Pricer *pricer, int32_t flight, Approach *approach,
                   const Quote *quote) {
    Danger *danger = &pricer->danger;
    int32_t uav = package->flights[flight].uav;
    int32_t duration = pricer->mission->targets[package->target].duration;
    int32_t leave = quote->leaves[flight];
    const Position *from = &approach->from;
    double runs_dry = spend_fuel(danger, approach, leave, quote->strike);
    approach->shots = shots_on_arrival(pricer, package, uav, approach, leave, quote->manner);
    if (runs_dry >= 1 || approach->fuel <= duration || approach->shots <= 0) {
        return false;
    }
    int32_t waits = from->airborne ? leave - from->tick : 0;
    int32_t arrival = leave + approach->course->ticks;
    const Course *origin =
        waits > 0 ? sortie_atlas_course(&danger->atlas, uav, from->node, from->node, HOVER) : NULL;
    if (approach->spec->role == SORTIE_STRIKER) {
        approach->reaches =
            (1 - runs_dry) *
            (origin ? sortie_danger_survival(danger, origin, from->tick, waits) : 1) *
            sortie_danger_survival(danger, approach->course, leave, 1) *
            sortie_danger_survival(danger, approach->station, arrival, quote->strike - arrival);
    } else {
        Escort escort = {package->flights[flight].count, approach->shots, 0, 1 - runs_dry};
        if (origin) {
            sortie_danger_escort(danger, &escort, origin, from->tick, waits);
        }
        sortie_danger_escort(danger, &escort, approach->course, leave, 1);
        sortie_danger_escort(danger, &escort, approach->station, arrival, quote->strike - arrival);
        approach->reaches = escort.survives;
        // Whether it stays or leaves, it is in range for at least one more tick.
        sortie_danger_escort(danger, &escort, approach->station, quote->strike,
                             sortie_most(duration, 1));
    }
    approach->outlasts = sortie_danger_survival(danger, approach->station, quote->strike, duration);
    return true;
}

static bool fly_all_in(const Package *package, Pricer *pricer, SortieRole role,
                       Approach *approaches, const Quote *quote) {
    for (int32_t i = 0; i < package->flight_count; i++) {
        if (approaches[i].spec->role == role &&
            !fly_in(package, pricer, i, &approaches[i], quote)) {
            return false;
        }
    }
    return true;
}

// Adds a flight's part at the target to `station`, and its other costs to `quote`.
static void add_flight(const Package *package, Pricer *pricer, int32_t flight,
                       const Approach *approach, Station *station, Quote *quote) {
    const SortieMission *mission = pricer->mission;
    const SortieTarget *target = &mission->targets[package->target];
    Danger *danger = &pricer->danger;
    Flight who = package->flights[flight];
    const Course *course = approach->course;
    double loss = approach->spec->loss;
    int32_t leave = quote->leaves[flight];
    int32_t end = quote->strike + target->duration;
    Position after = {target->node, end, sortie_burn(approach->fuel, target->duration), true};
    Exit exit = sortie_danger_exit(danger, who.uav, after, SORTIE_ANY_BASE, course->hops);

    double ticks = quote->strike - (approach->from.airborne ? approach->from.tick : leave) +
                   (danger->pace - 1) * course->hops;
    double stake = loss > exit.cost ? loss - exit.cost : 0;
    double endures = sortie_danger_survival(danger, approach->station, end, 1);
    quote->gain += who.count * (pricer->retreats[who.uav].cost - mission->fuel_cost * ticks -
                                exit.cost - (1 - approach->reaches) * stake);
    quote->losses += who.count * (1 - approach->reaches * approach->outlasts) * loss;
    quote->one_way |= exit.doomed;
    station->first_cost +=
        who.count * approach->reaches *
        (mission->fuel_cost * target->duration + (1 - approach->outlasts) * stake);
    station->tick_cost += who.count * (mission->fuel_cost + (1 - endures) * stake);
    station->late_cost += who.count * exit.last_risk * stake;
    station->spare = sortie_least(station->spare, exit.spare);
    station->latest = sortie_least(station->latest, exit.latest);
    if (approach->spec->role == SORTIE_WEASEL) {
        return;
    }
    double success = sortie_odds_for(&target->success, approach->spec->type);
    double late =
        sortie_danger_overrun(danger, course->hops, target->close - leave - course->ticks);
    double fires = approach->reaches * approach->outlasts * (1 - late);
    double fires_again = sortie_power(endures, sortie_most(target->duration, 1));
    // Slips may part strikers that were to hit a target of duration 0 together.
    int32_t count = danger->pace > 1 && target->duration == 0 && !target->retry && course->hops > 0
                        ? station->misses == 1
                        : who.count;
    station->misses *= sortie_power(1 - fires * success, count);
    station->all_miss *= sortie_power(1 - success, who.count);
    station->retry_misses *= sortie_power(1 - fires_again * success, who.count);
    station->present = fires < station->present ? fires : station->present;
    station->shots = sortie_least(station->shots, approach->shots);
    quote->threatened |= sortie_danger_on(danger, course) || endures < 1;
}

// Adds the tries at the target and the wait for it to emerge.
static void add_tries(const Package *package, const Pricer *pricer, const Station *station,
                      Quote *quote) {
    const SortieMission *mission = pricer->mission;
    const SortieState *state = pricer->danger.state;
    const SortieTarget *target = &mission->targets[package->target];
    int32_t step = sortie_most(target->duration, 1);
    int32_t spare = sortie_least(station->spare, target->close - quote->strike);
    double payout = sortie_target_payout(target, quote->strike);
    double fades = target->decay > 0 ? exp(-target->decay) : 1;

    // What a miss still brings in and costs, with each number of further tries in hand.
    double rewards[MOST_TRIES];
    double costs[MOST_TRIES];
    rewards[0] = costs[0] = 0;
    int32_t retries = 0;
    if (target->retry) {
        int32_t most = sortie_least(sortie_least(station->shots, MOST_TRIES) - 1, spare / step);
        double stays = sortie_power(1 - target->hiding.hide, step);
        double kept = sortie_power(fades, step);
        double reward = (1 - station->retry_misses) * payout;
        for (double reached = stays; retries < most && (reward *= kept) > step * station->tick_cost;
             retries++) {
            rewards[retries + 1] = rewards[retries] + reached * reward;
            costs[retries + 1] = costs[retries] + reached * step * station->tick_cost;
            reached *=
                stays * station->all_miss * (1 - station->retry_misses) / (1 - station->all_miss);
        }
    }

    bool exposed = sortie_state_targets(mission, state)[package->target] == SORTIE_TARGET_EXPOSED;
    double seen =
        sortie_hiding_outlook(&target->hiding, exposed, quote->strike - state->clock.tick);
    double hidden = 1 - seen;
    double again = station->all_miss * station->present;
    double worth = 1;
    int32_t latest = sortie_least(station->latest, target->close - quote->strike);
    for (int32_t waited = 0; waited <= latest && waited < LONGEST_WATCH; waited++) {
        int32_t left = sortie_least(retries, sortie_most(spare - waited, 0) / step);
        double cost = station->tick_cost + (waited > spare ? station->late_cost : 0);
        double reward = worth * ((1 - station->misses) * payout + again * rewards[left]);
        double net = reward - station->first_cost - again * costs[left];
        if (waited > 0) {
            if (hidden < 0.01 || target->hiding.emerge * net <= cost) {
                break;
            }
            quote->gain -= hidden * cost;
            seen = hidden * target->hiding.emerge;
            hidden -= seen;
        }
        quote->reward += seen * reward;
        quote->gain += seen * net;
        worth *= fades * (station->retry_misses < 1 ? (1 - station->retry_misses) : 0) /
                 (station->all_miss < 1 ? 1 - station->all_miss : 1);
    }
}

static void price_manner(const Package *package, Pricer *pricer, Manner manner, Quote *quote) {
    Approach approaches[MOST_FLIGHTS];
    Danger *danger = &pricer->danger;
    quote->gain = -INFINITY;
    quote->reward = quote->cleared = quote->losses = 0;
    quote->threatened = quote->one_way = false;
    quote->manner = manner;
    sortie_atlas_make_room(&danger->atlas);
    if (!find_courses(package, pricer, approaches, quote)) {
        return;
    }
    schedule(package, pricer, approaches, quote);
    danger->salvo_count = 0;
    danger->cleared = 0;
    if ((package->weasels > 0 && !fly_all_in(package, pricer, SORTIE_WEASEL, approaches, quote)) ||
        !fly_all_in(package, pricer, SORTIE_STRIKER, approaches, quote)) {
        return;
    }
    Station station = {.misses = 1,
                       .all_miss = 1,
                       .present = 1,
                       .retry_misses = 1,
                       .spare = SORTIE_NEVER,
                       .latest = SORTIE_NEVER,
                       .shots = SORTIE_UNLIMITED};
    quote->gain = 0;
    for (int32_t i = 0; i < package->flight_count; i++) {
        add_flight(package, pricer, i, &approaches[i], &station, quote);
    }
    add_tries(package, pricer, &station, quote);
    quote->cleared = danger->cleared;
}

static bool has_detour(const Package *package, Pricer *pricer) {
    int32_t to = pricer->mission->targets[package->target].node;
    for (int32_t i = 0; i < package->flight_count; i++) {
        int32_t uav = package->flights[i].uav;
        if (sortie_atlas_detours(&pricer->danger.atlas, uav,
                                 sortie_pricer_position(pricer, uav).node, to)) {
            return true;
        }
    }
    return false;
}

void sortie_package_price_afresh(const Package *package, Pricer *pricer, Quote *quote) {
    for (int32_t i = 0; i < package->flight_count; i++) {
        sortie_pricer_retreat(pricer, package->flights[i].uav);
    }
    price_manner(package, pricer, QUICKEST, quote);
    bool threatened = quote->threatened;
    Quote other;
    if (quote->losses > 0 && has_detour(package, pricer)) {
        price_manner(package, pricer, SAFEST, &other);
        *quote = other.gain > quote->gain ? other : *quote;
    }
    if (pricer->stages && (quote->gain == -INFINITY || quote->one_way)) {
        price_manner(package, pricer, STAGED, &other);
        *quote = other.gain > quote->gain ? other : *quote;
    }
    quote->threatened |= threatened;
}
