#include "study/sweep/hangar.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { MOST_BAYS = 1024, QUICK_MEGABYTES = 48, MEGABYTES_PER_THREAD = 4 };
#define SLOW_SECONDS 0.1
#define CACHE_BYTES_PER_SECOND 1e8 // roughly how fast a planner fills its cache

SortieHangar sortie_hangar_open(const SortieGrid *grid, SortieControl control, int64_t busy_cells) {
    size_t quick = (size_t)(QUICK_MEGABYTES + MEGABYTES_PER_THREAD * control.threads) << 20;
    SortieHangar hangar = {.grid = grid,
                           .control = control,
                           .quick_memory = quick < control.memory / 4 ? quick : control.memory / 4,
                           .slow_memory = control.memory / 4,
                           .lock = PTHREAD_MUTEX_INITIALIZER};
    int32_t sharers = busy_cells < control.threads ? (int32_t)busy_cells : control.threads;
    if (sharers > 1) {
        hangar.control.threads /= sharers;
        hangar.control.memory /= (size_t)sharers;
    }
    return hangar;
}

static void close_flight(SortieFlight *flight) {
    sortie_episode_close(&flight->episode);
    sortie_error_clear(&flight->error);
    free(flight);
}

static void close_bay(SortieBay *bay) {
    while (bay->idle) {
        SortieFlight *flight = bay->idle;
        bay->idle = flight->next;
        close_flight(flight);
    }
    sortie_planner_free(bay->planner);
    sortie_scenario_free(&bay->scenario);
    free(bay);
}

void sortie_hangar_close(SortieHangar *hangar) {
    while (hangar->bays) {
        SortieBay *bay = hangar->bays;
        hangar->bays = bay->next;
        close_bay(bay);
    }
}

static SortieBay *open_bay(SortieHangar *hangar, int64_t cell, SortieError *error) {
    const SortieContender *contender = sortie_grid_contender(hangar->grid, cell);
    double began = sortie_seconds();
    SortieBay *bay = sortie_alloc(1, sizeof *bay, error);
    if (!bay) {
        return NULL;
    }
    bool opened = sortie_grid_load(hangar->grid, cell, &bay->scenario, error);
    if (opened) {
        bay->setup =
            sortie_scenario_setup_with(&bay->scenario, hangar->grid->seed, hangar->control);
    }
    if (opened && !contender->learns) {
        bay->planner = sortie_planner_create(&bay->setup, contender->spec, error);
        opened = bay->planner != NULL;
    }
    if (!opened) {
        close_bay(bay);
        return NULL;
    }
    bay->cell = cell;
    bay->users = 1;
    bay->seconds = sortie_seconds() - began;
    pthread_mutex_lock(&hangar->lock);
    bay->next = hangar->bays;
    hangar->bays = bay;
    hangar->bay_count++;
    pthread_mutex_unlock(&hangar->lock);
    return bay;
}

static void leave_bay(SortieHangar *hangar, SortieBay *bay, SortieFlight *flight, bool finished) {
    pthread_mutex_lock(&hangar->lock);
    if (flight) {
        flight->next = bay->idle;
        bay->idle = flight;
    }
    bay->finished |= finished;
    bool closes = --bay->users == 0 && bay->finished;
    if (closes) {
        SortieBay **link = &hangar->bays;
        while (*link != bay) {
            link = &(*link)->next;
        }
        *link = bay->next;
        hangar->bay_count--;
    }
    pthread_mutex_unlock(&hangar->lock);
    if (closes) {
        close_bay(bay);
    }
}

static SortieFlight *open_flight(SortieHangar *hangar, SortieBay *bay, SortieError *error) {
    SortieFlight *flight = sortie_alloc(1, sizeof *flight, error);
    if (flight) {
        flight->bay = bay;
        if (!bay->planner || sortie_episode_open(&flight->episode, bay->scenario.world,
                                                 bay->planner, &flight->error)) {
            return flight;
        }
        sortie_error_move(error, &flight->error);
    }
    leave_bay(hangar, bay, flight, true);
    return NULL;
}

SortieFlight *sortie_hangar_take(SortieHangar *hangar, int64_t cell, SortieError *error) {
    pthread_mutex_lock(&hangar->lock);
    SortieBay *bay = hangar->bays;
    while (bay && (bay->cell != cell || bay->finished)) {
        bay = bay->next;
    }
    SortieFlight *flight = bay ? bay->idle : NULL;
    if (bay) {
        bay->users++;
        bay->idle = flight ? flight->next : NULL;
    }
    pthread_mutex_unlock(&hangar->lock);
    if (flight) {
        return flight;
    }
    bay = bay ? bay : open_bay(hangar, cell, error);
    return bay ? open_flight(hangar, bay, error) : NULL;
}

// Planners do not say what they hold, so the system is asked.
static size_t resident_bytes(void) {
    size_t pages = 0;
    FILE *file = fopen("/proc/self/statm", "re");
    bool known = file && fscanf(file, "%*u %zu", &pages) == 1;
    if (file) {
        fclose(file);
    }
    return known ? pages * (size_t)sysconf(_SC_PAGESIZE) : SIZE_MAX;
}

double sortie_hangar_reopening(SortieHangar *hangar, const SortieFlight *flight) {
    pthread_mutex_lock(&hangar->lock);
    int32_t bays = hangar->bay_count;
    pthread_mutex_unlock(&hangar->lock);
    size_t resident = resident_bytes();
    bool slow = flight->bay->seconds > SLOW_SECONDS;
    if (bays <= MOST_BAYS && resident < (slow ? hangar->slow_memory : hangar->quick_memory)) {
        return 0;
    }
    return flight->bay->seconds + fmin((double)resident / bays / CACHE_BYTES_PER_SECOND, 0.3);
}

void sortie_hangar_give_back(SortieHangar *hangar, SortieFlight *flight, bool finished) {
    if (flight) {
        leave_bay(hangar, flight->bay, flight, finished);
    }
}
