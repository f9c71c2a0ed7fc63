#include "agents/paths.h"

#include <stdlib.h>

typedef struct Base {
    double x, y;
    int32_t node;
} Base;

typedef struct Bases {
    Base *by_x;
    int32_t count;
    int32_t *nearest; // per node: one more than its nearest base, or 0 until it is asked for
} Bases;

enum { UNSEEN = -1, SETTLED = -2, SMALL_MAP = 64 };

struct SortiePaths {
    const SortieMission *mission;
    int32_t *first_arrival, *arrivals; // the edges into each node
    Bases bases[2];                    // all of them, and those that refuel
    double *costs;
    int32_t *heap, *places; // a node's place in the heap, or UNSEEN or SETTLED
    int32_t heap_size;
    double longest; // of the listed edges
};

static int compare_bases(const void *first, const void *second) {
    const Base *a = first;
    const Base *b = second;
    return a->x != b->x ? (a->x > b->x) - (a->x < b->x) : a->node - b->node;
}

static bool is_hub(const SortieMission *mission, int32_t node, int32_t hub) {
    const SortieNode *place = &mission->nodes[node];
    return hub >= 0 ? node == hub : place->base && (hub == SORTIE_ANY_BASE || place->refuel);
}

static bool list_bases(Bases *bases, const SortieMission *mission, int32_t hub,
                       SortieArena *arena) {
    bases->by_x = sortie_arena_alloc(arena, (size_t)mission->node_count, sizeof(Base));
    bases->nearest = sortie_arena_alloc(arena, (size_t)mission->node_count, sizeof(int32_t));
    if (arena->failed) {
        return false;
    }
    for (int32_t node = 0; node < mission->node_count; node++) {
        if (is_hub(mission, node, hub)) {
            bases->by_x[bases->count++] =
                (Base){mission->nodes[node].x, mission->nodes[node].y, node};
        }
    }
    qsort(bases->by_x, (size_t)bases->count, sizeof(Base), compare_bases);
    return true;
}

static void index_arrivals(SortiePaths *paths, int32_t edge_count) {
    const SortieMission *mission = paths->mission;
    for (int32_t edge = 0; edge < edge_count; edge++) {
        paths->first_arrival[mission->edges[edge].to]++;
        paths->longest = fmax(paths->longest, mission->edges[edge].length);
    }
    for (int32_t node = 0; node < mission->node_count; node++) {
        paths->first_arrival[node + 1] += paths->first_arrival[node];
    }
    for (int32_t edge = edge_count - 1; edge >= 0; edge--) {
        paths->arrivals[--paths->first_arrival[mission->edges[edge].to]] = edge;
    }
}

SortiePaths *sortie_paths_create(const SortieMission *mission, SortieArena *arena) {
    size_t nodes = (size_t)mission->node_count;
    int32_t edge_count = mission->complete ? 0 : mission->edge_count;
    SortiePaths *paths = sortie_arena_alloc(arena, 1, sizeof *paths);
    if (!paths) {
        return NULL;
    }
    *paths = (SortiePaths){
        .mission = mission,
        .first_arrival = sortie_arena_alloc(arena, nodes + 1, sizeof(int32_t)),
        .arrivals = sortie_arena_alloc(arena, (size_t)edge_count, sizeof(int32_t)),
        .costs = sortie_arena_alloc(arena, nodes, sizeof(double)),
        .heap = sortie_arena_alloc(arena, nodes, sizeof(int32_t)),
        .places = sortie_arena_alloc(arena, nodes, sizeof(int32_t)),
    };
    if (!list_bases(&paths->bases[0], mission, SORTIE_ANY_BASE, arena) ||
        !list_bases(&paths->bases[1], mission, SORTIE_REFUELLING_BASE, arena)) {
        return NULL;
    }
    index_arrivals(paths, edge_count);
    return paths;
}

// Looks left and right of the node's x, until x alone rules the rest out.
static int32_t search_bases(const Bases *bases, const SortieNode *place) {
    int32_t low = 0;
    for (int32_t high = bases->count; low < high;) {
        int32_t middle = low + (high - low) / 2;
        if (bases->by_x[middle].x < place->x) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    int32_t nearest = -1;
    double least = INFINITY;
    for (int32_t side = -1; side <= 1; side += 2) {
        for (int32_t k = side < 0 ? low - 1 : low; k >= 0 && k < bases->count; k += side) {
            double dx = bases->by_x[k].x - place->x;
            double dy = bases->by_x[k].y - place->y;
            if (dx * dx >= least) {
                break;
            }
            if (dx * dx + dy * dy < least) {
                least = dx * dx + dy * dy;
                nearest = bases->by_x[k].node;
            }
        }
    }
    return nearest;
}

int32_t sortie_paths_nearest(SortiePaths *paths, int32_t node, int32_t hub) {
    if (hub >= 0) {
        return hub;
    }
    Bases *bases = &paths->bases[hub == SORTIE_REFUELLING_BASE];
    if (bases->nearest[node] == 0) {
        bool here = is_hub(paths->mission, node, hub);
        bases->nearest[node] =
            1 + (here ? node : search_bases(bases, &paths->mission->nodes[node]));
    }
    return bases->nearest[node] - 1;
}

static void put(SortiePaths *paths, int32_t place, int32_t node) {
    paths->heap[place] = node;
    paths->places[node] = place;
}

static void enqueue(SortiePaths *paths, int32_t node, double cost) {
    int32_t place = paths->places[node] == UNSEEN ? paths->heap_size++ : paths->places[node];
    paths->costs[node] = cost;
    for (; place > 0 && paths->costs[paths->heap[(place - 1) / 2]] > cost;
         place = (place - 1) / 2) {
        put(paths, place, paths->heap[(place - 1) / 2]);
    }
    put(paths, place, node);
}

static int32_t dequeue(SortiePaths *paths) {
    const double *costs = paths->costs;
    const int32_t *heap = paths->heap;
    int32_t first = heap[0];
    int32_t last = heap[--paths->heap_size];
    int32_t place = 0;
    for (int32_t child = 1; child < paths->heap_size; child = 2 * place + 1) {
        child += child + 1 < paths->heap_size && costs[heap[child + 1]] < costs[heap[child]];
        if (costs[heap[child]] >= costs[last]) {
            break;
        }
        put(paths, place, heap[child]);
        place = child;
    }
    put(paths, place, last);
    paths->places[first] = SETTLED;
    return first;
}

static double edge_hazard(const SortiePathQuery *query, int32_t near, int32_t far, int32_t ticks) {
    if (!query->hazard) {
        return 0;
    }
    return query->outward ? query->hazard(query->context, near, far, ticks)
                          : query->hazard(query->context, far, near, ticks);
}

// Offers `far` the way through its neighbour `near`.
static void relax(SortiePaths *paths, const SortiePathQuery *query, SortieWay *ways, int32_t near,
                  int32_t far, double length) {
    const SortieWay *old = &ways[far];
    if (paths->places[far] == SETTLED || (query->direct && old->hops == 1 && ways[near].hops > 0)) {
        return;
    }
    int32_t ticks = sortie_leg_ticks(length, query->speed);
    SortieWay way = {sortie_ticks_add(ways[near].ticks, ticks), ways[near].hops + 1, near,
                     ways[near].hub, ways[near].hazard};
    if (way.ticks == SORTIE_NEVER ||
        way.ticks + way.hazard * query->hazard_ticks > paths->costs[far]) {
        return;
    }
    way.hazard += edge_hazard(query, near, far, ticks);
    double cost = way.ticks + way.hazard * query->hazard_ticks;
    bool wins_tie = way.hazard != old->hazard ? way.hazard < old->hazard : way.hops < old->hops;
    if (cost < paths->costs[far] || (cost == paths->costs[far] && wins_tie)) {
        ways[far] = way;
        enqueue(paths, far, cost);
    }
}

static void spread(SortiePaths *paths, const SortiePathQuery *query, SortieWay *ways,
                   int32_t near) {
    const SortieMission *mission = paths->mission;
    if (query->outward || mission->complete) {
        for (int32_t k = 0; k < mission->nodes[near].degree; k++) {
            SortieEdge edge = sortie_map_edge(mission, near, k);
            relax(paths, query, ways, near, edge.to, edge.length);
        }
        return;
    }
    for (int32_t k = paths->first_arrival[near]; k < paths->first_arrival[near + 1]; k++) {
        const SortieEdge *edge = &mission->edges[paths->arrivals[k]];
        relax(paths, query, ways, near, edge->from, edge->length);
    }
}

// Where every edge takes one tick and none is a hazard, the heap can be a plain queue.
static void spread_in_waves(SortiePaths *paths, bool outward, SortieWay *ways) {
    const SortieMission *mission = paths->mission;
    int32_t *queue = paths->heap;
    for (int32_t head = 0, tail = paths->heap_size; head < tail; head++) {
        int32_t near = queue[head];
        int32_t first = outward ? mission->nodes[near].first_edge : paths->first_arrival[near];
        int32_t end =
            outward ? first + mission->nodes[near].degree : paths->first_arrival[near + 1];
        for (int32_t k = first; k < end; k++) {
            int32_t far = outward ? mission->edges[k].to : mission->edges[paths->arrivals[k]].from;
            if (ways[far].ticks == SORTIE_NEVER) {
                int32_t hops = ways[near].hops + 1;
                ways[far] = (SortieWay){hops, hops, near, ways[near].hub, 0};
                queue[tail++] = far;
            }
        }
    }
    paths->heap_size = 0;
}

void sortie_paths_find(SortiePaths *paths, const SortiePathQuery *query, SortieWay *ways) {
    const SortieMission *mission = paths->mission;
    bool straight = mission->complete && (query->direct || query->hazard_ticks == 0);
    for (int32_t node = 0; node < mission->node_count; node++) {
        ways[node] = (SortieWay){SORTIE_NEVER, 0, node, node, 0};
        paths->costs[node] = INFINITY;
        paths->places[node] = UNSEEN;
        if (is_hub(mission, node, query->hub)) {
            ways[node].ticks = 0;
            if (!straight) {
                enqueue(paths, node, 0);
            }
        } else if (straight) {
            int32_t hub = sortie_paths_nearest(paths, node, query->hub);
            if (hub >= 0) {
                int32_t ticks = sortie_straight_ticks(mission, node, hub, query->speed);
                ways[node] = (SortieWay){ticks, 1, hub, hub, edge_hazard(query, hub, node, ticks)};
            }
        }
    }
    if (mission->node_count > SMALL_MAP && !mission->complete && !query->hazard &&
        sortie_leg_ticks(paths->longest, query->speed) == 1) {
        spread_in_waves(paths, query->outward, ways);
    }
    while (paths->heap_size > 0) {
        spread(paths, query, ways, dequeue(paths));
    }
}
