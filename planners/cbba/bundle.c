// One UAV's bundle: built by best marginal insertion, and cut back when it is outbid.
#include "planners/cbba/builder.h"

#include <string.h>

// With no more targets than this, what a route passes on the way is never guessed at.
enum { FEW_TARGETS = 24 };

// Where bundles grow by steps, a UAV adds one entry a round, and one more for each this many that
// it has added without being outbid.
enum { ENTRIES_PER_STRIDE = 4 };

Builder *sortie_cbba_builder(const Cbba *cbba, SortieArena *arena) {
    size_t room = (size_t)cbba->capacity + 1;
    size_t uavs = (size_t)cbba->mission->uav_count;
    size_t targets = (size_t)cbba->mission->target_count;
    Builder *builder = sortie_arena_alloc(arena, 1, sizeof *builder);
    if (!builder) {
        return NULL;
    }
    *builder = (Builder){
        .stages = sortie_arena_alloc(arena, room, sizeof(SortieStage)),
        .trial.route.visits = sortie_arena_alloc(arena, room, sizeof(SortieVisit)),
        .trial.stages = sortie_arena_alloc(arena, room, sizeof(SortieStage)),
        .best.route.visits = sortie_arena_alloc(arena, room, sizeof(SortieVisit)),
        .best.stages = sortie_arena_alloc(arena, room, sizeof(SortieStage)),
        .best_tried = sortie_arena_alloc(arena, targets, sizeof(int32_t)),
        .bare_stages = sortie_arena_alloc(arena, room, sizeof(SortieStage)),
        .gaps.items = sortie_arena_alloc(arena, room, sizeof(Gap)),
        .gaps.detours = sortie_arena_alloc(arena, room, sizeof(Detour)),
        .estimates = sortie_arena_alloc(arena, room, sizeof(Estimate)),
        .gaps.ranks = sortie_arena_alloc(arena, targets, sizeof(int32_t)),
        .touched = sortie_arena_alloc(arena, targets, sizeof(int32_t)),
        .marks = sortie_arena_alloc(arena, targets, sizeof(bool)),
        .heap = sortie_arena_alloc(arena, targets, sizeof(Contender)),
        .aside = sortie_arena_alloc(arena, targets, sizeof(int32_t)),
        .withheld = sortie_arena_alloc(arena, targets, sizeof(int32_t)),
        .bounds = sortie_arena_alloc(arena, uavs * targets, sizeof(Bounds)),
    };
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
    Standing *standing = &auction->standings[uav];
    standing->review = REVIEW_EVERYTHING;
    standing->kept = first < standing->kept ? first : standing->kept;
    standing->unbeaten = 0;
}

double sortie_cbba_score(Auction *auction, SortieRoute *route, SortieStage *stages) {
    const SortieCbbaVariant *variant = &auction->cbba->variant;
    double expected = sortie_route_price(auction->router, route, stages);
    if (!variant->score || expected == -INFINITY) {
        return expected;
    }
    return variant->score(&(SortieCbbaOffer){auction->mission, auction->state, route, stages,
                                             expected, variant->context});
}

double sortie_cbba_score_from(Auction *auction, const SortieRoute *route, int32_t first,
                              SortieStage *stages) {
    SortieRoute *trial = &auction->builder->trial.route;
    *trial = (SortieRoute){route->uav, route->count - first, trial->visits};
    memcpy(trial->visits, route->visits + first, (size_t)trial->count * sizeof(SortieVisit));
    return sortie_cbba_score(auction, trial, stages);
}

bool sortie_cbba_reschedule(Auction *auction, int32_t uav) {
    Builder *builder = auction->builder;
    SortieCbbaBidder *bidder = &auction->bidders[uav];
    SortieRoute *route = &bidder->route;
    // A UAV counts on no target that it believes to be another's.
    for (int32_t target = 0; target < auction->mission->target_count && auction->cbba->incidental;
         target++) {
        int32_t winner = bidder->winners[target];
        auction->router->share[target] = winner == NOBODY || winner == uav + 1;
    }
    double idle = route->count > 0
                      ? sortie_cbba_score_from(auction, route, route->count, builder->stages)
                      : 0;
    builder->score = sortie_cbba_score(auction, route, builder->stages);
    if (route->count == 0 || builder->score >= idle) {
        return true;
    }
    sortie_cbba_release(auction, uav, 0);
    builder->score = sortie_cbba_score(auction, route, builder->stages);
    return false;
}

void sortie_cbba_reconsider(Auction *auction, int32_t uav) {
    Builder *builder = auction->builder;
    const SortieRoute *route = &auction->bidders[uav].route;
    if (sortie_cbba_reschedule(auction, uav) && route->count > 0 &&
        sortie_cbba_score_from(auction, route, 1, builder->trial.stages) > builder->score) {
        sortie_cbba_release(auction, uav, 0);
    }
}

static void note_touched(Builder *builder, const SortieCbbaBidder *bidder, const int32_t *tried,
                         int32_t count) {
    builder->touched_count = 0;
    for (int32_t k = 0; k < count; k++) {
        if (bidder->winners[tried[k]] == NOBODY) {
            builder->touched[builder->touched_count++] = tried[k];
        }
    }
}

static void acquire(Auction *auction, SortieCbbaBidder *bidder, Insertion insertion) {
    Builder *builder = auction->builder;
    SortieRoute *route = &bidder->route;
    double bid = fmin(insertion.gain, cbba_highest_bid(bidder));
    memcpy(route->visits, builder->best.route.visits,
           (size_t)(route->count + 1) * sizeof(SortieVisit));
    bidder->bundle[route->count++] = (SortieCbbaBid){bid, insertion.target, 0};
    bidder->bids[insertion.target] = bid;
    bidder->winners[insertion.target] = (uint16_t)(route->uav + 1);
    cbba_dispute(auction, insertion.target);
    auction->router->share[insertion.target] = 1;
    builder->score = builder->best.score;
    memcpy(builder->stages, builder->best.stages, (size_t)(route->count + 1) * sizeof(SortieStage));
    note_touched(builder, bidder, builder->best_tried, builder->best_tried_count);
}

static bool has_room(const Auction *auction, const SortieRoute *route) {
    int32_t shots = sortie_state_uavs(auction->state)[route->uav].shots;
    return auction->mission->uavs[route->uav].role == SORTIE_STRIKER &&
           route->count < auction->cbba->capacity &&
           (route->count < shots || auction->cbba->refuels);
}

// Forgets the bounds that rested on entries since released.
static void forget_bounds(Auction *auction, int32_t uav) {
    size_t targets = (size_t)auction->mission->target_count;
    Bounds *bounds = auction->builder->bounds + (size_t)uav * targets;
    int32_t kept = auction->standings[uav].kept;
    if (kept < 0 || auction->cbba->small) {
        memset(bounds, 0, targets * sizeof *bounds);
    }
    for (Bounds *known = bounds; known < bounds + targets && kept >= 0 && kept < INT32_MAX;
         known++) {
        if (known->latest.depth > kept + 1) {
            known->fallback.depth = known->fallback.depth > kept + 1 ? 0 : known->fallback.depth;
            known->latest = known->fallback;
        }
    }
    auction->standings[uav].kept = INT32_MAX;
}

bool sortie_cbba_build(Auction *auction, int32_t uav) {
    const Cbba *cbba = auction->cbba;
    Builder *builder = auction->builder;
    SortieCbbaBidder *bidder = &auction->bidders[uav];
    Standing *standing = &auction->standings[uav];
    if (standing->review == REVIEW_REOPENED &&
        (auction->last_reopened < auction->moment || !has_room(auction, &bidder->route))) {
        return false;
    }

    // Price the route as it stands.
    bool changed = !sortie_cbba_reschedule(auction, uav);
    Review review = standing->review;
    standing->review = REVIEW_REOPENED;
    int32_t tried_count = 0;
    const int32_t *tried = sortie_route_tried(auction->router, &tried_count);
    note_touched(builder, bidder, tried, tried_count);
    forget_bounds(auction, uav);
    builder->first_depth = bidder->route.count + 1;
    builder->exhaustive = cbba->variant.score || (auction->router->passes &&
                                                  auction->mission->target_count <= FEW_TARGETS);
    builder->heaped = builder->set_aside = builder->read = 0;

    // The tail of a long bundle rarely survives the next exchange, so it grows by steps.
    int32_t stride = cbba->strides ? 1 + standing->unbeaten / ENTRIES_PER_STRIDE : INT32_MAX;
    for (int32_t added = 0; has_room(auction, &bidder->route); added++) {
        if (added == stride) {
            standing->review = REVIEW_EVERYTHING;
            standing->unbeaten += added;
            break;
        }
        sortie_gaps_survey(&builder->gaps, auction, bidder, builder->stages);
        Insertion best = sortie_cbba_best_insertion(auction, bidder, review);
        if (best.target < 0) {
            break;
        }
        acquire(auction, bidder, best);
        changed = true;
        if (cbba->small) {
            // Where times shift, a lot can gain a little from an entry that has delayed others.
            forget_bounds(auction, uav);
        }
        if (review == REVIEW_REOPENED || cbba->small) {
            review = REVIEW_EVERYTHING;
            builder->heaped = builder->set_aside = builder->read = 0;
        }
    }
    return changed;
}
