// Saving and closing, and the questions that they may raise.
#include "render/edit/inside.h"

#include "engine/file.h"
#include "render/files.h"

#include <string.h>

static void ask_name(SortieEditor *editor) {
    SortieText *name = &editor->name.text;
    const char *title = sortie_draft_mission(&editor->draft)->model.name;
    sortie_text_clear(name);
    if (editor->draft.path.length > 0) {
        sortie_text_printf(name, "%s", editor->draft.path.data);
    } else {
        sortie_text_printf(name, "%s.json", *title && !strchr(title, '/') ? title : "mission");
    }
    sortie_line_begin(&editor->name);
    editor->dialog = EDIT_NAME_DIALOG;
}

static void write_named(SortieEditor *editor) {
    const char *path = sortie_text_string(&editor->name.text);
    if (sortie_draft_save(&editor->draft, path, &editor->error)) {
        sortie_text_printf(&editor->note, "Saved. To fly it without a window: sortie run ");
        sortie_text_shell(&editor->note, path);
        editor->screen.done = editor->closing;
    } else {
        sortie_fail(&editor->error, SORTIE_FAILED,
                    "Your work is not saved. “Save as” can put it somewhere else.");
    }
    editor->dialog = EDIT_NO_DIALOG;
    editor->closing = false;
}

static void save_named(SortieEditor *editor) {
    const char *path = sortie_text_string(&editor->name.text);
    if (!sortie_draft_clashes(&editor->draft, path)) {
        write_named(editor);
    } else if (editor->draft.path.length > 0 && sortie_file_same(path, editor->draft.path.data)) {
        editor->dialog = EDIT_CHANGED_DIALOG;
    } else {
        editor->dialog = EDIT_EXISTS_DIALOG;
    }
}

static void take_name(SortieEditor *editor) {
    SortieText *name = &editor->name.text;
    if (name->length > 0) {
        sortie_text_printf(name, "%s", strchr(sortie_base_name(name->data), '.') ? "" : ".json");
        save_named(editor);
    }
}

static void reload(SortieEditor *editor) {
    if (sortie_draft_reload(&editor->draft, &editor->error)) {
        edit_select(editor, (SortieItem){0});
        sortie_text_printf(&editor->note, "This is the file as it is now. Undo brings yours back.");
    }
}

void edit_file_act(SortieEditor *editor, EditCommand command) {
    switch (command) {
    case EDIT_SAVE:
    case EDIT_SAVE_AS:
        ask_name(editor);
        if (command == EDIT_SAVE && editor->draft.path.length > 0) {
            save_named(editor);
        }
        break;
    case EDIT_SAVE_NAMED:
        take_name(editor);
        break;
    case EDIT_OVERWRITE:
        write_named(editor);
        break;
    case EDIT_CLOSE:
        editor->closing = true;
        editor->dialog = EDIT_CLOSE_DIALOG;
        editor->screen.done = !sortie_draft_unsaved(&editor->draft);
        break;
    case EDIT_DISCARD:
        editor->screen.done = true;
        break;
    default:
        editor->dialog = EDIT_NO_DIALOG;
        editor->closing = false;
        if (command == EDIT_RELOAD) {
            reload(editor);
        }
    }
}

void sortie_editor_rescue(SortieEditor *editor, SortieError *error) {
    edit_leave_field(editor); // what is being typed is work too
    if (!sortie_draft_unsaved(&editor->draft)) {
        return;
    }
    SortieFileName name = sortie_unused_name("unsaved", "json");
    if (sortie_file_write(name.text, sortie_draft_text(&editor->draft), error)) {
        sortie_fail(error, SORTIE_FAILED, "your unsaved work is in %s", name.text);
    }
}
