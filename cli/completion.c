// The bash completion, written from the declared commands, parts and options.
#include "cli/shell.h"

// Each arm of the `case` between these two gives the words on offer for "COMMAND PART PREVIOUS".
static const char opening[] =
    "# Completion for sortie " SORTIE_VERSION ", from `sortie completion`.\n"
    "_sortie() {\n"
    "    local word=${COMP_WORDS[COMP_CWORD]} at=$((COMP_CWORD - 1)) words= dash=\n"
    "    if [[ $word == = ]]; then word=; elif [[ ${COMP_WORDS[at]} == = ]]; then ((at--)); fi\n"
    "    [[ $word == -* ]] && dash=-\n"
    "    case $dash$at\" ${COMP_WORDS[1]} ${COMP_WORDS[2]} ${COMP_WORDS[at]}\" in\n";
static const char closing[] =
    "    1\\ *)\n"
    "        local top=$(dirname \"$(realpath \"$(command -v \"$1\")\" 2>/dev/null)\")/..\n"
    "        words=$(ls \"$top\"/{share/sortie/,}scenarios 2>/dev/null | sed -n 's/\\.json$//p')\n"
    "        compopt -o filenames 2>/dev/null\n"
    "        mapfile -t COMPREPLY < <(compgen -f -W \"$words\" -- \"$word\")\n"
    "        return ;;\n"
    "    esac\n"
    "    mapfile -t COMPREPLY < <(compgen -W \"$words\" -- \"$word\" | sort -u)\n"
    "}\n"
    "complete -o default -F _sortie sortie\n";

static void offer_parts(SortieText *out, const SortiePart *const *parts) {
    sortie_text_printf(out, "words='");
    for (; *parts; parts++) {
        sortie_text_printf(out, "%s%s", (*parts)->name, parts[1] ? " " : "");
    }
    sortie_text_printf(out, "' ;;\n");
}

static void list_options(SortieText *out, const SortieOption *options) {
    for (; options && options->name; options++) {
        sortie_text_printf(out, " --%s", options->name);
    }
}

static void offer_choices(SortieText *out, const char *command, const SortieOption *options) {
    for (; options && options->name; options++) {
        if (options->type == SORTIE_CHOICE) {
            sortie_text_printf(out, "    [0-9]*' %s '*' --%s') words='", command, options->name);
            for (const char *letter = options->choices; *letter; letter++) {
                sortie_text_append(out, *letter == '|' ? " " : letter, 1);
            }
            sortie_text_printf(out, "' ;;\n");
        }
    }
}

// `part` is NULL, or the one that the command's first argument names.
static void offer_options(SortieText *out, const CliCommand *command, const SortiePart *part) {
    const char *name = command->part.name;
    sortie_text_printf(out, "    -*' %s %s%s'*) words='--help", name, part ? part->name : "",
                       part ? " " : "");
    list_options(out, command->part.options);
    list_options(out, part ? part->options : NULL);
    for (int bit = 0; cli_shared_options()[bit].name; bit++) {
        if (command->shared >> bit & 1) {
            sortie_text_printf(out, " --%s", cli_shared_options()[bit].name);
        }
    }
    sortie_text_printf(out, "' ;;\n");
    offer_choices(out, name, part ? part->options : command->part.options);
}

static bool completion(Cli *cli, const void *settings) {
    (void)settings;
    SortieText *out = &cli->out;
    sortie_text_printf(out, "%s    -0\\ *) words='--help --version' ;;\n", opening);
    sortie_text_printf(out, "    0\\ * | '1 help '*) ");
    offer_parts(out, cli_commands());
    for (const SortiePart *const *each = cli_commands(); *each; each++) {
        const CliCommand *command = (const CliCommand *)*each;
        if (command->parts) {
            sortie_text_printf(out, "    '1 %s '*) ", command->part.name);
            offer_parts(out, command->parts());
            for (const SortiePart *const *part = command->parts(); *part; part++) {
                offer_options(out, command, *part);
            }
        }
        offer_options(out, command, NULL);
    }
    sortie_text_printf(out, "    *' --planner') ");
    offer_parts(out, sortie_catalog()->planners);
    sortie_text_printf(out, "    *' --learner') ");
    offer_parts(out, sortie_catalog()->learners);
    sortie_text_printf(out, "    *' --method') ");
    offer_parts(out, sortie_catalog()->methods);
    sortie_text_printf(out, "%s", closing);
    return true;
}

const CliCommand cli_completion = {
    .part = {.name = "completion", .summary = "print the completion script for bash"},
    .usage = "",
    .run = completion,
};
