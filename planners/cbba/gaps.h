// A quick look at the gaps of a route, so that few insertions have to be priced in full.
#ifndef SORTIE_PLANNERS_CBBA_GAPS_H
#define SORTIE_PLANNERS_CBBA_GAPS_H

#include "planners/cbba/auction.h"

// The room before one visit, or before the flight home.
typedef struct Gap {
    int32_t from, tick; // where and when the UAV is free
    int32_t to;         // the next visit's node, or SORTIE_ANY_BASE
    int32_t opens;      // when that visit may start,
    int32_t start;      // when it starts now,
    int32_t latest;     // and the latest that it may
    int32_t idle;       // its ticks between arriving and starting, if flown straight
    int32_t room;       // the longest engagement that could fit
    int32_t paid;       // ticks in the air that an insertion here can use at no more cost
    int32_t born;       // the size of the bundle when this gap opened
    double alive;       // the chance that the UAV gets this far
    int32_t too_long;   // an insertion that adds this many ticks is not worth pricing
    // The insertions that did not pay since `too_long` last fell:
    int32_t refusals, longest_refused;
    // Of the visits that follow with no idle time between them, and so are delayed together:
    int32_t run;
    double steepest; // their highest decay
    double rate;     // the reward that they lose in the first tick
    SortieReach out, on;
    uint64_t evictions; // of the travel cache, when those two were taken
} Gap;

typedef struct Detour {
    const Gap *gap;
    int32_t out, on; // ticks to a lot, and on from it
} Detour;

typedef struct Gaps {
    SortieTravel *travel;
    int32_t uav, count, now;
    int64_t spare_fuel;
    bool open_ended; // the last gap has no flight home
    bool lenient;    // no detour is too long
    bool withheld;   // the latest lot seemed to gain enough, but by too long a detour
    Gap *items;
    Detour *detours; // room for one for each gap
    int32_t *ranks;  // per target: room for its place in the bundle
} Gaps;

// A target as one UAV sees it.
typedef struct Lot {
    int32_t node;
    int32_t open, close, duration; // `close` allows for the horizon
    bool retry;
    double decay, reward, success;
    double usually_hidden; // its long-run share of the time
    double settling;       // the rate at which its present hiding stops mattering
    double risk;           // the cost of the threats while engaging it
} Lot;

typedef struct Estimate {
    double gain; // no less than the true one, targets passed on the way aside
    int32_t gap;
    int32_t added; // ticks
} Estimate;

// Describes a route that has just been priced.
void sortie_gaps_survey(Gaps *gaps, const Auction *auction, const SortieCbbaBidder *bidder,
                        const SortieStage *stages);

// Looks at the gaps that were born after `since`, and lists those in which the lot fits and may
// gain `needed` or more. Returns how many, and raises `rest` to a bound for the others.
int32_t sortie_gaps_estimate(Gaps *gaps, const Lot *lot, int32_t since, double needed,
                             Estimate *estimates, double *rest);

// Notes that an insertion, once priced, did not fit or did not pay. Estimates know nothing of
// threats on the way or of landing to rearm, and both grow with the detour. So after a few
// refusals, a gap is offered only detours that are shorter than the longest of them.
void sortie_gaps_refuse(Gaps *gaps, Estimate refused);

#endif
