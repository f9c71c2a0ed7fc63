// Imports team orienteering with time windows, in the layout of Righini and Salani:
//
//     k v N t
//     D Q
//     i x y service score f a <a numbers> open close      N + 1 lines, the depot first
#include "agents/makers/family.h"

#include <stdlib.h>
#include <string.h>

// Every two points get an edge, and edges are limited.
enum { MAX_CUSTOMERS = 1413, FIXED_FIELDS = 9 };

typedef struct Settings {
    int64_t uavs, decimals;
} Settings;

static const SortieOption options[] = {
    {"uavs", SORTIE_INTEGER, offsetof(Settings, uavs), NULL,
     "number of vehicles; required, since the file does not say", .min = 1, .max = SORTIE_MAX_UAVS},
    {"decimals", SORTIE_INTEGER, offsetof(Settings, decimals), "1",
     "distances are cut to this many decimals: 1 for Solomon's files, 2 for Cordeau's", .max = 6},
    {0},
};

typedef struct Point {
    double x, y, score;
    int64_t service, open, close; // in ticks
    int32_t node;                 // the first customer that stands here
} Point;

typedef struct Instance {
    const char *path;
    SortieError *error;
    const char *at, *end;
    int32_t line;
    double scale;  // ticks in a unit of time
    int32_t count; // of points, the depot included
    Point *points;
} Instance;

// The first and the last fields of a line.
typedef struct Fields {
    double first[FIXED_FIELDS - 2], last[2];
    int64_t count;
} Fields;

static bool refuse(const Instance *instance, const char *cause) {
    return sortie_fail(instance->error, SORTIE_BAD_INPUT, "%s:%d: %s", instance->path,
                       instance->line, cause);
}

static bool read_field(Instance *instance, Fields *fields) {
    size_t length = strcspn(instance->at, " \t\r\n");
    char word[64] = "";
    memcpy(word, instance->at, length < sizeof word ? length : sizeof word - 1);
    instance->at += length;
    double number = 0;
    if (length >= sizeof word || !sortie_parse_number(word, &number) ||
        fabs(number) > SORTIE_MAX_NUMBER) {
        return sortie_fail(
            instance->error, SORTIE_BAD_INPUT,
            "%s:%d: \"%s\" is not a number up to 1e12; a TOPTW file has only numbers "
            "with decimal points, separated by spaces",
            instance->path, instance->line, word);
    }
    if (fields->count < SORTIE_COUNT(fields->first)) {
        fields->first[fields->count] = number;
    }
    fields->last[0] = fields->last[1];
    fields->last[1] = number;
    fields->count++;
    return true;
}

// The next line that is not blank. At the end of the file it has no fields.
static bool read_line(Instance *instance, Fields *fields) {
    *fields = (Fields){0};
    bool numbers = true;
    while (fields->count == 0 && numbers && instance->at < instance->end) {
        instance->line++;
        while (numbers && !strchr("\r\n", *(instance->at += strspn(instance->at, " \t")))) {
            numbers = read_field(instance, fields);
        }
        instance->at += strcspn(instance->at, "\r\n");
        instance->at += *instance->at == '\r';
        instance->at += *instance->at == '\n';
    }
    return numbers;
}

static bool to_ticks(const Instance *instance, double time, int64_t *ticks) {
    double exact = time * instance->scale;
    if (exact < 0 || exact > SORTIE_MAX_WHOLE) {
        return refuse(instance, exact < 0
                                    ? "a time is negative"
                                    : "a time is past the limit of 1e9 ticks; lower --decimals");
    }
    *ticks = llround(exact);
    return fabs(exact - (double)*ticks) < 1e-6 ||
           refuse(instance, "a time has more decimals than the distances; raise --decimals");
}

static void read_point(const Instance *instance, const Fields *fields, int32_t index) {
    Point *point = &instance->points[index];
    *point = (Point){.x = fields->first[1], .y = fields->first[2], .score = fields->first[4]};
    if ((double)fields->count != FIXED_FIELDS + fields->first[6] || fields->count < FIXED_FIELDS) {
        refuse(instance, "expected: i x y service score f a, then a numbers, then open close");
    } else if (!to_ticks(instance, fields->first[3], &point->service) ||
               !to_ticks(instance, fields->last[0], &point->open) ||
               !to_ticks(instance, fields->last[1], &point->close)) {
        return;
    } else if (point->open > point->close) {
        refuse(instance, "the time window opens after it closes");
    } else if (point->score < 0) {
        refuse(instance, "the score is negative");
    } else if (index == 0 && (fields->first[0] != 0 || point->open != 0 || point->close == 0)) {
        refuse(instance, "the first point must be the depot: number 0, open from 0 to the horizon");
    }
}

static bool read_heading(Instance *instance) {
    Fields fields;
    if (memchr(instance->at, '\0', (size_t)(instance->end - instance->at))) {
        instance->line = 1;
        return refuse(instance, "this is UTF-16 or binary; save it as plain UTF-8 text");
    }
    instance->at += strncmp(instance->at, "\ufeff", 3) == 0 ? 3 : 0;
    if (!read_line(instance, &fields)) {
        return false;
    }
    double customers = fields.first[2];
    if (fields.count != 4 || customers < 0 || customers != floor(customers)) {
        return refuse(instance, "expected four numbers, the third being the number of customers");
    }
    if (customers > MAX_CUSTOMERS) {
        return refuse(instance, "the number of customers is past the limit of 1,413");
    }
    instance->count = (int32_t)customers + 1;
    return read_line(instance, &fields) &&
           (fields.count <= 2 || refuse(instance, "expected a second line of two numbers"));
}

static bool read_points(Instance *instance) {
    int64_t earlier = instance->error->count;
    Fields fields;
    for (int32_t index = 0; index < instance->count; index++) {
        if (!read_line(instance, &fields)) {
            continue;
        }
        if (fields.count == 0) {
            return sortie_fail(instance->error, SORTIE_BAD_INPUT,
                               "%s:%d: the file ends after %d of its %d points; is it cut short?",
                               instance->path, instance->line, index, instance->count);
        }
        read_point(instance, &fields, index);
    }
    if (read_line(instance, &fields) && fields.count > 0) {
        refuse(instance, "there are more customers than the first line says");
    }
    return instance->error->count == earlier;
}

// Customers in one place share a node, since crossing any edge takes at least a tick.
static void write_nodes(const Instance *instance, SortieWriter *out) {
    Point *points = instance->points;
    sortie_write_list(out, "nodes", SORTIE_BLOCK);
    for (int32_t i = 0; i < instance->count; i++) {
        int32_t node = i > 0;
        while (points[node].x != points[i].x || points[node].y != points[i].y) {
            node++;
        }
        points[i].node = node;
        if (node == i) {
            sortie_draft_entry(out, "n", i);
            sortie_write_number(out, "x", points[i].x);
            sortie_write_number(out, "y", points[i].y);
            if (i == 0) {
                sortie_write_bool(out, "base", true);
            }
            sortie_write_end(out);
        }
    }
    sortie_write_end(out);
}

static void write_edges(const Instance *instance, SortieWriter *out) {
    const Point *points = instance->points;
    sortie_write_list(out, "edges", SORTIE_BLOCK);
    for (int32_t i = 0; i < instance->count; i++) {
        for (int32_t j = i + 1; j < instance->count && points[i].node == i; j++) {
            if (points[j].node != j) {
                continue;
            }
            double dx = points[j].x - points[i].x;
            double dy = points[j].y - points[i].y;
            // The margin keeps a distance of exactly 0.3 from being cut to 0.2.
            double ticks = floor(sqrt(dx * dx + dy * dy) * instance->scale * (1 + 1e-13) + 1e-9);
            sortie_write_object(out, NULL, SORTIE_INLINE);
            sortie_draft_id(out, "from", "n", i);
            sortie_draft_id(out, "to", "n", j);
            sortie_write_number(out, "length", fmin(fmax(ticks, 1), SORTIE_NEVER));
            sortie_write_end(out);
        }
    }
    sortie_write_end(out);
}

static void write_targets(const Instance *instance, SortieWriter *out) {
    sortie_write_list(out, "targets", SORTIE_BLOCK);
    for (int32_t i = 1; i < instance->count; i++) {
        const Point *point = &instance->points[i];
        sortie_draft_entry(out, "t", i);
        sortie_draft_id(out, "at", "n", point->node);
        sortie_write_number(out, "reward", point->score);
        sortie_draft_window(out, point->open, point->close);
        sortie_write_integer(out, "duration", point->service);
        sortie_write_end(out);
    }
    sortie_write_end(out);
}

static void write_names(const Instance *instance, SortieWriter *out) {
    const char *slash = strrchr(instance->path, '/');
    const char *name = slash ? slash + 1 : instance->path;
    SortieText text = {0};
    sortie_text_append(&text, name,
                       strspn(name, "abcdefghijklmnopqrstuvwxyz0123456789_-"
                                    "ABCDEFGHIJKLMNOPQRSTUVWXYZ"));
    sortie_write_string(out, "name", text.length > 0 ? text.data : "toptw");
    sortie_text_clear(&text);
    sortie_text_printf(&text,
                       "Team orienteering with time windows. A tick is 1/%.0f of a unit of time.",
                       instance->scale);
    sortie_write_string(out, "description", sortie_text_string(&text));
    sortie_text_free(&text);
}

static void write_mission(const Instance *instance, int64_t uavs, SortieWriter *out) {
    sortie_write_object(out, NULL, SORTIE_BLOCK);
    sortie_write_integer(out, "format", SORTIE_FORMAT);
    write_names(instance, out);
    sortie_write_integer(out, "horizon", instance->points[0].close);
    write_nodes(instance, out);
    write_edges(instance, out);
    sortie_write_list(out, "uavs", SORTIE_BLOCK);
    sortie_write_object(out, NULL, SORTIE_INLINE);
    sortie_write_string(out, "id", "uav");
    sortie_write_string(out, "base", "n0");
    sortie_write_integer(out, "count", uavs);
    sortie_write_end(out);
    sortie_write_end(out);
    write_targets(instance, out);
    sortie_write_end(out);
}

static bool import(const void *given, const char *path, const SortieText *content,
                   SortieWriter *out, SortieError *error) {
    const Settings *settings = given;
    if (settings->uavs < 1) {
        return sortie_fail(
            error, SORTIE_BAD_INPUT,
            "toptw: give --uavs, the number of vehicles, which the file does not hold");
    }
    const char *text = sortie_text_string(content);
    Instance instance = {path, error, text, text + content->length,
                         .scale = pow(10, (double)settings->decimals)};
    if (!read_heading(&instance)) {
        return false;
    }
    instance.points = sortie_alloc((size_t)instance.count, sizeof(Point), error);
    bool read = instance.points && read_points(&instance);
    if (read) {
        write_mission(&instance, settings->uavs, out);
    }
    free(instance.points);
    return read && (!out->text->failed || sortie_out_of_memory(error));
}

const SortieImporter sortie_importer_toptw = {
    .part = {"toptw", "team orienteering with time windows (Solomon's and Cordeau's files)",
             "mission", options, sizeof(Settings)},
    .import = import,
};
