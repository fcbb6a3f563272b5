/* hpccompare suites: lists the suites, or prints a built-in one. */
#include <stdlib.h>

#include "commands.h"
#include "hpccompare/base/json.h"
#include "hpccompare/base/memory.h"
#include "hpccompare/base/terminal.h"
#include "hpccompare/suite/suite.h"

static const struct argp parser = {
    .parser = cli_parse_one_name,
    .args_doc = "[NAME]",
    .doc =
        "Lists your suites and the built-in ones. With a NAME, prints that built-in suite, for "
        "you to save in suites/ of the configuration folder, and change. A file of yours with the "
        "same name takes its place."
        "\vExamples:\n  hpccompare suites\n  hpccompare suites allpairs >allpairs.json",
};

struct suites {
    struct suite *items;
    size_t count;
};

static void print_json(const struct suites *suites)
{
    cJSON *doc = json_new_output(), *array = json_add_array(doc, "suites");
    for (size_t i = 0; i < suites->count; i++) {
        const struct suite *suite = &suites->items[i];
        cJSON *object = json_add_object(array, NULL);
        json_add_string(object, "name", suite->name);
        json_add_bool(object, "built_in", !suite->path);
        json_add_string(object, "path", suite->path);
        json_add_string(object, "description", suite->description);
    }
    json_print(stdout, doc);
    cJSON_Delete(doc);
}

/* Returns their number. */
static size_t print_rows(const struct suites *suites, bool own)
{
    size_t width = 0, count = 0;
    for (size_t i = 0; i < suites->count; i++)
        if (terminal_text_width(suites->items[i].name) > width)
            width = terminal_text_width(suites->items[i].name);
    for (size_t i = 0; i < suites->count; i++) {
        const struct suite *suite = &suites->items[i];
        if (own != (suite->path != NULL))
            continue;
        char *lead = xasprintf("  %-*s  ", (int)width, suite->name);
        terminal_paragraph(stdout, lead, text_or(suite->description, "-"), terminal_width(stdout));
        free(lead);
        count++;
    }
    return count;
}

static void print_list(const struct cli *cli, const struct suites *suites)
{
    fputs("Your suites, in ", stdout);
    terminal_put(stdout, cli->config_dir);
    puts("/suites:");
    if (print_rows(suites, true) == 0)
        puts("  none; 'hpccompare suites NAME' prints one to start from");
    puts("\nBuilt in:");
    print_rows(suites, false);
}

/* A broken file does not hide the others. */
static enum exit_status list(const struct cli *cli)
{
    struct strlist names = {0};
    struct suites suites = {0};
    struct error err;
    enum exit_status status =
        suite_list(cli->config_dir, &names, &err) < 0 ? cli_fail(&err) : EXIT_DONE;
    for (size_t i = 0; i < names.count; i++) {
        struct suite suite;
        if (suite_load(cli->config_dir, names.items[i], &suite, &err) < 0)
            status = cli_worse(status, cli_fail(&err));
        else
            *ARRAY_ADD(suites.items, suites.count) = suite;
    }
    if (cli->json)
        print_json(&suites);
    else
        print_list(cli, &suites);
    for (size_t i = 0; i < suites.count; i++)
        suite_release(&suites.items[i]);
    free(suites.items);
    strlist_release(&names);
    return status;
}

/* It never reads the user's file of that name, which a redirection into it has just emptied. */
static int print_built_in(const struct cli *cli, const char *name, struct error *err)
{
    if (cli->json)
        return error_set(err, ERROR_USAGE,
                         "--format json is for the list; a suite is printed as "
                         "its file, which is JSON with comments");
    const char *text = suite_built_in_text(name, err);
    if (text) {
        fputs(text, stdout);
        return 0;
    }
    struct suite own;
    if (suite_load(cli->config_dir, name, &own, &(struct error){0}) == 0)
        error_set(err, ERROR_USAGE, "'%s' is not built in, but your own file '%s'", name, own.path);
    suite_release(&own);
    return -1;
}

static enum exit_status run(struct cli *cli, int argc, char **argv)
{
    const char *name = NULL;
    struct error err;
    cli_parse(cli, &parser, argc, argv, &name);
    if (!name)
        return list(cli);
    return print_built_in(cli, name, &err) < 0 ? cli_fail(&err) : EXIT_DONE;
}

const struct command command_suites = {
    .name = "suites", .summary = "List suites, or print a built-in one", .run = run};
