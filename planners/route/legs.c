// The hazards of nodes and edges, and the ways round a threat on a complete map too large to
// search.
#include "planners/route/cache.h"

enum { WAYPOINTS = 32 };

static inline Spot *spot_of(SortieTravel *travel, int32_t uav, int32_t node) {
    uint64_t key = travel_key(travel, uav, 0, node);
    Spot *spot = &travel->cache->spots[travel_slot(key, travel->cache->spot_count)];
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
    uint64_t key = travel_key(travel, uav, from, to);
    Leg *leg = &travel->cache->legs[travel_slot(key, travel->cache->leg_count)];
    if (leg->key != key) {
        *leg = measure_leg(travel, key, uav, from, to,
                           ticks > 0 ? ticks : straight_ticks(travel, uav, from, to));
    }
    return leg;
}

double sortie_legs_hazard(SortieTravel *travel, int32_t uav, int32_t from, int32_t to,
                          int32_t ticks) {
    return leg_of(travel, uav, from, to, ticks)->hazard;
}

SortieWay sortie_legs_straight(SortieTravel *travel, int32_t uav, int32_t from, int32_t to) {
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
                     sortie_legs_straight(travel, uav, k * spacing, to).hazard == 0;
        spot.clear |= (uint64_t)clear << k;
    }
    spot.surveyed = true;
    *spot_of(travel, uav, to) = spot;
    return spot.clear;
}

static SortieWay find_way_round(SortieTravel *travel, int32_t uav, int32_t from,
                                SortieWay straight) {
    double worth = travel_hazard_ticks(travel, uav);
    int32_t to = straight.hub;
    SortieWay best = straight;
    for (uint64_t clear = clear_waypoints(travel, uav, to); clear != 0; clear &= clear - 1) {
        int32_t node = __builtin_ctzll(clear) * waypoint_spacing(travel->mission);
        double least = best.ticks + best.hazard * worth;
        int32_t ticks = ticks_by(travel, uav, from, node, to);
        if (node == from || ticks >= least) {
            continue;
        }
        double hazard = sortie_legs_straight(travel, uav, from, node).hazard;
        if (ticks + hazard * worth < least) {
            best = (SortieWay){ticks, 2, node, to, hazard};
        }
    }
    return best;
}

SortieWay sortie_legs_round(SortieTravel *travel, int32_t uav, int32_t from, SortieWay straight) {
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
