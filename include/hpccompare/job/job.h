/* The job script, and the shell that builds the probe. Nothing here talks to a cluster.
 *
 * A run's folder is WORKDIR/TOKEN. It holds:
 *   job.sh    the script
 *   job.log   what the scheduler prints
 *   claim/    made by whoever submits, and by the job itself if it is missing
 *   started/  made by the job; a job that finds it there was started twice, and leaves at once
 *   cancel    if this file exists when the job starts, it leaves at once
 *   login, probe-N, problem-N   from the preparation; N counts the variants
 *   launch.XXXXXX/   a program's inputs and outputs, while it runs
 *   output    everything that the job prints, appended as it goes
 *   end       renamed into place last, once output is final:
 *             "hpccompare-end 1 status=N bytes=N sha256=HEX started=EPOCH ended=EPOCH queue=NAME\n"
 * A job that is killed writes no end file.
 *
 * A folder that is removed leaves WORKDIR/receipts/DIGITS, named by the token without its "hc-":
 *   "STATE NODE_HOURS ENDED_EPOCH\n"
 * Where there is no shell, a job removes the folders in its HPCCOMPARE_LEFTOVERS, which lists
 * "TOKEN RECEIPT" with commas between. */
#ifndef HPCCOMPARE_JOB_JOB_H
#define HPCCOMPARE_JOB_JOB_H

#include <stdint.h>
#include <stdio.h>

#include "hpccompare/base/error.h"
#include "hpccompare/provider/provider.h"

struct launch_plan;
struct suite;

/* The job's exit status, and that of the preparation. */
enum job_exit {
    JOB_EXIT_DONE = 0,   /* at least one launch worked; failed ones show in the results */
    JOB_EXIT_FAILED = 1, /* no launch worked */
    JOB_EXIT_SETUP = 70, /* a module or set-up line failed, for every variant */
    JOB_EXIT_BUILD = 71, /* no variant's probe could be built */
};

struct job {
    const struct provider *provider;
    const struct suite *suite;
    const struct launch_plan *plan;
    const char *config_dir; /* where the user's templates are */
    const char *token;
    int nodes;
    int64_t walltime_s;
    const char *directives; /* the scheduler's lines */
    bool is_bundle;         /* each execution makes its own token and folder: see shell/bundle.sh */
};

/* The whole script, which needs nothing staged when the provider builds in the job. */
int job_script(const struct job *job, char **script, struct error *err);
bool job_is_bundle_script(const char *text);

/* The provider's walltime, or more if the plan's programs could not all run to their limits in it.
 */
int64_t job_walltime_s(const struct provider *provider, const struct launch_plan *plan);

/* The settings of the suite's Command steps in each variant, without their files, and program.sh.
 */
void job_write_programs(FILE *out, const struct provider *provider, const struct suite *suite);

/* Bash for the login shell, run in the run's folder before submitting: it notes the login node's
 * identity and, unless the provider builds in the job, builds each variant's probe into the cache.
 * It may run twice, even at once. It fails only if no variant can run, with an enum job_exit and
 * the cause and remedy on stderr; warnings go to stderr too. */
char *job_preparation(const struct provider *provider);

/* The bash functions of src/job/shell/NAME.sh, which must exist. */
void job_write_fragment(FILE *out, const char *name);

/* hosts.sh with its settings, for a job that wants so many of the provider's "hosts". */
void job_write_hosts(FILE *out, const struct provider *provider, int wanted);

/* How long a remote call that builds the probe may take. */
int64_t job_build_limit_ms(const struct provider *provider);

#endif
