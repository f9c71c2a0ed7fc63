// One step of editing. It works on a copy of the draft's tree, and keeps references right.
//
//     SortieEdit edit = sortie_edit_begin(draft, &note, error);
//     sortie_edit_delete(&edit, item);
//     bool made = sortie_edit_end(&edit);
//
// Node numbers and items are those of the draft as the edit began.
#ifndef SORTIE_RENDER_EDIT_CHANGE_H
#define SORTIE_RENDER_EDIT_CHANGE_H

#include "render/edit/items.h"

typedef struct SortieEdit {
    SortieDraft *draft;
    cJSON *root;
    SortieText *note;   // gets a sentence on anything else that had to change
    SortieError *error; // starts empty; any message in it calls the edit off
    bool amend;         // it goes on from the last edit, and is undone with it
} SortieEdit;

SortieEdit sortie_edit_begin(SortieDraft *draft, SortieText *note, SortieError *error);
bool sortie_edit_end(SortieEdit *edit);

// Sets a key to what the user typed. Nothing typed leaves the key out.
void sortie_edit_set(SortieEdit *edit, SortieItem item, const char *key, const char *typed);

// Each of these returns what it added. A `node` of -1 asks for a new one at `point`.
SortieItem sortie_edit_add_node(SortieEdit *edit, SortiePoint point, bool base);
SortieItem sortie_edit_add_uav(SortieEdit *edit, int32_t node, SortiePoint point);
SortieItem sortie_edit_add_target(SortieEdit *edit, int32_t node, SortiePoint point);
SortieItem sortie_edit_add_sam(SortieEdit *edit, SortiePoint point, double range);
SortieItem sortie_edit_connect(SortieEdit *edit, int32_t from, int32_t to);

// Leaves `edges` out, which joins every two nodes.
void sortie_edit_join_all(SortieEdit *edit);

// For a node or a SAM site.
void sortie_edit_move(SortieEdit *edit, SortieItem item, SortiePoint point);
void sortie_edit_delete(SortieEdit *edit, SortieItem item);

// What the above are made of. This takes `value`, and gives a new key its usual place.
void sortie_edit_put(SortieEdit *edit, SortieThingType type, cJSON *entry, const char *key,
                     cJSON *value);

// Rounds to a multiple of 10 to the power of `exponent`, with no stray last digits.
double sortie_edit_round(double number, int32_t exponent);

#endif
