// The editor as a screen. While its mission is being flown, it passes everything on to the viewer.
#include "render/edit/internal.h"

#include "render/ui/files.h"

#include <stdlib.h>

// NULL unless the mission is being flown.
static SortieScreen *flight_screen(const SortieEditor *editor) {
    return editor->flight ? sortie_viewer_screen(editor->flight) : NULL;
}

// Takes the window back once the viewer is done, and until then is drawn whenever that has changed.
static void follow_flight(SortieEditor *editor) {
    SortieScreen *flight = flight_screen(editor);
    editor->screen.changed |= flight->changed || flight->done;
    flight->changed = false;
    if (flight->done) {
        bool closes = sortie_viewer_closed(editor->flight);
        sortie_viewer_free(editor->flight);
        editor->flight = NULL;
        edit_act(editor, (SortieAction){closes ? EDIT_CLOSE : EDIT_NOTHING, 0});
    }
}

static void take_input(SortieScreen *screen, const SortieInput *input) {
    SortieEditor *editor = (SortieEditor *)screen;
    SortieScreen *flight = flight_screen(editor);
    screen->changed |= input->type != SORTIE_INPUT_MOVE;
    if (flight) {
        flight->input(flight, input);
        follow_flight(editor);
    } else if (input->type == SORTIE_INPUT_CLOSE) {
        edit_act(editor, (SortieAction){EDIT_CLOSE, 0});
    } else if (input->type == SORTIE_INPUT_KEY || input->type == SORTIE_INPUT_TEXT) {
        edit_key(editor, input);
    } else {
        edit_mouse(editor, input);
    }
}

static double update(SortieScreen *screen, double now) {
    SortieEditor *editor = (SortieEditor *)screen;
    SortieScreen *flight = flight_screen(editor);
    if (flight) {
        double pause = flight->update(flight, now);
        follow_flight(editor);
        return pause;
    }
    edit_follow_pointer(editor);
    screen->changed |= sortie_preview_update(&editor->preview, editor->draft.shared);
    return editor->preview.settled ? INFINITY : 0;
}

static bool draw(SortieScreen *screen, cairo_t *cr, SortieBox page) {
    SortieEditor *editor = (SortieEditor *)screen;
    SortieScreen *flight = flight_screen(editor);
    return flight ? flight->draw(flight, cr, page) : edit_draw(editor, cr, page);
}

static void title(const SortieScreen *screen, SortieText *text) {
    const SortieEditor *editor = (const SortieEditor *)screen;
    const SortieScreen *flight = flight_screen(editor);
    if (flight) {
        flight->title(flight, text);
        return;
    }
    sortie_text_printf(text, "%s%s - ", edit_file_name(editor),
                       sortie_draft_unsaved(&editor->draft) ? " (unsaved)" : "");
    if (editor->dialog) {
        sortie_text_printf(text, "%s", edit_prompt(editor) ? edit_prompt(editor)->title : "Help");
    } else {
        sortie_text_printf(text, "editing ");
        sortie_item_name(sortie_draft_tree(&editor->draft), editor->selected, text);
    }
    sortie_text_printf(text, " - Sortie");
}

static void rescue(SortieScreen *screen, SortieError *error) {
    SortieEditor *editor = (SortieEditor *)screen;
    SortieScreen *flight = flight_screen(editor);
    edit_leave_field(editor); // what is being typed is work too
    if (sortie_draft_unsaved(&editor->draft)) {
        sortie_rescue("unsaved", sortie_draft_text(&editor->draft), error);
    }
    if (flight) {
        flight->rescue(flight, error);
    }
}

SortieEditor *sortie_editor_create(const SortieEditOptions *options, SortieError *error) {
    SortieEditor *editor = sortie_alloc(1, sizeof *editor, error);
    if (!editor ||
        (options->planner &&
         !sortie_job_check_spec(options->planner, false, &sortie_kind_mission, error)) ||
        !sortie_draft_open(&editor->draft, options->path, error)) {
        sortie_editor_free(editor);
        return NULL;
    }
    editor->screen = (SortieScreen){update, take_input, draw, title, rescue, .changed = true};
    editor->options = *options;
    editor->preview = (SortiePreview){options->planner, options->seed, .control = options->control};
    editor->field = -1;
    if (sortie_draft_mission(&editor->draft)->node_count == 1) {
        sortie_text_printf(&editor->note, "Here is a base with one UAV. Choose Target on the left, "
                                          "click the map a few times, and press Space to fly.");
    }
    return editor;
}

void sortie_editor_free(SortieEditor *editor) {
    if (!editor) {
        return;
    }
    sortie_viewer_free(editor->flight);
    sortie_preview_close(&editor->preview);
    sortie_draft_free(&editor->draft);
    sortie_text_free(&editor->line.text);
    sortie_text_free(&editor->name.text);
    sortie_text_free(&editor->note);
    sortie_error_clear(&editor->error);
    free(editor);
}

SortieScreen *sortie_editor_screen(SortieEditor *editor) {
    return &editor->screen;
}
