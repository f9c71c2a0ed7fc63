// Writes the packages out as timed orders.
#include "planners/packages/errand.h"

// Adds the legs of an errand to the plan, and moves `at` to its end.
static void plan_errand(Muster *muster, SortiePlan *plan, int32_t uav, Errand errand,
                        Position *at) {
    const SortieMission *mission = muster->mission;
    for (int32_t next; (next = sortie_errand_next(muster, uav, at->node, &errand)) != at->node;) {
        int32_t leave = sortie_most(at->tick, errand.leave);
        SortiePlanOrder leg = {SORTIE_FLYING, at->node, next, leave, 0};
        int32_t end = leg.end = sortie_ticks_add(leave, sortie_plan_order_ticks(mission, uav, leg));
        sortie_plan_add_order(plan, uav, leg);
        int32_t fuel = sortie_burn(at->fuel, end - (at->airborne ? at->tick : leave));
        const SortieNode *place = &mission->nodes[next];
        *at = (Position){next, end, place->refuel ? mission->uavs[uav].fuel : fuel, !place->base};
        if (errand.manner == STAGED &&
            sortie_atlas_depot(&muster->pricer.danger.atlas, uav, errand.to) == next) {
            errand.manner = QUICKEST;
        }
    }
}

static void plan_uav(Muster *muster, SortiePlan *plan, int32_t uav) {
    const SortieUavState *current = &sortie_state_uavs(muster->state)[uav];
    Position at = sortie_pricer_position(&muster->pricer, uav);
    int32_t began = muster->state->clock.tick - current->spent;
    if (current->task != SORTIE_IDLE) {
        sortie_plan_add_order(
            plan, uav,
            (SortiePlanOrder){current->task, current->node, current->goal, began, at.tick});
    }
    if (current->task == SORTIE_ENGAGING) {
        sortie_plan_add_target(plan, uav, current->goal, began);
    }
    plan->score -= sortie_pricer_retreat(&muster->pricer, uav)->cost +
                   muster->mission->fuel_cost * (at.tick - muster->state->clock.tick);
    Errand errand = sortie_errand_of(muster, uav);
    if (errand.raid && !errand.raid->engaging) {
        plan_errand(muster, plan, uav, errand, &at);
        int32_t target = errand.raid->package.target;
        int32_t start = errand.raid->quote.strike;
        int32_t end = start + muster->mission->targets[target].duration;
        if (muster->mission->uavs[uav].role == SORTIE_STRIKER) {
            sortie_plan_add_target(plan, uav, target, start);
            if (end > start) {
                sortie_plan_add_order(
                    plan, uav, (SortiePlanOrder){SORTIE_ENGAGING, at.node, target, start, end});
            }
        }
        at = (Position){at.node, end, sortie_burn(at.fuel, end - at.tick), true};
    }
    plan_errand(muster, plan, uav, sortie_errand_home(muster, uav, at), &at);
}

// What the engagements that are under way are expected to pay.
static double reward_in_hand(const Muster *muster, const Package *package) {
    const SortieTarget *target = &muster->mission->targets[package->target];
    double misses = 1;
    int32_t began = muster->state->clock.tick;
    for (int32_t i = 0; i < package->flight_count; i++) {
        Flight flight = package->flights[i];
        const SortieUavState *uav = &sortie_state_uavs(muster->state)[flight.uav];
        if (uav->task == SORTIE_ENGAGING) {
            double success =
                sortie_odds_for(&target->success, muster->mission->uavs[flight.uav].type);
            misses *= sortie_power(1 - success, flight.count);
            began = muster->state->clock.tick - uav->spent;
        }
    }
    return (1 - misses) * sortie_target_payout(target, began);
}

bool sortie_packages_plan(SortiePilot *pilot, SortieDecision *decision, SortiePlan *plan) {
    Muster *muster = pilot->workspace;
    sortie_muster_review(muster, decision->state, decision->memory);
    sortie_muster_form(muster);
    for (int32_t uav = 0; uav < muster->mission->uav_count; uav++) {
        if (sortie_state_uavs(muster->state)[uav].phase != SORTIE_UAV_DEAD) {
            plan_uav(muster, plan, uav);
        }
    }
    int32_t packages = 0;
    for (const Raid *raid = muster->raids; raid < muster->raids + muster->raid_count; raid++) {
        if (raid->package.strikers > 0 && (raid->engaging || raid->quote.gain > -INFINITY)) {
            plan->score +=
                raid->engaging ? reward_in_hand(muster, &raid->package) : raid->quote.gain;
            packages++;
        }
    }
    sortie_plan_add_figure(plan, "packages", packages, false);
    return true;
}
