// Sorts the UAVs into breeds, and measures the map for each.
#include "agents/outlook.h"

#include "agents/paths.h"

#include <stdlib.h>

// Past these, a mission is solved without distances, if at all.
#define MOST_TABLE_ENTRIES 4e6
#define MOST_PATH_WORK 1e8
#define MOST_DOOMED_WORK 4e6
#define MOST_HOPES 1.5e6

typedef struct Ranked {
    const SortieUav *spec;
} Ranked;

// Where a UAV started is no part of what it is.
static int compare_breeds(const SortieUav *a, const SortieUav *b) {
    const double first[] = {a->speed, a->role, a->type, a->fuel, a->shots, a->loss};
    const double second[] = {b->speed, b->role, b->type, b->fuel, b->shots, b->loss};
    for (int32_t i = 0; i < SORTIE_COUNT(first); i++) {
        if (first[i] != second[i]) {
            return first[i] < second[i] ? -1 : 1;
        }
    }
    return 0;
}

static int compare_ranked(const void *first, const void *second) {
    const SortieUav *a = ((const Ranked *)first)->spec;
    const SortieUav *b = ((const Ranked *)second)->spec;
    int order = compare_breeds(a, b);
    return order != 0 ? order : (a > b) - (a < b);
}

static double count_edges(const SortieMission *mission) {
    double nodes = mission->node_count;
    return nodes + (mission->complete ? nodes * nodes : mission->edge_count);
}

typedef struct Surveyor {
    const SortieMission *mission;
    SortiePaths *paths;
    SortieWay *ways;
    SortieArena *arena;
    int32_t breeds;
} Surveyor;

// Rounding can make a detour shorter than a straight leg, and `hazard_ticks` has those searched.
static const SortieWay *find_ways(const Surveyor *surveyor, double speed, int32_t hub,
                                  bool outward) {
    SortiePathQuery query = {.speed = speed, .hub = hub, .outward = outward, .hazard_ticks = 1};
    sortie_paths_find(surveyor->paths, &query, surveyor->ways);
    return surveyor->ways;
}

static void keep_ticks(const Surveyor *surveyor, double speed, int32_t hub, int32_t *ticks,
                       size_t stride) {
    const SortieWay *ways = find_ways(surveyor, speed, hub, false);
    for (int32_t node = 0; node < surveyor->mission->node_count; node++) {
        ticks[node * stride] = ways[node].ticks;
    }
}

static const SortieDistances *measure(const Surveyor *surveyor, double speed) {
    const SortieMission *mission = surveyor->mission;
    size_t nodes = (size_t)mission->node_count;
    size_t targets = (size_t)mission->target_count;
    SortieDistances *distances = sortie_arena_alloc(surveyor->arena, 1, sizeof *distances);
    int32_t *ticks =
        sortie_arena_alloc(surveyor->arena, nodes * (targets + 2) + targets, sizeof *ticks);
    if (!distances || !ticks) {
        return NULL;
    }
    *distances =
        (SortieDistances){ticks, ticks + nodes, ticks + 2 * nodes, ticks + 2 * nodes + targets};
    keep_ticks(surveyor, speed, SORTIE_ANY_BASE, distances->home, 1);
    keep_ticks(surveyor, speed, SORTIE_REFUELLING_BASE, distances->refuel, 1);
    for (size_t k = 0; k < targets; k++) {
        keep_ticks(surveyor, speed, mission->targets[k].node, distances->to + k, targets);
    }
    const SortieWay *ways = find_ways(surveyor, speed, SORTIE_ANY_BASE, true);
    for (size_t k = 0; k < targets; k++) {
        distances->out[k] = ways[mission->targets[k].node].ticks;
    }
    return distances;
}

// `gains` has a row for each number of further ticks; row 0 holds what one tick at a node pays.
static void extend_gains(const SortieMission *mission, double speed, double *gains, int32_t ticks) {
    size_t nodes = (size_t)mission->node_count;
    for (int32_t node = 0; node < mission->node_count; node++) {
        double best = gains[(ticks - 1) * nodes + node];
        for (int32_t k = 0; k < mission->nodes[node].degree; k++) {
            SortieEdge edge = sortie_map_edge(mission, node, k);
            int32_t leg = sortie_leg_ticks(edge.length, speed);
            best = leg <= ticks ? fmax(best, gains[(ticks - leg) * nodes + edge.to]) : best;
        }
        gains[ticks * nodes + node] = gains[node] + best;
    }
}

// A UAV that is doomed at a node has fewer ticks to live than it needs to get home from there.
// This is the best that it could expect of them if no target were ever used up.
static double doomed_gain(const SortieMission *mission, const SortieBreed *breed) {
    const int32_t *home = breed->distances->home;
    size_t nodes = (size_t)mission->node_count;
    int64_t longest = 1;
    for (size_t node = 0; node < nodes; node++) {
        longest = sortie_most64(longest, sortie_least64(home[node], mission->model.horizon));
    }
    double *gains = (double)longest * count_edges(mission) <= MOST_DOOMED_WORK
                        ? calloc((size_t)longest * nodes, sizeof *gains)
                        : NULL;
    if (!gains) {
        return INFINITY;
    }
    for (int32_t k = 0; k < mission->target_count; k++) {
        const SortieTarget *target = &mission->targets[k];
        gains[target->node] += breed->misses[k] < 0 ? 0 : (1 - breed->misses[k]) * target->reward;
    }
    for (int32_t ticks = 1; ticks < longest; ticks++) {
        extend_gains(mission, breed->spec->speed, gains, ticks);
    }
    double best = 0;
    for (size_t node = 0; node < nodes; node++) {
        int64_t further = sortie_least64(home[node], longest) - 1;
        best = further < 0 ? best : fmax(best, gains[further * nodes + node]);
    }
    free(gains);
    return best;
}

// `slower` is the breed before it in the ranking, or NULL.
static const SortieBreed *describe(const Surveyor *surveyor, const SortieUav *spec,
                                   const SortieBreed *slower) {
    const SortieMission *mission = surveyor->mission;
    SortieBreed *breed = sortie_arena_alloc(surveyor->arena, 1, sizeof *breed);
    double *misses =
        sortie_arena_alloc(surveyor->arena, (size_t)mission->target_count, sizeof *misses);
    const SortieDistances *distances = slower && slower->spec->speed == spec->speed
                                           ? slower->distances
                                           : measure(surveyor, spec->speed);
    if (!breed || !misses || !distances) {
        return NULL;
    }
    for (int32_t k = 0; k < mission->target_count; k++) {
        const SortieTarget *target = &mission->targets[k];
        bool tries = spec->shots > 0 && sortie_uav_can_strike(spec, target);
        misses[k] = tries ? 1 - sortie_odds_for(&target->success, spec->type) : -1;
    }
    *breed = (SortieBreed){.spec = spec, .distances = distances, .misses = misses};
    breed->doomed_gain = doomed_gain(mission, breed);
    return sortie_breed_tabulate(mission, breed, MOST_HOPES / surveyor->breeds, surveyor->arena)
               ? breed
               : NULL;
}

static bool describe_all(SortieFleet *fleet, const Ranked *ranking, int32_t breeds,
                         SortieArena *arena) {
    const SortieMission *mission = fleet->mission;
    Surveyor surveyor = {mission, sortie_paths_create(mission, arena),
                         sortie_arena_alloc(arena, (size_t)mission->node_count, sizeof(SortieWay)),
                         arena, breeds};
    fleet->breeds = sortie_arena_alloc(arena, (size_t)mission->uav_count, sizeof(SortieBreed *));
    const SortieBreed *breed = NULL;
    for (int32_t i = 0; i < mission->uav_count && !arena->failed; i++) {
        ptrdiff_t uav = ranking[i].spec - mission->uavs;
        breed = fleet->earlier[uav] < 0 ? describe(&surveyor, ranking[i].spec, breed) : breed;
        fleet->breeds[uav] = breed;
    }
    return !arena->failed;
}

static bool worth_measuring(const SortieFleet *fleet, double breeds) {
    const SortieMission *mission = fleet->mission;
    double hubs = mission->target_count + 3.0;
    return breeds * hubs * mission->node_count <= MOST_TABLE_ENTRIES &&
           breeds * (hubs * count_edges(mission) + MOST_DOOMED_WORK) <= MOST_PATH_WORK &&
           hubs * mission->uav_count * fleet->most_orders <= MOST_TABLE_ENTRIES;
}

SortieFleet *sortie_fleet_create(const SortieMission *mission, bool plain, SortieArena *arena) {
    size_t uavs = (size_t)mission->uav_count;
    SortieFleet *fleet = sortie_arena_alloc(arena, 1, sizeof *fleet);
    Ranked *ranking = sortie_arena_alloc(arena, uavs, sizeof *ranking);
    int32_t *earlier = sortie_arena_alloc(arena, uavs, sizeof *earlier);
    if (!fleet || !ranking || !earlier) {
        return NULL;
    }
    *fleet = (SortieFleet){.mission = mission, .plain = plain, .earlier = earlier};
    fleet->least_loss = mission->slip > 0 || mission->sam_count > 0 ? -1 : INFINITY;
    for (size_t i = 0; i < uavs; i++) {
        ranking[i].spec = &mission->uavs[i];
        fleet->least_loss = fmin(fleet->least_loss, mission->uavs[i].loss);
    }
    qsort(ranking, uavs, sizeof *ranking, compare_ranked);
    int32_t breeds = 0;
    for (size_t i = 0; i < uavs; i++) {
        bool alike = i > 0 && compare_breeds(ranking[i - 1].spec, ranking[i].spec) == 0;
        earlier[ranking[i].spec - mission->uavs] =
            alike ? (int32_t)(ranking[i - 1].spec - mission->uavs) : -1;
        breeds += !alike;
    }
    for (int32_t i = 0; i < mission->node_count; i++) {
        const SortieNode *node = &mission->nodes[i];
        int32_t orders = 1 + node->degree + (node->has_timed_target ? node->target_count : 0);
        fleet->most_orders = sortie_most(fleet->most_orders, orders);
    }
    fleet->measured = !plain && worth_measuring(fleet, breeds);
    return !fleet->measured || describe_all(fleet, ranking, breeds, arena) ? fleet : NULL;
}
