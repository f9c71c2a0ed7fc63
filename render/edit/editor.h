// The screen that `sortie edit` shows.
#ifndef SORTIE_RENDER_EDIT_EDITOR_H
#define SORTIE_RENDER_EDIT_EDITOR_H

#include "render/view/viewer.h"

// What it points to outlives the editor.
typedef struct SortieEditOptions {
    const char *path;    // as for sortie_draft_open
    const char *planner; // NULL for the default
    uint64_t seed;
    SortieControl control;
} SortieEditOptions;

typedef struct SortieEditor SortieEditor;

SortieEditor *sortie_editor_create(const SortieEditOptions *options, SortieError *error);

// Accepts NULL.
void sortie_editor_free(SortieEditor *editor);

SortieScreen *sortie_editor_screen(SortieEditor *editor);

#endif
