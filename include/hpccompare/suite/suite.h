/* A suite is what to measure; its plan is the launches of one variant on a given number of nodes.
 */
#ifndef HPCCOMPARE_SUITE_SUITE_H
#define HPCCOMPARE_SUITE_SUITE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "hpccompare/base/error.h"
#include "hpccompare/base/hash.h"
#include "hpccompare/base/text.h"
#include "hpccompare/model/benchmark.h"
#include "hpccompare/model/series.h"

enum {
    SUITE_MAX_NODES = 4096,
    ALL_CORES = -1, /* as ranks per node: the physical cores that the job finds it was given */
    ALL_GPUS = -2,  /* as a step's ranks per node: the provider's GPUs */
};

struct input_file {
    char *name;          /* a path within the launch's folder */
    struct bytes packed; /* by gzip */
    bool is_executable;
};

/* What a Command step runs. Strings are NULL when unset. */
struct suite_command {
    char *name;
    struct strlist words;
    struct strlist prepare; /* run once before each launch, and not timed; may be empty */
    struct strlist env;     /* NAME=value */
    char *output;           /* a file that it writes, and that counts as printed */
    struct input_file *files;
    size_t file_count;
    char *expect;
    char *pattern;
    char *unit;
    bool higher_is_better;
    double scale;
    struct digest definition; /* of what makes its figures another series */
};

/* A suite that another includes. Its results count with those of its own jobs. */
struct suite_part {
    char *name; /* NULL for a step of the suite's own */
    struct digest hash;
    int seconds_per_node;
};

/* One entry of a suite file's "steps". */
struct suite_step {
    const struct benchmark *benchmark;
    enum placement placement;
    int launches;
    int ranks_per_node;
    int limit_s;
    struct suite_part part;
    struct strlist settings;       /* as the probe's options */
    struct suite_command *command; /* NULL for a step of the probe */
};

struct suite {
    char *name;
    char *path; /* NULL for a built-in one */
    char *description;
    struct digest hash;   /* of what is measured: comments and the description do not count */
    int nodes;            /* the default */
    int budget_s;         /* per variant, on two nodes */
    int seconds_per_node; /* for its own steps */
    int parts_seconds_per_node;
    struct suite_step *steps;
    size_t step_count;
};

struct planned_launch {
    const char *benchmark;
    const struct suite_step *step;
    enum placement placement;
    int nodes;
    int ranks_per_node;
    /* The probe's arguments. They hold a --limit-seconds, after which it starts no further size;
     * another may be appended, and the lower one holds. */
    struct strlist arguments;
    int time_limit_s; /* a launch that takes longer hangs, and is to be killed */
};

struct launch_plan {
    struct planned_launch *launches;
    size_t count;
    int nodes;
    int ranks_per_node; /* the most that any launch needs */
    int gpus_per_node;
    bool uses_all_cores;
    int64_t budget_s; /* per variant: no launch starts after it */
    bool has_programs;
    int64_t reserved_s; /* of the budget, what users' programs and long streams may take */
    int64_t longest_s;  /* that a variant's launches can take */
};

/* The user's CONFIG_DIR/suites/NAME.json, or else the built-in one. Failures are ERROR_USAGE and
 * leave *suite empty. config_dir may be NULL. */
int suite_load(const char *config_dir, const char *name, struct suite *suite, struct error *err);
void suite_release(struct suite *suite);
int suite_list(const char *config_dir, struct strlist *names, struct error *err); /* sorted */
/* With its comments; NULL after a failure. */
const char *suite_built_in_text(const char *name, struct error *err);

/* The steps take turns, so that a job cut short has something of each. On one node the inter-node
 * steps run as same-node steps, in place of their controls. gpus_per_node is 0 if there are none.
 */
int suite_plan(const struct suite *suite, int nodes, int gpus_per_node, struct launch_plan *plan,
               struct error *err);
void launch_plan_release(struct launch_plan *plan);

#endif
