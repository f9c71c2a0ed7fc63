// Turns keys into commands.
#include "render/edit/inside.h"

#include <ctype.h>

static const struct {
    int32_t key;
    bool control;
    SortieAction plain, shifted;
} bindings[] = {
    {SORTIE_KEY_ESCAPE, false, {EDIT_DESELECT, 0}, {0}},
    {SORTIE_KEY_TAB, false, {EDIT_NEXT_ITEM, 1}, {EDIT_NEXT_ITEM, -1}},
    {SORTIE_KEY_ENTER, false, {EDIT_FIELD, 0}, {0}},
    {SORTIE_KEY_DELETE, false, {EDIT_DELETE, 0}, {0}},
    {SORTIE_KEY_BACKSPACE, false, {EDIT_DELETE, 0}, {0}},
    {' ', false, {EDIT_FLY, 0}, {0}},
    {'f', false, {EDIT_FIT, 0}, {0}},
    {'+', false, {EDIT_ZOOM, 1}, {0}},
    {'=', false, {EDIT_ZOOM, 1}, {0}},
    {'-', false, {EDIT_ZOOM, -1}, {0}},
    {'?', false, {EDIT_HELP, 0}, {0}},
    {'z', true, {EDIT_TRAVEL, -1}, {EDIT_TRAVEL, 1}},
    {'y', true, {EDIT_TRAVEL, 1}, {0}},
    {'s', true, {EDIT_SAVE, 0}, {EDIT_SAVE_AS, 0}},
    {'q', true, {EDIT_CLOSE, 0}, {0}},
};

static SortieAction bound_to(int32_t key, const SortieInput *input) {
    for (int32_t i = 0; i < SORTIE_COUNT(bindings); i++) {
        if (bindings[i].key == key && bindings[i].control == input->control) {
            bool shifted = input->shift && bindings[i].shifted.command;
            return shifted ? bindings[i].shifted : bindings[i].plain;
        }
    }
    for (int32_t tool = 0; tool < EDIT_TOOLS && !input->control; tool++) {
        if (tolower(edit_tools[tool].key) == key) {
            return (SortieAction){EDIT_TOOL, tool};
        }
    }
    return (SortieAction){0};
}

static void key_in_field(SortieEditor *editor, int32_t key, const SortieInput *input) {
    const SortieItemType *type = edit_selected_type(editor);
    bool two_valued = type->fields[editor->field].other != NULL;
    if (!two_valued && sortie_line_input(&editor->line, input)) {
        return;
    }
    if (key == SORTIE_KEY_ESCAPE || (input->control && key == 'z' && editor->line.touched)) {
        editor->field = -1;
        edit_forget_messages(editor);
    } else if (key == SORTIE_KEY_ENTER) {
        edit_leave_field(editor);
    } else if (key == SORTIE_KEY_TAB || key == SORTIE_KEY_DOWN || key == SORTIE_KEY_UP) {
        bool back = key == SORTIE_KEY_UP || (key == SORTIE_KEY_TAB && input->shift);
        int32_t next = (editor->field + (back ? type->field_count - 1 : 1)) % type->field_count;
        edit_act(editor, (SortieAction){EDIT_FIELD, next});
    } else if (key == ' ' || key == SORTIE_KEY_LEFT || key == SORTIE_KEY_RIGHT) {
        edit_act(editor, (SortieAction){EDIT_TOGGLE, editor->field});
    } else if (input->control) {
        edit_act(editor, bound_to(key, input));
    }
}

void edit_key(SortieEditor *editor, const SortieInput *input) {
    int32_t key = sortie_input_key(input);
    if (editor->dialog) {
        if (editor->dialog != EDIT_NAME_DIALOG || !sortie_line_input(&editor->name, input)) {
            edit_act(editor, (SortieAction){edit_dialog_answer(editor->dialog, key), 0});
        }
    } else if (editor->field >= 0) {
        key_in_field(editor, key, input);
    } else {
        edit_act(editor, bound_to(key, input));
    }
}
