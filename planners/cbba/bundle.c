// One UAV's bundle: built by best marginal insertion, and cut back when it is outbid.
#include "planners/cbba/gaps.h"

#include <string.h>

// With no more targets than this, what a route passes on the way is never guessed at.
enum { FEW_TARGETS = 24 };

typedef struct Builder {
    SortieStage *stages; // of the route as it is
    double score;
    SortieRoute trial;
    SortieStage *trial_stages, *bare_stages;
    Gaps gaps;
    Estimate *estimates; // per gap
    Lot *lots;
    int32_t lot_count;
    bool *touched;   // per lot: the route tries it in passing
    bool *marks;     // per target, and left clear
    bool estimating; // estimates may stand in for gains
    bool incidental; // some target has a `duration` of 0
} Builder;

typedef struct Insertion {
    double gain;
    const Lot *lot;
    int32_t gap;
} Insertion;

Builder *sortie_cbba_builder(const Cbba *cbba, SortieArena *arena) {
    size_t room = (size_t)cbba->capacity + 1;
    size_t targets = (size_t)cbba->mission->target_count;
    Builder *builder = sortie_arena_alloc(arena, 1, sizeof *builder);
    if (!builder) {
        return NULL;
    }
    *builder = (Builder){
        .stages = sortie_arena_alloc(arena, room, sizeof(SortieStage)),
        .trial.visits = sortie_arena_alloc(arena, room, sizeof(SortieVisit)),
        .trial_stages = sortie_arena_alloc(arena, room, sizeof(SortieStage)),
        .bare_stages = sortie_arena_alloc(arena, room, sizeof(SortieStage)),
        .gaps.items = sortie_arena_alloc(arena, room, sizeof(Gap)),
        .estimates = sortie_arena_alloc(arena, room, sizeof(Estimate)),
        .lots = sortie_arena_alloc(arena, targets, sizeof(Lot)),
        .touched = sortie_arena_alloc(arena, targets, sizeof(bool)),
        .marks = sortie_arena_alloc(arena, targets, sizeof(bool)),
    };
    for (size_t target = 0; target < targets; target++) {
        builder->incidental |= cbba->mission->targets[target].duration == 0;
    }
    return builder;
}

void sortie_cbba_trim(Auction *auction, int32_t uav, int32_t before) {
    SortieCbbaBidder *bidder = &auction->bidders[uav];
    bool *marks = auction->builder->marks;
    for (int32_t k = 0; k < bidder->route.count; k++) {
        marks[bidder->route.visits[k].target] = true;
    }
    for (int32_t k = 0, kept = 0; k < before; k++) {
        if (marks[bidder->bundle[k].target]) {
            marks[bidder->bundle[k].target] = false;
            bidder->bundle[kept++] = bidder->bundle[k];
        }
    }
}

void sortie_cbba_release(Auction *auction, int32_t uav, int32_t first) {
    SortieCbbaBidder *bidder = &auction->bidders[uav];
    SortieRoute *route = &bidder->route;
    bool *marks = auction->builder->marks;
    int32_t count = route->count;
    bidder->released = count - first;
    if (first == count) {
        return;
    }
    for (int32_t k = first; k < count; k++) {
        int32_t target = bidder->bundle[k].target;
        marks[target] = true;
        if (bidder->winners[target] == uav + 1) {
            bidder->winners[target] = NOBODY;
            bidder->bids[target] = 0;
            cbba_dispute(auction, target);
        }
    }
    route->count = 0;
    for (int32_t k = 0; k < count; k++) {
        SortieVisit visit = route->visits[k];
        route->visits[route->count] = visit;
        route->count += !marks[visit.target];
        marks[visit.target] = false;
    }
    auction->reviews[uav] = REVIEW_EVERYTHING;
}

static double score_of(Auction *auction, SortieRoute *route, SortieStage *stages) {
    const SortieCbbaVariant *variant = &auction->cbba->variant;
    double expected = sortie_route_price(auction->router, route, stages);
    if (!variant->score || expected == -INFINITY) {
        return expected;
    }
    return variant->score(&(SortieCbbaOffer){auction->mission, auction->state, route, stages,
                                             expected, variant->context});
}

// The score of a copy of the route from its visit `first` on.
static double score_from(Auction *auction, const SortieRoute *route, int32_t first,
                         SortieStage *stages) {
    SortieRoute *trial = &auction->builder->trial;
    *trial = (SortieRoute){route->uav, route->count - first, trial->visits};
    memcpy(trial->visits, route->visits + first, (size_t)trial->count * sizeof(SortieVisit));
    return score_of(auction, trial, stages);
}

bool sortie_cbba_reschedule(Auction *auction, int32_t uav) {
    Builder *builder = auction->builder;
    SortieCbbaBidder *bidder = &auction->bidders[uav];
    SortieRoute *route = &bidder->route;
    // A UAV counts on no target that it believes to be another's.
    for (int32_t target = 0; target < auction->mission->target_count; target++) {
        int32_t winner = bidder->winners[target];
        auction->router->share[target] = winner == NOBODY || winner == uav + 1;
    }
    double idle = route->count > 0 ? score_from(auction, route, route->count, builder->stages) : 0;
    builder->score = score_of(auction, route, builder->stages);
    if (route->count == 0 || builder->score >= idle) {
        return true;
    }
    sortie_cbba_release(auction, uav, 0);
    builder->score = score_of(auction, route, builder->stages);
    return false;
}

void sortie_cbba_reconsider(Auction *auction, int32_t uav) {
    Builder *builder = auction->builder;
    const SortieRoute *route = &auction->bidders[uav].route;
    if (sortie_cbba_reschedule(auction, uav) && route->count > 0 &&
        score_from(auction, route, 1, builder->trial_stages) > builder->score) {
        sortie_cbba_release(auction, uav, 0);
    }
}

// Bids never rise along a bundle (Johnson, Choi, Ponda and How), or the auction could cycle.
static double warp(const SortieCbbaBidder *bidder, double gain) {
    int32_t count = bidder->route.count;
    return count > 0 && bidder->bundle[count - 1].bid < gain ? bidder->bundle[count - 1].bid : gain;
}

static bool can_win(const SortieCbbaBidder *bidder, int32_t target, double gain) {
    return cbba_outbids(warp(bidder, gain), bidder->route.uav + 1, bidder->bids[target],
                        bidder->winners[target]);
}

static void list_lots(Auction *auction, const SortieCbbaBidder *bidder, Review review) {
    const SortieMission *mission = auction->mission;
    const SortieUav *own = &mission->uavs[bidder->route.uav];
    Builder *builder = auction->builder;
    bool nominal = auction->cbba->settings.model == SORTIE_CBBA_NOMINAL;
    builder->lot_count = 0;
    for (int32_t index = 0; index < mission->target_count; index++) {
        if (!auction->on_sale[index] || bidder->winners[index] == bidder->route.uav + 1 ||
            (review == REVIEW_REOPENED && auction->reopened[index] < auction->moment) ||
            !can_win(bidder, index, INFINITY)) {
            continue;
        }
        const SortieTarget *target = &mission->targets[index];
        double success = sortie_odds_for(&target->success, own->type);
        double worth =
            success > 0 && (nominal || target->retry) ? target->reward : success * target->reward;
        int32_t last = mission->model.horizon - target->duration;
        if (sortie_uav_can_strike(own, target) &&
            (!builder->estimating || can_win(bidder, index, worth))) {
            builder->lots[builder->lot_count++] = (Lot){index,
                                                        target->node,
                                                        target->open,
                                                        last < target->close ? last : target->close,
                                                        target->duration,
                                                        target->decay,
                                                        worth,
                                                        bidder->bids[index],
                                                        -INFINITY};
        }
    }
}

// Summed stage by stage, so that what an insertion leaves alone cancels exactly: ties stay ties,
// and a tiny gain is not lost beside a large score.
static double gain_at(Auction *auction, const SortieRoute *route, int32_t target, int32_t gap,
                      const SortieStage *stages, double score) {
    Builder *builder = auction->builder;
    SortieRoute *trial = &builder->trial;
    *trial = (SortieRoute){route->uav, route->count + 1, trial->visits};
    for (int32_t k = 0; k < route->count; k++) {
        trial->visits[k + (k >= gap)].target = route->visits[k].target;
    }
    trial->visits[gap].target = target;
    double with = score_of(auction, trial, builder->trial_stages);
    if (with == -INFINITY) {
        return with;
    }
    bool frozen = auction->cbba->settings.times == SORTIE_CBBA_FROZEN;
    double change = 0;
    for (int32_t k = 0; k <= route->count; k++) {
        int32_t moved = k + (k >= gap);
        if (frozen && k < route->count && trial->visits[moved].start > route->visits[k].start) {
            return -INFINITY;
        }
        change += builder->trial_stages[moved].value - stages[k].value;
    }
    return auction->cbba->variant.score ? with - score : builder->trial_stages[gap].value + change;
}

// The most promising gap not yet priced, or -1. Where times shift, the least delay settles a tie.
static int32_t next_gap(const Auction *auction) {
    const Builder *builder = auction->builder;
    const Estimate *estimates = builder->estimates;
    bool shift = auction->cbba->settings.times == SORTIE_CBBA_SHIFT;
    int32_t best = 0;
    for (int32_t gap = 1; gap < builder->gaps.count; gap++) {
        bool tied = estimates[gap].gain == estimates[best].gain;
        if (tied ? shift && estimates[gap].added < estimates[best].added
                 : estimates[gap].gain > estimates[best].gain) {
            best = gap;
        }
    }
    return estimates[best].gain > -INFINITY ? best : -1;
}

// Ties go to the earlier window, and then to the lower target.
static bool beats(double gain, const Lot *lot, const Insertion *best) {
    if (!best->lot || gain != best->gain) {
        return !best->lot || gain > best->gain;
    }
    return lot->open != best->lot->open ? lot->open < best->lot->open : lot < best->lot;
}

// Prices the lot's insertions for as long as one might be the best, and tightens its bound.
static void appraise(Auction *auction, const SortieCbbaBidder *bidder, Lot *lot, Insertion *best) {
    Builder *builder = auction->builder;
    double *share = &auction->router->share[lot->target];
    const SortieStage *stages = builder->stages;
    double score = builder->score;
    if (builder->touched[lot - builder->lots] && *share > 0) {
        // What the route earns from it in passing belongs in the bid.
        *share = 0;
        score = score_from(auction, &bidder->route, 0, builder->bare_stages);
        stages = builder->bare_stages;
    }
    *share = 1;
    for (int32_t gap = 0; gap < builder->gaps.count; gap++) {
        Estimate *estimate = &builder->estimates[gap];
        *estimate = sortie_gaps_estimate(&builder->gaps, gap, lot);
        estimate->gain =
            builder->estimating || estimate->gain == -INFINITY ? estimate->gain : INFINITY;
    }
    lot->bound = -INFINITY;
    for (int32_t gap = next_gap(auction); gap >= 0; gap = next_gap(auction)) {
        double gain = builder->estimates[gap].gain;
        bool promising = can_win(bidder, lot->target, gain) && beats(gain, lot, best);
        gain = promising ? gain_at(auction, &bidder->route, lot->target, gap, stages, score) : gain;
        lot->bound = fmax(lot->bound, gain);
        if (!promising) {
            break;
        }
        if (can_win(bidder, lot->target, gain) && beats(gain, lot, best)) {
            *best = (Insertion){gain, lot, gap};
        }
        builder->estimates[gap].gain = -INFINITY;
    }
    *share = bidder->winners[lot->target] == NOBODY;
}

// Of the lots that it can win, the one that adds most. Lots that it never will are struck off.
static Insertion best_insertion(Auction *auction, const SortieCbbaBidder *bidder) {
    Builder *builder = auction->builder;
    Insertion likeliest = {0};
    int32_t kept = 0;
    for (int32_t k = 0; k < builder->lot_count; k++) {
        const Lot *lot = &builder->lots[k];
        if (lot->bound == -INFINITY || !can_win(bidder, lot->target, INFINITY)) {
            continue;
        }
        Lot *place = &builder->lots[kept];
        *place = *lot;
        place->bound = builder->estimating ? place->bound : INFINITY;
        builder->touched[kept++] =
            builder->incidental && sortie_route_touches(auction->router, place->target);
        if (place->bound >= place->floor && beats(place->bound, place, &likeliest)) {
            likeliest = (Insertion){place->bound, place, 0};
        }
    }
    builder->lot_count = kept;
    Insertion best = {0};
    if (!likeliest.lot) {
        return best;
    }
    appraise(auction, bidder, &builder->lots[likeliest.lot - builder->lots], &best);
    for (Lot *lot = builder->lots; lot < builder->lots + kept; lot++) {
        if (lot != likeliest.lot && beats(lot->bound, lot, &best) &&
            can_win(bidder, lot->target, lot->bound)) {
            appraise(auction, bidder, lot, &best);
        }
    }
    return best;
}

static void acquire(Auction *auction, SortieCbbaBidder *bidder, Insertion insertion) {
    Builder *builder = auction->builder;
    SortieRoute *route = &bidder->route;
    int32_t target = insertion.lot->target;
    double bid = warp(bidder, insertion.gain);
    memmove(&route->visits[insertion.gap + 1], &route->visits[insertion.gap],
            (size_t)(route->count - insertion.gap) * sizeof(SortieVisit));
    route->visits[insertion.gap].target = target;
    bidder->bundle[route->count++] = (SortieCbbaBid){bid, target, 0};
    bidder->bids[target] = bid;
    bidder->winners[target] = (uint16_t)(route->uav + 1);
    cbba_dispute(auction, target);
    auction->router->share[target] = 1;
    builder->score = score_of(auction, route, builder->stages);
    sortie_gaps_survey(&builder->gaps, auction, route, builder->stages);
}

static void bound_lots(Builder *builder, int32_t first_gap, int32_t end_gap) {
    for (int32_t gap = first_gap; gap < end_gap; gap++) {
        sortie_gaps_raise(&builder->gaps, gap, builder->lots, builder->lot_count);
    }
}

static bool has_room(const Auction *auction, const SortieRoute *route) {
    int32_t shots = sortie_state_uavs(auction->state)[route->uav].shots;
    return route->count < auction->cbba->capacity &&
           (route->count < shots || auction->cbba->refuels);
}

bool sortie_cbba_build(Auction *auction, int32_t uav) {
    Builder *builder = auction->builder;
    SortieCbbaBidder *bidder = &auction->bidders[uav];
    Review review = auction->reviews[uav];
    auction->reviews[uav] = REVIEW_REOPENED;
    if (auction->mission->uavs[uav].role != SORTIE_STRIKER ||
        (review == REVIEW_REOPENED && auction->last_reopened < auction->moment)) {
        return false;
    }
    builder->estimating =
        !auction->cbba->variant.score &&
        !(auction->router->passes && auction->mission->target_count <= FEW_TARGETS);
    bool changed = !sortie_cbba_reschedule(auction, uav);
    review = changed ? REVIEW_EVERYTHING : review;
    auction->reviews[uav] = REVIEW_REOPENED;
    sortie_gaps_survey(&builder->gaps, auction, &bidder->route, builder->stages);
    for (bool listed = false; has_room(auction, &bidder->route); changed = true) {
        if (!listed) {
            list_lots(auction, bidder, review);
            bound_lots(builder, 0, builder->gaps.count);
        }
        Insertion best = best_insertion(auction, bidder);
        if (!best.lot) {
            break;
        }
        acquire(auction, bidder, best);
        // The other gaps have only got worse, so the bounds need a look at the two new ones alone.
        listed = review == REVIEW_EVERYTHING;
        review = REVIEW_EVERYTHING;
        bound_lots(builder, best.gap, listed ? best.gap + 2 : 0);
        builder->lots[best.lot - builder->lots].bound = -INFINITY;
    }
    return changed;
}
