// The `allocation` kind: unreliable resources in two stages (Castañón and Wohletz, 2002).
//
// The one agent serves a task at each tick, and an order is a number of resources. Nothing is
// learned within a stage, since its draws all come at its end.
#ifndef SORTIE_PROBLEMS_ALLOCATION_ALLOCATION_H
#define SORTIE_PROBLEMS_ALLOCATION_ALLOCATION_H

#include "problems/problem.h"

enum {
    SORTIE_ALLOCATION_MAX_TASKS = 500000,
    SORTIE_ALLOCATION_MAX_RESOURCES = 10000000,
    SORTIE_TASK_DONE = -1,
};

typedef struct SortieAllocationTask {
    double value;
    double miss[2]; // of one resource, in each stage
} SortieAllocationTask;

typedef struct SortieAllocation {
    SortieModel model;
    int32_t count, resources;
    double cost;
    SortieAllocationTask *tasks;
    const char **names;
} SortieAllocation;

typedef struct SortieAllocationState {
    SortieClock clock;
    int32_t stage, task; // whose turn it is
    int32_t left;
    int32_t given[]; // per task: resources in this stage, or SORTIE_TASK_DONE
} SortieAllocationState;

extern const SortieKind sortie_kind_allocation;

#endif
