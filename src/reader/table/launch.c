/* Reads launchers' command lines, and the kinds of endpoint that UCX logs. */
#include "launch.h"

#include <stdlib.h>
#include <string.h>

#include "../input/fields.h"
#include "hpccompare/base/hash.h"
#include "hpccompare/base/memory.h"
#include "hpccompare/base/names.h"
#include "hpccompare/base/text.h"

enum {
    FORM_DIGITS = 15
};

/* Where the command starts in the line, or NULL. */
static const char *find_launcher(const char *text)
{
    static const char *const launchers[] = {"mpirun ", "mpiexec ", "mpiexec.hydra ",
                                            "aprun ",  "jsrun ",   "srun "};
    for (size_t i = 0; i < COUNT_OF(launchers); i++) {
        const char *found = strstr(text, launchers[i]);
        if (found)
            return found;
    }
    return NULL;
}

/* The word after a setting's name, or NULL. */
static const char *value_of(const struct strlist *words, const char *name)
{
    for (size_t i = 0; i + 1 < words->count; i++)
        if (text_equal(words->items[i], name))
            return words->items[i + 1];
    return NULL;
}

static bool lists_only_memory(const char *list)
{
    static const char *const transports[] = {
        "self",     "sm",   "shm",      "mm",        "vader", "smcuda",   "posix",
        "sysv",     "cma",  "knem",     "xpmem",     "cuda",  "cuda_ipc", "cuda_copy",
        "gdr_copy", "rocm", "rocm_ipc", "rocm_copy", NULL};
    if (!list)
        return false;
    struct strlist names = strlist_split(list, ",");
    bool only = names.count > 0;
    for (size_t i = 0; i < names.count; i++)
        only &= names_find(transports, names.items[i]) >= 0;
    strlist_release(&names);
    return only;
}

/* Open MPI's "btl" list matters only under ob1, and UCX_TLS only where UCX is used. */
static bool allows_only_memory(const struct strlist *words)
{
    const char *pml = value_of(words, "pml");
    pml = pml ? pml : value_of(words, "OMPI_MCA_pml");
    if (text_equal(pml, "ob1"))
        return lists_only_memory(value_of(words, "btl")) ||
               lists_only_memory(value_of(words, "OMPI_MCA_btl"));
    if ((!pml || text_equal(pml, "ucx")) && lists_only_memory(value_of(words, "UCX_TLS")))
        return true;
    return text_equal(value_of(words, "I_MPI_FABRICS"), "shm") ||
           text_equal(value_of(words, "FI_PROVIDER"), "shm");
}

/* Whether an option and its value choose CPUs within a node, and not nodes. */
static bool only_binds(const char *option, const char *value)
{
    static const char *const bindings[] = {"bind-to", "cpu-bind", "cpu_bind",
                                           "cpu-set", "cpu-list", NULL};
    option += strspn(option, "-");
    if (text_equal(option, "map-by"))
        return !strstr(value, "node") && !strstr(value, "ppr") && !strstr(value, "span") &&
               !strstr(value, "seq") && !strstr(value, "file");
    return names_find(bindings, option) >= 0;
}

static uint64_t form_of(const char *command)
{
    struct strlist words = strlist_split(command, " \t=");
    struct text kept;
    FILE *out = text_open(&kept);
    for (size_t i = 0; i < words.count; i++) {
        if (i + 1 < words.count && only_binds(words.items[i], words.items[i + 1]))
            i++;
        else
            fprintf(out, "%s ", words.items[i]);
    }
    char *form = text_close(&kept);
    struct digest digest = hash_sha256(form, strlen(form));
    digest.hex[FORM_DIGITS] = '\0';
    free(form);
    strlist_release(&words);
    return strtoull(digest.hex, NULL, 16);
}

/* "$ ls", "me@n1:~$ ls" or "[me@n1 ~]$ ls" */
static bool has_prompt(const char *text)
{
    const char *sign = strstr(text, "$ ");
    return sign && (sign == text || memchr(text, '@', (size_t)(sign - text)));
}

static bool is_traced(const char *text)
{
    return text_starts(text, "+ ") || text_starts(text, "++ ");
}

bool launch_is_typed(const char *text)
{
    const char *command = find_launcher(text);
    if (!command || strstr(command, " --version"))
        return false;
    if (command == text) /* "mpirun noticed that ..." is a message. */
        return strspn(strchr(command, ' ') + 1, "-./") > 0;
    return (has_prompt(text) || is_traced(text)) && !strchr("'\"", command[-1]);
}

static void find_program(const struct strlist *words, char program[static BENCHMARK_NAME_SIZE])
{
    static const char *const prefixes[] = {"osu_", "IMB-", "NPmpi", NULL};
    for (size_t i = 0; i < words->count; i++) {
        const char *slash = strrchr(words->items[i], '/');
        const char *name = slash ? slash + 1 : words->items[i];
        if (text_starts_any(name, prefixes) && !*program)
            snprintf(program, BENCHMARK_NAME_SIZE, "%s", name);
    }
}

bool launch_log_read(struct launch_log *log, const char *text)
{
    /* UCX_LOG_LEVEL=info or UCX_PROTO_INFO=y: "0x1e648d0 intra-node cfg#1 tag(sysv/memory)" */
    log->pending.ucx_intra |= strstr(text, "intra-node cfg#") != NULL;
    log->pending.ucx_inter |= strstr(text, "inter-node cfg#") != NULL;
    if (text_starts(text, "[mpiexec@") || text_starts(text, "[proxy:")) /* Hydra's messages */
        log->pending.starter = STARTER_OTHER;
    const char *command = find_launcher(text);
    bool prompted = has_prompt(text), traced = is_traced(text);
    if (!command) {
        if (prompted) /* A trace is different: it shows each part of one pipeline. */
            log->pending = (struct launch_signs){0};
        return prompted || traced;
    }
    struct strlist words = strlist_split(text, " \t=\"'");
    log->pending = (struct launch_signs){.starter = text_starts(command, "srun ") ? STARTER_SRUN
                                                                                  : STARTER_OTHER,
                                         /* "mpirun noticed that ..." is a message. */
                                         .echoed = prompted || traced || strstr(command, " -"),
                                         .form = form_of(command),
                                         .memory_only = allows_only_memory(&words)};
    find_program(&words, log->pending.program);
    strlist_release(&words);
    return true;
}

bool launch_may_be_of(const struct launch_signs *signs, const struct foreign_benchmark *benchmark)
{
    if (!*signs->program)
        return !signs->echoed;
    if (benchmark->tool == TOOL_OSU)
        return text_starts(signs->program, benchmark->name);
    return text_starts(signs->program, benchmark->tool == TOOL_IMB ? "IMB-" : "NP");
}

bool launch_read_buffer(const char *command, const struct foreign_benchmark *benchmark,
                        enum buffer *buffer)
{
    static const char *const places[] = {"H", "D", "M", "MD", "MH", NULL};
    static const char *const accelerators[] = {"cuda", "rocm", "managed", "openacc", "sycl", NULL};
    char *own = xstrndup(command, strcspn(command, "|;&>"));
    struct strlist words = strlist_split(own, " \t=");
    bool is_said = false;
    for (size_t i = 1; i + 1 < words.count && !is_said; i++) {
        const char *word = words.items[i], *next = words.items[i + 1];
        if (benchmark->quantity == QUANTITY_COLLECTIVE)
            is_said = (text_equal(word, "-d") || text_equal(word, "--accelerator")) &&
                      names_find(accelerators, next) >= 0;
        else
            is_said = names_find(places, word) >= 0 && names_find(places, next) >= 0;
        if (is_said)
            *buffer = text_equal(word, "H") && text_equal(next, "H") ? BUFFER_HOST : BUFFER_GPU;
    }
    strlist_release(&words);
    free(own);
    return is_said;
}

void launch_log_begin(struct launch_log *log)
{
    *log = (struct launch_log){.current = log->pending};
}

void launch_log_to_clues(struct launch_log *log, struct clues *clues)
{
    struct launch_signs *signs = &log->current;
    signs->ucx_intra |= log->pending.ucx_intra;
    signs->ucx_inter |= log->pending.ucx_inter;
    log->pending = (struct launch_signs){0};
    clues->command_form = signs->form;
    clues->memory_only = signs->memory_only;
    clues->ucx_intra_only = signs->ucx_intra && !signs->ucx_inter;
}
