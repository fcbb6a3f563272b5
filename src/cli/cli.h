/* What all commands share: their table rows, common options and exit statuses. */
#ifndef HPCCOMPARE_CLI_H
#define HPCCOMPARE_CLI_H

#include <argp.h>
#include <stdbool.h>
#include <stdint.h>

#include "hpccompare/base/error.h"
#include "hpccompare/cost/cost.h"
#include "hpccompare/model/run.h"
#include "hpccompare/provider/config.h"
#include "hpccompare/report/report.h"
#include "hpccompare/store/store.h"

enum exit_status {
    EXIT_DONE = 0,
    EXIT_FAILED = 1,
    EXIT_USAGE = 2,
    EXIT_SUSPECT = 3,
    EXIT_PENDING = 4,
};

/* The common options, and the database once it is open. main() owns and releases it. */
struct cli {
    char *db_path;
    char *config_dir;
    bool db_by_option; /* and so not found again by a command without it */
    bool config_dir_by_option;
    const char *format; /* one of the command's formats; NULL if none was asked for */
    bool json;
    struct store *store;
    struct config config; /* these three once they are loaded */
    struct price_list prices;
    struct strlist provider_names;
    const char *const *formats;
};

struct command {
    const char *name;
    const char *summary;
    const char *const *formats; /* NULL for text and json */
    enum exit_status (*run)(struct cli *cli, int argc, char **argv);
};

/* Keys from here up are free for a command's options that have no letter. */
enum {
    OPTION_FIRST = 0x200
};

/* Parses a command's own options into input, and the common ones into cli. Wrong usage exits with
 * status 2. The parser's doc is "What it does.\vExample:\n  hpccompare ...". */
void cli_parse(struct cli *cli, const struct argp *parser, int argc, char **argv, void *input);
_Noreturn void cli_refuse(const struct argp_state *state, const struct error *err);
/* For parsers: each gives the value, or exits with a message that names the option. */
int cli_int(struct argp_state *state, const char *option, const char *text, int min, int max);
int64_t cli_duration(struct argp_state *state, const char *option, const char *text);
int64_t cli_date(struct argp_state *state, const char *option, const char *text);

/* The parser of a command that takes only an optional name; its input is a const char **. */
error_t cli_parse_one_name(int key, char *text, struct argp_state *state);

struct report_options cli_report_options(struct cli *cli); /* with the paths and providers */
bool cli_may_prompt(void); /* whether a person is at the terminal to answer ssh */
int cli_load_config(struct cli *cli, struct error *err);
/* A broken provider file only loses its price; the commands that use it say what is wrong. */
const struct price_list *cli_load_prices(struct cli *cli);
int cli_open_store(struct cli *cli, enum store_mode mode, struct error *err);
/* Refuses an --output that is empty, the database or one of the inputs. Both may be NULL. */
int cli_check_output(const struct cli *cli, const char *path, const struct strlist *inputs,
                     struct error *err);
/* Loads the run that text names: a number or "last". With position not NULL, "RUN.RESULT" is
 * accepted too, and *position is RESULT or 0. A run that does not exist is ERROR_USAGE. */
int cli_find_run(struct cli *cli, const char *text, struct run *run, int *position,
                 struct error *err);
/* Words to follow a count of results, if some were left out for an unknown word; else "". */
const char *cli_readable(const struct cli *cli);

/* Opens the database and takes its write lock. store_end() follows. */
int cli_begin_write(struct cli *cli, struct error *err);
/* Fails with ERROR_USAGE if the run's job is pending. */
int refuse_pending(const struct run *run, const char *verb, struct error *err);
/* Gives notice of each mark of the run whose table is no longer read. */
int mention_waiting_marks(struct store *store, int64_t run_id, struct error *err);

/* Prints the error and gives the exit status for its kind. */
enum exit_status cli_fail(const struct error *err);
/* The status that applies when both do: the first of 2, 1, 3, 4. */
enum exit_status cli_worse(enum exit_status a, enum exit_status b);

#endif
