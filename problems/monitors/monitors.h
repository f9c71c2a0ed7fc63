// The `monitors` kind: which sensor to consult next (Hovland and McCarragher, 1997).
//
// The order is fixed before anything is seen, so the agent first lines the monitors up, one a tick,
// and then at each tick stops or consults the next.
#ifndef SORTIE_PROBLEMS_MONITORS_MONITORS_H
#define SORTIE_PROBLEMS_MONITORS_MONITORS_H

#include "problems/problem.h"

enum { SORTIE_MAX_MONITORS = 12, SORTIE_MAX_LEVELS = 500 };

typedef struct SortieMonitor {
    const char *id;
    double saving;      // against the dearest
    double *cumulative; // per level, per next level
} SortieMonitor;

typedef struct SortieMonitors {
    SortieModel model; // its discount is 1, since lining up takes ticks but no time
    double discount;
    int32_t count, levels;
    double confidence[SORTIE_MAX_LEVELS], rewards[SORTIE_MAX_LEVELS];
    SortieMonitor monitors[SORTIE_MAX_MONITORS];
} SortieMonitors;

typedef struct SortieMonitorsState {
    SortieClock clock;
    uint16_t level;
    uint8_t placed, consulted;
    uint8_t line[SORTIE_MAX_MONITORS]; // those placed, and then the rest in the file's order
} SortieMonitorsState;

enum { SORTIE_STOP, SORTIE_CONSULT };

extern const SortieKind sortie_kind_monitors;

#endif
