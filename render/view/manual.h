// A flight on orders that a person gives, one UAV at a time.
#ifndef SORTIE_RENDER_VIEW_MANUAL_H
#define SORTIE_RENDER_VIEW_MANUAL_H

#include "render/recording/recorder.h"

typedef struct SortieManual {
    SortieRecorder recorder;
    uint64_t seed;
    int32_t stride;   // the orders being gathered are for the start of this one; -1 for none
    int32_t *choices; // as they are there
    int32_t *orders;  // SORTIE_NO_ORDER until given
} SortieManual;

// Closing is safe after a failed open, and on a zeroed one.
bool sortie_manual_open(SortieManual *manual, const SortieModel *world, SortieError *error);
void sortie_manual_close(SortieManual *manual);

// Starts an episode in an empty flight.
bool sortie_manual_begin(SortieManual *manual, SortieRecording *flight, uint64_t seed,
                         int64_t index);

// Gathers orders for this tick from now on, if any are due there. It may be an earlier tick.
void sortie_manual_attend(SortieManual *manual, const SortieRecording *flight, int32_t tick);

// `preferred` if it still needs an order, or else the first UAV that does; -1 for none.
int32_t sortie_manual_asks(const SortieManual *manual, int32_t preferred);

// Flies on the gathered orders, with a wait for any not given, up to the next real choice. What had
// been flown from that tick on is forgotten.
bool sortie_manual_fly(SortieManual *manual, SortieRecording *flight);

// Appends the flight as a plan file.
bool sortie_manual_plan(const SortieRecording *flight, SortieText *file, SortieError *error);

#endif
