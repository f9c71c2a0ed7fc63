// Decisions already made, by state and memory. When the room is full it starts again.
#include "planners/cbba/auction.h"

#include <string.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

enum { ROOM = 24 << 20, SLOTS = 1 << 17, LARGEST_RECORD = ROOM / 256 };

// The state, the orders and the new memory follow.
typedef struct Record {
    uint64_t key;
    uint32_t older; // the offset of the record that had this slot before, or 0
    int32_t until;
    int64_t counts[COUNTERS];
} Record;

typedef struct Cache {
    size_t state_size, orders_size;
    uint64_t key; // of the latest recall
    uint32_t *slots;
    char *room;
    size_t used;
} Cache;

Cache *sortie_cbba_cache(const SortiePlanner *planner, SortieArena *arena) {
    const SortieModel *model = planner->setup.model;
    size_t orders_size = (size_t)model->agents * sizeof(int32_t);
    if (model->state_size + orders_size + planner->memory_size > LARGEST_RECORD) {
        return NULL;
    }
    Cache *cache = sortie_arena_alloc(arena, 1, sizeof *cache);
    if (cache) {
        *cache = (Cache){
            .state_size = model->state_size,
            .orders_size = orders_size,
            .slots = sortie_arena_alloc(arena, SLOTS, sizeof(uint32_t)),
            .room = sortie_arena_alloc(arena, ROOM, 1),
            .used = sizeof(Record),
        };
    }
    return cache;
}

static size_t memory_offset(const Cache *cache) {
    return sizeof(Record) + cache->state_size + (cache->orders_size + 7) / 8 * 8;
}

bool sortie_cbba_recall(Cache *cache, SortieDecision *decision, int64_t *counters) {
    const Header *header = decision->memory;
    cache->key = XXH3_64bits(decision->state, cache->state_size) ^ header->digest;
    for (uint32_t at = cache->slots[cache->key % SLOTS]; at != 0;) {
        const Record *record = (const void *)(cache->room + at);
        const char *state = (const char *)(record + 1);
        if (record->key != cache->key || memcmp(state, decision->state, cache->state_size) != 0) {
            at = record->older;
            continue;
        }
        const Header *memory = (const void *)(cache->room + at + memory_offset(cache));
        if (memory->used < header->used) {
            memset((char *)decision->memory + memory->used, 0, header->used - memory->used);
        }
        memcpy(decision->memory, memory, memory->used);
        memcpy(decision->orders, state + cache->state_size, cache->orders_size);
        decision->until = record->until;
        for (int32_t k = 0; k < COUNTERS; k++) {
            counters[k] += record->counts[k];
        }
        return true;
    }
    return false;
}

void sortie_cbba_keep(Cache *cache, const SortieDecision *decision, const int64_t *counts) {
    const Header *header = decision->memory;
    size_t size = memory_offset(cache) + header->used;
    if (cache->used + size > ROOM) {
        memset(cache->slots, 0, SLOTS * sizeof *cache->slots);
        cache->used = sizeof(Record);
    }
    char *bytes = cache->room + cache->used;
    uint32_t *slot = &cache->slots[cache->key % SLOTS];
    Record record = {cache->key, *slot, decision->until, {0}};
    memcpy(record.counts, counts, sizeof record.counts);
    memcpy(bytes, &record, sizeof record);
    memcpy(bytes + sizeof record, decision->state, cache->state_size);
    memcpy(bytes + sizeof record + cache->state_size, decision->orders, cache->orders_size);
    memcpy(bytes + memory_offset(cache), header, header->used);
    *slot = (uint32_t)cache->used;
    cache->used += size;
}
