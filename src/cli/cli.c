/* Parses the common options, and opens what commands share: settings, providers and the store. */
#include "cli.h"

#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "hpccompare/base/clock.h"
#include "hpccompare/base/file.h"
#include "hpccompare/base/memory.h"
#include "hpccompare/base/names.h"
#include "hpccompare/base/terminal.h"
#include "hpccompare/scheduler/scheduler.h"
#include "hpccompare/store/marks.h"
#include "hpccompare/store/runs.h"

enum {
    OPTION_FORMAT = 0x100,
    OPTION_DB,
    OPTION_CONFIG_DIR
};

/* argp passes each parser one pointer; this one lets the outermost feed its two children. */
struct parser_inputs {
    void *own;
    struct cli *cli;
};

_Noreturn void cli_refuse(const struct argp_state *state, const struct error *err)
{
    terminal_notice("%s", err->text);
    fprintf(stderr, "Try '%s --help'.\n", state->name);
    exit(EXIT_USAGE);
}

static void set_path(struct argp_state *state, const char *option, const char *text, char **path)
{
    if (text_empty(text))
        argp_error(state, "%s needs a path", option);
    text_replace(path, text);
}

static int cli_choice(struct argp_state *state, const char *what, const char *text,
                      const char *const *names)
{
    struct error err;
    int index = names_parse(names, what, text, &err);
    if (index < 0)
        cli_refuse(state, &err);
    return index;
}

static error_t parse_common(int key, char *text, struct argp_state *state)
{
    struct cli *cli = state->input;
    switch (key) {
    case OPTION_FORMAT:
        cli->format = cli->formats[cli_choice(state, "format", text, cli->formats)];
        cli->json = text_equal(cli->format, "json");
        return 0;
    case OPTION_DB:
        set_path(state, "--db", text, &cli->db_path);
        return 0;
    case OPTION_CONFIG_DIR:
        set_path(state, "--config-dir", text, &cli->config_dir);
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

static error_t hand_out_inputs(int key, char *text, struct argp_state *state)
{
    (void)text;
    if (key != ARGP_KEY_INIT)
        return ARGP_ERR_UNKNOWN;
    const struct parser_inputs *inputs = state->input;
    state->child_inputs[0] = inputs->own;
    state->child_inputs[1] = inputs->cli;
    return 0;
}

/* The option's path, else the variable's, else the XDG default; always absolute. */
static void settle_path(char **path, const char *variable, const char *xdg_variable,
                        const char *xdg_default, const char *name)
{
    const char *base = getenv(xdg_variable);
    char *standard = base && *base == '/' ? xasprintf("%s/%s", base, name)
                                          : xasprintf("~/%s/%s", xdg_default, name);
    char *absolute = path_absolute(text_or(*path, text_or(getenv(variable), standard)));
    free(standard);
    free(*path);
    *path = absolute;
}

static void describe_formats(const char *const *formats, char *text, size_t size)
{
    size_t used = 0;
    for (size_t i = 0; formats[i] && used < size; i++)
        used += (size_t)snprintf(text + used, size - used, "%s%s",
                                 i == 0           ? "Print as "
                                 : formats[i + 1] ? ", "
                                                  : " or ",
                                 formats[i]);
}

void cli_parse(struct cli *cli, const struct argp *parser, int argc, char **argv, void *input)
{
    char format_help[128] = "";
    describe_formats(cli->formats, format_help, sizeof format_help);
    const struct argp_option options[] = {
        {"format", OPTION_FORMAT, "FORMAT", 0, format_help, 0},
        {"db", OPTION_DB, "FILE", 0,
         "The database (default: $HPCCOMPARE_DB, else ~/.local/share/hpccompare/results.db)", 0},
        {"config-dir", OPTION_CONFIG_DIR, "DIR", 0,
         "Settings, providers, templates and suites (default: $HPCCOMPARE_CONFIG_DIR, else "
         "~/.config/hpccompare)",
         0},
        {0},
    };
    const struct argp common = {.options = options, .parser = parse_common};
    const struct argp_child children[] = {
        {.argp = parser}, {.argp = &common, .header = "Common options:", .group = -1}, {0}};
    const struct argp whole = {.parser = hand_out_inputs, .children = children};
    struct parser_inputs inputs = {input, cli};
    argp_err_exit_status = EXIT_USAGE;
    if (argp_parse(&whole, argc, argv, 0, NULL, &inputs) != 0)
        exit(EXIT_USAGE);
    cli->db_by_option = cli->db_path != NULL;
    cli->config_dir_by_option = cli->config_dir != NULL;
    settle_path(&cli->db_path, "HPCCOMPARE_DB", "XDG_DATA_HOME", ".local/share",
                "hpccompare/results.db");
    settle_path(&cli->config_dir, "HPCCOMPARE_CONFIG_DIR", "XDG_CONFIG_HOME", ".config",
                "hpccompare");
}

error_t cli_parse_one_name(int key, char *text, struct argp_state *state)
{
    const char **name = state->input;
    if (key != ARGP_KEY_ARG || *name)
        return ARGP_ERR_UNKNOWN;
    *name = text;
    return 0;
}

struct report_options cli_report_options(struct cli *cli)
{
    provider_list_runnable(scheduler_kinds, cli->config_dir, &cli->provider_names,
                           &(struct error){0});
    provider_list_built_in(&cli->provider_names);
    return (struct report_options){.db_path = cli->db_by_option ? cli->db_path : NULL,
                                   .config_dir = cli->config_dir_by_option ? cli->config_dir : NULL,
                                   .providers = &cli->provider_names};
}

int cli_int(struct argp_state *state, const char *option, const char *text, int min, int max)
{
    int64_t value = 0;
    struct error err;
    if (!text_to_int(text, &value) || value < min || value > max)
        cli_refuse(state,
                   error_record(&err, ERROR_USAGE, "%s is '%s', expected a number from %d to %d",
                                option, text, min, max));
    return (int)value;
}

int64_t cli_duration(struct argp_state *state, const char *option, const char *text)
{
    int64_t seconds = 0;
    struct error err;
    if (duration_parse(text, &seconds, &err) < 0)
        cli_refuse(state, error_record_context(&err, "%s", option));
    return seconds;
}

int64_t cli_date(struct argp_state *state, const char *option, const char *text)
{
    int64_t date = 0;
    struct error err;
    if (date_parse(text, &date, &err) < 0)
        cli_refuse(state, error_record_context(&err, "%s", option));
    return date;
}

bool cli_may_prompt(void)
{
    return isatty(STDIN_FILENO) && isatty(STDERR_FILENO);
}

int cli_load_config(struct cli *cli, struct error *err)
{
    return config_load(cli->config_dir, &cli->config, err);
}

const struct price_list *cli_load_prices(struct cli *cli)
{
    struct strlist names = {0};
    struct error ignored;
    provider_list_own(cli->config_dir, &names, &ignored);
    for (size_t i = 0; i < names.count; i++) {
        struct provider provider = {0};
        if (provider_load(scheduler_kinds, cli->config_dir, names.items[i], NULL, &provider,
                          &ignored) == 0)
            price_list_add(&cli->prices, provider.name, provider.queue, provider.constraint,
                           provider.gpus_per_node, &provider.price);
        provider_release(&provider);
    }
    strlist_release(&names);
    return &cli->prices;
}

int cli_open_store(struct cli *cli, enum store_mode mode, struct error *err)
{
    return cli->store ? 0 : store_open(cli->db_path, mode, &cli->store, err);
}

static bool is_same_file(const char *one, const char *other)
{
    struct stat a, b;
    return stat(one, &a) == 0 && stat(other, &b) == 0 && a.st_dev == b.st_dev &&
           a.st_ino == b.st_ino;
}

int cli_check_output(const struct cli *cli, const char *path, const struct strlist *inputs,
                     struct error *err)
{
    if (path && !*path)
        return error_set(err, ERROR_USAGE, "--output needs a path");
    for (size_t i = 0; path && inputs && i < inputs->count; i++)
        if (is_same_file(path, inputs->items[i]))
            return error_set(err, ERROR_USAGE, "'%s' is an input, which the output would replace",
                             path);
    if (path && is_same_file(path, cli->db_path))
        return error_set(err, ERROR_USAGE, "'%s' is the database, which the output would replace",
                         path);
    return 0;
}

static int find_last(struct store *store, int64_t *id, struct error *err)
{
    struct runs runs = {0};
    int rc = store_list_runs(store, &(struct run_filter){.newest = 1}, &runs, err);
    if (rc == 0 && runs.count == 0)
        rc = error_set(err, ERROR_USAGE, "there are no runs yet in '%s'", store_path(store));
    if (rc == 0)
        *id = runs.items[0].id;
    runs_release(&runs);
    return rc;
}

int cli_find_run(struct cli *cli, const char *text, struct run *run, int *position,
                 struct error *err)
{
    const char *dot = position ? strchr(text, '.') : NULL;
    char *name = dot ? xstrndup(text, (size_t)(dot - text)) : xstrdup(text);
    int64_t id = 0, result = 0;
    bool last = text_equal(name, "last"), valid = last || text_to_int(name, &id);
    free(name);
    *run = run_blank();
    if (!valid || (dot && (!text_to_int(dot + 1, &result) || result < 1 || result > INT_MAX)))
        return error_set(err, ERROR_USAGE, "'%s' names no run; give its number or 'last'", text);
    if (position)
        *position = (int)result;
    if ((!last || find_last(cli->store, &id, err) == 0) &&
        store_get_run(cli->store, id, run, err) == 0)
        return 0;
    if (err->kind == ERROR_NOT_FOUND)
        err->kind = ERROR_USAGE;
    return -1;
}

const char *cli_readable(const struct cli *cli)
{
    return store_notices(cli->store)->count ? " that this version can read" : "";
}

enum exit_status cli_fail(const struct error *err)
{
    terminal_notice("%s", err->text);
    return err->kind == ERROR_USAGE ? EXIT_USAGE : EXIT_FAILED;
}

enum exit_status cli_worse(enum exit_status a, enum exit_status b)
{
    static const int weight[] = {[EXIT_DONE] = 0,
                                 [EXIT_PENDING] = 1,
                                 [EXIT_SUSPECT] = 2,
                                 [EXIT_FAILED] = 3,
                                 [EXIT_USAGE] = 4};
    return weight[a] >= weight[b] ? a : b;
}

int cli_begin_write(struct cli *cli, struct error *err)
{
    /* A missing database reads as an empty one, so a mistyped path leaves no file behind. */
    if (cli_open_store(cli, file_exists(cli->db_path) ? STORE_WRITE : STORE_READ, err) < 0)
        return -1;
    return store_begin(cli->store, err);
}

int refuse_pending(const struct run *run, const char *verb, struct error *err)
{
    if (!run_is_pending(run))
        return 0;
    return error_set(err, ERROR_USAGE,
                     "cannot %s run %" PRId64 ": its job is pending (%s); wait for 'hpccompare "
                     "collect' to finish it, or run 'hpccompare cancel %" PRId64 "' first",
                     verb, run->id, run_state_names[run->state], run->id);
}

int mention_waiting_marks(struct store *store, int64_t run_id, struct error *err)
{
    struct run_marks marks = {0};
    int rc = store_get_run_marks(store, run_id, &marks, err);
    for (size_t i = 0; i < marks.count; i++)
        if (marks.items[i].position == POSITION_NONE)
            terminal_notice("run %" PRId64
                            ": the mark '%s' is on the table at line %d, which gives no result of "
                            "its own now; it applies again when that table does",
                            run_id, marks.items[i].reason, marks.items[i].lines.first);
    run_marks_release(&marks);
    return rc;
}
