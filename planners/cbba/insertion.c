// Finds a UAV's best marginal insertion. Each lot has a bound on what it adds, and the highest
// bound is always the one to be sharpened: from the lot's worth or what it added to a smaller
// bundle, to an estimate gap by gap, to the full price. So few lots are priced.
#include "planners/cbba/builder.h"

#include <float.h>
#include <string.h>

// In a large auction, only so many gaps are priced for one lot.
enum { GAPS_PRICED = 2 };

// How many of the lots that were too long a detour are priced before a route ends.
enum { SECOND_LOOKS = 4 };

typedef struct Search {
    Auction *auction;
    Builder *builder;
    const SortieCbbaBidder *bidder;
    const Listing *catalogue;
    Bounds *bounds;
    int32_t depth;          // of the bounds that are taken now
    double highest_bid;     // that the UAV may still make
    int32_t reopened_since; // only the lots reopened at this moment or later are looked at
    bool detours_cost;      // so a longer route can make a lot worth more
    Insertion best;
    int32_t best_open;
} Search;

// Ties go to the earlier window, and then to the lower target.
static inline bool beats(const Search *search, double gain, const Listing *listing) {
    if (gain != search->best.gain || search->best.target < 0) {
        return gain > search->best.gain;
    }
    return listing->open != search->best_open ? listing->open < search->best_open
                                              : listing->target < search->best.target;
}

static inline bool can_win(const Search *search, int32_t target, double gain) {
    const SortieCbbaBidder *bidder = search->bidder;
    return cbba_outbids(gain < search->highest_bid ? gain : search->highest_bid,
                        bidder->route.uav + 1, bidder->bids[target], bidder->winners[target]);
}

static inline bool promising(const Search *search, double gain, const Listing *listing) {
    return beats(search, gain, listing) && can_win(search, listing->target, gain);
}

static Lot lot_of(const Search *search, int32_t index) {
    const SortieMission *mission = search->auction->mission;
    SortieTravel *travel = search->auction->router->travel;
    const SortieTarget *target = &mission->targets[index];
    int32_t uav = search->bidder->route.uav;
    int32_t last = mission->model.horizon - target->duration;
    double success = sortie_odds_for(&target->success, mission->uavs[uav].type);
    Lot lot = {
        .node = target->node,
        .open = target->open,
        .close = last < target->close ? last : target->close,
        .duration = target->duration,
        .decay = target->decay,
        .reward = target->reward,
        .success = success > 0 && travel->rules.nominal ? 1 : success,
    };
    lot.retry = target->retry && lot.success < 1;
    double flicker = target->hiding.hide + target->hiding.emerge;
    if (flicker > 0 && !travel->rules.nominal) {
        lot.usually_hidden = target->hiding.hide / flicker;
        lot.settling = 1 - fabs(1 - flicker);
    }
    double hover = travel->threatened ? sortie_travel_hover(travel, uav, lot.node) : 0;
    if (hover > 0) {
        double survives = exp(-hover * lot.duration);
        lot.reward *= survives;
        lot.risk = (1 - survives) * mission->uavs[uav].loss;
    }
    return lot;
}

// Summed stage by stage, so that what an insertion leaves alone cancels exactly: ties stay ties,
// and a tiny gain is not lost beside a large score.
static double gain_at(const Search *search, int32_t target, int32_t gap, const SortieStage *stages,
                      double score) {
    const Cbba *cbba = search->auction->cbba;
    const SortieRoute *route = &search->bidder->route;
    Builder *builder = search->builder;
    SortieRoute *trial = &builder->trial.route;
    *trial = (SortieRoute){route->uav, route->count + 1, trial->visits};
    for (int32_t k = 0; k < route->count; k++) {
        trial->visits[k + (k >= gap)].target = route->visits[k].target;
    }
    trial->visits[gap].target = target;
    double with = builder->trial.score =
        sortie_cbba_score(search->auction, trial, builder->trial.stages);
    double change = 0;
    for (int32_t k = 0; k <= route->count && with > -INFINITY; k++) {
        int32_t moved = k + (k >= gap);
        if (cbba->settings.times == SORTIE_CBBA_FROZEN && k < route->count &&
            trial->visits[moved].start > route->visits[k].start) {
            return -INFINITY;
        }
        change += builder->trial.stages[moved].value - stages[k].value;
    }
    return cbba->variant.score || with == -INFINITY ? with - score
                                                    : builder->trial.stages[gap].value + change;
}

// Takes the most promising estimate off the list. Where times shift, the least delay settles a tie.
static Estimate take_best(const Search *search, int32_t count) {
    Estimate *estimates = search->builder->estimates;
    bool shift = search->auction->cbba->settings.times == SORTIE_CBBA_SHIFT;
    Estimate *best = estimates;
    for (Estimate *other = estimates + 1; other < estimates + count; other++) {
        bool wins_tie = shift && other->added != best->added ? other->added < best->added
                                                             : other->gap < best->gap;
        if (other->gain == best->gain || search->builder->exhaustive ? wins_tie
                                                                     : other->gain > best->gain) {
            best = other;
        }
    }
    Estimate taken = *best;
    *best = estimates[count - 1];
    return taken;
}

// The best trial so far is kept, since it may become the route.
static void keep_trial(const Auction *auction) {
    Builder *builder = auction->builder;
    Draft kept = builder->best;
    builder->best = builder->trial;
    builder->trial = kept;
    const int32_t *tried = sortie_route_tried(auction->router, &builder->best_tried_count);
    memcpy(builder->best_tried, tried, (size_t)builder->best_tried_count * sizeof *tried);
}

static bool is_touched(const Builder *builder, int32_t target) {
    for (int32_t k = 0; k < builder->touched_count; k++) {
        if (builder->touched[k] == target) {
            return true;
        }
    }
    return false;
}

// Prices the listed gaps for as long as one may be the best, and returns a bound on their gains.
static double price_gaps(Search *search, const Listing *listing, int32_t count) {
    Auction *auction = search->auction;
    Builder *builder = search->builder;
    double *share = &auction->router->share[listing->target];
    double own_share = *share;
    const SortieStage *stages = builder->stages;
    double score = builder->score;
    if (count > 0 && own_share > 0 && is_touched(builder, listing->target)) {
        // What the route earns from it in passing belongs in the bid.
        *share = 0;
        stages = builder->bare_stages;
        score = sortie_cbba_score_from(auction, &search->bidder->route, 0, builder->bare_stages);
    }
    *share = 1;

    bool hurried = auction->cbba->large && !builder->exhaustive;
    double bound = -INFINITY;
    for (int32_t priced = 0; priced < count && (priced < GAPS_PRICED || !hurried); priced++) {
        Estimate estimate = take_best(search, count - priced);
        if (!builder->exhaustive && !promising(search, estimate.gain, listing)) {
            bound = fmax(bound, estimate.gain);
            break;
        }
        double gain = gain_at(search, listing->target, estimate.gap, stages, score);
        bound = fmax(bound, gain);
        if (hurried && gain <= 0) {
            sortie_gaps_refuse(&builder->gaps, estimate);
        }
        // A second look takes only what was misjudged: far lots that barely pay earn less in
        // flight.
        bool scrap = builder->gaps.lenient && gain < estimate.gain / 2;
        if (promising(search, gain, listing) && !scrap) {
            search->best = (Insertion){gain, listing->target};
            search->best_open = listing->open;
            keep_trial(auction);
        }
    }
    *share = own_share;
    return bound;
}

static inline bool ahead(const Search *search, Contender first, Contender second) {
    if (first.bound != second.bound) {
        return first.bound > second.bound;
    }
    const Listing *a = &search->catalogue[first.place];
    const Listing *b = &search->catalogue[second.place];
    return a->open != b->open ? a->open < b->open : a->target < b->target;
}

static void push(const Search *search, Contender contender) {
    Contender *heap = search->builder->heap;
    int32_t at = search->builder->heaped++;
    for (; at > 0 && ahead(search, contender, heap[(at - 1) / 2]); at = (at - 1) / 2) {
        heap[at] = heap[(at - 1) / 2];
    }
    heap[at] = contender;
}

static Contender pop(const Search *search) {
    Contender *heap = search->builder->heap;
    int32_t count = --search->builder->heaped;
    Contender first = heap[0];
    int32_t at = 0;
    for (int32_t child = 1; child < count; at = child, child = 2 * at + 1) {
        child += child + 1 < count && ahead(search, heap[child + 1], heap[child]);
        if (!ahead(search, heap[child], heap[count])) {
            break;
        }
        heap[at] = heap[child];
    }
    heap[at] = heap[count];
    return first;
}

static inline double bound_of(const Search *search, int32_t place) {
    Bound bound = search->bounds[place].latest;
    double worth = search->catalogue[place].worth;
    double known = bound.depth > 0 ? bound.gain : INFINITY;
    return known < worth ? known : worth;
}

static inline void remember(const Search *search, int32_t place, double gain) {
    Bounds *known = &search->bounds[place];
    float rounded = (float)(gain + fabs(gain) * 0x1p-23 + FLT_MIN);
    rounded = gain > -INFINITY ? rounded : -INFINITY;
    // An unchanged bound keeps its depth, and so outlasts a release.
    if (known->latest.depth == 0 || rounded != known->latest.gain || search->detours_cost) {
        known->fallback =
            known->latest.depth <= search->builder->first_depth ? known->latest : known->fallback;
        known->latest = (Bound){rounded, search->depth, known->latest.withheld};
    }
}

// Lists the gaps born after `since` in which the lot might be won, and sets its bound from them.
static int32_t estimate(const Search *search, int32_t place, int32_t since) {
    Builder *builder = search->builder;
    const SortieMission *mission = search->auction->mission;
    int32_t target = search->catalogue[place].target;
    double floor = builder->exhaustive ? -INFINITY : search->bidder->bids[target];
    double bound = since < 0 ? -INFINITY : bound_of(search, place);
    bool withheld = since >= 0 && search->bounds[place].latest.withheld;
    int32_t count = 0;
    if (sortie_uav_can_strike(&mission->uavs[builder->gaps.uav], &mission->targets[target])) {
        Lot lot = lot_of(search, target);
        count =
            sortie_gaps_estimate(&builder->gaps, &lot, since, floor, builder->estimates, &bound);
        withheld |= builder->gaps.withheld;
    }
    builder->elsewhere = bound;
    for (int32_t k = 0; k < count; k++) {
        bound = builder->estimates[k].gain > bound ? builder->estimates[k].gain : bound;
    }
    remember(search, place, bound);
    search->bounds[place].latest.withheld = withheld;
    return count;
}

// Prices the gaps that `estimate` has just listed, and sets the lot's bound from them.
static void price(Search *search, int32_t place, int32_t count) {
    double gain = price_gaps(search, &search->catalogue[place], count);
    remember(search, place, fmax(search->builder->elsewhere, gain));
}

// Puts a lot in the heap, or aside if it may yet be won with a longer route, or else drops it.
static inline void enter(const Search *search, int32_t place, int32_t estimated) {
    Builder *builder = search->builder;
    double bound = bound_of(search, place);
    if (can_win(search, search->catalogue[place].target, bound)) {
        push(search, (Contender){bound, place, estimated});
    } else if (search->detours_cost && bound > -INFINITY) {
        builder->aside[builder->set_aside++] = place;
    }
}

// One test and not four, since no branch here can be predicted.
static inline bool is_for(const Search *search, int32_t target, double worth) {
    const Auction *auction = search->auction;
    return can_win(search, target, worth) & auction->on_sale[target] &
           (search->bidder->winners[target] != search->bidder->route.uav + 1) &
           (auction->reopened[target] >= search->reopened_since);
}

// The gaps that a bound was taken from have only got worse, but a new one may be less of a detour.
static inline void admit(const Search *search, int32_t place) {
    Bound bound = search->bounds[place].latest;
    double most = search->detours_cost && bound.gain > -INFINITY ? search->catalogue[place].worth
                                                                 : bound_of(search, place);
    if (!is_for(search, search->catalogue[place].target, most)) {
        return;
    }
    if (bound.depth == 0 || (search->detours_cost && bound.depth < search->depth)) {
        estimate(search, place, bound.depth - 1);
    }
    enter(search, place, bound.depth == 0 ? search->depth : 0);
}

// Takes up again what the search for the previous entry left.
static void resume(const Search *search) {
    Builder *builder = search->builder;
    while (search->detours_cost && builder->heaped > 0) {
        builder->aside[builder->set_aside++] = builder->heap[--builder->heaped].place;
    }
    int32_t count = builder->set_aside;
    builder->set_aside = 0;
    for (int32_t k = 0; k < count; k++) {
        admit(search, builder->aside[k]);
    }
}

// Sharpens the highest bound by one step: from stale to estimated, and from that to priced.
static void examine(Search *search, Contender contender) {
    Builder *builder = search->builder;
    const Listing *listing = &search->catalogue[contender.place];
    if (!can_win(search, listing->target, contender.bound)) {
        return;
    }
    int32_t count = estimate(search, contender.place, -1);
    if (contender.estimated != search->depth &&
        bound_of(search, contender.place) < contender.bound) {
        enter(search, contender.place, search->depth);
        return;
    }
    price(search, contender.place, count);
    builder->aside[builder->set_aside++] = contender.place;
}

static void search_by_bounds(Search *search) {
    Builder *builder = search->builder;
    int32_t targets = search->auction->mission->target_count;
    resume(search);
    while (true) {
        // Read on while an unread lot could be ahead of the heap.
        for (; builder->read < targets; builder->read++) {
            const Listing *listing = &search->catalogue[builder->read];
            if (!beats(search, listing->worth, listing) ||
                (builder->heaped > 0 &&
                 ahead(search, builder->heap[0], (Contender){listing->worth, builder->read, 0}))) {
                break;
            }
            admit(search, builder->read);
        }
        if (builder->heaped == 0 ||
            !beats(search, builder->heap[0].bound, &search->catalogue[builder->heap[0].place])) {
            return;
        }
        examine(search, pop(search));
    }
}

// Detours may have been refused for a reason other than their length, such as a site over the
// richest lots. So before a route ends, a sample of the longer ones is priced, or all of them if
// the UAV would stay idle.
static void look_again(Search *search) {
    Builder *builder = search->builder;
    int32_t count = 0;
    for (int32_t place = 0; place < search->auction->mission->target_count; place++) {
        const Listing *listing = &search->catalogue[place];
        if (search->bounds[place].latest.withheld &&
            is_for(search, listing->target, listing->worth)) {
            builder->withheld[count++] = place;
        }
    }
    int32_t step = search->bidder->route.count == 0 ? 1 : 1 + count / SECOND_LOOKS;
    builder->gaps.lenient = true;
    for (int32_t k = step / 2; k < count; k += step) {
        int32_t place = builder->withheld[k];
        price(search, place, estimate(search, place, -1));
    }
}

Insertion sortie_cbba_best_insertion(Auction *auction, const SortieCbbaBidder *bidder,
                                     Review review) {
    const SortieMission *mission = auction->mission;
    Builder *builder = auction->builder;
    size_t row = (size_t)bidder->route.uav * (size_t)mission->target_count;
    Search search = {
        .auction = auction,
        .builder = builder,
        .bidder = bidder,
        .catalogue = auction->cbba->catalogue,
        .bounds = builder->bounds + row,
        .depth = bidder->route.count + 1,
        .highest_bid = cbba_highest_bid(bidder),
        .reopened_since = review == REVIEW_EVERYTHING ? 0 : auction->moment,
        .detours_cost = mission->fuel_cost > 0 || auction->router->travel->threatened,
        .best.target = -1,
    };
    if (!builder->exhaustive) {
        search_by_bounds(&search);
        if (search.best.target < 0 && auction->cbba->large) {
            look_again(&search);
        }
        return search.best;
    }
    for (int32_t place = 0; place < mission->target_count; place++) {
        if (is_for(&search, search.catalogue[place].target, INFINITY)) {
            price_gaps(&search, &search.catalogue[place], estimate(&search, place, -1));
        }
    }
    return search.best;
}
