#include "planners/route/travel.h"

#include <string.h>

enum {
    TREE_BYTES = 128 << 20,
    MOST_TREES = 1 << 15,
    LEG_SLOTS = 1 << 14,
    SEARCHED_NODES = 64, // a larger complete map goes round a threat by one waypoint at most
    WAYPOINTS = 32,
    RESERVES = 256,
};

// The ways between one hub and every node.
typedef struct Tree {
    uint64_t key, used;
    SortieWay *ways;
    struct Tree *next; // in its bucket
} Tree;

typedef struct Leg {
    uint64_t key;
    SortieWay way;
} Leg;

typedef struct SortieTravelCache {
    SortiePaths *paths;
    uint64_t *speed_keys, *kind_keys; // per UAV: equal for those that travel alike
    uint64_t threats;
    double stake; // what a lost UAV leaves undone, roughly
    Tree *trees, **buckets;
    SortieWay *ways;         // the trees' room
    size_t tree_count, hand; // the next tree to reuse
    uint64_t clock;
    bool symmetric; // every edge leads both ways, at one length
    Leg *legs;
    int32_t reserves[RESERVES]; // one more than the reserve, or 0 until it is asked for
} Cache;

typedef struct Traveller {
    SortieTravel *travel;
    int32_t uav;
} Traveller;

static uint64_t mix_number(uint64_t key, double number) {
    uint64_t bits;
    memcpy(&bits, &number, sizeof bits);
    return sortie_stream_branch(key, bits);
}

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
    };
    *cache = (Cache){
        .paths = sortie_paths_create(mission, arena),
        .speed_keys = sortie_arena_alloc(arena, (size_t)mission->uav_count, sizeof(uint64_t)),
        .kind_keys = sortie_arena_alloc(arena, (size_t)mission->uav_count, sizeof(uint64_t)),
        .trees = sortie_arena_alloc(arena, trees, sizeof(Tree)),
        .buckets = sortie_arena_alloc(arena, trees, sizeof(Tree *)),
        .ways = sortie_arena_alloc(arena, trees * (size_t)mission->node_count, sizeof(SortieWay)),
        .tree_count = trees,
        .symmetric = is_symmetric(mission),
        .legs = sortie_arena_alloc(arena, mission->sam_count ? LEG_SLOTS : 0, sizeof(Leg)),
    };
    if (arena->failed) {
        return NULL;
    }
    for (int32_t uav = 0; uav < mission->uav_count; uav++) {
        const SortieUav *own = &mission->uavs[uav];
        cache->speed_keys[uav] = mix_number(0, own->speed);
        cache->kind_keys[uav] =
            mix_number(mix_number(cache->speed_keys[uav], own->type), own->loss);
    }
    for (int32_t target = 0; target < mission->target_count; target++) {
        cache->stake += mission->targets[target].reward / mission->target_count;
    }
    return travel;
}

void sortie_travel_assume(SortieTravel *travel, int32_t sam, double active) {
    double before = travel->active[sam];
    if (active != before) {
        travel->cache->threats ^= before > 0 ? mix_number((uint64_t)sam, before) : 0;
        travel->cache->threats ^= active > 0 ? mix_number((uint64_t)sam, active) : 0;
        travel->active[sam] = active;
        travel->threatened = travel->cache->threats != 0;
    }
}

// One figure for the whole flight, on the safe side. A site that comes and goes quickly gets the
// same one whether or not it is hidden now, so that ways and plans outlast its flickering.
static double activity(const SortieHiding *hiding, uint8_t site) {
    const double steps = 16;
    if (site != SORTIE_SAM_ACTIVE && (site != SORTIE_SAM_HIDDEN || hiding->emerge <= 0)) {
        return 0;
    }
    if (hiding->hide <= 0 || hiding->emerge <= 0) {
        return 1;
    }
    double usual = hiding->emerge / (hiding->hide + hiding->emerge);
    double memory = fabs(1 - hiding->hide - hiding->emerge);
    return ceil((usual + (1 - usual) * memory * memory) * steps) / steps;
}

void sortie_travel_observe(SortieTravel *travel, const SortieState *state) {
    const SortieMission *mission = travel->mission;
    const uint8_t *sites = sortie_state_sams(mission, state);
    for (int32_t sam = 0; sam < mission->sam_count && !travel->rules.nominal; sam++) {
        sortie_travel_assume(travel, sam, activity(&mission->sams[sam].hiding, sites[sam]));
    }
}

uint64_t sortie_travel_threats(const SortieTravel *travel) {
    return travel->cache->threats;
}

// How many of a leg's ticks have some point in range.
static double ticks_in_range(const SortieSam *sam, SortiePoint from, SortiePoint to,
                             int32_t ticks) {
    double range = sam->range * 1.001 + 1e-6;
    double enter;
    double leave;
    if ((from.x < sam->x - range && to.x < sam->x - range) ||
        (from.x > sam->x + range && to.x > sam->x + range) ||
        (from.y < sam->y - range && to.y < sam->y - range) ||
        (from.y > sam->y + range && to.y > sam->y + range) ||
        !sortie_sam_crossing(sam, from, to, &enter, &leave)) {
        return 0;
    }
    return fmin(floor(leave * ticks), ticks - 1) - fmax(ceil(enter * ticks) - 1, 0) + 1;
}

static SortiePoint place_of(const SortieTravel *travel, int32_t node) {
    return (SortiePoint){travel->mission->nodes[node].x, travel->mission->nodes[node].y};
}

static double exposure(const SortieTravel *travel, int32_t uav, SortiePoint start, int32_t to,
                       int32_t ticks) {
    const double certain = 40; // the hazard of a sure kill, which must stay finite
    const SortieMission *mission = travel->mission;
    SortiePoint end = place_of(travel, to);
    double hazard = 0;
    for (int32_t sam = 0; sam < mission->sam_count; sam++) {
        const SortieSam *site = &mission->sams[sam];
        double exposed = travel->active[sam] > 0 ? ticks_in_range(site, start, end, ticks) : 0;
        if (exposed > 0) {
            double kill = sortie_odds_for(&site->kill, mission->uavs[uav].type);
            hazard += exposed * fmin(-log1p(-kill * travel->active[sam]), certain);
        }
    }
    return hazard;
}

double sortie_travel_rest_of_leg(const SortieTravel *travel, const SortieState *state,
                                 int32_t uav) {
    const SortieUavState *now = &sortie_state_uavs(state)[uav];
    if (!travel->threatened) {
        return 0;
    }
    return exposure(travel, uav, sortie_uav_position(travel->mission, state, uav, 0), now->goal,
                    now->left);
}

static uint64_t key_of(const SortieTravel *travel, int32_t uav, int32_t from, int32_t to,
                       int32_t variant) {
    const Cache *cache = travel->cache;
    uint64_t kind =
        travel->threatened ? cache->kind_keys[uav] ^ cache->threats : cache->speed_keys[uav];
    uint64_t ends = (uint64_t)(from + 2) << 32 | (uint64_t)(to + 2) << 4 | (uint64_t)variant;
    return sortie_mix(kind + ends * 0x9e3779b97f4a7c15U) | 1;
}

static Leg *leg_slot(const SortieTravel *travel, uint64_t key) {
    return &travel->cache->legs[(key >> 32) % LEG_SLOTS];
}

double sortie_travel_hover(SortieTravel *travel, int32_t uav, int32_t node) {
    if (!travel->threatened) {
        return 0;
    }
    uint64_t key = key_of(travel, uav, node, node, 0);
    Leg *leg = leg_slot(travel, key);
    if (leg->key != key) {
        *leg = (Leg){key, {.hazard = exposure(travel, uav, place_of(travel, node), node, 1)}};
    }
    return leg->way.hazard;
}

// With the ticks that slips are expected to add over the node that it leaves.
static double edge_hazard(void *context, int32_t from, int32_t to, int32_t ticks) {
    const Traveller *traveller = context;
    SortieTravel *travel = traveller->travel;
    double hazard = exposure(travel, traveller->uav, place_of(travel, from), to, ticks);
    if (travel->slip > 0 && travel->slip < 1 && !travel->mission->nodes[from].base) {
        hazard +=
            sortie_travel_hover(travel, traveller->uav, from) * travel->slip / (1 - travel->slip);
    }
    return hazard;
}

// Time is never quite free, since windows close and fuel runs down.
static double hazard_ticks(const SortieTravel *travel, int32_t uav) {
    const SortieMission *mission = travel->mission;
    double stake = mission->uavs[uav].loss + travel->cache->stake;
    return stake > 0 ? stake / (mission->fuel_cost + 0.01 * stake / mission->model.horizon) : 0;
}

static Tree **bucket_of(const Cache *cache, uint64_t key) {
    return &cache->buckets[(key >> 32) * cache->tree_count >> 32];
}

// Trees are reused in turn, except for the one that was used last.
static Tree *spare_tree(SortieTravel *travel) {
    Cache *cache = travel->cache;
    Tree *tree = NULL;
    do {
        tree = &cache->trees[cache->hand];
        cache->hand = (cache->hand + 1) % cache->tree_count;
    } while (tree->ways && tree->used == cache->clock);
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

static const SortieWay *tree_of(SortieTravel *travel, int32_t uav, int32_t hub, bool outward,
                                SortieManner manner) {
    Cache *cache = travel->cache;
    bool safest = manner == SORTIE_SAFEST && travel->threatened;
    uint64_t key = key_of(travel, uav, 0, hub, 2 * outward + safest);
    Tree **bucket = bucket_of(cache, key);
    for (Tree *tree = *bucket; tree; tree = tree->next) {
        if (tree->key == key) {
            tree->used = ++cache->clock;
            return tree->ways;
        }
    }
    Tree *tree = spare_tree(travel);
    *tree = (Tree){key, ++cache->clock, tree->ways, *bucket};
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
    return tree->ways;
}

static SortieWay straight_way(SortieTravel *travel, int32_t uav, int32_t from, int32_t to) {
    const SortieMission *mission = travel->mission;
    SortieWay way = {sortie_straight_ticks(mission, from, to, mission->uavs[uav].speed), from != to,
                     to, to, 0};
    if (travel->threatened && from != to) {
        uint64_t key = key_of(travel, uav, from, to, SORTIE_QUICKEST);
        if (leg_slot(travel, key)->key != key) {
            way.hazard = edge_hazard(&(Traveller){travel, uav}, from, to, way.ticks);
            *leg_slot(travel, key) = (Leg){key, way};
        }
        return leg_slot(travel, key)->way;
    }
    return way;
}

// A few nodes spread through the file serve as waypoints. Only those that are themselves best left
// by the straight leg qualify, so that asking again from the waypoint continues the same way.
static SortieWay way_round(SortieTravel *travel, int32_t uav, int32_t from, SortieWay straight) {
    const SortieMission *mission = travel->mission;
    int32_t to = straight.hub;
    uint64_t key = key_of(travel, uav, from, to, SORTIE_SAFEST);
    if (leg_slot(travel, key)->key == key) {
        return leg_slot(travel, key)->way;
    }
    double worth = hazard_ticks(travel, uav);
    SortieWay best = straight;
    for (int32_t node = 0; node < mission->node_count; node += mission->node_count / WAYPOINTS) {
        SortieWay rest = straight_way(travel, uav, node, to);
        double least = best.ticks + best.hazard * worth;
        int32_t ticks = sortie_ticks_add(
            sortie_straight_ticks(mission, from, node, mission->uavs[uav].speed), rest.ticks);
        if (node == from || node == to || rest.hazard > 0 || ticks >= least) {
            continue;
        }
        double hazard = straight_way(travel, uav, from, node).hazard;
        if (ticks + hazard * worth < least) {
            best = (SortieWay){ticks, 2, node, to, hazard};
        }
    }
    *leg_slot(travel, key) = (Leg){key, best};
    return best;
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
