#include "planners/packages/destination.h"

// A refuelling base is worth a little more than the cheapest one while there is time to fly again.
Destination sortie_destination_home(Assigner *assigner, int32_t uav, Position from) {
    const SortieMission *mission = assigner->mission;
    const SortieUav *spec = &mission->uavs[uav];
    Attrition *attrition = &assigner->pricer.attrition;
    attrition->salvo_count = 0;
    sortie_path_cache_make_room(&attrition->cache);
    Egress egress = sortie_attrition_egress(attrition, uav, from, SORTIE_ANY_BASE, 0);
    Destination destination = {NULL, egress.flies ? SORTIE_ANY_BASE : from.node, from.tick,
                               egress.routing};
    bool runs_down = spec->fuel != SORTIE_UNLIMITED || spec->shots != SORTIE_UNLIMITED;
    if (!from.airborne || !assigner->pricer.refuels || !runs_down ||
        (egress.flies && !assigner->pricer.has_depots)) {
        return destination;
    }
    Egress refuel = sortie_attrition_egress(attrition, uav, from, SORTIE_REFUELLING_BASE, 0);
    int32_t ticks = sortie_cached_path(&attrition->cache, uav, from.node, SORTIE_REFUELLING_BASE,
                                       refuel.routing)
                        ->ticks;
    if (refuel.flies && ticks < (mission->model.horizon - from.tick) / 3 &&
        refuel.cost <= egress.cost + 0.05 * assigner->mean_reward) {
        return (Destination){NULL, SORTIE_REFUELLING_BASE, from.tick, refuel.routing};
    }
    return destination;
}

Destination sortie_destination_of(Assigner *assigner, int32_t uav) {
    Raid *raid = sortie_assigner_raid(assigner, assigner->memory->assignments[uav].target - 1);
    Position from = sortie_pricer_position(&assigner->pricer, uav);
    if (raid && raid->engaging) {
        return (Destination){raid, from.node, from.tick, QUICKEST};
    }
    if (!raid || sortie_assigner_quote(assigner, raid)->gain == -INFINITY) {
        return sortie_destination_home(assigner, uav, from);
    }
    int32_t flight = sortie_package_flight(&raid->package, &assigner->pricer, uav);
    return (Destination){raid, assigner->mission->targets[raid->package.target].node,
                         raid->quote.leaves[flight], raid->quote.routing};
}

int32_t sortie_destination_next(Assigner *assigner, int32_t uav, int32_t from,
                                const Destination *destination) {
    PathCache *cache = &assigner->pricer.attrition.cache;
    sortie_path_cache_make_room(cache);
    return from == destination->to && destination->routing != VIA_DEPOT
               ? from
               : sortie_cached_path(cache, uav, from, destination->to, destination->routing)->next;
}
