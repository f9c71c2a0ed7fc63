// The team's expected return, with each tour priced as CBBA prices a route, and a target that
// several UAVs try counted once. A change to one tour prices only that tour again.
#ifndef SORTIE_PLANNERS_SEARCH_LEDGER_H
#define SORTIE_PLANNERS_SEARCH_LEDGER_H

#include "planners/search/tours.h"

// One tour's price: its costs, and its tries at targets.
typedef struct Account {
    double costs;
    FlightLog log;
} Account;

typedef struct Ledger {
    Tours *tours;
    Account *accounts;
    SortieVisit *visits;
    int32_t *triers; // per target: 0, the one UAV that tries it plus 1, or -1 for several
    SortieText shared;
    double *ended;
    int32_t *seen;
    bool failed; // out of memory
} Ledger;

// Freeing is safe after a failure, and on a zeroed ledger.
bool sortie_ledger_create(Ledger *ledger, Tours *tours, SortieArena *arena);
void sortie_ledger_free(Ledger *ledger);

// Prices a tour into `account`. Returns the first of its visits that does not fit in truth, or 0.
int32_t sortie_ledger_price(Ledger *ledger, int32_t uav, Account *account);

// Drops what does not fit from a tour, and brings its own account up to date.
void sortie_ledger_repair(Ledger *ledger, int32_t uav);

double sortie_ledger_total(Ledger *ledger);

static inline void sortie_accounts_swap(Account *first, Account *second) {
    Account held = *first;
    *first = *second;
    *second = held;
}

#endif
