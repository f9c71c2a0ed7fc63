#include "study/sweep/cache.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { MOST_OPEN_CELLS = 1024, QUICK_MEGABYTES = 48, MEGABYTES_PER_THREAD = 4 };
#define SLOW_SECONDS 0.1
#define CACHE_BYTES_PER_SECOND 1e8 // roughly how fast a planner fills its cache

SortieCellCache sortie_cache_open(const SortieGrid *grid, SortieControl control,
                                  int64_t busy_cells) {
    size_t quick = (size_t)(QUICK_MEGABYTES + MEGABYTES_PER_THREAD * control.threads) << 20;
    SortieCellCache cache = {.grid = grid,
                             .control = control,
                             .quick_memory =
                                 quick < control.memory / 4 ? quick : control.memory / 4,
                             .slow_memory = control.memory / 4,
                             .lock = PTHREAD_MUTEX_INITIALIZER};
    int32_t sharers = busy_cells < control.threads ? (int32_t)busy_cells : control.threads;
    if (sharers > 1) {
        cache.control.threads /= sharers;
        cache.control.memory /= (size_t)sharers;
    }
    return cache;
}

static void close_use(SortieCellUse *use) {
    sortie_episode_close(&use->episode);
    sortie_error_clear(&use->error);
    free(use);
}

static void close_cell(SortieOpenCell *cell) {
    while (cell->idle) {
        SortieCellUse *use = cell->idle;
        cell->idle = use->next;
        close_use(use);
    }
    sortie_planner_free(cell->planner);
    sortie_scenario_free(&cell->scenario);
    free(cell);
}

void sortie_cache_close(SortieCellCache *cache) {
    while (cache->cells) {
        SortieOpenCell *cell = cache->cells;
        cache->cells = cell->next;
        close_cell(cell);
    }
}

static SortieOpenCell *open_cell(SortieCellCache *cache, int64_t index, SortieError *error) {
    const SortieContender *contender = sortie_grid_contender(cache->grid, index);
    double began = sortie_seconds();
    SortieOpenCell *cell = sortie_alloc(1, sizeof *cell, error);
    if (!cell) {
        return NULL;
    }
    bool opened = sortie_grid_load(cache->grid, index, &cell->scenario, error);
    if (opened) {
        cell->setup =
            sortie_scenario_setup_with(&cell->scenario, cache->grid->seed, cache->control);
    }
    if (opened && !contender->learns) {
        cell->planner = sortie_planner_create(&cell->setup, contender->spec, error);
        opened = cell->planner != NULL;
    }
    if (!opened) {
        close_cell(cell);
        return NULL;
    }
    cell->index = index;
    cell->users = 1;
    cell->seconds = sortie_seconds() - began;
    pthread_mutex_lock(&cache->lock);
    cell->next = cache->cells;
    cache->cells = cell;
    cache->count++;
    pthread_mutex_unlock(&cache->lock);
    return cell;
}

static void leave_cell(SortieCellCache *cache, SortieOpenCell *cell, SortieCellUse *use,
                       bool finished) {
    pthread_mutex_lock(&cache->lock);
    if (use) {
        use->next = cell->idle;
        cell->idle = use;
    }
    cell->finished |= finished;
    bool closes = --cell->users == 0 && cell->finished;
    if (closes) {
        SortieOpenCell **link = &cache->cells;
        while (*link != cell) {
            link = &(*link)->next;
        }
        *link = cell->next;
        cache->count--;
    }
    pthread_mutex_unlock(&cache->lock);
    if (closes) {
        close_cell(cell);
    }
}

static SortieCellUse *open_use(SortieCellCache *cache, SortieOpenCell *cell, SortieError *error) {
    SortieCellUse *use = sortie_alloc(1, sizeof *use, error);
    if (use) {
        use->cell = cell;
        if (!cell->planner ||
            sortie_episode_open(&use->episode, cell->scenario.world, cell->planner, &use->error)) {
            return use;
        }
        sortie_error_move(error, &use->error);
    }
    leave_cell(cache, cell, use, true);
    return NULL;
}

SortieCellUse *sortie_cache_take(SortieCellCache *cache, int64_t index, SortieError *error) {
    pthread_mutex_lock(&cache->lock);
    SortieOpenCell *cell = cache->cells;
    while (cell && (cell->index != index || cell->finished)) {
        cell = cell->next;
    }
    SortieCellUse *use = cell ? cell->idle : NULL;
    if (cell) {
        cell->users++;
        cell->idle = use ? use->next : NULL;
    }
    pthread_mutex_unlock(&cache->lock);
    if (use) {
        return use;
    }
    cell = cell ? cell : open_cell(cache, index, error);
    return cell ? open_use(cache, cell, error) : NULL;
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

double sortie_cache_reopening(SortieCellCache *cache, const SortieCellUse *use) {
    pthread_mutex_lock(&cache->lock);
    int32_t cells = cache->count;
    pthread_mutex_unlock(&cache->lock);
    size_t resident = resident_bytes();
    bool slow = use->cell->seconds > SLOW_SECONDS;
    if (cells <= MOST_OPEN_CELLS && resident < (slow ? cache->slow_memory : cache->quick_memory)) {
        return 0;
    }
    return use->cell->seconds + fmin((double)resident / cells / CACHE_BYTES_PER_SECOND, 0.3);
}

void sortie_cache_give_back(SortieCellCache *cache, SortieCellUse *use, bool finished) {
    if (use) {
        leave_cell(cache, use->cell, use, finished);
    }
}
