// The end of a flight: home by the better way, or nowhere if it may stay aloft.
#include "planners/route/flight.h"

static int32_t endurance(const Flight *flight) {
    return sortie_endurance(flight->router->mission, flight->tick, flight->fuel);
}

static bool may_stay(const Flight *flight) {
    return endurance(flight) == SORTIE_UNLIMITED;
}

static SortieWay way_home(const Flight *flight, SortieManner manner) {
    return sortie_travel_way(flight->router->travel, flight->uav, flight->node, SORTIE_ANY_BASE,
                             manner);
}

int32_t sortie_flight_spare(const Flight *flight) {
    if (may_stay(flight)) {
        return sortie_flight_ticks_left(flight);
    }
    if (flight->doomed) {
        return endurance(flight) - (flight->fuel <= sortie_flight_ticks_left(flight));
    }
    SortieWay way = way_home(flight, SORTIE_QUICKEST);
    int32_t reserve = sortie_travel_reserve(flight->router->travel, way.hops);
    return endurance(flight) - sortie_ticks_add(way.ticks, reserve);
}

static double cost_of(const Flight *flight, double ticks, double hazard, double loss) {
    double flown = fmin(ticks, sortie_least(flight->fuel, sortie_flight_ticks_left(flight)));
    return flight->router->mission->fuel_cost * flown +
           flight->own->loss * (1 - (hazard > 0 ? exp(-hazard) : 1) * (1 - loss));
}

Homing sortie_flight_homing(const Flight *flight) {
    SortieTravel *travel = flight->router->travel;
    Homing best = {.loss = may_stay(flight) ? 0 : 1};
    double least = INFINITY;
    if (may_stay(flight)) {
        double ticks = sortie_flight_ticks_left(flight);
        least = cost_of(flight, ticks,
                        ticks * sortie_travel_hover(travel, flight->uav, flight->node), 0);
    }
    for (int32_t manner = 0; manner <= travel->threatened && least > 0; manner++) {
        SortieWay way = way_home(flight, manner);
        if (way.ticks == SORTIE_NEVER || way.ticks > endurance(flight)) {
            continue;
        }
        int32_t spare = endurance(flight) - way.ticks;
        double loss = may_stay(flight) ? 0 : sortie_flight_overrun(flight, way.hops, spare);
        double ticks = way.ticks + way.hops * travel->slip / (1 - travel->slip);
        double cost = cost_of(flight, ticks, way.hazard, loss);
        if (cost < least && (manner == SORTIE_QUICKEST || may_stay(flight) ||
                             spare >= sortie_travel_reserve(travel, way.hops))) {
            least = cost;
            best = (Homing){true, manner, loss};
        }
    }
    return best;
}

// Only threats can change its mind on the way.
static SortieWay hop_home(const Flight *flight, SortieManner manner) {
    SortieTravel *travel = flight->router->travel;
    if (travel->threatened) {
        return sortie_travel_hop(travel, flight->uav, flight->node, SORTIE_ANY_BASE, manner);
    }
    SortieWay way = way_home(flight, manner);
    int32_t next = sortie_flight_look_ahead(flight, way.next, SORTIE_ANY_BASE, manner);
    SortieWay rest = sortie_travel_way(travel, flight->uav, next, SORTIE_ANY_BASE, manner);
    return (SortieWay){way.ticks - rest.ticks, way.hops - rest.hops, next, way.hub, 0};
}

// It chooses again at every node, as the real flight does.
void sortie_flight_home(Flight *flight) {
    const SortieMission *mission = flight->router->mission;
    double loss = 0;
    for (bool first = true; !flight->landed; first = false) {
        if (sortie_flight_ticks_left(flight) <= 0) {
            loss = mission->must_land || flight->fuel <= 0;
            break;
        }
        Homing homing = sortie_flight_homing(flight);
        loss = first ? homing.loss : fmax(loss, homing.loss);
        if (!homing.flies) {
            int32_t ticks = sortie_least(flight->fuel, sortie_flight_ticks_left(flight));
            sortie_flight_wait(flight, flight->tick + ticks);
            break;
        }
        sortie_flight_hop(flight, hop_home(flight, homing.manner));
    }
    flight->value -= flight->alive * loss * flight->own->loss;
}
