#include "planners/memo.h"

#include <string.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

// When the room is full, everything is forgotten. Only the pages that are used cost anything.
enum { ROOM = 32 << 20, SLOTS = 1 << 17, LARGEST_RECORD = ROOM / 256 };

// The slots in use double with the records, so that a short job touches few pages.
enum { FIRST_SLOTS = 1 << 10 };

// Memory is compared in blocks of this many bytes.
enum { BLOCK = 256 };

// The state, the orders, what the counters gained and the patches follow. Records name each other
// by their offsets in the room, where 0 is a blank one.
typedef struct Record {
    uint64_t digest; // of the memory before the decision, and of the replicate
    uint32_t older;  // the record that had this slot before
    uint32_t sequel; // the record that was last needed after this one
    uint32_t hash;
    int32_t until, patch_count;
} Record;

// A stretch of memory that the decision changed. Its new bytes follow.
typedef struct Patch {
    uint32_t at, size;
} Patch;

struct SortieMemo {
    size_t state_size, orders_size, memory_size;
    size_t orders_at, counts_at, patches_at, largest; // within a record, and its size at most
    int32_t counter_count;
    bool sealed;
    uint32_t *slots;
    uint32_t slot_count, record_count;
    char *room;
    size_t used;
    Record *latest; // the one that was last recalled or kept
    // Of the latest recall that missed.
    uint32_t hash;
    uint64_t digest;
    char *memory;
    size_t memory_used;
    int64_t counters[SORTIE_MAX_COUNTERS];
};

static size_t padded(size_t size) {
    return (size + 7) / 8 * 8;
}

static Record *record_at(const SortieMemo *memo, size_t at) {
    return (Record *)(void *)(memo->room + at);
}

static uint32_t *slot_of(const SortieMemo *memo, uint32_t hash) {
    return &memo->slots[hash & (memo->slot_count - 1)];
}

static void add_to_slot(const SortieMemo *memo, uint32_t at) {
    Record *record = record_at(memo, at);
    uint32_t *slot = slot_of(memo, record->hash);
    record->older = *slot;
    *slot = at;
}

static void double_slots(SortieMemo *memo) {
    memo->slot_count *= 2;
    for (uint32_t i = 0; i < memo->slot_count / 2; i++) {
        uint32_t at = memo->slots[i];
        for (memo->slots[i] = 0; at != 0;) {
            uint32_t older = record_at(memo, at)->older;
            add_to_slot(memo, at);
            at = older;
        }
    }
}

SortieMemo *sortie_memo_create(const SortiePlanner *planner, bool sealed, SortieArena *arena) {
    SortieMemo memo = {
        .state_size = planner->setup.model->state_size,
        .orders_size = (size_t)planner->setup.model->agents * sizeof(int32_t),
        .memory_size = planner->memory_size,
        .sealed = sealed,
        .slot_count = FIRST_SLOTS,
        .used = sizeof(Record),
    };
    while (memo.counter_count < SORTIE_MAX_COUNTERS &&
           planner->type->counters[memo.counter_count]) {
        memo.counter_count++;
    }
    memo.orders_at = sizeof(Record) + padded(memo.state_size);
    memo.counts_at = memo.orders_at + padded(memo.orders_size);
    memo.patches_at = memo.counts_at + (size_t)memo.counter_count * sizeof(int64_t);
    // Each further patch follows a block that is left out.
    memo.largest = memo.patches_at + sizeof(Patch) + padded(memo.memory_size);
    if (memo.largest > LARGEST_RECORD) {
        return NULL;
    }
    SortieMemo *made = sortie_arena_alloc(arena, 1, sizeof *made);
    memo.slots = sortie_arena_alloc(arena, SLOTS, sizeof(uint32_t));
    memo.memory = sortie_arena_alloc(arena, memo.memory_size, 1);
    memo.latest = sortie_arena_alloc(arena, ROOM, 1);
    memo.room = (char *)memo.latest;
    return arena->failed ? NULL : memcpy(made, &memo, sizeof memo);
}

void sortie_memo_seal(const SortieMemo *memo, void *memory, size_t used) {
    SortieSeal *seal = memory;
    if (used < seal->used) {
        memset((char *)memory + used, 0, seal->used - used);
    }
    *seal = (SortieSeal){0, used};
    seal->digest = memo ? XXH3_64bits(memory, used) : 0;
}

static size_t used_of(const SortieMemo *memo, const void *memory) {
    return memo->sealed ? ((const SortieSeal *)memory)->used : memo->memory_size;
}

static inline bool matches(const SortieMemo *memo, uint32_t at, uint64_t digest,
                           const void *state) {
    const Record *record = record_at(memo, at);
    return at != 0 && record->digest == digest && memcmp(record + 1, state, memo->state_size) == 0;
}

static void repeat(const SortieMemo *memo, const Record *record, SortiePilot *pilot,
                   SortieDecision *decision) {
    const char *bytes = (const char *)record;
    memcpy(decision->orders, bytes + memo->orders_at, memo->orders_size);
    decision->until = record->until;
    const int64_t *counts = (const void *)(bytes + memo->counts_at);
    for (int32_t k = 0; k < memo->counter_count; k++) {
        pilot->counters[k] += counts[k];
    }
    const Patch *patch = (const void *)(bytes + memo->patches_at);
    for (int32_t k = 0; k < record->patch_count; k++) {
        memcpy((char *)decision->memory + patch->at, patch + 1, patch->size);
        patch += 1 + patch->size / sizeof *patch;
    }
}

// Notes how things stood before the decision that is to be kept.
static void note_miss(SortieMemo *memo, const SortiePilot *pilot, const void *memory) {
    size_t used = used_of(memo, memory);
    size_t stale = used > memo->memory_used ? used : memo->memory_used;
    if (stale > 0) {
        memcpy(memo->memory, memory, stale);
    }
    memo->memory_used = used;
    memcpy(memo->counters, pilot->counters, sizeof memo->counters);
}

bool sortie_memo_recall(SortieMemo *memo, SortiePilot *pilot, SortieDecision *decision) {
    if (!memo || decision->why) {
        return false;
    }
    uint64_t digest = memo->sealed ? ((const SortieSeal *)decision->memory)->digest
                                   : XXH3_64bits(decision->memory, memo->memory_size);
    digest +=
        (uint64_t)(pilot->planner->replicates > 1 ? sortie_replicate(pilot->planner, decision) : 0);
    // Episodes mostly go as the last one did, and then the state need not be hashed.
    uint32_t at = memo->latest->sequel;
    if (!matches(memo, at, digest, decision->state)) {
        memo->hash = (uint32_t)(XXH3_64bits(decision->state, memo->state_size) + 3 * digest);
        for (at = *slot_of(memo, memo->hash);
             at != 0 && !matches(memo, at, digest, decision->state);) {
            at = record_at(memo, at)->older;
        }
        if (at == 0) {
            memo->digest = digest;
            note_miss(memo, pilot, decision->memory);
            return false;
        }
        memo->latest->sequel = at;
    }
    memo->latest = record_at(memo, at);
    repeat(memo, memo->latest, pilot, decision);
    return true;
}

// Writes a patch for each run of blocks that have changed, and returns the record's size.
static size_t write_patches(const SortieMemo *memo, Record *record, const char *memory) {
    size_t used = used_of(memo, memory);
    size_t end = used > memo->memory_used ? used : memo->memory_used;
    char *out = (char *)record + memo->patches_at;
    Patch *patch = NULL;
    for (size_t at = 0; at < end; at += BLOCK) {
        size_t size = end - at < BLOCK ? end - at : BLOCK;
        if (memcmp(memory + at, memo->memory + at, size) == 0) {
            patch = NULL;
            continue;
        }
        if (!patch) {
            patch = (Patch *)(void *)out;
            *patch = (Patch){(uint32_t)at, 0};
            out += sizeof *patch;
            record->patch_count++;
        }
        memcpy(out, memory + at, size);
        out += size;
        patch->size += (uint32_t)size;
    }
    return padded((size_t)(out - (char *)record));
}

void sortie_memo_keep(SortieMemo *memo, const SortiePilot *pilot, const SortieDecision *decision) {
    if (!memo || decision->why) {
        return;
    }
    if (memo->used + memo->largest > ROOM) {
        memset(memo->slots, 0, memo->slot_count * sizeof *memo->slots);
        memo->record_count = 0;
        memo->used = sizeof(Record);
        memo->latest = record_at(memo, 0);
    }
    char *bytes = memo->room + memo->used;
    Record *record = record_at(memo, memo->used);
    *record = (Record){.digest = memo->digest, .hash = memo->hash, .until = decision->until};
    memcpy(record + 1, decision->state, memo->state_size);
    memcpy(bytes + memo->orders_at, decision->orders, memo->orders_size);
    int64_t *counts = (void *)(bytes + memo->counts_at);
    for (int32_t k = 0; k < memo->counter_count; k++) {
        counts[k] = pilot->counters[k] - memo->counters[k];
    }
    add_to_slot(memo, (uint32_t)memo->used);
    if (++memo->record_count > memo->slot_count / 2 && memo->slot_count < SLOTS) {
        double_slots(memo);
    }
    memo->latest->sequel = (uint32_t)memo->used;
    memo->latest = record;
    memo->used += write_patches(memo, record, decision->memory);
}
