#include "planners/packages/course.h"

#include <string.h>

enum { FEWEST_COURSES = 4 * COURSES_AT_ONCE, MOST_COURSES = 1 << 16 };

static uint64_t build_of(const SortieUav *uav) {
    uint64_t speed;
    memcpy(&speed, &uav->speed, sizeof speed);
    // The safest way weighs the UAV's loss against its fuel.
    uint64_t loss;
    memcpy(&loss, &uav->loss, sizeof loss);
    return sortie_stream_branch(sortie_stream_branch(speed, loss), 2 * uav->type + uav->role);
}

bool sortie_atlas_open(Atlas *atlas, const SortieMission *mission, SortieArena *arena) {
    SortieTravelRules rules = {.risk = SORTIE_DEFAULT_RISK};
    int32_t capacity = FEWEST_COURSES;
    while (capacity < MOST_COURSES && capacity / 32 / mission->node_count < mission->node_count) {
        capacity *= 2;
    }
    size_t sites = (size_t)mission->sam_count;
    size_t exposures = COURSES_AT_ONCE * sites + (size_t)capacity * (sites < 4 ? sites : 4);
    *atlas = (Atlas){
        .mission = mission,
        .calm = sortie_travel_create(mission, rules, arena),
        .wary = sortie_travel_create(mission, rules, arena),
        .standing = sortie_arena_alloc(arena, 1, mission->model.state_size),
        .builds = sortie_arena_alloc(arena, (size_t)mission->uav_count, sizeof(uint64_t)),
        .exposure_of = sortie_arena_alloc(arena, sites, sizeof(int32_t)),
        .dampings = sortie_arena_alloc(arena, sites, sizeof(double)),
        .slots = sortie_arena_alloc(arena, 2 * (size_t)capacity, sizeof(int32_t)),
        .courses = sortie_arena_alloc(arena, (size_t)capacity, sizeof(Course)),
        .exposures = sortie_arena_alloc(arena, exposures, sizeof(Exposure)),
        .capacity = capacity,
        .exposure_capacity = exposures,
    };
    if (arena->failed) {
        return false;
    }
    sortie_model_start(&mission->model, atlas->standing);
    for (int32_t site = 0; site < mission->sam_count; site++) {
        const SortieOdds *odds = &mission->sams[site].suppress;
        double best = odds->others;
        for (int32_t i = 0; i < odds->count; i++) {
            best = fmax(best, odds->by_type[i].chance);
        }
        atlas->dampings[site] = 1 - best;
    }
    for (int32_t uav = 0; uav < mission->uav_count; uav++) {
        atlas->builds[uav] = build_of(&mission->uavs[uav]);
    }
    return true;
}

void sortie_atlas_observe(Atlas *atlas, const SortieState *state) {
    const SortieMission *mission = atlas->mission;
    const uint8_t *sites = sortie_state_sams(mission, state);
    uint8_t *standing = sortie_state_sams(mission, atlas->standing);
    atlas->threats = sortie_stream_branch(0, 0); // far from the small numbers that keys add to it
    for (int32_t site = 0; site < mission->sam_count; site++) {
        bool stands = sites[site] == SORTIE_SAM_ACTIVE || (sites[site] != SORTIE_SAM_DESTROYED &&
                                                           mission->sams[site].hiding.emerge > 0);
        standing[site] = stands ? SORTIE_SAM_ACTIVE : SORTIE_SAM_DESTROYED;
        atlas->threats += stands ? sortie_mix((uint64_t)site + 1) : 0;
    }
}

void sortie_atlas_clear(Atlas *atlas) {
    memset(atlas->slots, 0, 2 * (size_t)atlas->capacity * sizeof(int32_t));
    atlas->count = 0;
    atlas->exposure_count = 0;
}

SortieWay sortie_atlas_hop(Atlas *atlas, int32_t uav, int32_t from, int32_t to, Manner manner) {
    if (manner != SAFEST) {
        return sortie_travel_hop(atlas->calm, uav, from, to, SORTIE_QUICKEST);
    }
    if (atlas->observed != atlas->threats) {
        sortie_travel_observe(atlas->wary, atlas->standing);
        atlas->observed = atlas->threats;
    }
    return sortie_travel_hop(atlas->wary, uav, from, to, SORTIE_SAFEST);
}

int32_t sortie_atlas_depot(Atlas *atlas, int32_t uav, int32_t node) {
    SortieWay way =
        sortie_travel_way(atlas->calm, uav, node, SORTIE_REFUELLING_BASE, SORTIE_QUICKEST);
    return way.ticks == SORTIE_NEVER ? -1 : way.hub;
}

// A second pass through one site's range lengthens the first.
static void expose(Atlas *atlas, Course *course, int32_t uav, int32_t site, int32_t first,
                   int32_t last) {
    const SortieUav *spec = &atlas->mission->uavs[uav];
    const SortieSam *sam = &atlas->mission->sams[site];
    Exposure *exposures = atlas->exposures + atlas->exposure_count;
    if (atlas->exposure_of[site] == 0) {
        bool suppresses = sortie_uav_can_suppress(spec, sam);
        exposures[course->exposure_count] = (Exposure){
            .site = site,
            .first = first,
            .kill = sortie_odds_for(&sam->kill, spec->type),
            .suppress = suppresses ? sortie_odds_for(&sam->suppress, spec->type) : 0,
        };
        atlas->exposure_of[site] = ++course->exposure_count;
    }
    exposures[atlas->exposure_of[site] - 1].ticks += last - first + 1;
}

static void add_stretch(Atlas *atlas, Course *course, int32_t uav, int32_t from, int32_t to,
                        int32_t ticks) {
    const SortieMission *mission = atlas->mission;
    SortiePoint start = {mission->nodes[from].x, mission->nodes[from].y};
    SortiePoint end = {mission->nodes[to].x, mission->nodes[to].y};
    for (int32_t site = 0; site < mission->sam_count; site++) {
        double enter = 0;
        double leave = 0;
        if (sortie_sam_crossing(&mission->sams[site], start, end, &enter, &leave)) {
            int32_t first = (int32_t)fmax(ceil(enter * ticks) - 1, 0);
            int32_t last = (int32_t)fmin(floor(leave * ticks), ticks - 1);
            expose(atlas, course, uav, site, course->ticks + first, course->ticks + last);
        }
    }
    course->ticks += ticks;
}

static void note_refuelling(Course *course, int32_t *refuelled) {
    if (course->first_dry < 0) {
        course->first_dry = course->ticks;
    } else if (course->ticks - *refuelled > course->longest_dry) {
        course->longest_dry = course->ticks - *refuelled;
    }
    *refuelled = course->ticks;
}

// Adds the way from `from` to `to`. False if there is none.
static bool add_way(Atlas *atlas, Course *course, int32_t uav, int32_t from, int32_t to,
                    Manner manner, int32_t *refuelled) {
    const SortieMission *mission = atlas->mission;
    while (true) {
        SortieWay hop = sortie_atlas_hop(atlas, uav, from, to, manner);
        if (sortie_ticks_add(course->ticks, hop.ticks) == SORTIE_NEVER) {
            return false;
        }
        if (hop.next == from) {
            return true;
        }
        course->next = course->hops++ == 0 ? hop.next : course->next;
        add_stretch(atlas, course, uav, from, hop.next, hop.ticks);
        from = hop.next;
        course->path = sortie_stream_branch(course->path, (uint64_t)from);
        if (mission->nodes[from].refuel) {
            note_refuelling(course, refuelled);
        }
    }
}

static bool add_ways(Atlas *atlas, Course *course, int32_t uav, int32_t from, int32_t to,
                     Manner manner) {
    int32_t refuelled = 0;
    if (manner == STAGED) {
        int32_t depot = sortie_atlas_depot(atlas, uav, to);
        if (depot < 0 || !add_way(atlas, course, uav, from, depot, manner, &refuelled)) {
            return false;
        }
        from = depot;
    }
    bool found = add_way(atlas, course, uav, from, to, manner, &refuelled);
    course->last_dry = course->ticks - refuelled;
    return found;
}

static void sort_exposures(Exposure *exposures, int32_t count) {
    for (int32_t i = 1; i < count; i++) {
        Exposure moved = exposures[i];
        int32_t place = i;
        for (; place > 0 && exposures[place - 1].first > moved.first; place--) {
            exposures[place] = exposures[place - 1];
        }
        exposures[place] = moved;
    }
}

static void note_perils(const Atlas *atlas, Course *course) {
    double alone = 1;
    double escorted = 1;
    for (int32_t i = 0; i < course->exposure_count; i++) {
        const Exposure *exposure = &course->exposures[i];
        const SortieHiding *hiding = &atlas->mission->sams[exposure->site].hiding;
        if (sortie_atlas_stands(atlas, exposure->site)) {
            double kill =
                exposure->kill * (hiding->emerge > 0 ? hiding->emerge : hiding->hide == 0);
            alone *= pow(1 - kill, exposure->ticks);
            escorted *= 1 - kill * atlas->dampings[exposure->site];
        }
    }
    course->perils[0] = (float)(1 - alone);
    course->perils[1] = (float)(1 - escorted);
}

const Course *sortie_atlas_chart(Atlas *atlas, int32_t *slot, uint64_t key, int32_t uav,
                                 int32_t from, int32_t to, Manner manner) {
    Course *course = &atlas->courses[atlas->count];
    Exposure *exposures = atlas->exposures + atlas->exposure_count;
    *slot = ++atlas->count;
    *course = (Course){.key = key, .next = from, .first_dry = -1, .exposures = exposures};
    if (manner == HOVER) {
        add_stretch(atlas, course, uav, from, from, 1);
    } else if (!add_ways(atlas, course, uav, from, to, manner)) {
        course->ticks = SORTIE_NEVER;
    }
    for (int32_t i = 0; i < course->exposure_count; i++) {
        atlas->exposure_of[exposures[i].site] = 0;
    }
    sort_exposures(exposures, course->exposure_count);
    if (manner == SAFEST) {
        note_perils(atlas, course);
    }
    atlas->exposure_count += (size_t)course->exposure_count;
    return course;
}
