/* The table of commands, and the program's entry. */
#include <stdlib.h>
#include <string.h>

#include "commands.h"
#include "hpccompare/base/memory.h"
#include "hpccompare/base/names.h"
#include "hpccompare/base/terminal.h"
#include "hpccompare/base/text.h"

/* In the order of the help, where a heading opens each group. */
static const struct {
    const char *heading;
    const struct command *command;
} commands[] = {
    {"Set up a cluster", &command_init},
    {NULL, &command_doctor},
    {NULL, &command_login},
    {NULL, &command_providers},
    {NULL, &command_suites},
    {"Choose a provider", &command_submit},
    {NULL, &command_status},
    {NULL, &command_collect},
    {NULL, &command_cancel},
    {NULL, &command_show},
    {NULL, &command_report},
    {"Accept a cluster, or a vendor's numbers", &command_gate},
    {NULL, &command_bundle},
    {NULL, &command_check},
    {NULL, &command_import},
    {"Watch from cron", &command_sweep},
    {"Look after the history", &command_mark},
    {NULL, &command_edit},
    {NULL, &command_forget},
    {NULL, &command_rename},
    {NULL, &command_rejudge},
    {NULL, &command_backup},
};

static void print_help(FILE *out)
{
    fputs("Usage: hpccompare COMMAND [OPTION...]\n"
          "Compares HPC clusters, and says whether to believe the numbers.\n",
          out);
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        if (commands[i].heading)
            fprintf(out, "\n%s:\n", commands[i].heading);
        fprintf(out, "  %-10s %s\n", commands[i].command->name, commands[i].command->summary);
    }
    fputs("\nExample:\n"
          "  hpccompare init mycluster --ssh me@login.example.org\n"
          "  hpccompare submit --provider mycluster --wait\n"
          "  hpccompare report\n\n"
          "'hpccompare COMMAND --help' explains a command; --version prints the version.\n",
          out);
}

static const struct command *find_command(const char *name, struct error *err)
{
    const char *names[COUNT_OF(commands) + 1] = {0};
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        names[i] = commands[i].command->name;
    int index = names_parse(names, "command", name, err);
    return index < 0 ? NULL : commands[index].command;
}

/* The command is the first word that is neither a common option nor the value of one. */
static int command_position(int argc, char **argv)
{
    static const char *const with_value[] = {"--db", "--config-dir", "--format", NULL};
    int position = 1;
    while (position < argc && text_starts(argv[position], "--") &&
           (names_find(with_value, argv[position]) >= 0 || strchr(argv[position], '=')))
        position += strchr(argv[position], '=') ? 1 : 2;
    return position;
}

/* Runs the command at argv[position] with the other words as its arguments. */
static enum exit_status run_command(int argc, char **argv, int position)
{
    static const char *const plain_formats[] = {"text", "json", NULL};
    struct error err;
    const struct command *command = find_command(argv[position], &err);
    if (!command)
        return cli_fail(&err);
    char title[64];
    snprintf(title, sizeof title, "hpccompare %s", command->name);
    memmove(argv + 2, argv + 1, (size_t)(position - 1) * sizeof *argv);
    argv[1] = title;
    struct cli cli = {.formats = command->formats ? command->formats : plain_formats};
    enum exit_status status = command->run(&cli, argc - 1, argv + 1);
    argv[1] = NULL;
    for (size_t i = 0; cli.store && i < store_notices(cli.store)->count; i++)
        terminal_notice("%s", store_notices(cli.store)->items[i]);
    store_close(cli.store);
    config_release(&cli.config);
    price_list_release(&cli.prices);
    strlist_release(&cli.provider_names);
    free(cli.db_path);
    free(cli.config_dir);
    return status;
}

static enum exit_status dispatch(int argc, char **argv)
{
    static const char *const help_words[] = {"help", "--help", "-h", "-?", NULL};
    static char help_option[] = "--help";
    int position = command_position(argc, argv);
    if (position >= argc) {
        print_help(stderr);
        return EXIT_USAGE;
    }
    if (text_equal(argv[position], "--version") || text_equal(argv[position], "-V")) {
        puts("hpccompare " HPCCOMPARE_VERSION);
        return EXIT_DONE;
    }
    if (names_find(help_words, argv[position]) < 0)
        return run_command(argc, argv, position);
    if (position + 1 < argc)
        return run_command(3, (char *[]){argv[0], argv[position + 1], help_option, NULL}, 1);
    print_help(stdout);
    return EXIT_DONE;
}

int main(int argc, char **argv)
{
    enum exit_status status = dispatch(argc, argv);
    if (fflush(stdout) != 0 || ferror(stdout)) {
        struct error err;
        error_errno(&err, "cannot write the output");
        status = cli_worse(status, cli_fail(&err));
    }
    return (int)status;
}
