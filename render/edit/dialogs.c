// The help, and the questions.
#include "render/edit/inside.h"

typedef struct Answer {
    const char *text;
    int32_t key;
    EditCommand command;
} Answer;

enum { MOST_ANSWERS = 3 };

// Enter gives the first answer, which never loses anything. Esc cancels.
static const struct {
    const char *title, *text;
    Answer answers[MOST_ANSWERS];
} dialogs[] = {
    [EDIT_HELP_DIALOG] = {"Help",
                          "A mission is a map of nodes. UAVs start at a base, fly to targets for "
                          "their rewards, and come home, while SAM sites may shoot them down. The "
                          "routes are planned again after every change.",
                          {{0}}},
    [EDIT_CLOSE_DIALOG] = {"Save before closing?",
                           "Your changes are not saved yet.",
                           {{"Save (S)", 's', EDIT_SAVE}, {"Discard them (D)", 'd', EDIT_DISCARD}}},
    [EDIT_NAME_DIALOG] = {"Save as",
                          "Type the file's name, or a path to it.",
                          {{"Save (Enter)", SORTIE_KEY_ENTER, EDIT_SAVE_NAMED}}},
    [EDIT_EXISTS_DIALOG] = {"Replace that file?",
                            "There is already a file of this name:",
                            {{"Another name (A)", 'a', EDIT_SAVE_AS},
                             {"Overwrite (O)", 'o', EDIT_OVERWRITE}}},
    [EDIT_CHANGED_DIALOG] = {"The file has changed",
                             "Something else has written this file since you opened or saved it:",
                             {{"Save as (A)", 'a', EDIT_SAVE_AS},
                              {"Load it (L)", 'l', EDIT_RELOAD},
                              {"Overwrite (O)", 'o', EDIT_OVERWRITE}}},
};

static const char *const help[][2] = {
    {"N B U T S", "then click to add a node, base, UAV, target or SAM site"},
    {"E", "then drag from node to node to add an edge"},
    {"V", "then click to select"},
    {"drag", "move a node, target or site, or a UAV to another base"},
    {"Shift+drag", "move a target to another node"},
    {"Tab, Shift+Tab", "go to the next or previous thing, or value"},
    {"Enter", "change its values; an empty one is the default"},
    {"Delete", "delete what is selected"},
    {"Esc", "select the mission itself, for its horizon and costs"},
    {"Ctrl+Z, Ctrl+Y", "undo, redo"},
    {"Space", "fly the mission; Esc comes back"},
    {"wheel, + −, F", "zoom, or fit the map; drag the paper to pan"},
    {"Ctrl+S", "save; with Shift, under another name"},
    {"Ctrl+Q", "close"},
};

const char *edit_dialog_title(EditDialog dialog) {
    return dialogs[dialog].title;
}

EditCommand edit_dialog_answer(EditDialog dialog, int32_t key) {
    if (key == SORTIE_KEY_ESCAPE || dialog == EDIT_HELP_DIALOG) {
        return EDIT_CANCEL;
    }
    for (int32_t i = 0; i < MOST_ANSWERS; i++) {
        if (key == SORTIE_KEY_ENTER || key == dialogs[dialog].answers[i].key) {
            return dialogs[dialog].answers[i].command;
        }
    }
    return EDIT_NOTHING;
}

static void draw_help(cairo_t *cr, SortieBox box) {
    int32_t count = SORTIE_COUNT(help);
    double line = box.height / count;
    for (int32_t i = 0; i < count; i++) {
        SortiePixel pen = {box.x + 125, box.y + (i + 0.5) * line};
        sortie_help_line(cr, pen, help[i][0], help[i][1]);
    }
}

static void draw_question(SortieEditor *editor, cairo_t *cr, SortieBox box) {
    SortieBox row = sortie_box_cut(&box, SORTIE_BOTTOM, 30);
    SortieBox name = sortie_box_cut(&box, SORTIE_TOP, 28);
    if (editor->dialog == EDIT_NAME_DIALOG) {
        sortie_line_draw(cr, &editor->name, name, SORTIE_BLUE);
    } else if (editor->dialog != EDIT_CLOSE_DIALOG) {
        sortie_label_flow(cr, (SortieFont){.size = 14, .bold = true}, &name, "%s",
                          sortie_text_string(&editor->name.text));
    }
    const Answer *answers = dialogs[editor->dialog].answers;
    for (int32_t i = 0; i < MOST_ANSWERS && answers[i].text; i++) {
        sortie_button(cr, &editor->hotspots, &row, SORTIE_LEFT,
                      (SortieButton){answers[i].text, {answers[i].command, 0}, .lit = i == 0});
    }
    sortie_button(cr, &editor->hotspots, &row, SORTIE_RIGHT,
                  (SortieButton){"Cancel (Esc)", .action = {EDIT_CANCEL, 0}});
}

void edit_draw_dialog(SortieEditor *editor, cairo_t *cr, SortieBox page) {
    if (!editor->dialog) {
        return;
    }
    bool helps = editor->dialog == EDIT_HELP_DIALOG;
    sortie_hotspot_add(&editor->hotspots, page,
                       (SortieAction){helps ? EDIT_CANCEL : EDIT_NOTHING, 0});
    double height = helps                                 ? 100 + 24 * SORTIE_COUNT(help)
                    : editor->dialog == EDIT_CLOSE_DIALOG ? 104
                                                          : 140;
    SortieBox box = sortie_dialog(cr, page, 560, height);
    sortie_label_flow(cr, (SortieFont){.size = 18, .bold = true}, &box, "%s",
                      dialogs[editor->dialog].title);
    sortie_box_cut(&box, SORTIE_TOP, 8);
    sortie_label_flow(cr, (SortieFont){.colour = SORTIE_MUTED, .lines = 3}, &box, "%s",
                      dialogs[editor->dialog].text);
    sortie_box_cut(&box, SORTIE_TOP, 8);
    if (helps) {
        draw_help(cr, box);
    } else {
        draw_question(editor, cr, box);
    }
}
