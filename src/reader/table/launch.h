/* What an echoed command line and UCX's log say about a launch. Neither proves two nodes. */
#ifndef HPCCOMPARE_READER_TABLE_LAUNCH_H
#define HPCCOMPARE_READER_TABLE_LAUNCH_H

#include "catalogue.h"
#include "hpccompare/model/clues.h"

enum starter {
    STARTER_UNKNOWN,
    STARTER_SRUN, /* Slurm's tasks are the ranks */
    STARTER_OTHER /* Slurm's tasks, if there are any, are the launcher's daemons */
};

struct launch_signs {
    enum starter starter;
    bool echoed;                       /* a launcher's command line was seen */
    char program[BENCHMARK_NAME_SIZE]; /* the benchmark in it; empty for any other program */
    uint64_t form;
    bool memory_only;
    bool ucx_intra;
    bool ucx_inter;
};

struct launch_log {
    struct launch_signs current;
    struct launch_signs pending; /* seen since the last title or row */
};

/* True if the line is an echoed command or names a launcher: an earlier launch is over. */
bool launch_log_read(struct launch_log *log, const char *text);
/* True if the line runs a launcher, and does not merely speak of one. */
bool launch_is_typed(const char *text);
/* False if the echoed command started something else, such as hostname. */
bool launch_may_be_of(const struct launch_signs *signs, const struct foreign_benchmark *benchmark);
/* Reads the buffers from the words that follow an OSU program's name: "D D", or "-d cuda" for a
 * collective. False if they name none. */
bool launch_read_buffer(const char *command, const struct foreign_benchmark *benchmark,
                        enum buffer *buffer);
void launch_log_begin(struct launch_log *log);
/* Called for each row, as UCX reports an endpoint only when it is first used. */
void launch_log_to_clues(struct launch_log *log, struct clues *clues);

#endif
