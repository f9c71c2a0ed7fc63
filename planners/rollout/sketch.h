// Estimates how many different things a set holds (HyperLogLog, with 16 registers).
//
// The sketch of a union is the same however it was put together, and only ever grows. So whether
// a walk is too long can be settled in the same way whatever part of it came from a cache.
#ifndef SORTIE_PLANNERS_ROLLOUT_SKETCH_H
#define SORTIE_PLANNERS_ROLLOUT_SKETCH_H

#include "engine/api.h"

enum { SKETCH_REGISTERS = 16 };

// Starts zeroed.
typedef struct Sketch {
    uint8_t ranks[SKETCH_REGISTERS];
} Sketch;

static inline void sketch_add(Sketch *sketch, uint64_t hash) {
    uint8_t rank = (uint8_t)(__builtin_clzll(hash | 1U << 8) + 1);
    uint8_t *held = &sketch->ranks[hash % SKETCH_REGISTERS];
    *held = rank > *held ? rank : *held;
}

// True if `sketch` grew.
static inline bool sketch_merge(Sketch *restrict sketch, const Sketch *restrict other) {
    uint8_t grew = 0;
    for (int i = 0; i < SKETCH_REGISTERS; i++) {
        uint8_t rank = other->ranks[i] > sketch->ranks[i] ? other->ranks[i] : sketch->ranks[i];
        grew |= rank ^ sketch->ranks[i];
        sketch->ranks[i] = rank;
    }
    return grew != 0;
}

// Within about a quarter, once there are more than fifty.
static inline double sketch_size(const Sketch *sketch) {
    const double correction = 0.673;
    uint64_t sum = 0;
    for (int i = 0; i < SKETCH_REGISTERS; i++) {
        sum += (uint64_t)1 << (58 - sketch->ranks[i]);
    }
    return correction * SKETCH_REGISTERS * SKETCH_REGISTERS * 0x1p58 / (double)sum;
}

#endif
