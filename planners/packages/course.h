// A course is a way across the map together with the ticks that it spends in range of each site,
// which is what pricing an escort needs. An atlas caches them, which never changes an answer.
#ifndef SORTIE_PLANNERS_PACKAGES_COURSE_H
#define SORTIE_PLANNERS_PACKAGES_COURSE_H

#include "planners/route/travel.h"

typedef enum Manner {
    QUICKEST,
    SAFEST,
    STAGED, // by way of the refuelling base nearest to the far end
    HOVER,  // one tick over a node
} Manner;

// `first` counts from the start of the course. The chances are those of the UAV's type.
typedef struct Exposure {
    int32_t site, first, ticks;
    double kill, suppress;
} Exposure;

typedef struct Course {
    uint64_t key;
    uint64_t path; // a hash of the nodes on it
    int32_t ticks; // SORTIE_NEVER if there is no way
    int32_t hops;
    int32_t next;
    // Ticks up to the first refuelling (-1 if there is none), between any two, and after the last.
    int32_t first_dry, longest_dry, last_dry;
    int32_t exposure_count;
    // For the safest course, the chance of being downed on it, erring on the hopeful side: alone,
    // and behind a weasel.
    float perils[2];
    const Exposure *exposures; // by `first`, sites that are gone included
} Course;

typedef struct Atlas {
    const SortieMission *mission;
    SortieTravel *calm;    // knows of no threat
    SortieTravel *wary;    // knows the standing sites, once `observed` equals `threats`
    SortieState *standing; // a state in which those are active, and the rest destroyed
    uint64_t threats;      // a hash of that set
    uint64_t observed;     // the set that `wary` last saw
    uint64_t *builds;      // per UAV: a hash of all that its courses depend on
    int32_t *exposure_of;  // per site, while a course is charted: its exposure, plus 1
    int32_t *slots;        // 0, or a course's index plus 1
    double *dampings;      // per site: the chance that it outlasts the best weasel's shot
    Course *courses;
    Exposure *exposures;
    int32_t capacity, count; // of courses; there are twice as many slots
    size_t exposure_capacity;
    size_t exposure_count;
} Atlas;

// How many courses may be asked for after sortie_atlas_make_room.
enum { COURSES_AT_ONCE = 256 };

// False if out of memory.
bool sortie_atlas_open(Atlas *atlas, const SortieMission *mission, SortieArena *arena);
void sortie_atlas_observe(Atlas *atlas, const SortieState *state);
void sortie_atlas_clear(Atlas *atlas);

// The refuelling base that a STAGED course to this node goes by, or -1.
int32_t sortie_atlas_depot(Atlas *atlas, int32_t uav, int32_t node);

// The first edge of the quickest way, or of the safest.
SortieWay sortie_atlas_hop(Atlas *atlas, int32_t uav, int32_t from, int32_t to, Manner manner);

// Courses that were found before this call are no longer valid.
static inline void sortie_atlas_make_room(Atlas *atlas) {
    size_t most_exposures = (size_t)COURSES_AT_ONCE * atlas->mission->sam_count;
    if (atlas->count + COURSES_AT_ONCE > atlas->capacity ||
        atlas->exposure_count + most_exposures > atlas->exposure_capacity) {
        sortie_atlas_clear(atlas);
    }
}

// The part of sortie_atlas_course that fills in an empty slot.
const Course *sortie_atlas_chart(Atlas *atlas, int32_t *slot, uint64_t key, int32_t uav,
                                 int32_t from, int32_t to, Manner manner);

// `to` may be SORTIE_ANY_BASE or SORTIE_REFUELLING_BASE.
static inline const Course *sortie_atlas_course(Atlas *atlas, int32_t uav, int32_t from, int32_t to,
                                                Manner manner) {
    uint64_t ends = (uint64_t)from << 34 | (uint64_t)(uint32_t)to << 2 | manner;
    uint64_t key =
        (atlas->builds[uav] + (manner == SAFEST ? atlas->threats : 0) + ends) * 0x9e3779b97f4a7c15U;
    uint32_t mask = 2 * (uint32_t)atlas->capacity - 1;
    uint32_t place = (uint32_t)(key >> 44) & mask;
    for (; atlas->slots[place] > 0; place = (place + 1) & mask) {
        const Course *course = &atlas->courses[atlas->slots[place] - 1];
        if (course->key == key) {
            return course;
        }
    }
    return sortie_atlas_chart(atlas, &atlas->slots[place], key, uav, from, to, manner);
}

// True if the safest course is not just the quickest one.
static inline bool sortie_atlas_detours(Atlas *atlas, int32_t uav, int32_t from, int32_t to) {
    const Course *quickest = sortie_atlas_course(atlas, uav, from, to, QUICKEST);
    return quickest->exposure_count > 0 &&
           sortie_atlas_course(atlas, uav, from, to, SAFEST)->path != quickest->path;
}

static inline bool sortie_atlas_stands(const Atlas *atlas, int32_t site) {
    return sortie_state_sams(atlas->mission, atlas->standing)[site] == SORTIE_SAM_ACTIVE;
}

#endif
