// One thread's room for building bundles, which bundle.c and insertion.c share. A lot is a
// target on sale.
#ifndef SORTIE_PLANNERS_CBBA_BUILDER_H
#define SORTIE_PLANNERS_CBBA_BUILDER_H

#include "planners/cbba/gaps.h"

typedef struct Draft {
    SortieRoute route;
    SortieStage *stages;
    double score;
} Draft;

// The most that a lot was thought to add to a bundle, which holds for as long as that bundle does.
typedef struct Bound {
    float gain;            // rounded up
    int32_t depth : 31;    // one more than the size of the bundle, or 0 for no bound
    uint32_t withheld : 1; // it leaves out a gap from which the lot was too long a detour
} Bound;

typedef struct Bounds {
    Bound latest;
    Bound fallback; // from before the entries that are most likely to be outbid
} Bounds;

typedef struct Contender {
    double bound;
    int32_t place;     // in the catalogue
    int32_t estimated; // the depth at which all gaps were looked at, or 0
} Contender;

typedef struct Builder {
    // The route that is being built, as it was last priced.
    SortieStage *stages;
    double score;
    Gaps gaps;
    int32_t *touched, touched_count; // nobody's targets that it tries in passing

    Draft trial, best;
    int32_t *best_tried, best_tried_count; // the targets that `best` tries, if only in passing
    SortieStage *bare_stages;
    Estimate *estimates;
    double elsewhere; // a bound for the gaps that are not among those
    bool *marks;      // per target, and left clear

    // The lots that the UAV may still win, as far as it has read the catalogue.
    Contender *heap;
    int32_t *aside;
    int32_t heaped, set_aside, read;
    int32_t *withheld; // room for the lots that were too long a detour
    bool exhaustive;   // every insertion that fits is priced

    Bounds *bounds;      // per UAV and place in the catalogue
    int32_t first_depth; // the bundle's when this build began
} Builder;

typedef struct Insertion {
    double gain;
    int32_t target; // -1 for none
} Insertion;

// The route's score, by the variant's rule if it has one.
double sortie_cbba_score(Auction *auction, SortieRoute *route, SortieStage *stages);

// The score of a copy of the route, from its visit `first` on.
double sortie_cbba_score_from(Auction *auction, const SortieRoute *route, int32_t first,
                              SortieStage *stages);

// Of the targets that the UAV can win, the one that adds most to the route last surveyed. The
// route with it is left in `best`.
Insertion sortie_cbba_best_insertion(Auction *auction, const SortieCbbaBidder *bidder,
                                     Review review);

// Bids never rise along a bundle (Johnson, Choi, Ponda and How), or the auction could cycle.
static inline double cbba_highest_bid(const SortieCbbaBidder *bidder) {
    return bidder->route.count > 0 ? bidder->bundle[bidder->route.count - 1].bid : INFINITY;
}

#endif
