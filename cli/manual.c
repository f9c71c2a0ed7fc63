// The man page, written from the declared commands, parts and options.
#include "cli/shell.h"

static void write_escaped(SortieText *out, const char *words) {
    for (; words && *words; words++) {
        if (*words == '-' || *words == '\\') {
            sortie_text_append(out, "\\", 1);
        }
        sortie_text_append(out, words, 1);
    }
}

// `before` and `after` are roff.
static void write_words(SortieText *out, const char *before, const char *words, const char *after) {
    sortie_text_printf(out, "%s", before);
    write_escaped(out, words);
    sortie_text_printf(out, "%s", after);
}

static void write_option(SortieText *out, const SortieOption *option, bool dashes) {
    write_words(out, dashes ? ".TP\n\\fB\\-\\-" : ".TP\n\\fB", option->name, "\\fR");
    if (!dashes || option->type != SORTIE_FLAG) {
        write_words(out, dashes ? " \\fI" : "=\\fI", cli_value_word(option), "\\fR");
    }
    write_words(out, "\n\\&", option->help, option->type == SORTIE_STRINGS ? " (repeats)" : "");
    if (option->preset) {
        write_words(out, " (default ", option->preset, ")");
    }
    sortie_text_printf(out, "\n");
}

static void write_options(SortieText *out, const SortieOption *options, bool dashes) {
    for (; options && options->name; options++) {
        write_option(out, options, dashes);
    }
}

static void write_parts(SortieText *out, const SortiePart *const *parts, bool dashes) {
    for (; *parts; parts++) {
        write_words(out, ".TP\n\\fB", (*parts)->name, "\\fR");
        if ((*parts)->kind) {
            write_words(out, " (", (*parts)->kind, ")");
        }
        write_words(out, "\n\\&", (*parts)->summary, "\n.RS\n");
        write_options(out, (*parts)->options, dashes);
        sortie_text_printf(out, ".RE\n");
    }
}

static void write_command(SortieText *out, const CliCommand *command) {
    write_words(out, ".SS sortie ", command->part.name, " ");
    write_words(out, "", command->usage, "\n");
    write_words(out, "\\&", command->part.summary, "\n");
    write_options(out, command->part.options, true);
    if (command->parts) {
        write_parts(out, command->parts(), true);
    }
    const char *before = ".PP\nCommon options: \\fB\\-\\-";
    for (int bit = 0; cli_shared_options()[bit].name; bit++) {
        if (command->shared >> bit & 1) {
            write_words(out, before, cli_shared_options()[bit].name, "\\fR\n");
            before = "\\fB\\-\\-";
        }
    }
}

static bool manual(Cli *cli, const void *settings) {
    (void)settings;
    SortieText *out = &cli->out;
    sortie_text_printf(out, ".TH SORTIE 1 \"\" \"Sortie " SORTIE_VERSION "\"\n.nh\n.ad l\n"
                            ".SH NAME\nsortie \\- simulate, plan and solve UAV target assignment\n"
                            ".SH SYNOPSIS\n.B sortie\n.I COMMAND\n[options]\n"
                            ".SH DESCRIPTION\n"
                            "A scenario is a JSON file, the name of a shipped one such as\n"
                            ".BR seven\\-targets ,\nor \\- for stdin.\n"
                            "A planner, learner or method is named with its options, as in\n"
                            ".BR cbba:bundle=4,model=nominal .\n"
                            "A name with a / is the path of a plug-in.\n.SH COMMANDS\n");
    for (const SortiePart *const *command = cli_commands(); *command; command++) {
        write_command(out, (const CliCommand *)*command);
    }
    sortie_text_printf(out, ".SH COMMON OPTIONS\n");
    write_options(out, cli_shared_options(), true);
    sortie_text_printf(out, ".SH PLANNERS\n");
    write_parts(out, sortie_catalog()->planners, false);
    sortie_text_printf(out, ".SH LEARNERS\n");
    write_parts(out, sortie_catalog()->learners, false);
    sortie_text_printf(out, ".SH METHODS\n");
    write_parts(out, sortie_catalog()->methods, false);
    sortie_text_printf(out,
                       ".SH EXIT STATUS\n"
                       "0 done; 2 bad usage or bad input; 1 any other failure; 130 interrupted.\n"
                       ".SH FILES\n"
                       ".TP\n.I PREFIX/share/sortie\nscenarios, schemas and example plug-ins\n"
                       ".TP\n.I PREFIX/share/doc/sortie\nthe whole manual\n");
    return true;
}

const CliCommand cli_manual = {
    .part = {.name = "manual", .summary = "print the man page, for `man -l -`"},
    .usage = "",
    .run = manual,
};
