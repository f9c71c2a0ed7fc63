// What a package is expected to gain, over sending its members straight home.
//
// Its members leave so as to reach the target together, weasels no later than strikers. They stay
// while another try, or another tick of waiting for a hidden target, pays, and then go home.
#ifndef SORTIE_PLANNERS_PACKAGES_PRICE_H
#define SORTIE_PLANNERS_PACKAGES_PRICE_H

#include "planners/packages/attrition.h"

enum { MOST_FLIGHTS = 12 };

// `count` UAVs that are alike, and in the same state as `uav`.
typedef struct Flight {
    int32_t uav, count;
} Flight;

typedef struct Package {
    int32_t target;
    int32_t strikers, weasels;
    int32_t flight_count;
    Flight flights[MOST_FLIGHTS];
} Package;

typedef struct Quote {
    double gain;     // -INFINITY if it cannot be flown
    double reward;   // the part of that which the target pays
    double cleared;  // how many sites its weasels are expected to destroy
    double losses;   // the expected cost of UAVs lost on the way there and at the target
    bool threatened; // a site may fire on a striker
    bool one_way;    // a member will not come back
    int32_t strike;  // the tick of the first try
    int32_t until;   // and the latest start of another that pays
    Routing routing;
    int32_t leaves[MOST_FLIGHTS]; // when each flight sets out
} Quote;

typedef struct CachedQuote {
    uint64_t key;
    Quote quote;
} CachedQuote;

typedef struct Pricer {
    const SortieMission *mission;
    Attrition attrition;
    bool refuels;          // some base does
    bool has_depots;       // and there is another base, so that a UAV may have to go there first
    bool fires_in_passing; // a striker may spend its last shot on a target that it only passes
    // Per UAV: its cheapest egress from the observed state, once its stamp is the current one.
    Egress *egresses;
    int64_t *stamps;
    int64_t stamp;
    // A cache of quotes, under a hash of all that they depend on.
    CachedQuote *cached;
    uint64_t cached_mask;
    uint64_t situation; // the part of that hash which every package of this state shares
} Pricer;

static inline int32_t sortie_burn(int32_t fuel, int32_t ticks) {
    return fuel == SORTIE_UNLIMITED ? fuel : fuel - ticks;
}

// False if out of memory.
bool sortie_pricer_open(Pricer *pricer, const SortieMission *mission, SortieArena *arena);
void sortie_pricer_observe(Pricer *pricer, const SortieState *state);

// Where a living UAV is once its task ends.
Position sortie_pricer_position(const Pricer *pricer, int32_t uav);
const Egress *sortie_pricer_egress(Pricer *pricer, int32_t uav);

bool sortie_pricer_alike(const Pricer *pricer, int32_t uav, int32_t other);

// The flight of those like `uav`, or `flight_count` if the package has none.
int32_t sortie_package_flight(const Package *package, const Pricer *pricer, int32_t uav);

// Adds UAVs like `uav` to their flight, or as a new one. False if there is no room.
bool sortie_package_add(Package *package, const Pricer *pricer, int32_t uav, int32_t count);

// Prices each routing that may be best, and keeps the best.
void sortie_package_price_uncached(const Package *package, Pricer *pricer, Quote *quote);

// The same through the cache.
void sortie_package_price(const Package *package, Pricer *pricer, Quote *quote);

#endif
