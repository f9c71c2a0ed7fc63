// The specs in a sweep file: options that vary, and paths that are relative to the file.
#include "engine/file.h"
#include "study/sweep/reading.h"

#include <string.h>
#include <sys/stat.h>
#include <xxhash.h>

enum { MOST_GROUPS = 16, LONGEST_SPEC = 4096 };

// One {a,b,c}.
typedef struct Group {
    const char *open, *close;
    int32_t axis;
    SortieStrings values;
} Group;

static const char *trimmed(SortieGrid *grid, const char *start, const char *end) {
    while (start < end && *start == ' ') {
        start++;
    }
    while (end > start && end[-1] == ' ') {
        end--;
    }
    return sortie_arena_copy(&grid->arena, start, (size_t)(end - start));
}

// Names the group after its option, and the innermost part that has it: "cbba:drop".
static int32_t name_group(SortieGrid *grid, const SortieValue *place, const char *open,
                          SortieAxisKind kind) {
    const char *spec = place->json->valuestring;
    const char *equals = open;
    while (equals > spec && *--equals == ' ') {
    }
    if (*equals != '=') {
        sortie_read_fail(place, NULL, "braces go around an option's values: cbba:drop={0,0.2}");
        return -1;
    }
    const char *key = equals;
    while (key > spec && !strchr(":, ", key[-1])) {
        key--;
    }
    const char *part = key;
    for (int depth = 0; part > spec && (depth > 0 || part[-1] != '['); part--) {
        depth += (part[-1] == ']') - (part[-1] == '[');
    }
    SortieText name = {0};
    sortie_text_printf(&name, "%.*s:%.*s", (int)strcspn(part, ":"), part, (int)(equals - key), key);
    int32_t axis = sortie_grid_axis(grid, place, kind, sortie_text_string(&name));
    sortie_text_free(&name);
    return axis;
}

static bool read_group(SortieGrid *grid, const SortieValue *place, Group *group) {
    group->close = group->open + 1 + strcspn(group->open + 1, "{}");
    if (*group->close != '}') {
        return sortie_read_fail(place, NULL, "its braces must pair up, and cannot nest");
    }
    int depth = 0;
    for (const char *start = group->open + 1, *at = start; at <= group->close; at++) {
        depth += (*at == '[') - (*at == ']');
        if (at == group->close || (*at == ',' && depth == 0)) {
            if (!sortie_strings_add(&group->values, trimmed(grid, start, at), &grid->arena)) {
                return sortie_read_out_of_memory(place->reader);
            }
            start = at + 1;
        }
    }
    return true;
}

// Returns how many there are, or -1.
static int32_t read_groups(SortieGrid *grid, const SortieValue *place, SortieAxisKind kind,
                           Group *groups) {
    int32_t count = 0;
    for (const char *at = place->json->valuestring; (at = strchr(at, '{')); at++) {
        Group group = {.open = at, .axis = name_group(grid, place, at, kind)};
        if (group.axis < 0 || !read_group(grid, place, &group)) {
            return -1;
        }
        for (int32_t i = 0; i < count; i++) {
            if (groups[i].axis == group.axis || count == MOST_GROUPS) {
                sortie_read_fail(place, NULL, "may vary %d options, each of them once",
                                 MOST_GROUPS);
                return -1;
            }
        }
        groups[count++] = group;
    }
    return count;
}

SortieVariants sortie_grid_variants(SortieGrid *grid, const SortieValue *spec,
                                    SortieAxisKind kind) {
    Group groups[MOST_GROUPS];
    const char *pattern = sortie_read_string(spec, NULL, NULL);
    if (strlen(pattern) > LONGEST_SPEC) {
        sortie_read_fail(spec, NULL, "is past the limit of %d bytes", LONGEST_SPEC);
        return (SortieVariants){0};
    }
    int32_t group_count = cJSON_IsString(spec->json) ? read_groups(grid, spec, kind, groups) : -1;
    int64_t count = group_count >= 0;
    for (int32_t i = 0; i < group_count && count <= SORTIE_MAX_CONTENDERS; i++) {
        count *= groups[i].values.count;
    }
    if (count > SORTIE_MAX_CONTENDERS) {
        sortie_read_fail(spec, NULL, "has more variants than the limit of %d",
                         SORTIE_MAX_CONTENDERS);
        return (SortieVariants){0};
    }
    SortieVariants variants = {sortie_grid_room(grid, spec, count, sizeof *variants.specs),
                               sortie_grid_room(grid, spec, count, sizeof *variants.levels), 0};
    SortieSetting *settings = sortie_grid_room(grid, spec, count * group_count, sizeof *settings);
    for (; variants.count < count && !grid->arena.failed; variants.count++) {
        SortieText text = {0};
        const char *rest = pattern;
        int64_t stride = count;
        variants.levels[variants.count] = (SortieLevel){settings, group_count};
        for (const Group *group = groups; group < groups + group_count; group++) {
            stride /= group->values.count;
            const char *value = group->values.items[variants.count / stride % group->values.count];
            *settings++ = (SortieSetting){group->axis, value};
            sortie_text_printf(&text, "%.*s%s", (int)(group->open - rest), rest, value);
            rest = group->close + 1;
        }
        sortie_text_printf(&text, "%s", rest);
        variants.specs[variants.count] = sortie_grid_keep(grid, spec, &text);
    }
    return grid->arena.failed ? (SortieVariants){0} : variants;
}

static bool ends_with(const char *word, const char *ending) {
    size_t length = strlen(word);
    return length > strlen(ending) && strcmp(word + length - strlen(ending), ending) == 0;
}

// Any option of a plug-in may name a file, so a word is one if it must be or if it is there.
static bool names_file(const char *word, const char *key, bool exists) {
    if (!key) {
        return strchr(word, '/') != NULL;
    }
    return strcmp(key, "plan") == 0 || strcmp(key, "file") == 0 || ends_with(word, ".json") ||
           (strchr(word, '/') && ends_with(word, ".so")) || (exists && strpbrk(word, "./"));
}

static void anchor_word(SortieGrid *grid, const SortieValue *place, const char *word,
                        const char *key, SortieText *spec, uint64_t *hash) {
    SortieText path = {0};
    SortieText content = {0};
    struct stat file;
    sortie_grid_locate(grid, word, &path);
    bool exists = stat(sortie_text_string(&path), &file) == 0 && S_ISREG(file.st_mode);
    if (*word && names_file(word, key, exists)) {
        word = sortie_text_string(&path);
        if (strpbrk(word, ":,[]")) {
            sortie_read_fail(place, NULL, "a spec cannot hold the path %s, with its : , [ or ]",
                             word);
        } else if (exists && !sortie_file_read(word, SIZE_MAX, &content, place->reader->error)) {
            place->reader->failed = true;
        }
        *hash = XXH3_64bits_withSeed(content.data, content.length, *hash);
    }
    sortie_text_printf(spec, "%s", word);
    spec->failed |= path.failed;
    sortie_text_free(&path);
    sortie_text_free(&content);
}

// Only an option's name ends at "=", so a file may be called "slip=0.1.json".
static const char *word_end(const char *spec, const char *word) {
    const char *marks = word == spec ? ":" : strchr(":,", word[-1]) ? ":,=[]" : ":,[]";
    return word + strcspn(word, marks);
}

void sortie_grid_anchor(SortieGrid *grid, const SortieValue *place, SortieContender *contender) {
    SortieText spec = {0};
    const char *key = NULL;
    for (const char *at = contender->name; *at;) {
        const char *end = word_end(contender->name, at);
        const char *word = trimmed(grid, at, end);
        if (word && *end == '=') {
            key = word;
            sortie_text_printf(&spec, "%s", word);
        } else if (word) {
            anchor_word(grid, place, word, key, &spec, &contender->files_hash);
        }
        sortie_text_append(&spec, end, *end != '\0');
        at = end + (*end != '\0');
    }
    contender->spec = sortie_grid_keep(grid, place, &spec);
}
