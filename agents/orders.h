// A ready UAV's legal orders, by index: wait, then a `go` for each edge, then each `engage`.
#ifndef SORTIE_AGENTS_ORDERS_H
#define SORTIE_AGENTS_ORDERS_H

#include "agents/state.h"

SORTIE_BEGIN_PUBLIC

enum { SORTIE_ORDER_ILLEGAL = -1, SORTIE_ORDER_WAIT = 0 };

// What an order does: the task that it starts (SORTIE_IDLE for a wait), and its node or target.
typedef struct SortieOrder {
    SortieTask task;
    int32_t goal;
} SortieOrder;

// The order to fly the edge to `node`, or SORTIE_ORDER_ILLEGAL.
int32_t sortie_order_go(const SortieMission *mission, const SortieState *state, int32_t uav,
                        int32_t node);

// The order to engage `target`, or SORTIE_ORDER_ILLEGAL.
int32_t sortie_order_engage(const SortieMission *mission, const SortieState *state, int32_t uav,
                            int32_t target);

// The meaning of a legal order.
SortieOrder sortie_order_meaning(const SortieMission *mission, const SortieState *state,
                                 int32_t uav, int32_t order);

SORTIE_END_PUBLIC

#endif
