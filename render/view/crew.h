// The errand that flies: it makes the planner or trains the learner, and flies the episodes that
// the window asks for, a little ahead of what is shown.
#ifndef SORTIE_RENDER_VIEW_CREW_H
#define SORTIE_RENDER_VIEW_CREW_H

#include "render/chart.h"
#include "render/errand.h"
#include "render/recording/recording.h"

// The points of the learning curve, and the episodes that each is judged on.
enum { SORTIE_CREW_POINTS = 61, SORTIE_CREW_JUDGED = 500 };

// At most one of these is set; with none, the scenario's default planner flies. The strings outlive
// the crew.
typedef struct SortieCrewOrders {
    const char *planner, *learner, *trace;
    int64_t steps; // for the learner to train
} SortieCrewOrders;

// What the window wants. Raising `take` starts `episode` anew.
typedef struct SortieCrewWish {
    int64_t take, episode;
    int32_t tick;   // flown at least to here
    int32_t points; // of the learning curve
} SortieCrewWish;

typedef struct SortieCrewNews {
    int64_t episode;
    bool busy;
    SortieProgress progress;
    double expected;       // the planner's mean over trial flights in its own model; or NAN
    int64_t trained_steps; // behind the policy that flies this episode
    int32_t point_count;
    SortieChartPoint curve[SORTIE_CREW_POINTS];
} SortieCrewNews;

SortieErrand *sortie_crew_start(const SortieCrewOrders *orders, SortieLoaded *loaded, uint64_t seed,
                                SortieControl control, SortieError *error);

// Leaves the wish, and brings back the news and the new strides of this take. False, once, when the
// take has failed.
bool sortie_crew_visit(SortieErrand *errand, const SortieCrewWish *wish, SortieCrewNews *news,
                       SortieRecording *flight, SortieError *error);

#endif
