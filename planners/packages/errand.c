#include "planners/packages/errand.h"

// A refuelling base is worth a little more than the cheapest one while there is time to fly again.
Errand sortie_errand_home(Muster *muster, int32_t uav, Position from) {
    const SortieMission *mission = muster->mission;
    const SortieUav *spec = &mission->uavs[uav];
    Danger *danger = &muster->pricer.danger;
    danger->salvo_count = 0;
    sortie_atlas_make_room(&danger->atlas);
    Exit exit = sortie_danger_exit(danger, uav, from, SORTIE_ANY_BASE, 0);
    Errand errand = {NULL, exit.flies ? SORTIE_ANY_BASE : from.node, from.tick, exit.manner};
    bool runs_down = spec->fuel != SORTIE_UNLIMITED || spec->shots != SORTIE_UNLIMITED;
    if (!from.airborne || !muster->pricer.refuels || !runs_down ||
        (exit.flies && !muster->pricer.stages)) {
        return errand;
    }
    Exit refuel = sortie_danger_exit(danger, uav, from, SORTIE_REFUELLING_BASE, 0);
    int32_t ticks =
        sortie_atlas_course(&danger->atlas, uav, from.node, SORTIE_REFUELLING_BASE, refuel.manner)
            ->ticks;
    if (refuel.flies && ticks < (mission->model.horizon - from.tick) / 3 &&
        refuel.cost <= exit.cost + 0.05 * muster->mean_reward) {
        return (Errand){NULL, SORTIE_REFUELLING_BASE, from.tick, refuel.manner};
    }
    return errand;
}

Errand sortie_errand_of(Muster *muster, int32_t uav) {
    Raid *raid = sortie_muster_find(muster, muster->tasking->duties[uav].target - 1);
    Position from = sortie_pricer_position(&muster->pricer, uav);
    if (raid && raid->engaging) {
        return (Errand){raid, from.node, from.tick, QUICKEST};
    }
    if (!raid || sortie_muster_quote(muster, raid)->gain == -INFINITY) {
        return sortie_errand_home(muster, uav, from);
    }
    int32_t flight = 0;
    while (!sortie_pricer_alike(&muster->pricer, uav, raid->package.flights[flight].uav)) {
        flight++;
    }
    return (Errand){raid, muster->mission->targets[raid->package.target].node,
                    raid->quote.leaves[flight], raid->quote.manner};
}

int32_t sortie_errand_next(Muster *muster, int32_t uav, int32_t from, const Errand *errand) {
    Atlas *atlas = &muster->pricer.danger.atlas;
    sortie_atlas_make_room(atlas);
    return from == errand->to && errand->manner != STAGED
               ? from
               : sortie_atlas_course(atlas, uav, from, errand->to, errand->manner)->next;
}
