#include "planners/cbba/gaps.h"

#include "agents/arithmetic.h"

static int32_t ticks_between(const Gaps *gaps, int32_t from, int32_t to) {
    return sortie_travel_way(gaps->travel, gaps->uav, from, to, SORTIE_QUICKEST).ticks;
}

static void take_reaches(const Gaps *gaps, Gap *gap) {
    gap->out = sortie_travel_reach(gaps->travel, gaps->uav, gap->from, true);
    gap->on = sortie_travel_reach(gaps->travel, gaps->uav, gap->to, false);
    gap->evictions = gaps->travel->evictions;
}

static void describe_visit(Gaps *gaps, Gap *gap, const SortieVisit *visit, double reward,
                           bool frozen) {
    const SortieTarget *target = &gaps->travel->mission->targets[visit->target];
    Gap *next = gap + 1;
    int32_t latest = next->latest - (next->start - next->idle - next->tick) - target->duration;
    gap->to = target->node;
    gap->opens = target->open;
    gap->start = visit->start;
    gap->latest = frozen ? gap->start : sortie_least(latest, target->close);
    gap->idle = gap->start - gap->tick - ticks_between(gaps, gap->from, gap->to);
    gap->paid -= target->duration;
    bool joined = next->idle == 0;
    gap->run = 1 + (joined ? next->run : 0);
    gap->steepest = joined && next->steepest > target->decay ? next->steepest : target->decay;
    gap->rate = reward * target->decay + (joined ? next->rate : 0);
    gap->born = gaps->ranks[visit->target];
    next->born = sortie_most(next->born, gap->born);
}

void sortie_gaps_survey(Gaps *gaps, const Auction *auction, const SortieCbbaBidder *bidder,
                        const SortieStage *stages) {
    const SortieMission *mission = auction->mission;
    const SortieRoute *route = &bidder->route;
    const SortieStage *last = &stages[route->count];
    bool frozen = auction->cbba->settings.times == SORTIE_CBBA_FROZEN;
    int32_t horizon = mission->model.horizon;
    gaps->travel = auction->router->travel;
    gaps->uav = route->uav;
    gaps->now = auction->state->clock.tick;
    gaps->lenient = false;
    gaps->count = route->count + 1;

    // The flight home.
    int32_t home = ticks_between(gaps, last->node, SORTIE_ANY_BASE);
    bool lands = mission->must_land || last->fuel <= horizon - last->tick;
    bool runs_down = !auction->cbba->refuels && stages[0].fuel != SORTIE_UNLIMITED;
    gaps->open_ended = !lands || home > last->fuel || home > horizon - last->tick;
    gaps->spare_fuel = runs_down ? stages[0].fuel : INT64_MAX;

    // Backwards, since a gap's room depends on those after it.
    for (int32_t k = 0; k < route->count; k++) {
        gaps->ranks[bidder->bundle[k].target] = k + 1;
    }
    for (int32_t k = route->count, waits = 0; k >= 0; k--) {
        Gap *gap = &gaps->items[k];
        *gap = (Gap){
            .from = stages[k].node,
            .tick = stages[k].tick,
            .to = SORTIE_ANY_BASE,
            .opens = horizon,
            .start = horizon,
            .latest = horizon,
            .idle = horizon - last->tick - (gaps->open_ended ? 0 : home),
            .paid = stages[k].aloft + waits,
            .alive = stages[k].alive,
            .too_long = INT32_MAX,
            .evictions = UINT64_MAX,
        };
        if (k < route->count) {
            describe_visit(gaps, gap, &route->visits[k], stages[k].reward, frozen);
        }
        gap->room = gap->idle + (gap->latest - gap->start);
        waits += frozen && k < route->count ? 0 : stages[k].waited;
        gaps->spare_fuel -= stages[k].aloft;
    }
}

// A little below exp(x), for x >= 0.
static inline double growth(double x) {
    return 1 + x * (1 + x * (0.5 + x * (1.0 / 6)));
}

// Some of what the visits after a gap lose by starting later.
static double cost_of_delay(const Gaps *gaps, const Gap *gap, int64_t delay, double enough) {
    double cost = 0;
    for (const Gap *end = gaps->items + gaps->count - 1;
         gap < end && delay > 0 && cost <= enough;) {
        if (gap->rate > 0) {
            double grown = growth(gap->steepest * (double)delay);
            cost += gap->rate * (grown - 1) / (grown * gap->steepest);
        }
        gap += gap->run;
        delay -= gap->idle;
    }
    return cost;
}

// The chance of a hit `ahead` ticks from now, with as many tries as fit in `spare` more ticks.
static double chance_of(const Lot *lot, int64_t spare, int64_t ahead) {
    if (spare <= 0 && lot->usually_hidden > 0) {
        double settled = 1 - 1 / growth(lot->settling * (double)ahead);
        return lot->success * (1 - lot->usually_hidden * settled);
    }
    if (!lot->retry || spare <= 0) {
        return lot->success;
    }
    return 1 - sortie_power(1 - lot->success, 1 + spare / sortie_most(lot->duration, 1));
}

// The ticks to the lot and on from it. On a complete map, the way out is the way on
// of the gap before.
static inline Detour detour_by(const Gaps *gaps, Gap *gap, const Lot *lot, const Detour *before) {
    if (gap->evictions != gaps->travel->evictions) {
        take_reaches(gaps, gap);
    }
    bool known = before && before->gap + 1 == gap && gaps->travel->mission->complete;
    return (Detour){gap, known ? before->on : sortie_reach_ticks(&gap->out, lot->node),
                    gap->to < 0 && gaps->open_ended ? 0
                    : gap->to >= 0 || gap->on.ways  ? sortie_reach_ticks(&gap->on, lot->node)
                                                    : ticks_between(gaps, lot->node, gap->to)};
}

// A gain below `needed` is a loose bound.
static inline Estimate estimate(Gaps *gaps, Detour detour, const Lot *lot, double needed) {
    // Whether it fits.
    const Gap *gap = detour.gap;
    int64_t out = detour.out;
    int64_t on = detour.on;
    int64_t start = sortie_most64(gap->tick + out, lot->open);
    int64_t arrival = start + lot->duration + on;
    int64_t burnt = out + lot->duration + on - gap->paid;
    if ((start > lot->close) | (arrival > gap->latest) | (burnt > gaps->spare_fuel)) {
        return (Estimate){-INFINITY, 0, 0};
    }

    // What it pays, less its fuel and risk.
    double late = lot->decay * (double)(start - lot->open);
    double pays = lot->reward * gap->alive / growth(late);
    // It has time for more tries only if it would otherwise wait for the next window.
    int64_t spare = sortie_least64(gap->opens - arrival, lot->close - start);
    double chance = chance_of(lot, spare, start - gaps->now);
    double cost = gap->alive *
                  (lot->risk + gaps->travel->mission->fuel_cost * (double)sortie_most64(burnt, 0));
    double gain = chance * pays - cost;
    int32_t added = (int32_t)(arrival - (gap->start - gap->idle));
    if (added >= gap->too_long && !gaps->lenient) {
        // A loss, but a finite one, so that the lot is looked at again when new gaps open.
        gaps->withheld |= gain > needed;
        return (Estimate){-1, 0, 0};
    }

    // The dearer terms, only while it is still in the running.
    if (arrival > gap->start && gain >= needed && gap->rate > 0) {
        double delay = cost_of_delay(gaps, gap, arrival - gap->start, gain - needed);
        cost += delay;
        gain -= delay;
    }
    if (late > 0 && gain >= needed) {
        gain = chance * lot->reward * gap->alive * exp(-late) * (1 + 1e-12) - cost;
    }
    return (Estimate){gain, (int32_t)(gap - gaps->items), added};
}

int32_t sortie_gaps_estimate(Gaps *gaps, const Lot *lot, int32_t since, double needed,
                             Estimate *estimates, double *rest) {
    int64_t first_end = (int64_t)lot->open + lot->duration;
    double worth = lot->reward * (lot->retry ? 1 : lot->success);
    double bound = *rest;

    // Measure all the detours first, so that the square roots and cache misses overlap.
    int32_t measured = 0;
    for (Gap *gap = gaps->items, *end = gap + gaps->count; gap < end && gap->tick <= lot->close;
         gap++) {
        if (gap->latest < first_end || gap->room < lot->duration || gap->born <= since) {
            continue;
        }
        // Later gaps only start later.
        double decayed = gap->tick > lot->open ? growth(lot->decay * (gap->tick - lot->open)) : 1;
        if (worth < needed * decayed) {
            bound = worth / decayed > bound ? worth / decayed : bound;
            break;
        }
        Detour *detour = &gaps->detours[measured];
        *detour = detour_by(gaps, gap, lot, measured++ > 0 ? detour - 1 : NULL);
    }

    int32_t count = 0;
    gaps->withheld = false;
    for (int32_t k = 0; k < measured; k++) {
        estimates[count] = estimate(gaps, gaps->detours[k], lot, needed);
        if (estimates[count].gain >= needed && estimates[count].gain > -INFINITY) {
            count++;
        } else if (estimates[count].gain > bound) {
            bound = estimates[count].gain;
        }
    }
    *rest = bound;
    return count;
}

void sortie_gaps_refuse(Gaps *gaps, Estimate refused) {
    enum { PATIENCE = 2 };
    Gap *gap = &gaps->items[refused.gap];
    gap->longest_refused = sortie_most(gap->longest_refused, refused.added);
    if (++gap->refusals == PATIENCE) {
        gap->too_long = gap->longest_refused;
        gap->refusals = gap->longest_refused = 0;
    }
}
