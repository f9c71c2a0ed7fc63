// The values of states, shared by the threads of a solver, and the memory that they may take.
#ifndef SORTIE_PLANNERS_EXACT_MEMO_H
#define SORTIE_PLANNERS_EXACT_MEMO_H

#include "engine/states.h"

#include <pthread.h>
#include <stdatomic.h>
#include <string.h>

// A state's value with its bits inverted, or one of two marks that would stand for NaNs. The
// state's key follows it.
typedef _Atomic uint64_t SortieCell;
enum { SORTIE_CELL_NEW, SORTIE_CELL_CLAIMED };

enum { SORTIE_MEMO_SHARDS = 64 };

typedef struct SortieShard {
    pthread_mutex_t lock;
    SortieStates states;
    char apart[64]; // keeps neighbours off each other's cache lines
} SortieShard;

typedef struct SortieMemo {
    size_t key_size;
    size_t limit;
    SortieShard shards[SORTIE_MEMO_SHARDS];
    _Atomic size_t bytes;
} SortieMemo;

// One thread's recent cells, which it finds again without a lock. Starts zeroed.
enum { SORTIE_RECENT_CELLS = 1 << 14 };
typedef struct SortieRecent {
    uint64_t hash;
    SortieCell *cell;
} SortieRecent;

void sortie_memo_open(SortieMemo *memo, size_t key_size, size_t limit);
void sortie_memo_close(SortieMemo *memo);

// Finds or adds the key's cell. NULL if there is no room.
SortieCell *sortie_memo_cell(SortieMemo *memo, SortieRecent *recent, const void *key);

// Counts other memory against the limit. False, with nothing counted, if it does not fit.
bool sortie_memo_reserve(SortieMemo *memo, size_t bytes);

static inline bool sortie_cell_solved(SortieCell *cell) {
    return atomic_load_explicit(cell, memory_order_relaxed) > SORTIE_CELL_CLAIMED;
}

// True for the first thread to ask. A claim only steers the others elsewhere; it never blocks them.
static inline bool sortie_cell_claim(SortieCell *cell) {
    uint64_t word = atomic_load_explicit(cell, memory_order_relaxed);
    return word == SORTIE_CELL_NEW &&
           atomic_compare_exchange_strong(cell, &word, (uint64_t)SORTIE_CELL_CLAIMED);
}

static inline double sortie_cell_value(SortieCell *cell) {
    uint64_t bits = ~atomic_load_explicit(cell, memory_order_relaxed);
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

// True for the first thread to solve it.
static inline bool sortie_cell_solve(SortieCell *cell, double value) {
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return atomic_exchange(cell, ~bits) <= SORTIE_CELL_CLAIMED;
}

#endif
