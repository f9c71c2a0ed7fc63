// The greedy part. Each group of free UAVs holds its best offer, and the best of those is taken.
#include "planners/packages/muster.h"

static void join_group(Muster *muster, int32_t uav) {
    const SortieUav *uavs = muster->mission->uavs;
    int32_t index = muster->group_count - 1;
    while (index >= 0 && !sortie_pricer_alike(&muster->pricer, uav, muster->groups[index].uav)) {
        index = uavs[muster->groups[index].uav].entry == uavs[uav].entry ? index - 1 : -1;
    }
    if (index < 0) {
        index = muster->group_count++;
        muster->groups[index].uav = muster->groups[index].first = uav;
        muster->groups[index].count = 0;
        muster->groups[index].prospect_count = -1;
    } else {
        muster->next_in_group[muster->groups[index].last] = uav;
    }
    muster->groups[index].last = uav;
    muster->groups[index].count++;
    muster->group_of[uav] = index;
    muster->free_weasels += is_weasel(muster, uav);
}

static void find_groups(Muster *muster) {
    const SortieMission *mission = muster->mission;
    const SortieUavState *uavs = sortie_state_uavs(muster->state);
    bool held = muster->tasking->twist.kind == HELD;
    int32_t strikers = 0;
    muster->group_count = muster->free_weasels = 0;
    for (int32_t uav = 0; uav < mission->uav_count; uav++) {
        muster->group_of[uav] = -1;
        strikers += uavs[uav].phase != SORTIE_UAV_DEAD && !is_weasel(muster, uav);
        if (sortie_uav_ready(&uavs[uav]) && muster->tasking->duties[uav].target == 0 &&
            uavs[uav].shots > 0 && uavs[uav].fuel > 0 &&
            !(held && uavs[uav].phase == SORTIE_UAV_BASE)) {
            join_group(muster, uav);
        }
    }
    const uint8_t *targets = sortie_state_targets(mission, muster->state);
    int32_t live = 0;
    for (int32_t target = 0; muster->group_count > 0 && target < mission->target_count; target++) {
        live += sortie_target_live(targets[target]);
    }
    muster->crowding = live > strikers ? (double)strikers / live : 1;
}

static void accept(Muster *muster, const Offer *offer, int32_t turn) {
    const Package *package = &offer->package;
    for (Group *group = muster->groups; group < muster->groups + muster->group_count; group++) {
        for (int32_t left = sortie_group_left(muster, group, package); group->count > left;) {
            muster->tasking->duties[group->first] = (Duty){package->target + 1, turn};
            muster->free_weasels -= is_weasel(muster, group->first);
            group->first = muster->next_in_group[group->first];
            group->count--;
        }
    }
    Raid *raid = sortie_muster_raid(muster, package->target);
    muster->formed += raid->package.strikers == 0;
    *raid = (Raid){*package, offer->quote, .quoted = true};
}

void sortie_muster_form(Muster *muster) {
    find_groups(muster);
    Group *end = muster->groups + muster->group_count;
    for (Group *group = muster->groups; group < end; group++) {
        sortie_group_survey(muster, group);
    }
    for (int32_t turn = 1; muster->group_count > 0; turn++) {
        Group *best = muster->groups;
        for (Group *group = best + 1; group < end; group++) {
            best = group->offer.rank > best->offer.rank ? group : best;
        }
        if (best->offer.rank <= 0) {
            break;
        }
        int32_t taken = best->offer.package.target;
        accept(muster, &best->offer, turn);
        for (Group *group = muster->groups; group < end; group++) {
            sortie_group_refresh(muster, group, taken);
        }
    }
    muster->tasking->twist = (Twist){PLAIN, 0};
}
