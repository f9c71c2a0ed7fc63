// The list of subcommands. The Makefile writes parts.inc from their definitions.
#include "cli/shell.h"

#include "parts.inc"

#define DECLARE(type, name) extern const type name;
#define PART_ADDRESS(type, name) &(name).part,

EACH_CliCommand(DECLARE)

const SortiePart *const *cli_commands(void) {
    static const SortiePart *const commands[] = { EACH_CliCommand(PART_ADDRESS) NULL };
    return commands;
}
