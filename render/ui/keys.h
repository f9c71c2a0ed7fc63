// A screen's table of keys, which both answers them and makes its help.
#ifndef SORTIE_RENDER_UI_KEYS_H
#define SORTIE_RENDER_UI_KEYS_H

#include "render/ui/screen.h"

enum { SORTIE_CONTROL = 1 << 16, SORTIE_SHIFT = 1 << 17 };

// A table ends with an entry that has neither key nor help.
typedef struct SortieBinding {
    int32_t key; // as from sortie_input_key; with SORTIE_SHIFT only where Shift matters
    SortieAction action;
    const char *label, *help; // NULL if another line of the help covers it
} SortieBinding;

// The key, or the one ASCII character that was typed, in lower case; 0 for other text. It has
// SORTIE_CONTROL if that is held.
int32_t sortie_input_key(const SortieInput *input);

SortieAction sortie_bound_action(const SortieBinding *bindings, const SortieInput *input);

#endif
