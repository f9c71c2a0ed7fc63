#include "planners/cbba/gaps.h"

typedef struct Ends {
    SortieReach from, to;
    bool homeward, open;
} Ends;

static int32_t ticks_between(SortieTravel *travel, int32_t uav, int32_t from, int32_t to) {
    return sortie_travel_way(travel, uav, from, to, SORTIE_QUICKEST).ticks;
}

void sortie_gaps_survey(Gaps *gaps, const Auction *auction, const SortieRoute *route,
                        const SortieStage *stages) {
    const SortieMission *mission = auction->mission;
    SortieTravel *travel = auction->router->travel;
    bool frozen = auction->cbba->settings.times == SORTIE_CBBA_FROZEN;
    int32_t horizon = mission->model.horizon;
    const SortieStage *last = &stages[route->count];
    int32_t home = ticks_between(travel, route->uav, last->node, SORTIE_ANY_BASE);
    bool lands = mission->must_land || last->fuel <= horizon - last->tick;
    *gaps = (Gaps){travel,
                   route->uav,
                   route->count + 1,
                   stages[0].fuel,
                   !lands || home > last->fuel || home > horizon - last->tick,
                   gaps->items};
    int32_t waits = 0;
    for (int32_t k = route->count; k >= 0; k--) {
        Gap *gap = &gaps->items[k];
        *gap = (Gap){.from = stages[k].node,
                     .tick = stages[k].tick,
                     .to = SORTIE_ANY_BASE,
                     .start = SORTIE_NEVER,
                     .latest = horizon,
                     .paid = stages[k].aloft + waits};
        int32_t ticks = gaps->open_ended ? 0 : home;
        if (k < route->count) {
            const SortieTarget *target = &mission->targets[route->visits[k].target];
            int32_t latest =
                gap[1].latest - (gap[1].start - gap[1].idle - gap[1].tick) - target->duration;
            gap->to = target->node;
            gap->start = route->visits[k].start;
            gap->latest = frozen ? gap->start : latest < target->close ? latest : target->close;
            gap->paid -= target->duration;
            gap->reward = stages[k].reward;
            gap->decay = target->decay;
            ticks = ticks_between(travel, route->uav, gap->from, gap->to);
        }
        gap->idle = gap->start - gap->tick - ticks;
        waits += frozen && k < route->count ? 0 : stages[k].waited;
        gaps->spare_fuel -= stages[k].aloft;
    }
    if (auction->cbba->refuels || stages[0].fuel == SORTIE_UNLIMITED) {
        gaps->spare_fuel = INT64_MAX;
    }
}

static Ends ends_of(const Gaps *gaps, const Gap *gap) {
    Ends ends = {.from = sortie_travel_reach(gaps->travel, gaps->uav, gap->from, true)};
    ends.open = gap->to < 0 && gaps->open_ended;
    ends.homeward = gap->to < 0 && gaps->travel->mission->complete;
    if (!ends.open && !ends.homeward) {
        ends.to = sortie_travel_reach(gaps->travel, gaps->uav, gap->to, false);
    }
    return ends;
}

// Some of what the visits after a gap lose by starting later.
static double cost_of_delay(const Gaps *gaps, const Gap *gap, int64_t delay, double enough) {
    double cost = 0;
    for (const Gap *end = gaps->items + gaps->count - 1; gap < end && delay > 0 && cost < enough;) {
        double x = gap->decay * (double)delay;
        x += x * x / 2;
        cost += gap->reward * x / (1 + x);
        delay -= (++gap)->idle;
    }
    return cost;
}

// An estimate that is no more than `needed` may be too high.
static inline Estimate estimate(const Gaps *gaps, const Gap *gap, const Ends *ends, const Lot *lot,
                                double needed) {
    const Estimate none = {-INFINITY, 0};
    if (gap->tick > lot->close || (int64_t)lot->open + lot->duration > gap->latest) {
        return none;
    }
    int64_t out = sortie_reach_ticks(&ends->from, lot->node);
    int64_t start = gap->tick + out > lot->open ? gap->tick + out : lot->open;
    if (start > lot->close || start + lot->duration > gap->latest) {
        return none;
    }
    int64_t on = ends->open ? 0
                 : ends->homeward
                     ? ticks_between(gaps->travel, gaps->uav, lot->node, SORTIE_ANY_BASE)
                     : sortie_reach_ticks(&ends->to, lot->node);
    int64_t arrival = start + lot->duration + on;
    int64_t burnt = out + lot->duration + on - gap->paid;
    if (arrival > gap->latest || burnt > gaps->spare_fuel) {
        return none;
    }
    double cost = gaps->travel->mission->fuel_cost * (double)(burnt > 0 ? burnt : 0);
    double x = lot->decay * (double)(start - lot->open);
    double gain = lot->worth - cost;
    if (x > 0) {
        gain = lot->worth / (1 + x + x * x / 2) - cost;
        gain = gain < needed ? gain : lot->worth * exp(-x) * (1 + 1e-12) - cost;
    }
    if (arrival > gap->start && gain >= needed && gap->decay > 0) {
        gain -= cost_of_delay(gaps, gap, arrival - gap->start, gain - needed);
    }
    return (Estimate){gain, (int32_t)(arrival - (gap->start - gap->idle))};
}

Estimate sortie_gaps_estimate(const Gaps *gaps, int32_t gap, const Lot *lot) {
    Ends ends = ends_of(gaps, &gaps->items[gap]);
    return estimate(gaps, &gaps->items[gap], &ends, lot, lot->floor);
}

void sortie_gaps_raise(const Gaps *gaps, int32_t gap, Lot *lots, int32_t count) {
    Ends ends = ends_of(gaps, &gaps->items[gap]);
    for (Lot *lot = lots; lot < lots + count; lot++) {
        if (lot->bound < lot->worth) {
            double needed = lot->bound > lot->floor ? lot->bound : lot->floor;
            double gain = estimate(gaps, &gaps->items[gap], &ends, lot, needed).gain;
            lot->bound = gain > lot->bound ? gain : lot->bound;
        }
    }
}
