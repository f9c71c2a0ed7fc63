// Which results in a file from an earlier Sortie a resume may add to.
#ifndef SORTIE_STUDY_SWEEP_UPGRADE_H
#define SORTIE_STUDY_SWEEP_UPGRADE_H

#include "study/sweep/grid.h"

// True for each version before this one.
bool sortie_upgrade_knows(const char *version);

// True if this version gives the cell the same numbers as the earlier ones. In doubt it is false,
// and the cell runs again.
bool sortie_upgrade_keeps(const SortieGrid *grid, int64_t cell);

#endif
