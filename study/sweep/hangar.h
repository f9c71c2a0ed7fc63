// Keeps cells open between their tasks, as far as memory allows, so that a planner is made once and
// its caches stay warm. The threads of a process share one hangar.
#ifndef SORTIE_STUDY_SWEEP_HANGAR_H
#define SORTIE_STUDY_SWEEP_HANGAR_H

#include "engine/episode.h"
#include "study/sweep/grid.h"

#include <pthread.h>

typedef struct SortieBay {
    int64_t cell;
    SortieScenario scenario;
    SortieSetup setup;
    SortiePlanner *planner; // NULL for a learner
    double seconds;         // that opening it took
    int32_t users;
    bool finished;
    struct SortieFlight *idle;
    struct SortieBay *next;
} SortieBay;

// One thread's hold on a cell.
typedef struct SortieFlight {
    SortieBay *bay;
    SortieEpisode episode; // zeroed for a learner
    SortieError error;
    struct SortieFlight *next;
} SortieFlight;

typedef struct SortieHangar {
    const SortieGrid *grid;
    SortieControl control; // what each planner and learner gets
    size_t quick_memory;   // the process's size up to which cells that open quickly are kept
    size_t slow_memory;
    pthread_mutex_t lock;
    SortieBay *bays;
    int32_t bay_count;
} SortieHangar;

// `control` is shared out among `busy_cells` at a time, or its threads if those are fewer.
SortieHangar sortie_hangar_open(const SortieGrid *grid, SortieControl control, int64_t busy_cells);
void sortie_hangar_close(SortieHangar *hangar);

SortieFlight *sortie_hangar_take(SortieHangar *hangar, int64_t cell, SortieError *error);

// 0 if there is room to leave the cell open, or else about the seconds that closing it would waste.
double sortie_hangar_reopening(SortieHangar *hangar, const SortieFlight *flight);

// `finished` says that the cell will not be wanted again. It accepts NULL.
void sortie_hangar_give_back(SortieHangar *hangar, SortieFlight *flight, bool finished);

#endif
