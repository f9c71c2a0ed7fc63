// Gets a ledger's work done: by threads, or by MPI ranks.
#ifndef SORTIE_STUDY_SWEEP_CREW_H
#define SORTIE_STUDY_SWEEP_CREW_H

#include "study/sweep/ledger.h"
#include "study/sweep/mpi/link.h"

// The calling thread writes, while the store's control says how many others work. When it is
// stopped it still records all that was finished. Failures go to the store's error.
bool sortie_crew_threads(SortieLedger *ledger);

typedef struct SortieRanks {
    const SortieMpiLink *link; // NULL if this process is alone
    int32_t rank, count;
    int32_t neighbours; // the ranks that share this machine's memory
} SortieRanks;

// Starts MPI only if a launcher started several of this process, and fails if it then cannot.
bool sortie_ranks_join(SortieRanks *ranks, SortieError *error);

// Rank 0 calls this once, whatever has happened, and gives a NULL ledger to dismiss the others.
bool sortie_ranks_lead(const SortieRanks *ranks, SortieLedger *ledger);

// Every other rank calls this once, and gives a NULL ledger if it could not read the sweep.
void sortie_ranks_serve(const SortieRanks *ranks, const SortieLedger *ledger,
                        SortieControl control);

#endif
