// Where iCCA's critic starts: what the believed model says of each order, if the planner follows.
#ifndef SORTIE_LEARNERS_ICCA_SURVEY_H
#define SORTIE_LEARNERS_ICCA_SURVEY_H

#include "engine/episode.h"

typedef struct SortieSurvey {
    SortieEpisode episode; // in the believed model
    int64_t futures;
    double *usual; // the return of the planner's order in each
} SortieSurvey;

// Flies an episode of the believed model on, to its end or for as many steps as are worth flying.
bool sortie_fly_future(SortieEpisode *episode);

// Closing is safe after a failed open, and on a zeroed survey.
bool sortie_survey_open(SortieSurvey *survey, const SortiePlanner *planner, int64_t futures,
                        SortieError *error);
void sortie_survey_close(SortieSurvey *survey);

// Gives each of the state's `count` joint orders its mean lead over the `planned` one, on the same
// futures. It gives up on an order that falls `hopeless` behind in the first few, or less later.
bool sortie_survey_state(SortieSurvey *survey, const SortieDecision *decision, int32_t count,
                         int32_t planned, double hopeless, uint64_t stream, double *leads);

#endif
