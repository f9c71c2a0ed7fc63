// Cards that lie over the page: the help, a question, or a screen's own.
#ifndef SORTIE_RENDER_UI_DIALOG_H
#define SORTIE_RENDER_UI_DIALOG_H

#include "render/ui/keys.h"
#include "render/ui/widgets.h"

typedef struct SortieDialog {
    const char *title;
    const char *text;     // up to three lines under the title; may be NULL
    double width, height; // of the room that is wanted under them
    bool insists;         // a click beside it does not cancel it
} SortieDialog;

// Dims the page, draws the card, and returns that room, or as much of it as fits.
SortieBox sortie_dialog(cairo_t *cr, SortieHotspots *hotspots, SortieBox page, SortieDialog dialog);

void sortie_help_dialog(cairo_t *cr, SortieHotspots *hotspots, SortieBox page, const char *about,
                        const SortieBinding *bindings);

enum { SORTIE_MAX_ANSWERS = 3 };

// A question. Enter gives the first answer, which must never lose anything, and Esc cancels.
typedef struct SortiePrompt {
    const char *title, *text;
    struct {
        const char *label;
        int32_t key, command;
    } answers[SORTIE_MAX_ANSWERS];
} SortiePrompt;

SortieAction sortie_prompt_answer(const SortiePrompt *prompt, const SortieInput *input);

// Names a file under the question, unless `file` is NULL. Returns the row that is kept for that.
SortieBox sortie_prompt_draw(cairo_t *cr, SortieHotspots *hotspots, SortieBox page,
                             const SortiePrompt *prompt, const char *file);

#endif
