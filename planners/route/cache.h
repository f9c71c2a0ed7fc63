// What travel remembers: trees of ways for maps that are searched, and the hazards of single legs.
#ifndef SORTIE_PLANNERS_ROUTE_CACHE_H
#define SORTIE_PLANNERS_ROUTE_CACHE_H

#include "planners/route/threats.h"

enum { RESERVES = 256, BUCKETS_A_TREE = 4 };

// The ways between one hub and every node.
typedef struct Tree {
    uint64_t key;
    SortieWays ways;
    int32_t *hubs;     // per node, and set only where the hub is whichever base is nearest
    struct Tree *next; // in its bucket
} Tree;

// What the threats mean for an edge. Only a complete map uses its ways round.
typedef struct Leg {
    uint64_t key;
    double hazard, round_hazard; // of the straight way and of the safest
    int32_t ticks;               // of the straight way
    int32_t round_next;          // where the safest way goes first, or -1 until it is asked for
} Leg;

// What they mean for one node.
typedef struct Spot {
    uint64_t key;
    double hover;
    uint64_t clear; // a bit for each waypoint whose straight leg to here is safe
    bool surveyed;  // `clear` is set
} Spot;

typedef struct SortieTravelCache {
    SortiePaths *paths;
    uint64_t *speed_keys, *kind_keys; // per UAV: equal for those that travel alike
    double stake;                     // what a lost UAV leaves undone, roughly
    Tree *trees, **buckets;
    SortiePackedWay *ways; // the trees' room
    int32_t *hubs;
    SortieWay *found;        // room for one tree before it is packed
    size_t tree_count, hand; // the next tree to reuse
    Tree *latest;            // the one that was used last
    bool symmetric;          // every edge leads both ways, at one length
    Leg *legs;
    Spot *spots;
    size_t leg_count, spot_count;
    int32_t reserves[RESERVES]; // one more than the reserve, or 0 until it is asked for
} Cache;

// Never 0, which marks an empty slot. Its high bits are well spread.
static inline uint64_t travel_key(const SortieTravel *travel, int32_t uav, int32_t first,
                                  int32_t second) {
    const uint64_t span = 1000003; // more than any node's number
    const Cache *cache = travel->cache;
    uint64_t kind =
        travel->threatened ? cache->kind_keys[uav] ^ travel->threats : cache->speed_keys[uav];
    uint64_t pair = (uint64_t)first * span + (uint64_t)second;
    return (kind + pair * 0x9e3779b97f4a7c15U) | 1;
}

static inline size_t travel_slot(uint64_t key, size_t slots) {
    return (key >> 32) * slots >> 32;
}

// The ticks that a unit of hazard is worth. Time is never quite free, since windows close and fuel
// runs down.
static inline double travel_hazard_ticks(const SortieTravel *travel, int32_t uav) {
    const SortieMission *mission = travel->mission;
    double stake = mission->uavs[uav].loss + travel->cache->stake;
    return stake > 0 ? stake / (mission->fuel_cost + 0.01 * stake / mission->model.horizon) : 0;
}

// legs.c

// The hazard of an edge that takes this many ticks.
double sortie_legs_hazard(SortieTravel *travel, int32_t uav, int32_t from, int32_t to,
                          int32_t ticks);

// On a complete map: the straight way, and that or a better one by a waypoint.
SortieWay sortie_legs_straight(SortieTravel *travel, int32_t uav, int32_t from, int32_t to);
SortieWay sortie_legs_round(SortieTravel *travel, int32_t uav, int32_t from, SortieWay straight);

// trees.c

// The tree with this key, which is grown if it is not in the cache.
Tree *sortie_trees_find(SortieTravel *travel, uint64_t key, int32_t uav, int32_t hub, bool outward,
                        bool safest);

#endif
