// A quick look at the gaps of a route, so that few insertions have to be priced in full.
#ifndef SORTIE_PLANNERS_CBBA_GAPS_H
#define SORTIE_PLANNERS_CBBA_GAPS_H

#include "planners/cbba/auction.h"

// The room before one visit, or before the flight home.
typedef struct Gap {
    int32_t from, tick; // where and when the UAV is free
    int32_t to;     // the next visit's node, SORTIE_ANY_BASE, or `from` if nothing has to follow
    int32_t start;  // when that visit starts now
    int32_t latest; // and the latest that it may
    int32_t idle;   // its ticks between arriving and starting, if flown straight
    int32_t paid;   // ticks in the air that an insertion here can use at no more cost
    double reward, decay; // of that visit
} Gap;

typedef struct Gaps {
    SortieTravel *travel;
    int32_t uav, count;
    int64_t spare_fuel;
    bool open_ended; // the last gap has no flight home
    Gap *items;
} Gaps;

// What a UAV knows of a target before it looks at any gap.
typedef struct Lot {
    int32_t target, node;
    int32_t open, close, duration; // `close` allows for the horizon
    double decay;
    double worth; // the most that it can be expected to pay
    double floor; // the winning bid so far
    double bound; // the most that it is thought to add to the route; -INFINITY if it fits nowhere
} Lot;

typedef struct Estimate {
    double gain;   // no less than the true one, targets passed on the way aside; or -INFINITY
    int32_t added; // ticks
} Estimate;

// Describes a route that has just been priced.
void sortie_gaps_survey(Gaps *gaps, const Auction *auction, const SortieRoute *route,
                        const SortieStage *stages);

Estimate sortie_gaps_estimate(const Gaps *gaps, int32_t gap, const Lot *lot);

// Raises each lot's bound to its estimate in this gap.
void sortie_gaps_raise(const Gaps *gaps, int32_t gap, Lot *lots, int32_t count);

#endif
