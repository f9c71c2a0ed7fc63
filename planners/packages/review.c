// Holds the packages that are under way against the state. Nothing but each UAV's target is
// remembered, so slips, losses and overridden orders need no cases of their own.
#include "planners/packages/muster.h"

bool sortie_muster_open(Muster *muster, const SortieMission *mission, SortieArena *arena) {
    size_t uavs = (size_t)mission->uav_count;
    size_t targets = (size_t)mission->target_count;
    muster->mission = mission;
    muster->raids = sortie_arena_alloc(arena, 2 * uavs, sizeof(Raid));
    muster->raid_of = sortie_arena_alloc(arena, targets, sizeof(int32_t));
    muster->groups = sortie_arena_alloc(arena, uavs, sizeof(Group));
    muster->next_in_group = sortie_arena_alloc(arena, uavs, sizeof(int32_t));
    muster->group_of = sortie_arena_alloc(arena, uavs, sizeof(int32_t));
    muster->heap_count =
        sortie_least(mission->uav_count, (1 << 20) / (mission->target_count + 1)) + 1;
    muster->prospects =
        sortie_arena_alloc(arena, targets * (size_t)muster->heap_count, sizeof(Prospect));
    // Targets that are yet to pop up must not sway anything.
    int32_t known = 0;
    for (int32_t target = 0; target < mission->target_count; target++) {
        if (mission->targets[target].hiding.known) {
            muster->mean_reward +=
                (mission->targets[target].reward - muster->mean_reward) / ++known;
        }
    }
    return sortie_pricer_open(&muster->pricer, mission, arena);
}

Raid *sortie_muster_raid(Muster *muster, int32_t target) {
    if (muster->raid_of[target] == 0) {
        Raid *raid = &muster->raids[muster->raid_count];
        raid->package.target = target;
        raid->package.strikers = raid->package.weasels = raid->package.flight_count = 0;
        raid->quoted = raid->engaging = false;
        muster->raid_of[target] = ++muster->raid_count;
    }
    return &muster->raids[muster->raid_of[target] - 1];
}

const Quote *sortie_muster_quote(Muster *muster, Raid *raid) {
    if (!raid->quoted) {
        sortie_package_price(&raid->package, &muster->pricer, &raid->quote);
        raid->quoted = true;
    }
    return &raid->quote;
}

// Keeps a UAV in its package if it is still of any use there.
static void rejoin(Muster *muster, int32_t uav) {
    const SortieMission *mission = muster->mission;
    const SortieUav *spec = &mission->uavs[uav];
    const SortieUavState *current = &sortie_state_uavs(muster->state)[uav];
    bool engaging = current->task == SORTIE_ENGAGING;
    int32_t target = engaging ? current->goal : muster->tasking->duties[uav].target - 1;
    muster->tasking->duties[uav] = (Duty){0};
    if (target < 0 || current->phase == SORTIE_UAV_DEAD || current->shots == 0 ||
        !sortie_target_live(sortie_state_targets(mission, muster->state)[target])) {
        return;
    }
    Raid *raid = sortie_muster_raid(muster, target);
    if (sortie_package_add(&raid->package, &muster->pricer, uav, 1)) {
        muster->tasking->duties[uav].target = target + 1;
        raid->engaging |= engaging && spec->role == SORTIE_STRIKER;
    }
}

static bool has_ready_member(const Muster *muster, const Package *package) {
    for (int32_t i = 0; i < package->flight_count; i++) {
        if (sortie_uav_ready(&sortie_state_uavs(muster->state)[package->flights[i].uav])) {
            return true;
        }
    }
    return false;
}

static void drop_flight(const Muster *muster, Package *package, int32_t flight) {
    Flight dropped = package->flights[flight];
    bool weasels = muster->mission->uavs[dropped.uav].role == SORTIE_WEASEL;
    *(weasels ? &package->weasels : &package->strikers) -= dropped.count;
    package->flights[flight] = package->flights[--package->flight_count];
}

// While the strikers engage, weasels stay over a site that still stands, if they have the time.
static bool stands_guard(Muster *muster, const Package *package, int32_t uav) {
    Danger *danger = &muster->pricer.danger;
    int32_t node = muster->mission->targets[package->target].node;
    if (muster->mission->uavs[uav].role != SORTIE_WEASEL ||
        sortie_state_uavs(muster->state)[uav].node != node) {
        return false;
    }
    const Exit *exit = sortie_pricer_retreat(&muster->pricer, uav);
    sortie_atlas_make_room(&danger->atlas);
    return exit->spare > 0 &&
           sortie_danger_on(danger, sortie_atlas_course(&danger->atlas, uav, node, node, HOVER));
}

static void review_engagement(Muster *muster, Package *package) {
    for (int32_t i = package->flight_count - 1; i >= 0; i--) {
        int32_t uav = package->flights[i].uav;
        if (sortie_uav_ready(&sortie_state_uavs(muster->state)[uav]) &&
            !stands_guard(muster, package, uav)) {
            drop_flight(muster, package, i);
        }
    }
}

// Lets go of each flight of weasels that the package does as well without.
static void review_escort(Muster *muster, Raid *raid) {
    for (int32_t i = raid->package.flight_count - 1; i >= 0; i--) {
        int32_t uav = raid->package.flights[i].uav;
        if (muster->mission->uavs[uav].role != SORTIE_WEASEL ||
            (raid->quote.gain > 0 && raid->quote.cleared > 0.5)) {
            continue;
        }
        Raid without = *raid;
        drop_flight(muster, &without.package, i);
        without.quoted = false;
        if (sortie_muster_quote(muster, &without)->gain >= raid->quote.gain) {
            *raid = without;
        }
    }
}

static void review_raid(Muster *muster, Raid *raid) {
    Package *package = &raid->package;
    if (package->strikers > 0 && !has_ready_member(muster, package)) {
        return;
    }
    if (raid->engaging) {
        review_engagement(muster, package);
        return;
    }
    if (package->strikers > 0) {
        sortie_muster_quote(muster, raid);
        if (package->weasels > 0 && muster->fixed_weasels < 0) {
            review_escort(muster, raid);
        }
    }
    if (package->strikers == 0 || !(raid->quote.gain > sortie_muster_least_gain(muster))) {
        muster->dissolved += package->strikers > 0;
        package->strikers = package->weasels = package->flight_count = 0;
    }
}

static bool is_member(const Muster *muster, const Package *package, int32_t uav) {
    for (int32_t i = 0; i < package->flight_count; i++) {
        if (package->flights[i].uav == uav ||
            sortie_pricer_alike(&muster->pricer, uav, package->flights[i].uav)) {
            return true;
        }
    }
    return false;
}

void sortie_muster_review(Muster *muster, const SortieState *state, Tasking *tasking) {
    for (int32_t i = 0; i < muster->raid_count; i++) {
        muster->raid_of[muster->raids[i].package.target] = 0;
    }
    muster->raid_count = muster->formed = muster->dissolved = 0;
    muster->state = state;
    muster->tasking = tasking;
    sortie_pricer_observe(&muster->pricer, state);

    int32_t uav_count = muster->mission->uav_count;
    for (int32_t uav = 0; uav < uav_count; uav++) {
        rejoin(muster, uav);
    }
    bool shrank = false;
    for (int32_t i = 0; i < muster->raid_count; i++) {
        int32_t flights = muster->raids[i].package.flight_count;
        review_raid(muster, &muster->raids[i]);
        shrank |= muster->raids[i].package.flight_count < flights;
    }
    for (int32_t uav = 0; shrank && uav < uav_count; uav++) {
        const Raid *raid = sortie_muster_find(muster, tasking->duties[uav].target - 1);
        if (!raid || !is_member(muster, &raid->package, uav)) {
            tasking->duties[uav].target = 0;
        }
    }
}
