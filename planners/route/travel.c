#include "planners/route/threats.h"

enum {
    TREE_BYTES = 128 << 20,
    MOST_TREES = 1 << 15,
    MOST_LEGS = 1 << 18,
    SEARCHED_NODES = 64, // a larger complete map goes round a threat by one waypoint at most
    WAYPOINTS = 32,
    RESERVES = 256,
    NODE_SPAN = 1000003, // more than any node's number
};

// The ways between one hub and every node.
typedef struct Tree {
    uint64_t key;
    SortieWay *ways;
    struct Tree *next; // in its bucket
} Tree;

// What the threats mean for a pair of nodes of a complete map.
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
    SortieWay *ways;         // the trees' room
    size_t tree_count, hand; // the next tree to reuse
    Tree *latest;            // the one that was used last
    bool symmetric;          // every edge leads both ways, at one length
    Leg *legs;
    Spot *spots;
    size_t leg_count, spot_count;
    int32_t reserves[RESERVES]; // one more than the reserve, or 0 until it is asked for
} Cache;

typedef struct Traveller {
    SortieTravel *travel;
    int32_t uav;
} Traveller;

static size_t count_trees(const SortieMission *mission) {
    size_t nodes = (size_t)mission->node_count;
    if (mission->complete && (nodes > SEARCHED_NODES || mission->sam_count == 0)) {
        return 0;
    }
    size_t wanted = (nodes + 2) * (size_t)mission->entry_count * (mission->sam_count ? 16 : 4);
    size_t allowed = TREE_BYTES / (nodes * sizeof(SortieWay));
    allowed = allowed < MOST_TREES ? allowed : MOST_TREES;
    return wanted < allowed ? wanted : allowed;
}

static bool is_symmetric(const SortieMission *mission) {
    for (int32_t k = 0; k < mission->edge_count && !mission->complete; k++) {
        const SortieEdge *edge = &mission->edges[k];
        int32_t back = sortie_map_find_edge(mission, edge->to, edge->from);
        if (back < 0 || sortie_map_edge(mission, edge->to, back).length != edge->length) {
            return false;
        }
    }
    return true;
}

SortieTravel *sortie_travel_create(const SortieMission *mission, SortieTravelRules rules,
                                   SortieArena *arena) {
    size_t trees = count_trees(mission);
    size_t nodes = (size_t)mission->node_count;
    size_t legs =
        mission->sam_count
            ? 1024 + 4 * (mission->complete ? nodes * nodes : 2 * (size_t)mission->edge_count)
            : 0;
    size_t spots = mission->sam_count ? 1024 + 4 * nodes : 0;
    legs = legs < MOST_LEGS ? legs : MOST_LEGS;
    SortieTravel *travel = sortie_arena_alloc(arena, 1, sizeof *travel);
    Cache *cache = sortie_arena_alloc(arena, 1, sizeof *cache);
    if (arena->failed) {
        return NULL;
    }
    *travel = (SortieTravel){
        .mission = mission,
        .rules = rules,
        .slip = rules.nominal ? 0 : mission->slip,
        .active = sortie_arena_alloc(arena, (size_t)mission->sam_count, sizeof(double)),
        .cache = cache,
        .sites = sortie_sites_create(mission, arena),
    };
    *cache = (Cache){
        .paths = sortie_paths_create(mission, arena),
        .speed_keys = sortie_arena_alloc(arena, (size_t)mission->uav_count, sizeof(uint64_t)),
        .kind_keys = sortie_arena_alloc(arena, (size_t)mission->uav_count, sizeof(uint64_t)),
        .trees = sortie_arena_alloc(arena, trees, sizeof(Tree)),
        .buckets = sortie_arena_alloc(arena, trees, sizeof(Tree *)),
        .ways = sortie_arena_alloc(arena, trees * nodes, sizeof(SortieWay)),
        .tree_count = trees,
        .symmetric = is_symmetric(mission),
        .legs = sortie_arena_alloc(arena, legs, sizeof(Leg)),
        .spots = sortie_arena_alloc(arena, spots, sizeof(Spot)),
        .leg_count = legs,
        .spot_count = spots,
    };
    if (arena->failed) {
        return NULL;
    }
    for (int32_t uav = 0; uav < mission->uav_count; uav++) {
        const SortieUav *own = &mission->uavs[uav];
        cache->speed_keys[uav] = sortie_mix_number(0, own->speed);
        cache->kind_keys[uav] =
            sortie_mix_number(sortie_mix_number(cache->speed_keys[uav], own->type), own->loss);
    }
    for (int32_t target = 0; target < mission->target_count; target++) {
        cache->stake += mission->targets[target].reward / mission->target_count;
    }
    return travel;
}

// Never 0, which marks an empty slot. Its high bits are well spread.
static inline uint64_t key_of(const SortieTravel *travel, int32_t uav, int32_t first,
                              int32_t second) {
    const Cache *cache = travel->cache;
    uint64_t kind =
        travel->threatened ? cache->kind_keys[uav] ^ travel->threats : cache->speed_keys[uav];
    uint64_t pair = (uint64_t)first * NODE_SPAN + (uint64_t)second;
    return (kind + pair * 0x9e3779b97f4a7c15U) | 1;
}

static size_t slot_of(uint64_t key, size_t slots) {
    return (key >> 32) * slots >> 32;
}

static inline Spot *spot_of(SortieTravel *travel, int32_t uav, int32_t node) {
    uint64_t key = key_of(travel, uav, 0, node);
    Spot *spot = &travel->cache->spots[slot_of(key, travel->cache->spot_count)];
    if (spot->key != key) {
        *spot = (Spot){.key = key, .hover = sortie_leg_hazard(travel, uav, node, node, 1)};
    }
    return spot;
}

double sortie_travel_hover(SortieTravel *travel, int32_t uav, int32_t node) {
    return travel->threatened ? spot_of(travel, uav, node)->hover : 0;
}

static inline int32_t straight_ticks(const SortieTravel *travel, int32_t uav, int32_t from,
                                     int32_t to) {
    return sortie_straight_ticks(travel->mission, from, to, travel->mission->uavs[uav].speed);
}

// Its hazard includes the ticks that slips are expected to add over the node that it leaves.
static Leg measure_leg(SortieTravel *travel, uint64_t key, int32_t uav, int32_t from, int32_t to,
                       int32_t ticks) {
    double hazard = sortie_leg_hazard(travel, uav, from, to, ticks);
    if (travel->slip > 0 && travel->slip < 1 && !travel->mission->nodes[from].base) {
        hazard += sortie_travel_hover(travel, uav, from) * travel->slip / (1 - travel->slip);
    }
    return (Leg){.key = key, .hazard = hazard, .ticks = ticks, .round_next = -1};
}

// `ticks` is 0 on a complete map, where they follow from the nodes.
static inline Leg *leg_of(SortieTravel *travel, int32_t uav, int32_t from, int32_t to,
                          int32_t ticks) {
    uint64_t key = key_of(travel, uav, from, to);
    Leg *leg = &travel->cache->legs[slot_of(key, travel->cache->leg_count)];
    if (leg->key != key) {
        *leg = measure_leg(travel, key, uav, from, to,
                           ticks > 0 ? ticks : straight_ticks(travel, uav, from, to));
    }
    return leg;
}

static double edge_hazard(void *context, int32_t from, int32_t to, int32_t ticks) {
    const Traveller *traveller = context;
    return leg_of(traveller->travel, traveller->uav, from, to, ticks)->hazard;
}

// Time is never quite free, since windows close and fuel runs down.
static double hazard_ticks(const SortieTravel *travel, int32_t uav) {
    const SortieMission *mission = travel->mission;
    double stake = mission->uavs[uav].loss + travel->cache->stake;
    return stake > 0 ? stake / (mission->fuel_cost + 0.01 * stake / mission->model.horizon) : 0;
}

static Tree **bucket_of(const Cache *cache, uint64_t key) {
    return &cache->buckets[slot_of(key, cache->tree_count)];
}

// Trees are reused in turn, except for the one that was used last.
static Tree *spare_tree(SortieTravel *travel) {
    Cache *cache = travel->cache;
    Tree *tree = NULL;
    do {
        tree = &cache->trees[cache->hand];
        cache->hand = (cache->hand + 1) % cache->tree_count;
    } while (tree == cache->latest);
    if (!tree->ways) {
        tree->ways = cache->ways + (tree - cache->trees) * travel->mission->node_count;
        return tree;
    }
    Tree **link = bucket_of(cache, tree->key);
    while (*link != tree) {
        link = &(*link)->next;
    }
    *link = tree->next;
    travel->evictions++;
    return tree;
}

__attribute__((noinline)) static Tree *find_tree(SortieTravel *travel, uint64_t key, int32_t uav,
                                                 int32_t hub, bool outward, bool safest) {
    Cache *cache = travel->cache;
    Tree **bucket = bucket_of(cache, key);
    for (Tree *tree = *bucket; tree; tree = tree->next) {
        if (tree->key == key) {
            return tree;
        }
    }
    Tree *tree = spare_tree(travel);
    *tree = (Tree){key, tree->ways, *bucket};
    *bucket = tree;
    Traveller traveller = {travel, uav};
    SortiePathQuery query = {
        .speed = travel->mission->uavs[uav].speed,
        .hub = hub,
        .outward = outward,
        .direct = travel->rules.direct,
        .hazard = travel->threatened ? edge_hazard : NULL,
        .context = &traveller,
        .hazard_ticks = safest ? hazard_ticks(travel, uav) : 0,
    };
    sortie_paths_find(cache->paths, &query, tree->ways);
    return tree;
}

static inline const SortieWay *tree_of(SortieTravel *travel, int32_t uav, int32_t hub, bool outward,
                                       SortieManner manner) {
    Cache *cache = travel->cache;
    bool safest = manner == SORTIE_SAFEST && travel->threatened;
    uint64_t key = key_of(travel, uav, hub, 2 * outward + safest);
    if (!cache->latest || cache->latest->key != key) {
        cache->latest = find_tree(travel, key, uav, hub, outward, safest);
    }
    return cache->latest->ways;
}

static inline SortieWay straight_way(SortieTravel *travel, int32_t uav, int32_t from, int32_t to) {
    if (!travel->threatened || from == to) {
        return (SortieWay){straight_ticks(travel, uav, from, to), from != to, to, to, 0};
    }
    const Leg *leg = leg_of(travel, uav, from, to, 0);
    return (SortieWay){leg->ticks, 1, to, to, leg->hazard};
}

static int32_t ticks_by(const SortieTravel *travel, int32_t uav, int32_t from, int32_t waypoint,
                        int32_t to) {
    return sortie_ticks_add(straight_ticks(travel, uav, from, waypoint),
                            straight_ticks(travel, uav, waypoint, to));
}

// A few nodes spread through the file serve as waypoints: fewer than 64, so each has a bit.
static int32_t waypoint_spacing(const SortieMission *mission) {
    return mission->node_count / WAYPOINTS;
}

// A way round may use only the waypoints that are themselves best left by the straight leg, so that
// asking again from the waypoint continues the same way.
static uint64_t clear_waypoints(SortieTravel *travel, int32_t uav, int32_t to) {
    Spot spot = *spot_of(travel, uav, to);
    int32_t spacing = waypoint_spacing(travel->mission);
    for (int32_t k = 0; !spot.surveyed && k * spacing < travel->mission->node_count; k++) {
        bool clear = spot.hover == 0 && k * spacing != to &&
                     straight_way(travel, uav, k * spacing, to).hazard == 0;
        spot.clear |= (uint64_t)clear << k;
    }
    spot.surveyed = true;
    *spot_of(travel, uav, to) = spot;
    return spot.clear;
}

static SortieWay find_way_round(SortieTravel *travel, int32_t uav, int32_t from,
                                SortieWay straight) {
    double worth = hazard_ticks(travel, uav);
    int32_t to = straight.hub;
    SortieWay best = straight;
    for (uint64_t clear = clear_waypoints(travel, uav, to); clear != 0; clear &= clear - 1) {
        int32_t node = __builtin_ctzll(clear) * waypoint_spacing(travel->mission);
        double least = best.ticks + best.hazard * worth;
        int32_t ticks = ticks_by(travel, uav, from, node, to);
        if (node == from || ticks >= least) {
            continue;
        }
        double hazard = straight_way(travel, uav, from, node).hazard;
        if (ticks + hazard * worth < least) {
            best = (SortieWay){ticks, 2, node, to, hazard};
        }
    }
    return best;
}

static SortieWay way_round(SortieTravel *travel, int32_t uav, int32_t from, SortieWay straight) {
    int32_t to = straight.hub;
    Leg *leg = leg_of(travel, uav, from, to, 0);
    if (leg->round_next < 0) {
        // Finding it may put another leg in this slot.
        uint64_t key = leg->key;
        SortieWay way = find_way_round(travel, uav, from, straight);
        *leg = (Leg){key, straight.hazard, way.hazard, straight.ticks, way.next};
    }
    return leg->round_next == to ? straight
                                 : (SortieWay){ticks_by(travel, uav, from, leg->round_next, to), 2,
                                               leg->round_next, to, leg->round_hazard};
}

static bool flies_straight(const SortieTravel *travel, SortieManner manner) {
    return travel->mission->complete && (manner == SORTIE_QUICKEST || !travel->threatened ||
                                         travel->mission->node_count > SEARCHED_NODES);
}

SortieWay sortie_travel_way(SortieTravel *travel, int32_t uav, int32_t from, int32_t to,
                            SortieManner manner) {
    if (!flies_straight(travel, manner)) {
        return tree_of(travel, uav, to, false, manner)[from];
    }
    to = to >= 0 ? to : sortie_paths_nearest(travel->cache->paths, from, to);
    if (to < 0) {
        return (SortieWay){SORTIE_NEVER, 0, from, from, 0};
    }
    SortieWay way = straight_way(travel, uav, from, to);
    bool round = manner == SORTIE_SAFEST && way.hazard > 0 && !travel->rules.direct;
    return round ? way_round(travel, uav, from, way) : way;
}

const SortieWay *sortie_travel_ways(SortieTravel *travel, int32_t uav, int32_t to,
                                    SortieManner manner) {
    return flies_straight(travel, manner) ? NULL : tree_of(travel, uav, to, false, manner);
}

SortieWay sortie_travel_hop(SortieTravel *travel, int32_t uav, int32_t from, int32_t to,
                            SortieManner manner) {
    SortieWay way = sortie_travel_way(travel, uav, from, to, manner);
    if (way.hops > 1) {
        SortieWay rest = flies_straight(travel, manner)
                             ? straight_way(travel, uav, way.next, way.hub)
                             : sortie_travel_way(travel, uav, way.next, to, manner);
        way = (SortieWay){way.ticks - rest.ticks, 1, way.next, way.hub, way.hazard - rest.hazard};
    }
    return way;
}

int32_t sortie_travel_reserve(SortieTravel *travel, int32_t hops) {
    if (travel->slip == 0 || hops >= RESERVES) {
        return sortie_slip_reserve(travel->slip, hops, travel->rules.risk);
    }
    int32_t *known = &travel->cache->reserves[hops];
    if (*known == 0) {
        *known = 1 + sortie_slip_reserve(travel->slip, hops, travel->rules.risk);
    }
    return *known - 1;
}

SortieReach sortie_travel_reach(SortieTravel *travel, int32_t uav, int32_t hub, bool outward) {
    const SortieMission *mission = travel->mission;
    return (SortieReach){
        mission,
        mission->complete
            ? NULL
            : tree_of(travel, uav, hub, outward && !travel->cache->symmetric, SORTIE_QUICKEST),
        hub, mission->uavs[uav].speed};
}
