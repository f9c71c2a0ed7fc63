#include "problems/problem.h"

#include <inttypes.h>
#include <stdio.h>

enum { JSON_LINES = 1000, TEXT_LINES = 100 };

void *sortie_problem_create(const SortieKind *kind, const SortieValue *top, size_t size) {
    if (!top->json) {
        return NULL;
    }
    SortieArena arena = {0};
    SortieModel *model = sortie_arena_alloc(&arena, 1, size);
    if (!model) {
        sortie_read_out_of_memory(top->reader);
        return NULL;
    }
    *model = (SortieModel){
        .kind = kind, .arena = arena, .default_planner = "optimal", .agents = 1, .discount = 1};
    const char *name = cJSON_GetStringValue(sortie_member(top, "name").json);
    model->name = sortie_arena_string(&model->arena, name ? name : "");
    return model;
}

SortieModel *sortie_problem_finish(SortieModel *model, SortieReader *reader) {
    if (model->arena.failed) {
        sortie_read_out_of_memory(reader);
    }
    if (reader->failed) {
        sortie_model_free(model);
        return NULL;
    }
    return model;
}

void sortie_problem_start_zeroed(const SortieModel *model, void *state) {
    (void)model, (void)state;
}

const char *sortie_problem_agent_name(const SortieModel *model, int32_t agent) {
    (void)model, (void)agent;
    return "agent";
}

bool sortie_problem_refuse_optimal(SortieError *error) {
    return sortie_fail(
        error, SORTIE_FAILED,
        "optimal: this problem is too large for a quick proof; the planner auto flies "
        "the best that was found, and exact works on until it has a proof");
}

bool sortie_problem_check_sum(const SortieValue *place, double sum, const char *what) {
    const double slack = 1e-5; // room for thirds and sevenths typed to six decimals
    return fabs(sum - 1) <= slack ||
           sortie_read_fail(place, NULL, "the chances of %s add up to %.9g; they must add up to 1",
                            what, sum);
}

void sortie_problem_write_top(SortieWriter *out, const char *kind) {
    sortie_write_object(out, NULL, SORTIE_BLOCK);
    sortie_write_integer(out, "format", SORTIE_FORMAT);
    sortie_write_string(out, "kind", kind);
}

void sortie_problem_write_entry(SortieWriter *out, const char *prefix, int64_t number) {
    char id[48];
    snprintf(id, sizeof id, "%s%" PRId64, prefix, number);
    sortie_write_object(out, NULL, SORTIE_INLINE);
    sortie_write_string(out, "id", id);
}

int32_t sortie_problem_json_lines(const SortieSolution *solution, int32_t count) {
    return solution->whole || count < JSON_LINES ? count : JSON_LINES;
}

int32_t sortie_problem_text_lines(int32_t count) {
    return count < TEXT_LINES ? count : TEXT_LINES;
}

void sortie_problem_end_json(const SortieSolution *solution, int32_t count) {
    sortie_write_end(solution->json);
    int32_t omitted = count - sortie_problem_json_lines(solution, count);
    if (omitted > 0) {
        sortie_write_integer(solution->json, "omitted", omitted);
    }
}

void sortie_problem_end_text(const SortieSolution *solution, SortieTable *table, int32_t count) {
    sortie_table_finish(table, solution->text);
    if (count > TEXT_LINES) {
        sortie_text_printf(solution->text, "... and %d more; --out saves them all\n",
                           count - TEXT_LINES);
    }
}
