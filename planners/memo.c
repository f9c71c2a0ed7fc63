#include "planners/memo.h"

#include <string.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

// When the room is full, everything is forgotten. It is so large that calloc always maps fresh
// pages for it: a smaller block is reused and cleared, which takes milliseconds for each pilot.
enum { ROOM = 32 << 20, SLOTS = 1 << 17, LARGEST_RECORD = ROOM / 256 };

// The state, the orders, what the counters gained and the new memory follow.
typedef struct Record {
    uint64_t key;   // a digest of the state and the old memory
    uint32_t older; // the offset of the record that had this slot before, or 0
    int32_t until;
} Record;

struct SortieMemo {
    size_t state_size, orders_size, memory_size;
    size_t counts_at, memory_at; // within a record
    int32_t counter_count;
    bool sealed;
    uint32_t *slots;
    char *room;
    size_t used;
    // Of the latest recall that missed.
    uint64_t key;
    int64_t counters[SORTIE_MAX_COUNTERS];
};

static size_t padded(size_t size) {
    return (size + 7) / 8 * 8;
}

SortieMemo *sortie_memo_create(const SortiePlanner *planner, bool sealed, SortieArena *arena) {
    SortieMemo sizes = {
        .state_size = planner->setup.model->state_size,
        .orders_size = (size_t)planner->setup.model->agents * sizeof(int32_t),
        .memory_size = planner->memory_size,
        .sealed = sealed,
        .used = sizeof(Record),
    };
    while (sizes.counter_count < SORTIE_MAX_COUNTERS &&
           planner->type->counters[sizes.counter_count]) {
        sizes.counter_count++;
    }
    sizes.counts_at = sizeof(Record) + sizes.state_size + padded(sizes.orders_size);
    sizes.memory_at = sizes.counts_at + (size_t)sizes.counter_count * sizeof(int64_t);
    if (sizes.memory_at + sizes.memory_size > LARGEST_RECORD) {
        return NULL;
    }
    SortieMemo *memo = sortie_arena_alloc(arena, 1, sizeof *memo);
    sizes.slots = sortie_arena_alloc(arena, SLOTS, sizeof(uint32_t));
    sizes.room = sortie_arena_alloc(arena, ROOM, 1);
    return arena->failed ? NULL : memcpy(memo, &sizes, sizeof sizes);
}

void sortie_memo_seal(const SortieMemo *memo, void *memory, size_t used) {
    SortieSeal *seal = memory;
    if (used < seal->used) {
        memset((char *)memory + used, 0, seal->used - used);
    }
    *seal = (SortieSeal){0, used};
    seal->digest = memo ? XXH3_64bits(memory, used) : 0;
}

static size_t size_of(const SortieMemo *memo, const void *memory) {
    return memo->sealed ? ((const SortieSeal *)memory)->used : memo->memory_size;
}

static void repeat(const SortieMemo *memo, const Record *record, SortiePilot *pilot,
                   SortieDecision *decision) {
    const char *bytes = (const char *)record;
    size_t before = size_of(memo, decision->memory);
    size_t after = size_of(memo, bytes + memo->memory_at);
    if (after < before) {
        memset((char *)decision->memory + after, 0, before - after);
    }
    if (after > 0) {
        memcpy(decision->memory, bytes + memo->memory_at, after);
    }
    memcpy(decision->orders, bytes + sizeof *record + memo->state_size, memo->orders_size);
    decision->until = record->until;
    const int64_t *counts = (const void *)(bytes + memo->counts_at);
    for (int32_t k = 0; k < memo->counter_count; k++) {
        pilot->counters[k] += counts[k];
    }
}

bool sortie_memo_recall(SortieMemo *memo, SortiePilot *pilot, SortieDecision *decision) {
    if (!memo || decision->why) {
        return false;
    }
    uint64_t key = XXH3_64bits(decision->state, memo->state_size) +
                   (memo->sealed ? ((const SortieSeal *)decision->memory)->digest
                                 : 3 * XXH3_64bits(decision->memory, memo->memory_size));
    for (uint32_t at = memo->slots[key % SLOTS]; at != 0;) {
        const Record *record = (const void *)(memo->room + at);
        if (record->key == key && memcmp(record + 1, decision->state, memo->state_size) == 0) {
            repeat(memo, record, pilot, decision);
            return true;
        }
        at = record->older;
    }
    memo->key = key;
    memcpy(memo->counters, pilot->counters, sizeof memo->counters);
    return false;
}

void sortie_memo_keep(SortieMemo *memo, const SortiePilot *pilot, const SortieDecision *decision) {
    if (!memo || decision->why) {
        return;
    }
    size_t memory_size = size_of(memo, decision->memory);
    size_t size = memo->memory_at + padded(memory_size);
    if (memo->used + size > ROOM) {
        memset(memo->slots, 0, SLOTS * sizeof *memo->slots);
        memo->used = sizeof(Record);
    }
    char *bytes = memo->room + memo->used;
    uint32_t *slot = &memo->slots[memo->key % SLOTS];
    memcpy(bytes, &(Record){memo->key, *slot, decision->until}, sizeof(Record));
    memcpy(bytes + sizeof(Record), decision->state, memo->state_size);
    memcpy(bytes + sizeof(Record) + memo->state_size, decision->orders, memo->orders_size);
    int64_t *counts = (void *)(bytes + memo->counts_at);
    for (int32_t k = 0; k < memo->counter_count; k++) {
        counts[k] = pilot->counters[k] - memo->counters[k];
    }
    if (memory_size > 0) {
        memcpy(bytes + memo->memory_at, decision->memory, memory_size);
    }
    *slot = (uint32_t)memo->used;
    memo->used += size;
}
