/* hpccompare providers: lists the providers, or prints one's definition. */
#include <stdlib.h>
#include <string.h>

#include "commands.h"
#include "hpccompare/base/json.h"
#include "hpccompare/base/memory.h"
#include "hpccompare/base/terminal.h"
#include "hpccompare/provider/provider.h"
#include "hpccompare/scheduler/scheduler.h"

static const struct argp parser = {
    .parser = cli_parse_one_name,
    .args_doc = "[NAME]",
    .doc = "Lists your providers and the built-in ones. With a NAME, shows that provider with all "
           "that it inherits, and a built-in one with its comments. It contacts no cluster."
           "\vExamples:\n  hpccompare providers\n  hpccompare providers pod-mt1",
};

struct providers {
    struct provider *items;
    size_t count;
};

static struct strlist variant_names(const struct provider *provider)
{
    struct strlist names = {0};
    for (size_t i = 0; i < provider->variant_count; i++)
        strlist_add(&names, provider->variants[i].name);
    return names;
}

static void add_json(cJSON *array, const struct provider *provider)
{
    cJSON *object = json_add_object(array, NULL);
    struct strlist variants = variant_names(provider);
    json_add_string(object, "name", provider->name);
    json_add_bool(object, "built_in", !provider->path);
    json_add_string(object, "path", provider->path);
    json_add_string(object, "description", provider->description);
    json_add_string(object, "scheduler", provider->scheduler ? provider->scheduler->name : NULL);
    json_add_string(object, "ssh", provider->ssh);
    json_add_string(object, "queue", provider->queue);
    json_add_strings(object, "variants", &variants);
    json_add_bool(object, "sweep", provider->sweep_count > 0);
    char *definition = utf8_repaired(provider->json);
    json_add(object, "definition", cJSON_Parse(definition));
    free(definition);
    strlist_release(&variants);
}

static void print_json(const struct providers *providers)
{
    cJSON *doc = json_new_output(), *array = json_add_array(doc, "providers");
    for (size_t i = 0; i < providers->count; i++)
        add_json(array, &providers->items[i]);
    json_print(stdout, doc);
    cJSON_Delete(doc);
}

static char *summary(const struct provider *provider)
{
    const char *place = text_or(provider->ssh, text_or(provider->rest.url, "this machine"));
    if (!provider->path)
        return xstrdup(provider->description);
    if (!provider->scheduler)
        place = "a price for imports";
    else if (provider->bundle_only)
        place = "bundles only";
    return xasprintf("%s%s%s%s%s%s", place, provider->queue ? ", queue " : "",
                     text_or(provider->queue, ""), provider->sweep_count > 0 ? ", swept" : "",
                     provider->description ? ": " : "", text_or(provider->description, ""));
}

static void print_row(const struct provider *provider, size_t name_width)
{
    struct text text;
    FILE *out = text_open(&text);
    fputs("  ", out);
    terminal_put_padded(out, provider->name, name_width + 2);
    fprintf(out, "%-12s", provider->scheduler ? provider->scheduler->name : "-");
    char *lead = text_close(&text), *words = summary(provider);
    terminal_paragraph(stdout, lead, words, terminal_width(stdout));
    free(words);
    free(lead);
}

/* The user's own come first. */
static void print_list(const struct cli *cli, const struct providers *providers)
{
    size_t width = 0, i = 0;
    for (size_t each = 0; each < providers->count; each++)
        if (terminal_text_width(providers->items[each].name) > width)
            width = terminal_text_width(providers->items[each].name);
    fputs("Your providers, in ", stdout);
    terminal_put(stdout, cli->config_dir);
    puts("/providers:");
    for (; i < providers->count && providers->items[i].path; i++)
        print_row(&providers->items[i], width);
    if (i == 0)
        puts("  none; 'hpccompare init NAME --ssh DEST' writes one");
    puts("\nBuilt in (all but local are untested against the live service):");
    for (; i < providers->count; i++)
        print_row(&providers->items[i], width);
}

/* Valid as a provider file, with each key on a line. */
static void print_definition(const struct provider *provider)
{
    cJSON *doc = cJSON_Parse(provider->json);
    puts("{");
    for (const cJSON *member = doc->child; member; member = member->next) {
        char *value = json_compact(member);
        printf("  \"%s\": ", member->string);
        terminal_put(stdout, value);
        puts(member->next ? "," : "");
        free(value);
    }
    puts("}");
    cJSON_Delete(doc);
}

static void print_one(const struct provider *provider)
{
    const char *text = provider->path ? NULL : provider_built_in_text(provider->name);
    if (text && !strstr(text, "\n  \"extends\"")) {
        fputs(text, stdout);
        return;
    }
    if (text) {
        printf("%.*s", (int)(strstr(text, "\n{") + 1 - text), text);
    } else {
        fputs("// ", stdout);
        terminal_put(stdout, provider->path);
        puts(", with what it inherits");
    }
    print_definition(provider);
}

/* A built-in provider's host file is an example, which need not exist. */
static enum exit_status load(const struct cli *cli, const char *name, bool own,
                             struct providers *providers)
{
    struct provider provider;
    struct error err;
    if (own ? provider_load(scheduler_kinds, cli->config_dir, name, NULL, &provider, &err) < 0
            : provider_outline(scheduler_kinds, cli->config_dir, name, &provider, &err) < 0)
        return cli_fail(&err);
    *ARRAY_ADD(providers->items, providers->count) = provider;
    return EXIT_DONE;
}

static enum exit_status load_all(const struct cli *cli, const struct strlist *own,
                                 struct providers *providers)
{
    struct strlist built_in = {0};
    enum exit_status status = EXIT_DONE;
    provider_list_built_in(&built_in);
    for (size_t i = 0; i < own->count; i++)
        status = cli_worse(status, load(cli, own->items[i], true, providers));
    for (size_t i = 0; i < built_in.count; i++)
        if (!strlist_has(own, built_in.items[i]))
            status = cli_worse(status, load(cli, built_in.items[i], false, providers));
    strlist_release(&built_in);
    return status;
}

static enum exit_status run(struct cli *cli, int argc, char **argv)
{
    const char *name = NULL;
    struct strlist own = {0};
    struct providers providers = {0};
    struct error err;
    cli_parse(cli, &parser, argc, argv, &name);
    if (provider_list_own(cli->config_dir, &own, &err) < 0)
        return cli_fail(&err);
    enum exit_status status = name ? load(cli, name, strlist_has(&own, name), &providers)
                                   : load_all(cli, &own, &providers);
    if (cli->json)
        print_json(&providers);
    else if (!name)
        print_list(cli, &providers);
    else if (providers.count > 0)
        print_one(providers.items);
    for (size_t i = 0; i < providers.count; i++)
        provider_release(&providers.items[i]);
    free(providers.items);
    strlist_release(&own);
    return status;
}

const struct command command_providers = {
    .name = "providers", .summary = "List providers, or show one", .run = run};
