// Who flies with whom, against what. Packages under way are kept while they still pay, and free
// UAVs are then added greedily, as new packages or to old ones, by marginal expected gain.
#ifndef SORTIE_PLANNERS_PACKAGES_MUSTER_H
#define SORTIE_PLANNERS_PACKAGES_MUSTER_H

#include "planners/packages/price.h"

typedef enum TwistKind {
    PLAIN,
    BARRED,   // no package for the target in `value`
    CAUTIOUS, // expected losses weigh more
    HELD,     // landed UAVs sit this tick out
    SHUFFLED, // ranks are scattered, with `value` as the seed
} TwistKind;

// A departure from plain greed that lasts for one muster. Only rollout ever asks for one.
typedef struct Twist {
    int32_t kind, value;
} Twist;

typedef struct Duty {
    int32_t target; // of its package, plus 1
    int32_t turn;   // if the latest muster gave it that, which choice that was, from 1; or else 0
} Duty;

// The planner's memory.
typedef struct Tasking {
    Twist twist;
    Duty duties[]; // per UAV
} Tasking;

// A package, and its price once that is asked for.
typedef struct Raid {
    Package package;
    Quote quote;
    bool quoted;
    bool engaging; // its strikers are at work, so there is nothing to price
} Raid;

// The best use found for one more UAV of a group: `package` is what it would make.
typedef struct Offer {
    double rank; // 0 if there is none
    Package package;
    Quote quote;
} Offer;

// A target, and the highest rank that a striker might earn there.
typedef struct Prospect {
    double bound;
    int32_t target;
    bool tight; // the bound allows for threats and the flight home
} Prospect;

// Free UAVs that are ready, alike and in the same state.
typedef struct Group {
    int32_t uav;   // stands for them all
    int32_t first; // of those that are still free
    int32_t last, count;
    Offer offer;
    int32_t prospect_count; // in its heap, or -1 if that has yet to be filled
} Group;

typedef struct Muster {
    const SortieMission *mission;
    int32_t fixed_strikers, fixed_weasels; // -1 to choose
    double mean_reward;
    Pricer pricer;

    const SortieState *state;
    Tasking *tasking;
    Raid *raids;
    int32_t raid_count;
    int32_t *raid_of; // per target: its raid, plus 1
    int32_t formed, dissolved;

    Group *groups;
    int32_t group_count;
    int32_t *next_in_group, *group_of; // per UAV; -1 for none
    int32_t free_weasels;
    double crowding; // living strikers per live target
    // Heaps with room for every target: one each for the first groups, and one that the rest share.
    Prospect *prospects;
    int32_t heap_count;
} Muster;

// False if out of memory.
bool sortie_muster_open(Muster *muster, const SortieMission *mission, SortieArena *arena);

// review.c. Rebuilds the packages that `tasking` names, and frees the UAVs that no longer help.
void sortie_muster_review(Muster *muster, const SortieState *state, Tasking *tasking);
const Quote *sortie_muster_quote(Muster *muster, Raid *raid);

// The target's raid, which is made empty if it has none.
Raid *sortie_muster_raid(Muster *muster, int32_t target);

// form.c. Puts free UAVs to work.
void sortie_muster_form(Muster *muster);

// offer.c. Surveying makes a group's offer afresh; refreshing mends it after `taken` has changed.
void sortie_group_survey(Muster *muster, Group *group);
void sortie_group_refresh(Muster *muster, Group *group, int32_t taken);

// How many of a group are still free, if `package` takes the place of its target's present one.
int32_t sortie_group_left(const Muster *muster, const Group *group, const Package *package);

static inline bool is_weasel(const Muster *muster, int32_t uav) {
    return muster->mission->uavs[uav].role == SORTIE_WEASEL;
}

// NULL if no package goes for the target.
static inline Raid *sortie_muster_find(const Muster *muster, int32_t target) {
    int32_t index = target >= 0 ? muster->raid_of[target] : 0;
    return index > 0 && muster->raids[index - 1].package.strikers > 0 ? &muster->raids[index - 1]
                                                                      : NULL;
}

// A gain below this is a rounding error.
static inline double sortie_muster_least_gain(const Muster *muster) {
    return 1e-9 * muster->mean_reward;
}

#endif
