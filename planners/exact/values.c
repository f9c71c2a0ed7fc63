#include "planners/exact/values.h"

void sortie_values_open(SortieValueTable *values, size_t key_size, size_t limit) {
    values->key_size = key_size;
    values->limit = limit;
    atomic_init(&values->bytes, 0);
    for (int i = 0; i < SORTIE_VALUE_SHARDS; i++) {
        values->shards[i] = (SortieShard){
            .lock = PTHREAD_MUTEX_INITIALIZER,
            .states = sortie_states_make(key_size, sizeof(SortieValueCell), 0),
        };
    }
}

void sortie_values_close(SortieValueTable *values) {
    for (int i = 0; i < SORTIE_VALUE_SHARDS; i++) {
        sortie_states_free(&values->shards[i].states);
    }
}

bool sortie_values_reserve(SortieValueTable *values, size_t bytes) {
    if (atomic_fetch_add(&values->bytes, bytes) + bytes <= values->limit) {
        return true;
    }
    atomic_fetch_sub(&values->bytes, bytes);
    return false;
}

SortieValueCell *sortie_values_cell(SortieValueTable *values, const void *key) {
    uint64_t hash = sortie_states_hash(key, values->key_size);
    SortieShard *shard = &values->shards[hash % SORTIE_VALUE_SHARDS];
    pthread_mutex_lock(&shard->lock);
    size_t before = shard->states.bytes;
    size_t taken = atomic_load_explicit(&values->bytes, memory_order_relaxed);
    shard->states.limit = taken < values->limit ? values->limit - taken + before : before;
    SortieValueCell *cell = sortie_states_add_hashed(&shard->states, key, hash, NULL);
    if (shard->states.bytes > before) {
        atomic_fetch_add(&values->bytes, shard->states.bytes - before);
    }
    pthread_mutex_unlock(&shard->lock);
    return cell;
}
