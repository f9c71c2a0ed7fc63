// Writes the table of an `mdp` file to stdout as raw arrays, so that a peer can solve the same one:
// each row's first entry, each entry's state, each row's reward, and each entry's chance.
#include "problems/mdp/mdp.h"
#include "study/scenario.h"

#include <stdio.h>

int main(int count, char **arguments) {
    SortieScenario scenario;
    SortieError error = {0};
    if (count != 2 ||
        !sortie_scenario_load(&scenario, &(SortieSource){.path = arguments[1]}, &error) ||
        scenario.world->kind != &sortie_kind_mdp) {
        fprintf(stderr, "usage: mdp_arrays MDP.json\n%s\n", sortie_error_text(&error));
        return 2;
    }
    const SortieMdpTable *table = &((const SortieMdp *)scenario.world)->table;
    fwrite(table->first_entry, sizeof(int32_t), (size_t)table->rows + 1, stdout);
    fwrite(table->to, sizeof(int32_t), (size_t)table->entries, stdout);
    fwrite(table->reward, sizeof(double), (size_t)table->rows, stdout);
    fwrite(table->chance, sizeof(double), (size_t)table->entries, stdout);
    sortie_scenario_free(&scenario);
    return fflush(stdout) != 0 || ferror(stdout);
}
