// The tables and views of a sweep's file.
#ifndef SORTIE_STUDY_SWEEP_SCHEMA_H
#define SORTIE_STUDY_SWEEP_SCHEMA_H

#include "study/sweep/store.h"

const char *sortie_store_schema(void);

// Appends the query behind the `results` view: a row for each cell, in order. With `complete` it
// has every figure of those cells, and without it the ungrouped ones of any cell.
void sortie_store_results(SortieStore *store, bool complete, SortieText *sql);

// Call it when axes or figures have been added.
void sortie_store_renew_results(SortieStore *store);

#endif
