/*
 * Runs a site's benchmark or a user's program as this rank, and leaves the rank's evidence in a
 * file. MPI is not initialised here: the launcher's connection belongs to the command.
 */
#include "probe.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static volatile sig_atomic_t child;

/* The launcher's own variables come first: those of Slurm may describe its daemon. */
static long launcher_rank(void)
{
    static const char *const names[] = {
        "OMPI_COMM_WORLD_RANK", "PMIX_RANK",   "PMI_RANK",     "MV2_COMM_WORLD_RANK",
        "PALS_RANKID",          "ALPS_APP_PE", "SLURM_PROCID",
    };

    for (size_t i = 0; i < COUNT_OF(names); i++) {
        const char *value = getenv(names[i]);
        if (value && *value >= '0' && *value <= '9')
            return strtol(value, NULL, 10);
    }
    return -1;
}

/* Evidence that cannot be written must not cost the measurement. */
static int open_evidence(const char *folder, long rank)
{
    char host[VALUE_SIZE];
    char path[4096];
    int descriptor;

    host_name(host);
    snprintf(path, sizeof path, "%s/rank-%ld-%s-%ld", folder, rank, host, (long)getpid());
    descriptor = open(path, O_WRONLY | O_CREAT | O_TRUNC, 0644);
    if (descriptor < 0)
        fprintf(stderr, "hpccompare probe: cannot write '%s': %s\n", path, strerror(errno));
    else
        fcntl(descriptor, F_SETFD, FD_CLOEXEC);
    return descriptor;
}

static void pass_signal(int number)
{
    if (child > 0)
        kill((pid_t)child, number);
}

/* What is seen of the command while it runs. */
struct watch {
    struct steal_watch steal;
    double ended_s;
    double queued_s; /* the most of any of its processes */
    double paused_s; /* the longest that this process stood still, as in a suspended job */
};

/* A script may start the real program, and the kernel forgets that one's figures at its end. */
static double most_queued_s(long pid, int depth)
{
    char process[32];
    char name[64];
    char path[PATH_SIZE];
    char word[24];

    snprintf(process, sizeof process, "/proc/%ld", pid);
    snprintf(name, sizeof name, "task/%ld/children", pid);
    int queue = cpu_queue_open(process);
    double most_s = cpu_queued_s(queue);
    if (queue >= 0)
        close(queue);
    /* Read word by word: a list that is cut short may end in another process's id. */
    FILE *children = depth > 0 ? fopen(system_path(path, process, name), "r") : NULL;
    if (!children)
        return most_s;
    while (fscanf(children, "%23s", word) == 1) {
        double queued_s = most_queued_s(strtol(word, NULL, 10), depth - 1);
        most_s = queued_s > most_s ? queued_s : most_s;
    }
    fclose(children);
    return most_s;
}

static void look_at_child(struct watch *watch)
{
    enum {
        GENERATIONS = 4
    };
    double gap_s = now_s() - watch->ended_s;

    watch->ended_s += gap_s;
    watch->paused_s = gap_s > watch->paused_s ? gap_s : watch->paused_s;
    double queued_s = most_queued_s((long)child, GENERATIONS);
    watch->queued_s = queued_s > watch->queued_s ? queued_s : watch->queued_s;
}

/* The kernel keeps an ended process's figures until it is reaped. */
static void record_child(struct records *out, int rank, const struct watch *watch)
{
    char process[32];
    struct waiting waiting;

    snprintf(process, sizeof process, "/proc/%ld", (long)child);
    waiting.timed_s = watch->ended_s - watch->steal.started_s;
    waiting.queued_s = watch->queued_s;
    waiting.stolen_s = steal_watch_share(&watch->steal) * waiting.timed_s;
    cpu_record(out, rank, cpu_of(process), &waiting);
    record_open(out, "life");
    record_count(out, "rank", (unsigned long long)rank);
    record_real(out, "seconds", waiting.timed_s);
    record_real(out, "paused_s", watch->paused_s);
    record_close(out);
}

/* Waits for the command's end, and does not reap it. */
static int run_command(char **command, struct watch *watch)
{
    const struct timespec interval = {0, 250000000};
    siginfo_t end;
    sigset_t ending, before;

    sigemptyset(&ending);
    sigaddset(&ending, SIGCHLD);
    signal(SIGCHLD, SIG_DFL);
    sigprocmask(SIG_BLOCK, &ending, &before);
    watch->steal = steal_watch_start();
    watch->ended_s = watch->steal.started_s;
    pid_t pid = fork();
    if (pid < 0)
        die("cannot start '%s': %s", command[0], strerror(errno));
    if (pid == 0) {
        sigprocmask(SIG_SETMASK, &before, NULL);
        execvp(command[0], command);
        fprintf(stderr, "hpccompare probe: cannot run '%s': %s\n", command[0], strerror(errno));
        _exit(127);
    }
    child = pid;
    signal(SIGTERM, pass_signal);
    signal(SIGINT, pass_signal);
    for (end.si_pid = 0; end.si_pid == 0; look_at_child(watch)) {
        sigtimedwait(&ending, NULL, &interval);
        if (waitid(P_PID, (id_t)pid, &end, WEXITED | WNOWAIT | WNOHANG) < 0 && errno != EINTR)
            die("cannot wait for '%s': %s", command[0], strerror(errno));
    }
    return end.si_code == CLD_EXITED ? end.si_status : 128 + end.si_status;
}

/* A port's counters are slow to read, so only the first rank to get here reads its host's. */
static bool is_first_on_host(const char *folder)
{
    char host[VALUE_SIZE];
    char boot_id[VALUE_SIZE];
    char path[4096];

    host_name(host);
    read_line(boot_id, "/proc/sys/kernel/random", "boot_id");
    snprintf(path, sizeof path, "%s/host-%s-%s", folder, host, boot_id);
    int descriptor = open(path, O_WRONLY | O_CREAT | O_EXCL, 0644);
    if (descriptor < 0)
        return errno != EEXIST;
    close(descriptor);
    return true;
}

int wrap_main(int argc, char **argv)
{
    struct records out = {0};
    struct adapters before = {NULL, 0};
    struct watch watch = {{0, 0, 0}, 0, 0, 0};
    long rank = launcher_rank();
    int descriptor;
    int status;

    if (argc < 5 || strcmp(argv[1], "--evidence-dir") != 0 || strcmp(argv[3], "--") != 0)
        die("usage: probe wrap --evidence-dir FOLDER -- COMMAND...");
    if (rank < 0) {
        fputs("hpccompare probe: the launcher does not say which rank this is\n", stderr);
        status = run_command(argv + 4, &watch);
        wait(NULL);
        return status;
    }
    descriptor = open_evidence(argv[2], rank);
    record_open(&out, "rank");
    record_count(&out, "rank", (unsigned long long)rank);
    identity_record(&out);
    record_close(&out);
    records_write(&out, descriptor);

    bool counts_traffic = is_first_on_host(argv[2]);
    if (counts_traffic)
        adapters_read(&before);
    status = run_command(argv + 4, &watch);
    record_child(&out, (int)rank, &watch);
    wait(NULL);
    if (counts_traffic)
        adapters_record(&before, (int)rank, &out);
    records_write(&out, descriptor);
    if (descriptor >= 0)
        close(descriptor);
    return status;
}
