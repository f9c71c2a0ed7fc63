// Finds a UAV's best marginal insertion. It reads the catalogue from the dearest lot down until the
// rest cannot compete, skips lots by what they were worth to a smaller bundle, estimates the others
// gap by gap, and prices in full only what may be the best.
#include "planners/cbba/builder.h"

// In a large auction, the gaps priced for one lot, and the lots priced after a winnable one.
enum { GAPS_PRICED = 2, RIVALS_PRICED = 3 };

typedef struct Search {
    Auction *auction;
    Builder *builder;
    const SortieCbbaBidder *bidder;
    double *bounds;
    int32_t *depths;
    Insertion best;
    int32_t best_open;
    int32_t rivals;
} Search;

// Ties go to the earlier window, and then to the lower target.
static inline bool beats(const Search *search, double gain, const Listing *listing) {
    if (gain != search->best.gain || search->best.target < 0) {
        return gain > search->best.gain;
    }
    return listing->open != search->best_open ? listing->open < search->best_open
                                              : listing->target < search->best.target;
}

static inline bool promising(const Search *search, double gain, const Listing *listing) {
    return beats(search, gain, listing) && cbba_can_win(search->bidder, listing->target, gain);
}

static Lot lot_of(const Search *search, int32_t index) {
    const SortieMission *mission = search->auction->mission;
    SortieTravel *travel = search->auction->router->travel;
    const SortieTarget *target = &mission->targets[index];
    int32_t uav = search->bidder->route.uav;
    int32_t last = mission->model.horizon - target->duration;
    double success = sortie_odds_for(&target->success, mission->uavs[uav].type);
    Lot lot = {
        .target = index,
        .node = target->node,
        .open = target->open,
        .close = last < target->close ? last : target->close,
        .duration = target->duration,
        .decay = target->decay,
        .reward = target->reward,
        .success = success > 0 && travel->rules.nominal ? 1 : success,
    };
    lot.retry = target->retry && lot.success < 1;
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
    SortieRoute *trial = &builder->trial;
    *trial = (SortieRoute){route->uav, route->count + 1, trial->visits};
    for (int32_t k = 0; k < route->count; k++) {
        trial->visits[k + (k >= gap)].target = route->visits[k].target;
    }
    trial->visits[gap].target = target;
    double with = sortie_cbba_score(search->auction, trial, builder->trial_stages);
    double change = 0;
    for (int32_t k = 0; k <= route->count && with > -INFINITY; k++) {
        int32_t moved = k + (k >= gap);
        if (cbba->settings.times == SORTIE_CBBA_FROZEN && k < route->count &&
            trial->visits[moved].start > route->visits[k].start) {
            return -INFINITY;
        }
        change += builder->trial_stages[moved].value - stages[k].value;
    }
    return cbba->variant.score || with == -INFINITY ? with - score
                                                    : builder->trial_stages[gap].value + change;
}

// Takes the most promising estimate off the list. Where times shift, the least delay settles a tie.
static Estimate take_best(const Search *search, int32_t count) {
    Estimate *estimates = search->builder->estimates;
    bool shift = search->auction->cbba->settings.times == SORTIE_CBBA_SHIFT;
    Estimate *best = estimates;
    for (Estimate *other = estimates + 1; other < estimates + count; other++) {
        bool wins_tie = shift && other->added != best->added ? other->added < best->added : other->gap < best->gap;
        if (other->gain == best->gain || search->builder->exhaustive ? wins_tie : other->gain > best->gain) {
            best = other;
        }
    }
    Estimate taken = *best;
    *best = estimates[count - 1];
    return taken;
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
    if (own_share > 0 && is_touched(builder, listing->target)) {
        // What the route earns from it in passing belongs in the bid.
        *share = 0;
        stages = builder->bare_stages;
        score = sortie_cbba_score_from(auction, &search->bidder->route, 0, builder->bare_stages);
    }
    *share = 1;
    bool hurried = auction->cbba->large && !builder->exhaustive;
    double bound = -INFINITY;
    search->rivals += hurried && search->best.target >= 0;
    for (int32_t priced = 0; priced < count && (priced < GAPS_PRICED || !hurried); priced++) {
        Estimate estimate = take_best(search, count - priced);
        if (!builder->exhaustive && !promising(search, estimate.gain, listing)) {
            bound = fmax(bound, estimate.gain);
            break;
        }
        double gain = gain_at(search, listing->target, estimate.gap, stages, score);
        bound = fmax(bound, gain);
        if (promising(search, gain, listing)) {
            search->best = (Insertion){gain, listing->target, estimate.gap};
            search->best_open = listing->open;
        }
    }
    *share = own_share;
    return bound;
}

// Brings a lot's bound up to date, as far as it takes to tell whether the lot is the best so far.
static void appraise(Search *search, int32_t place) {
    const Listing *listing = &search->auction->cbba->catalogue[place];
    Builder *builder = search->builder;
    int32_t depth = search->bidder->route.count + 1;
    double *bound = &search->bounds[place];
    double floor = search->bidder->bids[listing->target];
    double needed = builder->exhaustive ? -INFINITY : floor > search->best.gain ? floor : search->best.gain;
    Lot lot = lot_of(search, listing->target);
    if (search->depths[place] > 0 && !promising(search, *bound, listing)) {
        // Old gaps have only got worse, but a new one may be less of a detour.
        int32_t since = search->depths[place] - 1;
        search->depths[place] = depth;
        if (sortie_gaps_estimate(&builder->gaps, &lot, since, needed, builder->estimates, bound) == 0) {
            return;
        }
    }
    *bound = -INFINITY;
    search->depths[place] = builder->exhaustive ? 0 : depth;
    int32_t count = sortie_gaps_estimate(&builder->gaps, &lot, -1, needed, builder->estimates, bound);
    if (count > 0) {
        *bound = fmax(*bound, price_gaps(search, listing, count));
    }
}

// False if the UAV cannot win the lot, however its bundle grows from here.
static inline bool in_the_running(const Search *search, int32_t place, bool detours_cost) {
    const Listing *listing = &search->auction->cbba->catalogue[place];
    double most = search->builder->exhaustive ? INFINITY : listing->worth;
    if (search->depths[place] > 0 && (!detours_cost || search->bounds[place] == -INFINITY)) {
        most = search->bounds[place];
    }
    return cbba_can_win(search->bidder, listing->target, most) &&
           search->bidder->winners[listing->target] != search->bidder->route.uav + 1;
}

static inline void consider(Search *search, int32_t place, bool detours_cost) {
    const Listing *listing = &search->auction->cbba->catalogue[place];
    int32_t depth = search->depths[place];
    bool may_have_risen = detours_cost && depth <= search->bidder->route.count;
    if (depth == 0 || may_have_risen || promising(search, search->bounds[place], listing)) {
        appraise(search, place);
    }
}

// Strikes off what cannot be won, and returns the place of the highest bound, or -1.
static int32_t prune_shortlist(const Search *search, bool detours_cost) {
    Builder *builder = search->builder;
    int32_t favourite = -1;
    int32_t kept = 0;
    for (int32_t k = 0; k < builder->listed; k++) {
        int32_t place = builder->shortlist[k];
        if (in_the_running(search, place, detours_cost)) {
            builder->shortlist[kept++] = place;
            favourite = favourite < 0 || search->bounds[place] > search->bounds[favourite] ? place : favourite;
        }
    }
    builder->listed = kept;
    return favourite;
}

static inline bool may_compete(const Search *search, int32_t place) {
    const Listing *listing = &search->auction->cbba->catalogue[place];
    return search->builder->exhaustive ||
           (search->rivals < RIVALS_PRICED && beats(search, listing->worth, listing));
}

Insertion sortie_cbba_best_insertion(Auction *auction, const SortieCbbaBidder *bidder,
                                     Review review) {
    const SortieMission *mission = auction->mission;
    Builder *builder = auction->builder;
    size_t row = (size_t)bidder->route.uav * (size_t)mission->target_count;
    Search search = {auction, builder, bidder, builder->bounds + row, builder->depths + row, .best.target = -1};
    bool detours_cost = mission->fuel_cost > 0 || auction->router->travel->threatened;
    int32_t favourite = prune_shortlist(&search, detours_cost);
    if (favourite >= 0) {
        consider(&search, favourite, detours_cost);
    }
    for (int32_t k = 0; k < builder->listed && may_compete(&search, builder->shortlist[k]); k++) {
        if (builder->shortlist[k] != favourite) {
            consider(&search, builder->shortlist[k], detours_cost);
        }
    }
    for (; builder->read < mission->target_count && may_compete(&search, builder->read); builder->read++) {
        int32_t target = auction->cbba->catalogue[builder->read].target;
        if (in_the_running(&search, builder->read, detours_cost) && auction->on_sale[target] &&
            (review == REVIEW_EVERYTHING || auction->reopened[target] == auction->moment) &&
            sortie_uav_can_strike(&mission->uavs[bidder->route.uav], &mission->targets[target])) {
            builder->shortlist[builder->listed++] = builder->read;
            consider(&search, builder->read, detours_cost);
        }
    }
    return search.best;
}
