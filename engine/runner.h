// Runs episodes on all cores. However a range of episodes is split, the summary is the same.
#ifndef SORTIE_ENGINE_RUNNER_H
#define SORTIE_ENGINE_RUNNER_H

#include "engine/episode.h"
#include "engine/interval.h"

SORTIE_BEGIN_PUBLIC

typedef struct SortieSummary {
    SortieMoments returns; // its count is the number of episodes
    SortieBatches batches;
    SortieHistogram histogram;
    double worst, best;
    int64_t worst_episode, best_episode;
    int64_t ticks, decisions;
    uint64_t fingerprint;
    int64_t counters[SORTIE_MAX_COUNTERS]; // the planner's
    int32_t tally_count;
    int64_t *tallies; // the model's
} SortieSummary;

// One finished episode.
typedef struct SortieRow {
    int64_t episode;
    double total;
    int32_t ticks;
    const int64_t *tallies; // the model's ungrouped ones
    const int64_t *counters;
} SortieRow;

typedef struct SortieRun {
    const SortieModel *world;
    const SortiePlanner *planner;
    uint64_t seed;
    int64_t first, episodes;
    SortieControl control;
    // Optional: gets every episode, in order and one at a time. Returning false fails the run.
    bool (*row)(void *context, const SortieRow *row, SortieError *error);
    void *row_context;
} SortieRun;

// 1,000 episodes from episode 0, with the planner's own seed and control.
SortieRun sortie_run_defaults(const SortieModel *world, const SortiePlanner *planner);

// Adds the episodes to `summary`.
bool sortie_run(const SortieRun *run, SortieSummary *summary, SortieError *error);

// The mean return of the run that gave this summary, with its 95% interval.
SortieInterval sortie_run_interval(const SortieRun *run, const SortieSummary *summary);

// An empty summary, which free() releases.
SortieSummary *sortie_summary_create(const SortieModel *world, SortieError *error);
void sortie_summary_merge(SortieSummary *summary, const SortieSummary *other);

// For a caller with its own threads: add each finished episode, and then, once, the tallies and
// counters that have built up in `episode`, which this zeroes.
void sortie_summary_add(SortieSummary *summary, const SortieEpisode *episode, int64_t index);
void sortie_summary_collect(SortieSummary *summary, SortieEpisode *episode);

SORTIE_END_PUBLIC

#endif
