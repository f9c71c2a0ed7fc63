// Keeps a grid's results in a store.
//
// A cell's figures always cover its units from 0 on, with no gap: an outcome that arrives early
// waits for those before it. So whatever has been saved is exactly what a shorter run gives.
#ifndef SORTIE_STUDY_SWEEP_LEDGER_H
#define SORTIE_STUDY_SWEEP_LEDGER_H

#include "study/sweep/sample.h"
#include "study/sweep/schedule.h"
#include "study/sweep/store.h"

// Start it as {.grid = &grid, .store = &store}.
typedef struct SortieLedger {
    const SortieGrid *grid;
    SortieStore *store;
    SortieStanding *standings;
    uint64_t fingerprint; // of the grid and the version
    int64_t set_aside;    // cells with results that the grid no longer has
    double cells_done;    // counting parts of cells
    double saved_at;
    bool unsaved;
    SortieOutcome *early;
    struct SortieLedgerRoom *room;
} SortieLedger;

// Finds where each cell stands, and refuses results that must not be mixed with the grid's. With
// no store, all cells are new. It writes nothing.
bool sortie_ledger_open(SortieLedger *ledger, SortieError *error);
void sortie_ledger_close(SortieLedger *ledger);

// Writes the grid to the store, and saves it.
bool sortie_ledger_enrol(SortieLedger *ledger);

// Takes the outcome, and frees it in time.
bool sortie_ledger_record(SortieLedger *ledger, SortieOutcome *outcome);

// Call it often: it saves now and then, and reports progress. False if the sweep is to stop.
bool sortie_ledger_tend(SortieLedger *ledger);

// The units that the cell has yet to do.
static inline int64_t sortie_ledger_left(const SortieLedger *ledger, int64_t cell) {
    int64_t left = sortie_grid_wanted(ledger->grid, cell) - ledger->standings[cell].next;
    return left > 0 ? left : 0;
}

#endif
