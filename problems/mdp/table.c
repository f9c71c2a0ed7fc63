#include "problems/mdp/table.h"

#include "engine/control.h"

#include <float.h>
#include <math.h>
#include <stdatomic.h>
#include <string.h>

enum { MAX_BLOCKS = 64, MIN_BLOCK_ENTRIES = 1 << 16 };

// A sweep waits on memory, so it asks early, by this many entries: for the values, and for the
// table, which is read once and must not push the values out of the cache.
enum { VALUES_AHEAD = 48, TABLE_AHEAD = 512 };

bool sortie_mdp_reserve(SortieMdpTable *table, int32_t states, size_t rows, size_t entries,
                        SortieArena *arena) {
    *table = (SortieMdpTable){
        .first_row = sortie_arena_alloc(arena, (size_t)states + 1, sizeof(int32_t)),
        .first_entry = sortie_arena_alloc(arena, rows + 1, sizeof(int32_t)),
        .reward = sortie_arena_alloc(arena, rows, sizeof(double)),
        .to = sortie_arena_alloc(arena, entries + TABLE_AHEAD, sizeof(int32_t)),
        .chance = sortie_arena_alloc(arena, entries + TABLE_AHEAD, sizeof(double)),
    };
    return !arena->failed;
}

typedef struct Extent {
    double least, most, largest;
} Extent;

typedef struct Sweep {
    const SortieMdpTable *table;
    const SortieMdpValues *values;
    SortieMdpPass pass;
    int32_t *policy;
    int32_t blocks;
    atomic_int next_block;
    Extent extents[MAX_BLOCKS];
} Sweep;

static inline void widen(Extent *extent, Extent other) {
    extent->least = other.least < extent->least ? other.least : extent->least;
    extent->most = other.most > extent->most ? other.most : extent->most;
    extent->largest = other.largest > extent->largest ? other.largest : extent->largest;
}

// Inlined into its two callers, so that neither tests `in_place` in its inner loop.
static inline __attribute__((always_inline)) Extent sweep_block(const Sweep *sweep, int32_t begin,
                                                                int32_t count, bool in_place) {
    const SortieMdpTable table = *sweep->table;
    const SortieMdpValues values = *sweep->values;
    bool down = in_place && sweep->pass == SORTIE_MDP_IN_PLACE_DOWN;
    Extent extent = {INFINITY, -INFINITY, 0};
    for (int32_t i = 0; i < count; i++) {
        int32_t state = begin + (down ? count - 1 - i : i);
        double best = -INFINITY;
        int32_t best_row = -1;
        for (int32_t row = table.first_row[state]; row < table.first_row[state + 1]; row++) {
            double ahead = 0;
            __builtin_prefetch(table.chance + table.first_entry[row] + TABLE_AHEAD / 2, 0, 0);
            __builtin_prefetch(table.to + table.first_entry[row] + TABLE_AHEAD, 0, 0);
            for (int32_t at = table.first_entry[row]; at < table.first_entry[row + 1]; at++) {
                int32_t to = table.to[at];
                __builtin_prefetch(&values.before[table.to[at + VALUES_AHEAD]]);
                bool fresh = in_place && (uint32_t)(to - begin) < (uint32_t)count;
                ahead += table.chance[at] * (fresh ? values.now : values.before)[to];
            }
            double worth = table.reward[row] + values.discount * ahead;
            // A mask, since which row wins cannot be predicted.
            best_row += (row - best_row) & -(int32_t)(worth > best);
            best = worth > best ? worth : best;
        }
        best = best_row < 0 ? 0 : best + values.bonus;
        double change = best - values.before[state];
        widen(&extent, (Extent){change, change, fabs(best)});
        values.now[state] = best;
        if (sweep->policy) {
            sweep->policy[state] = best_row;
        }
    }
    return extent;
}

static void sweep_blocks(void *context, int32_t worker) {
    (void)worker;
    Sweep *sweep = context;
    int64_t states = sweep->table->states;
    for (int32_t block; (block = atomic_fetch_add(&sweep->next_block, 1)) < sweep->blocks;) {
        int32_t begin = (int32_t)(states * block / sweep->blocks);
        int32_t count = (int32_t)(states * (block + 1) / sweep->blocks) - begin;
        if (sweep->pass == SORTIE_MDP_TOGETHER) {
            sweep->extents[block] = sweep_block(sweep, begin, count, false);
        } else {
            memcpy(sweep->values->now + begin, sweep->values->before + begin,
                   (size_t)count * sizeof(double));
            sweep->extents[block] = sweep_block(sweep, begin, count, true);
        }
    }
}

void sortie_mdp_sweep(const SortieMdpTable *table, SortieMdpValues *values, SortieMdpPass pass,
                      int32_t *policy) {
    double *spare = values->before;
    values->before = values->now;
    values->now = spare;

    int32_t blocks = 1 + table->entries / MIN_BLOCK_ENTRIES;
    blocks = blocks < MAX_BLOCKS ? blocks : MAX_BLOCKS;
    Sweep sweep = {table, values, pass, policy, .blocks = blocks};
    sortie_parallel(values->threads < blocks ? values->threads : blocks, sweep_blocks, &sweep);

    Extent extent = sweep.extents[0];
    for (int32_t block = 1; block < blocks; block++) {
        widen(&extent, sweep.extents[block]);
    }
    values->least = extent.least;
    values->most = extent.most;
    values->largest = extent.largest;
}

double sortie_mdp_rounding(const SortieMdpTable *table, const SortieMdpValues *values) {
    return (table->widest + 4) * (DBL_EPSILON / 2) * (values->largest + fabs(values->bonus));
}
