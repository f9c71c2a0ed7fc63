#include "planners/exact/memo.h"

void sortie_memo_open(SortieMemo *memo, size_t key_size, size_t limit) {
    memo->key_size = key_size;
    memo->limit = limit;
    atomic_init(&memo->bytes, 0);
    for (int i = 0; i < SORTIE_MEMO_SHARDS; i++) {
        memo->shards[i] = (SortieShard){
            .lock = PTHREAD_MUTEX_INITIALIZER,
            .states = sortie_states_make(key_size, sizeof(SortieCell), 0),
        };
    }
}

void sortie_memo_close(SortieMemo *memo) {
    for (int i = 0; i < SORTIE_MEMO_SHARDS; i++) {
        sortie_states_free(&memo->shards[i].states);
    }
}

bool sortie_memo_reserve(SortieMemo *memo, size_t bytes) {
    if (atomic_fetch_add(&memo->bytes, bytes) + bytes <= memo->limit) {
        return true;
    }
    atomic_fetch_sub(&memo->bytes, bytes);
    return false;
}

static SortieCell *add_to_shard(SortieMemo *memo, const void *key, uint64_t hash) {
    SortieShard *shard = &memo->shards[hash / SORTIE_RECENT_CELLS % SORTIE_MEMO_SHARDS];
    pthread_mutex_lock(&shard->lock);
    size_t before = shard->states.bytes;
    size_t taken = atomic_load_explicit(&memo->bytes, memory_order_relaxed);
    shard->states.limit = taken < memo->limit ? memo->limit - taken + before : before;
    SortieCell *cell = sortie_states_add_hashed(&shard->states, key, hash, NULL);
    if (shard->states.bytes > before) {
        atomic_fetch_add(&memo->bytes, shard->states.bytes - before);
    }
    pthread_mutex_unlock(&shard->lock);
    return cell;
}

static bool holds_key(const SortieCell *cell, const char *key, size_t size) {
    const char *own = (const char *)(cell + 1);
    for (size_t at = 0; at < size; at += 8) {
        if (memcmp(own + at, key + at, 8) != 0) {
            return false;
        }
    }
    return true;
}

SortieCell *sortie_memo_cell(SortieMemo *memo, SortieRecent *recent, const void *key) {
    uint64_t hash = sortie_states_hash(key, memo->key_size);
    SortieRecent *place = &recent[hash % SORTIE_RECENT_CELLS];
    if (place->hash != hash || !place->cell || !holds_key(place->cell, key, memo->key_size)) {
        *place = (SortieRecent){hash, add_to_shard(memo, key, hash)};
    }
    return place->cell;
}
