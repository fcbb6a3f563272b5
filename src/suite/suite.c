/* Finds and reads suite files. */
#include "hpccompare/suite/suite.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "command.h"
#include "hpccompare/base/embedded.h"
#include "hpccompare/base/file.h"
#include "hpccompare/base/json.h"
#include "hpccompare/base/memory.h"
#include "hpccompare/base/names.h"

#define BUILT_IN_FOLDER "providers/suites"
#define EXTENSION ".json"
#define GIB 1073741824.0
#define ONLY(quantity) (1U << (quantity))
#define RELAY ONLY(QUANTITY_RELAY)
#define SUSTAINED ONLY(QUANTITY_SUSTAINED)
#define SIZELESS (RELAY | SUSTAINED | ONLY(QUANTITY_NODE) | ONLY(QUANTITY_CONGESTION))
#define STREAMS (ONLY(QUANTITY_STREAM) | ONLY(QUANTITY_BISTREAM) | ONLY(QUANTITY_MULTI_PAIR))

enum {
    DAY_S = 86400,
    PROBE_LIMIT_S = 15,
    COMMAND_LIMIT_S = 120,
    STREAM_S = 120, /* the probe's default */
};

/* A key of a step that is passed on to the probe. */
struct setting {
    const char *key;
    const char *option;
    double min;
    double max;
    bool whole;
    unsigned quantities;
};

static const struct setting settings[] = {
    {"min_bytes", "--min-bytes", 0, GIB, true, ~SIZELESS},
    {"max_bytes", "--max-bytes", 0, GIB, true, ~SIZELESS},
    {"size_factor", "--size-factor", 2, GIB, true, ~(SIZELESS | ONLY(QUANTITY_ALLPAIRS))},
    {"point_seconds", "--point-seconds", 1e-4, 3600, false, ~SUSTAINED},
    {"precision", "--precision", 0, 1, false, ~SUSTAINED},
    {"in_flight", "--in-flight", 1, 4096, true, STREAMS | RELAY},
    {"retests", "--retests", 0, 1e6, true, ONLY(QUANTITY_ALLPAIRS)},
    {"messages", "--messages", 1, 1e6, true, RELAY},
    {"message_bytes", "--max-bytes", 0, GIB, true, RELAY},
    {"work_us", "--work-us", 0, 1e7, false, RELAY},
    {"window_bytes", "--window-bytes", 4096, 1024 * GIB, true, ONLY(QUANTITY_ONE_SIDED)},
    {"seconds", "--seconds", 1, 7200, true, SUSTAINED},
};

static bool runs_command(const struct suite_step *step)
{
    return step->benchmark->quantity == QUANTITY_WORKLOAD;
}

static int check_step_keys(const cJSON *object, struct error *err)
{
    struct strlist keys = strlist_split(
        "benchmark placement launches ranks_per_node limit_seconds " COMMAND_KEYS, " ");

    for (size_t i = 0; i < COUNT_OF(settings); i++)
        strlist_add(&keys, settings[i].key);
    int rc = json_check_keys(object, (const char *const *)keys.items, err);
    strlist_release(&keys);
    return rc;
}

static int read_setting(const cJSON *object, const struct setting *setting, struct suite_step *step,
                        struct error *err)
{
    double value = NAN;

    if (json_get_double(object, setting->key, setting->min, setting->max, &value, err) < 0)
        return -1;
    if (isnan(value))
        return 0;
    if (runs_command(step) || !(setting->quantities & ONLY(step->benchmark->quantity)))
        return error_set(err, ERROR_USAGE, "'%s' does not apply to %s", setting->key,
                         step->benchmark->name);
    if (setting->whole && value != floor(value))
        return json_mismatch(json_member(object, setting->key), "a whole number", err);
    strlist_add(&step->settings, setting->option);
    strlist_take(&step->settings, xasprintf("%.15g", value));
    return 0;
}

static int check_size_order(const cJSON *object, struct error *err)
{
    const cJSON *min = json_member(object, "min_bytes");
    const cJSON *max = json_member(object, "max_bytes");

    if (min && min->valuedouble > (max ? max->valuedouble : 4194304))
        return error_set(err, ERROR_USAGE, "'min_bytes' is above 'max_bytes'");
    return 0;
}

static int read_benchmark(const cJSON *object, struct suite_step *step, struct error *err)
{
    const cJSON *name = json_member(object, "benchmark");

    if (!name)
        return error_set(err, ERROR_USAGE, "'benchmark' is missing");
    if (!cJSON_IsString(name)) {
        json_mismatch(name, "a benchmark's name", err);
        return -1;
    }
    return benchmark_parse(name->valuestring, &step->benchmark, err);
}

static int read_placement(const cJSON *object, struct suite_step *step, struct error *err)
{
    const cJSON *value = json_member(object, "placement");
    int placement =
        value ? names_find(placement_names, cJSON_GetStringValue(value)) : PLACEMENT_INTER;

    if (placement != PLACEMENT_INTER && placement != PLACEMENT_INTRA)
        return json_mismatch(value, "\"inter\" or \"intra\"", err);
    step->placement = (enum placement)placement;
    return 0;
}

/* A benchmark that times one rank of each node has all that it can use, so "all" changes nothing.
 */
static int read_ranks(const cJSON *object, struct suite_step *step, struct error *err)
{
    const struct quantity_row *quantity = quantity_row(step->benchmark->quantity);
    const cJSON *value = json_member(object, "ranks_per_node");
    int fewest = step->placement == PLACEMENT_INTRA ? quantity->fewest_ranks : 1;

    step->ranks_per_node = fewest;
    if (value ? text_equal(cJSON_GetStringValue(value), "all") : step->benchmark->fills_nodes) {
        if (!quantity->one_rank_a_node)
            step->ranks_per_node = ALL_CORES;
        return 0;
    }
    if (value && quantity->one_rank_a_node)
        return error_set(err, ERROR_USAGE, "'ranks_per_node' does not apply to %s",
                         step->benchmark->name);
    if (text_equal(cJSON_GetStringValue(value), "gpus")) {
        step->ranks_per_node = ALL_GPUS;
        return 0;
    }
    if (value && !cJSON_IsNumber(value))
        return json_mismatch(value, "a number, \"all\" or \"gpus\"", err);
    return json_get_int(object, "ranks_per_node", fewest, 1024, &step->ranks_per_node, err);
}

static int refuse_command_keys(const cJSON *object, const struct suite_step *step,
                               struct error *err)
{
    struct strlist keys = strlist_split(COMMAND_KEYS, " ");
    int rc = 0;

    for (size_t i = 0; i < keys.count && rc == 0; i++) {
        if (json_member(object, keys.items[i]))
            rc = error_set(err, ERROR_USAGE, "'%s' applies to Command, not to %s", keys.items[i],
                           step->benchmark->name);
    }
    strlist_release(&keys);
    return rc;
}

static int fit_stream(const cJSON *object, struct suite_step *step, struct error *err)
{
    int seconds = STREAM_S, launches = 1;

    if (json_get_int(object, "seconds", 1, DAY_S, &seconds, err) < 0 ||
        json_get_int(object, "launches", 1, 1000, &launches, err) < 0)
        return -1;
    if (launches > 1)
        return error_set(err, ERROR_USAGE,
                         "Sustained has one launch, as a second would find the burst used up; "
                         "repeat the job instead");
    step->limit_s += seconds;
    return 0;
}

static int read_step(const cJSON *object, struct inputs *inputs, struct suite_step *step,
                     struct error *err)
{
    if (check_step_keys(object, err) < 0 || read_benchmark(object, step, err) < 0)
        return -1;
    step->launches = 1;
    step->limit_s = runs_command(step) ? COMMAND_LIMIT_S : PROBE_LIMIT_S;
    if (step->benchmark->quantity == QUANTITY_SUSTAINED && fit_stream(object, step, err) < 0)
        return -1;
    if (read_placement(object, step, err) < 0 || read_ranks(object, step, err) < 0 ||
        json_get_int(object, "launches", 1, 1000, &step->launches, err) < 0 ||
        json_get_int(object, "limit_seconds", 1, DAY_S, &step->limit_s, err) < 0)
        return -1;
    for (size_t i = 0; i < COUNT_OF(settings); i++) {
        if (read_setting(object, &settings[i], step, err) < 0)
            return -1;
    }
    if (runs_command(step))
        return command_read(object, inputs, step, err);
    return refuse_command_keys(object, step, err) < 0 ? -1 : check_size_order(object, err);
}

static bool same_json(const cJSON *a, const cJSON *b, const char *key)
{
    const cJSON *left = json_member(a, key);
    const cJSON *right = json_member(b, key);

    return left == right || cJSON_Compare(left, right, true);
}

/* Steps of one benchmark and placement are pooled into one result, so they must measure alike. */
static int check_poolable(const cJSON *steps, const struct suite *suite, struct error *err)
{
    static const char *const keys[] = {"min_bytes", "max_bytes",    "ranks_per_node",
                                       "in_flight", "messages",     "message_bytes",
                                       "work_us",   "window_bytes", "seconds"};
    const size_t last = suite->step_count - 1;
    /* The points of a curve are pooled size by size, so there the first two keys may differ. */
    const size_t first_key = suite->steps[last].benchmark->quantity == QUANTITY_ALLPAIRS ? 0 : 2;

    for (size_t i = 0; i < last; i++) {
        if (suite->steps[i].benchmark != suite->steps[last].benchmark ||
            suite->steps[i].placement != suite->steps[last].placement)
            continue;
        for (size_t k = first_key; k < COUNT_OF(keys); k++) {
            if (!same_json(cJSON_GetArrayItem(steps, (int)i), cJSON_GetArrayItem(steps, (int)last),
                           keys[k]))
                return error_set(err, ERROR_USAGE,
                                 "'%s' differs from step %zu, whose launches it is pooled with; "
                                 "give it a suite of its own",
                                 keys[k], i + 1);
        }
    }
    return 0;
}

/* Only a step and its same-node control share a name, and with it a provider's "commands". */
static int check_name_is_new(const struct suite *suite, struct error *err)
{
    const struct suite_step *last = &suite->steps[suite->step_count - 1];

    for (const struct suite_step *step = suite->steps; step < last; step++) {
        if (!step->command || !text_equal(step->command->name, last->command->name))
            continue;
        if (step->placement == last->placement ||
            !text_equal(step->command->definition.hex, last->command->definition.hex))
            return error_set(err, ERROR_USAGE,
                             "step %td is named '%s' too, which only the same program with "
                             "another 'placement' may be",
                             step - suite->steps + 1, last->command->name);
    }
    return 0;
}

static int read_steps(const cJSON *doc, const char *folder, struct suite *suite, struct error *err)
{
    const cJSON *steps = json_member(doc, "steps");
    const cJSON *object;
    struct inputs inputs = {.folder = folder};

    if (!cJSON_IsArray(steps) || cJSON_GetArraySize(steps) == 0)
        return error_set(err, ERROR_USAGE, "'steps' must be a list of at least one step");
    cJSON_ArrayForEach(object, steps)
    {
        struct suite_step *step = ARRAY_ADD(suite->steps, suite->step_count);
        if (read_step(object, &inputs, step, err) < 0 ||
            (step->command ? check_name_is_new(suite, err) : check_poolable(steps, suite, err)) < 0)
            return error_wrap(err, "step %zu", suite->step_count);
        step->part.seconds_per_node = suite->seconds_per_node;
    }
    return 0;
}

static struct digest hash_definition(const struct suite *suite)
{
    struct text text;
    FILE *out = text_open(&text);

    fprintf(out, "%d %d\n", suite->budget_s, suite->seconds_per_node);
    for (size_t i = 0; i < suite->step_count; i++) {
        const struct suite_step *step = &suite->steps[i];
        char *options = strlist_join(&step->settings, " ");
        fprintf(out, "%s %s %d %d %d %s\n", step->benchmark->name, placement_names[step->placement],
                step->launches, step->ranks_per_node, step->limit_s, options);
        free(options);
        if (step->part.name)
            fprintf(out, "%s %s\n", step->part.name, step->part.hash.hex);
        if (step->command)
            fprintf(out, "%s %s\n", step->command->name, step->command->definition.hex);
    }
    char *definition = text_close(&text);
    struct digest digest = hash_sha256(definition, text.size);
    free(definition);
    return digest;
}

/* Its own steps. It puts the names of the suites that it includes in *parts. */
static int read_suite(const cJSON *doc, const char *folder, struct suite *suite,
                      struct strlist *parts, struct error *err)
{
    static const char *const keys[] = {
        "description", "nodes", "budget_seconds", "seconds_per_node", "include", "steps", NULL};

    if (json_check_keys(doc, keys, err) < 0 || json_get_strings(doc, "include", parts, err) < 0)
        return -1;
    bool has_steps = parts->count == 0 || json_member(doc, "steps");
    suite->nodes = 2;
    suite->budget_s = has_steps ? 40 : 0;
    if (json_get_string(doc, "description", &suite->description, err) < 0 ||
        json_get_int(doc, "nodes", 1, SUITE_MAX_NODES, &suite->nodes, err) < 0 ||
        json_get_int(doc, "budget_seconds", 1, DAY_S, &suite->budget_s, err) < 0 ||
        json_get_int(doc, "seconds_per_node", 0, 3600, &suite->seconds_per_node, err) < 0)
        return -1;
    return has_steps ? read_steps(doc, folder, suite, err) : 0;
}

static void add_file_name(struct strlist *names, const char *file)
{
    if (!text_ends(file, EXTENSION))
        return;
    char *name = xstrndup(file, strlen(file) - strlen(EXTENSION));
    if (is_plain_name(name))
        strlist_add_unique(names, name);
    free(name);
}

int suite_list(const char *config_dir, struct strlist *names, struct error *err)
{
    struct strlist files = {0};
    char *folder = config_dir ? xasprintf("%s/suites", config_dir) : NULL;
    int rc = folder ? file_list(folder, &files, err) : 0;

    for (size_t i = 0; i < files.count; i++)
        add_file_name(names, files.items[i]);
    for (const struct embedded_file *file = NULL; (file = embedded_next(BUILT_IN_FOLDER, file));)
        add_file_name(names, embedded_name(file));
    strlist_sort(names);
    strlist_release(&files);
    free(folder);
    return rc;
}

static int require_known(const char *config_dir, const char *name, struct error *err)
{
    struct strlist names = {0};
    int rc = suite_list(config_dir, &names, err);

    if (rc == 0 && !strlist_has(&names, name))
        rc = names_unknown((const char *const *)names.items,
                           config_dir ? "suite" : "built-in suite", name, err);
    strlist_release(&names);
    return rc;
}

static const struct embedded_file *find_built_in(const char *name)
{
    char *path = xasprintf(BUILT_IN_FOLDER "/%s" EXTENSION, name);
    const struct embedded_file *file = embedded_find(path);
    free(path);
    return file;
}

const char *suite_built_in_text(const char *name, struct error *err)
{
    return require_known(NULL, name, err) < 0 ? NULL : find_built_in(name)->data;
}

static int load_file(const char *config_dir, const char *name, struct suite *suite,
                     struct strlist *parts, struct error *err)
{
    char *own = xasprintf("%s/suites/%s" EXTENSION, text_or(config_dir, ""), name);
    const struct embedded_file *file = config_dir && file_exists(own) ? NULL : find_built_in(name);
    cJSON *doc = NULL;
    int rc = file ? json_parse(file->data, file->size, &doc, err) : json_read_file(own, &doc, err);

    char *folder = path_parent(own);
    if (rc == 0 && read_suite(doc, folder, suite, parts, err) < 0)
        rc = error_wrap(err, "cannot load suite '%s'", file ? name : own);
    cJSON_Delete(doc);
    free(folder);
    suite->path = file ? NULL : xstrdup(own);
    free(own);
    return rc;
}

static int include_part(const char *config_dir, const char *name, struct suite *suite,
                        struct error *err)
{
    struct suite part = {0};
    struct strlist inner = {0};
    int rc = -1;

    for (size_t i = 0; i < suite->step_count; i++)
        if (text_equal(suite->steps[i].part.name, name))
            return error_set(err, ERROR_USAGE, "it names '%s' twice", name);
    if (require_known(config_dir, name, err) < 0 ||
        load_file(config_dir, name, &part, &inner, err) < 0)
        goto out;
    if (inner.count > 0) {
        error_set(err, ERROR_USAGE, "'%s' includes suites itself; name those", name);
        goto out;
    }
    const struct digest hash = hash_definition(&part);
    for (size_t i = 0; i < part.step_count; i++) {
        struct suite_step *step = ARRAY_ADD(suite->steps, suite->step_count);
        *step = part.steps[i];
        step->part.name = xstrdup(name);
        step->part.hash = hash;
    }
    part.step_count = 0;
    suite->budget_s += part.budget_s;
    suite->parts_seconds_per_node += part.seconds_per_node;
    rc = 0;
out:
    strlist_release(&inner);
    suite_release(&part);
    return rc;
}

int suite_load(const char *config_dir, const char *name, struct suite *suite, struct error *err)
{
    struct strlist parts = {0};

    *suite = (struct suite){0};
    int rc = require_known(config_dir, name, err) < 0
                 ? -1
                 : load_file(config_dir, name, suite, &parts, err);
    for (size_t i = 0; i < parts.count && rc == 0; i++)
        if (include_part(config_dir, parts.items[i], suite, err) < 0)
            rc = error_wrap(err, "cannot load suite '%s': in 'include'", name);
    strlist_release(&parts);
    if (rc < 0) {
        suite_release(suite);
        err->kind = ERROR_USAGE;
        return -1;
    }
    suite->hash = hash_definition(suite);
    suite->name = xstrdup(name);
    return 0;
}

void suite_release(struct suite *suite)
{
    for (size_t i = 0; i < suite->step_count; i++) {
        strlist_release(&suite->steps[i].settings);
        command_free(suite->steps[i].command);
        free(suite->steps[i].part.name);
    }
    free(suite->steps);
    free(suite->description);
    free(suite->path);
    free(suite->name);
    *suite = (struct suite){0};
}
