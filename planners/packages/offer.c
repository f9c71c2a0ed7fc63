// Finds the best use for one more UAV of a group.
#include "planners/packages/muster.h"

// Once a group has an offer, it prices no more targets than this.
enum { MOST_RIVALS = 4 };

// How many UAVs like `uav` a package has.
static int32_t count_alike(const Muster *muster, const Package *package, int32_t uav) {
    for (int32_t i = 0; package && i < package->flight_count; i++) {
        if (sortie_pricer_alike(&muster->pricer, uav, package->flights[i].uav)) {
            return package->flights[i].count;
        }
    }
    return 0;
}

int32_t sortie_group_left(const Muster *muster, const Group *group, const Package *package) {
    const Raid *present = sortie_muster_find(muster, package->target);
    return group->count - count_alike(muster, package, group->uav) +
           count_alike(muster, present ? &present->package : NULL, group->uav);
}

// Adds the free UAV of this role that is nearest to the target. False if there is none.
static bool add_nearest(Muster *muster, Package *package, SortieRole role) {
    const SortieMission *mission = muster->mission;
    const SortieTarget *target = &mission->targets[package->target];
    Atlas *atlas = &muster->pricer.danger.atlas;
    int32_t nearest = -1;
    int32_t least = SORTIE_NEVER;
    for (const Group *group = muster->groups; group < muster->groups + muster->group_count;
         group++) {
        const SortieUav *spec = &mission->uavs[group->uav];
        if (spec->role != role || sortie_group_left(muster, group, package) <= 0 ||
            (role == SORTIE_STRIKER && !sortie_uav_can_strike(spec, target))) {
            continue;
        }
        const SortieUavState *uav = &sortie_state_uavs(muster->state)[group->uav];
        sortie_atlas_make_room(atlas);
        const Course *course =
            sortie_atlas_course(atlas, group->uav, uav->node, target->node, QUICKEST);
        // One that seems short of the fuel to come back is the last resort.
        int32_t ticks = course->ticks;
        if (course->first_dry < 0 && uav->fuel / 2 < ticks) {
            ticks = sortie_ticks_add(ticks, mission->model.horizon);
        }
        if (ticks < least) {
            least = ticks;
            nearest = group->uav;
        }
    }
    return nearest >= 0 && sortie_package_add(package, &muster->pricer, nearest, 1);
}

// The share of what a striker has left to give that a job of this length takes: of its time, or
// of its shots and fuel where nothing restores them. With few targets, each has time for just one.
static double share_taken(const Muster *muster, int32_t uav, int32_t ticks) {
    const SortieUavState *current = &sortie_state_uavs(muster->state)[uav];
    int32_t left = muster->mission->model.horizon - muster->state->clock.tick;
    double share = muster->crowding;
    if (!muster->pricer.refuels) {
        left = sortie_least(left, current->fuel);
        share = current->shots * share < 1 ? 1.0 / current->shots : share;
    }
    double time = (double)ticks / left;
    return time > share ? time : share;
}

// A factor on the ranks that a target earns.
static double priority(const Muster *muster, int32_t target) {
    Twist twist = muster->tasking->twist;
    if (twist.kind == SHUFFLED) {
        uint64_t stream =
            sortie_stream_branch((uint64_t)twist.value, (uint64_t)muster->state->clock.tick);
        return 0.5 + sortie_bits_to_unit(sortie_stream_branch(stream, (uint64_t)target));
    }
    return twist.kind != BARRED || twist.value != target;
}

static double worth(const Muster *muster, const Quote *quote) {
    return quote->gain - (muster->tasking->twist.kind == CAUTIOUS ? quote->losses / 2 : 0);
}

// Returns the rank of `package`, which becomes the group's offer if it is the best so far.
static double propose(Muster *muster, Group *group, const Package *package, const Quote *quote) {
    const SortieTarget *target = &muster->mission->targets[package->target];
    Raid *present = sortie_muster_find(muster, package->target);
    double gain = worth(muster, quote) - (present ? worth(muster, &present->quote) : 0);
    if (!(gain > sortie_muster_least_gain(muster))) {
        return 0;
    }
    int32_t strikers = package->strikers - (present ? present->package.strikers : 0);
    int32_t ticks = quote->strike + target->duration - muster->state->clock.tick;
    double share = share_taken(muster, group->uav, ticks);
    double rank = gain * priority(muster, package->target) /
                  (sortie_most(strikers, 1) * (quote->one_way && share < 1 ? 1 : share));
    if (rank > group->offer.rank) {
        group->offer = (Offer){rank, *package, *quote};
    }
    return rank;
}

// Adds one UAV of this role if that raises the package's worth.
static bool try_adding(Muster *muster, Package *package, Quote *quote, SortieRole role) {
    Package larger = *package;
    Quote priced;
    if (!add_nearest(muster, &larger, role)) {
        return false;
    }
    sortie_package_price(&larger, &muster->pricer, &priced);
    if (!(worth(muster, &priced) > worth(muster, quote))) {
        return false;
    }
    *package = larger;
    *quote = priced;
    return true;
}

// A striker under threat gets a weasel if that pays, and more of both until the package does.
static void build_up(Muster *muster, Package *package, Quote *quote) {
    bool escorted = muster->fixed_weasels < 0 && muster->free_weasels > 0 && quote->threatened &&
                    try_adding(muster, package, quote, SORTIE_WEASEL);
    while (escorted && worth(muster, quote) <= 0) {
        escorted = try_adding(muster, package, quote, SORTIE_WEASEL);
    }
    bool grew = muster->fixed_strikers < 0 && package->weasels > 0;
    while (grew && worth(muster, quote) <= 0) {
        grew = try_adding(muster, package, quote, SORTIE_STRIKER);
    }
}

static double consider_new(Muster *muster, Group *group, int32_t target) {
    Package package;
    package.target = target;
    package.strikers = package.weasels = package.flight_count = 0;
    sortie_package_add(&package, &muster->pricer, group->uav,
                       sortie_least(group->count, sortie_most(muster->fixed_strikers, 1)));
    while (package.strikers < muster->fixed_strikers || package.weasels < muster->fixed_weasels) {
        if (!add_nearest(muster, &package,
                         package.strikers < muster->fixed_strikers ? SORTIE_STRIKER
                                                                   : SORTIE_WEASEL)) {
            return 0;
        }
    }
    Quote quote;
    sortie_package_price(&package, &muster->pricer, &quote);
    build_up(muster, &package, &quote);
    return propose(muster, group, &package, &quote);
}

static bool takes_more(Muster *muster, Raid *raid, bool weasel) {
    if (raid->engaging || (weasel ? muster->fixed_weasels : muster->fixed_strikers) >= 0) {
        return false;
    }
    const Quote *quote = sortie_muster_quote(muster, raid);
    return quote->gain > -INFINITY && (!weasel || quote->threatened);
}

static double consider_joining(Muster *muster, Group *group, Raid *raid) {
    if (!takes_more(muster, raid, is_weasel(muster, group->uav))) {
        return 0;
    }
    Package package = raid->package;
    if (!sortie_package_add(&package, &muster->pricer, group->uav, 1)) {
        return 0;
    }
    Quote quote;
    sortie_package_price(&package, &muster->pricer, &quote);
    return propose(muster, group, &package, &quote);
}

// The least that a striker's trip to a target and home adds to its costs. It lowers `reward` by the
// chance of being downed on the way.
static double least_cost(Muster *muster, int32_t uav, const SortieTarget *target, int32_t strike,
                         bool escorted, double *reward) {
    const SortieMission *mission = muster->mission;
    const SortieUavState *current = &sortie_state_uavs(muster->state)[uav];
    Atlas *atlas = &muster->pricer.danger.atlas;
    double retreat = sortie_pricer_retreat(&muster->pricer, uav)->cost;
    double loss = mission->uavs[uav].loss;
    sortie_atlas_make_room(atlas);
    const Course *in = sortie_atlas_course(atlas, uav, current->node, target->node, QUICKEST);
    const Course *out = sortie_atlas_course(atlas, uav, target->node, SORTIE_ANY_BASE, QUICKEST);
    int32_t end = strike + target->duration;
    int32_t left = mission->model.horizon - end;
    int32_t there = current->phase == SORTIE_UAV_BASE ? in->ticks + target->duration
                                                      : end - muster->state->clock.tick;
    int32_t back = mission->must_land ? out->ticks : sortie_least(out->ticks, left);
    int32_t fuel = muster->pricer.stages || in->first_dry >= 0 ? mission->uavs[uav].fuel
                                                               : current->fuel - there;
    if (fuel <= 0) {
        return INFINITY;
    }
    double cost = mission->fuel_cost * there - retreat;
    if (back > left || back > fuel) {
        return cost + loss;
    }
    double reaches = 1;
    double returns = 1;
    if (in->exposure_count > 0) {
        reaches -=
            sortie_atlas_course(atlas, uav, current->node, target->node, SAFEST)->perils[escorted];
    }
    if (out->exposure_count > 0 && !escorted && mission->must_land) {
        returns -=
            sortie_atlas_course(atlas, uav, target->node, SORTIE_ANY_BASE, SAFEST)->perils[0];
    }
    *reward *= reaches;
    return cost + reaches * returns * mission->fuel_cost * back + (1 - reaches * returns) * loss;
}

// The highest rank that a striker `ticks` away from a live target could earn there, or 0 or less.
static double bound_rank(Muster *muster, int32_t uav, int32_t index, int32_t ticks, bool tight) {
    const SortieMission *mission = muster->mission;
    const SortieTarget *target = &mission->targets[index];
    const SortieUavState *current = &sortie_state_uavs(muster->state)[uav];
    int32_t now = muster->state->clock.tick;
    int32_t strike = sortie_most(sortie_ticks_add(now, ticks), target->open);
    if (strike > target->close || strike > mission->model.horizon - target->duration ||
        !sortie_uav_can_strike(&mission->uavs[uav], target)) {
        return 0;
    }
    double reward = sortie_target_payout(target, strike);
    Raid *raid = sortie_muster_find(muster, index);
    if (raid) {
        // A package does not wait for one more striker.
        if (!takes_more(muster, raid, false) || strike > raid->quote.strike) {
            return 0;
        }
        reward -= raid->quote.reward;
    }
    double success = sortie_odds_for(&target->success, mission->uavs[uav].type);
    reward *= 1 - sortie_power(1 - success,
                               target->retry && !raid ? sortie_least(current->shots, 63) : 1);
    if (tight) {
        bool escorted = raid ? raid->package.weasels > 0 : muster->free_weasels > 0;
        double cost = least_cost(muster, uav, target, strike, escorted, &reward);
        reward -= cost;
    }
    return reward * priority(muster, index) /
           share_taken(muster, uav, strike + target->duration - now);
}

static double tight_bound(Muster *muster, int32_t uav, int32_t target) {
    Atlas *atlas = &muster->pricer.danger.atlas;
    sortie_atlas_make_room(atlas);
    int32_t ticks = sortie_atlas_course(atlas, uav, sortie_state_uavs(muster->state)[uav].node,
                                        muster->mission->targets[target].node, QUICKEST)
                        ->ticks;
    return bound_rank(muster, uav, target, ticks, true);
}

static double consider(Muster *muster, Group *group, int32_t target) {
    Raid *raid = sortie_muster_find(muster, target);
    return raid ? consider_joining(muster, group, raid) : consider_new(muster, group, target);
}

static void sift_down(Prospect *heap, int32_t count, int32_t place) {
    Prospect moved = heap[place];
    for (int32_t child = 2 * place + 1; child < count; child = 2 * place + 1) {
        child += child + 1 < count && heap[child + 1].bound > heap[child].bound;
        if (heap[child].bound <= moved.bound) {
            break;
        }
        heap[place] = heap[child];
        place = child;
    }
    heap[place] = moved;
}

// Fills the heap with the targets that a striker could gain by, and returns how many there are.
static int32_t list_prospects(Muster *muster, int32_t uav, Prospect *heap) {
    const SortieMission *mission = muster->mission;
    const uint8_t *states = sortie_state_targets(mission, muster->state);
    for (int32_t i = 0; i < muster->raid_count; i++) {
        // Pricing later might take the reach below out of its cache.
        if (muster->raids[i].package.strikers > 0) {
            takes_more(muster, &muster->raids[i], false);
        }
    }
    SortieReach reach = sortie_travel_reach(muster->pricer.danger.atlas.calm, uav,
                                            sortie_state_uavs(muster->state)[uav].node, true);
    int32_t count = 0;
    for (int32_t target = 0; target < mission->target_count; target++) {
        if (sortie_target_live(states[target])) {
            int32_t ticks = sortie_reach_ticks(&reach, mission->targets[target].node);
            heap[count] = (Prospect){bound_rank(muster, uav, target, ticks, false), target, false};
            count += heap[count].bound > 0;
        }
    }
    for (int32_t place = count / 2 - 1; place >= 0; place--) {
        sift_down(heap, count, place);
    }
    return count;
}

// Prices targets by falling bound, so that most need no price. Ranks only fall as UAVs are put to
// work, so each is kept as the bound for the group's next survey.
static void survey_targets(Muster *muster, Group *group) {
    int32_t place = sortie_least((int32_t)(group - muster->groups), muster->heap_count - 1);
    Prospect *heap = muster->prospects + (size_t)place * muster->mission->target_count;
    if (group->prospect_count < 0 || place == muster->heap_count - 1) {
        group->prospect_count = list_prospects(muster, group->uav, heap);
    }
    int32_t rivals = 0;
    while (group->prospect_count > 0 && heap->bound > group->offer.rank && rivals < MOST_RIVALS) {
        double bound = heap->tight ? consider(muster, group, heap->target)
                                   : tight_bound(muster, group->uav, heap->target);
        rivals += heap->tight && group->offer.rank > 0;
        *heap = (Prospect){bound < heap->bound ? bound : heap->bound, heap->target, !heap->tight};
        if (bound <= 0) {
            *heap = heap[--group->prospect_count];
        }
        sift_down(heap, group->prospect_count, 0);
    }
}

void sortie_group_survey(Muster *muster, Group *group) {
    group->offer.rank = 0;
    if (group->count > 0 && !is_weasel(muster, group->uav)) {
        survey_targets(muster, group);
        return;
    }
    for (int32_t i = 0; group->count > 0 && i < muster->raid_count; i++) {
        if (muster->raids[i].package.strikers > 0) {
            consider_joining(muster, group, &muster->raids[i]);
        }
    }
}

static bool still_holds(const Muster *muster, const Offer *offer, int32_t taken) {
    const Package *package = &offer->package;
    for (int32_t i = 0; package->target != taken && i < package->flight_count; i++) {
        int32_t group = muster->group_of[package->flights[i].uav];
        if (group >= 0 && sortie_group_left(muster, &muster->groups[group], package) < 0) {
            return false;
        }
    }
    return package->target != taken;
}

void sortie_group_refresh(Muster *muster, Group *group, int32_t taken) {
    if (group->count == 0 ||
        (group->offer.rank > 0 && !still_holds(muster, &group->offer, taken))) {
        sortie_group_survey(muster, group);
        return;
    }
    if (is_weasel(muster, group->uav) ||
        tight_bound(muster, group->uav, taken) > group->offer.rank) {
        consider(muster, group, taken);
    }
}
