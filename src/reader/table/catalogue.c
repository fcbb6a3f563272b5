/* The table of other tools' benchmarks, found by the names that those print. */
#include "catalogue.h"

#include <string.h>

#include "../input/fields.h"
#include "hpccompare/base/memory.h"

struct entry {
    const char *name;
    enum quantity quantity;
    enum pattern pattern;
    const char *title; /* OSU's as title_key() leaves it, or NetPIPE's notice */
};

static const struct entry imb_entries[] = {
    {"PingPong", QUANTITY_PINGPONG, PATTERN_HALVES, NULL},
    {"PingPongSpecificSource", QUANTITY_PINGPONG, PATTERN_HALVES, NULL},
    {"PingPongAnySource", QUANTITY_PINGPONG, PATTERN_HALVES, NULL},
    {"PingPing", QUANTITY_OTHER, PATTERN_HALVES, NULL},
    {"PingPingSpecificSource", QUANTITY_OTHER, PATTERN_HALVES, NULL},
    {"PingPingAnySource", QUANTITY_OTHER, PATTERN_HALVES, NULL},
    {"Uniband", QUANTITY_STREAM, PATTERN_HALVES, NULL},
    {"Biband", QUANTITY_BISTREAM, PATTERN_HALVES, NULL},
    {"Sendrecv", QUANTITY_OTHER, PATTERN_ALL, NULL},
    {"SendRecv_Replace", QUANTITY_OTHER, PATTERN_ALL, NULL},
    {"Exchange", QUANTITY_OTHER, PATTERN_ALL, NULL},
    {"Reduce_local", QUANTITY_OTHER, PATTERN_ALL, NULL},
    {"Unirandom", QUANTITY_MULTI_PAIR, PATTERN_ALL, NULL},
    {"Birandom", QUANTITY_MULTI_PAIR, PATTERN_ALL, NULL},
    {"Corandom", QUANTITY_MULTI_PAIR, PATTERN_ALL, NULL},
    {"Stencil2D", QUANTITY_MULTI_PAIR, PATTERN_ALL, NULL},
    {"Stencil3D", QUANTITY_MULTI_PAIR, PATTERN_ALL, NULL},
};

static const struct entry osu_entries[] = {
    {"osu_latency", QUANTITY_PINGPONG, PATTERN_TWO, "latency"},
    {"osu_latency_persistent", QUANTITY_PINGPONG, PATTERN_TWO, "latencypersistent"},
    {"osu_latency_mt", QUANTITY_OTHER, PATTERN_TWO, "multithreadedlatency"},
    {"osu_latency_mp", QUANTITY_OTHER, PATTERN_TWO, "multiprocesslatency"},
    {"osu_bw", QUANTITY_STREAM, PATTERN_TWO, "bandwidth"},
    {"osu_bw_persistent", QUANTITY_STREAM, PATTERN_TWO, "bandwidthpersistent"},
    {"osu_bibw", QUANTITY_BISTREAM, PATTERN_TWO, "bidirectionalbandwidth"},
    {"osu_bibw_persistent", QUANTITY_BISTREAM, PATTERN_TWO, "bidirectionalbandwidthpersistent"},
    {"osu_mbw_mr", QUANTITY_MULTI_PAIR, PATTERN_HALVES, "multiplebandwidthmessagerate"},
    {"osu_multi_lat", QUANTITY_MULTI_PAIR, PATTERN_HALVES, "multilatency"},
    {"osu_put_latency", QUANTITY_ONE_SIDED, PATTERN_TWO, "_putlatency"},
    {"osu_put_bw", QUANTITY_ONE_SIDED, PATTERN_TWO, "_putbandwidth"},
    {"osu_put_bibw", QUANTITY_ONE_SIDED, PATTERN_TWO, "_putbidirectionalbandwidth"},
    {"osu_get_latency", QUANTITY_ONE_SIDED, PATTERN_TWO, "_getlatency"},
    {"osu_get_bw", QUANTITY_ONE_SIDED, PATTERN_TWO, "_getbandwidth"},
    {"osu_acc_latency", QUANTITY_ONE_SIDED, PATTERN_TWO, "_accumulatelatency"},
    {"osu_get_acc_latency", QUANTITY_ONE_SIDED, PATTERN_TWO, "_get_accumulatelatency"},
    {"osu_cas_latency", QUANTITY_ONE_SIDED, PATTERN_TWO, "_compare_and_swaplatency"},
    {"osu_fop_latency", QUANTITY_ONE_SIDED, PATTERN_TWO, "_fetch_and_oplatency"},
};

static const struct entry netpipe_entries[] = {
    {"NetPIPE", QUANTITY_PINGPONG, PATTERN_TWO, NULL},
    {"NetPIPE-stream", QUANTITY_STREAM, PATTERN_TWO, "Streaming in one direction only"},
    {"NetPIPE-bidirectional", QUANTITY_BISTREAM, PATTERN_TWO, "data in both directions"},
};

/* Whole families are told by a part of the name. One-sided ones come first: "All_put_all". */
static const char *const one_sided_parts[] = {"put",      "get",    "accumulate",   "fetch_and",
                                              "and_swap", "window", "truly_passive"};
static const char *const collective_parts[] = {"gather",   "scatter", "reduce",
                                               "alltoall", "bcast",   "barrier"};

static void set_benchmark(struct foreign_benchmark *benchmark, enum tool tool,
                          const struct entry *entry)
{
    *benchmark = (struct foreign_benchmark){"", tool, entry->quantity, entry->pattern};
    snprintf(benchmark->name, sizeof benchmark->name, "%s", entry->name);
}

static bool equal_in_any_case(const char *a, const char *b)
{
    while (*a && to_lower(*a) == to_lower(*b))
        a++, b++;
    return *a == *b;
}

static bool has_part(const char *name, const char *const *parts, size_t count)
{
    char lower[BENCHMARK_NAME_SIZE] = "";
    for (size_t i = 0; name[i] && i + 1 < sizeof lower; i++)
        lower[i] = to_lower(name[i]);
    for (size_t i = 0; i < count; i++)
        if (strstr(lower, parts[i]))
            return true;
    return false;
}

/* False if the name is in neither the list nor a family. */
static bool classify(const char *name, enum tool tool, struct foreign_benchmark *benchmark)
{
    const struct entry *entries = tool == TOOL_IMB ? imb_entries : osu_entries;
    size_t count = tool == TOOL_IMB ? COUNT_OF(imb_entries) : COUNT_OF(osu_entries);
    for (size_t i = 0; i < count; i++)
        if (equal_in_any_case(name, entries[i].name)) {
            set_benchmark(benchmark, tool, &entries[i]);
            return true;
        }
    struct entry family = {name, QUANTITY_OTHER, PATTERN_ALL, NULL};
    if (has_part(name, one_sided_parts, COUNT_OF(one_sided_parts)))
        family.quantity = QUANTITY_ONE_SIDED;
    else if (has_part(name, collective_parts, COUNT_OF(collective_parts)))
        family.quantity = QUANTITY_COLLECTIVE;
    set_benchmark(benchmark, tool, &family);
    return family.quantity != QUANTITY_OTHER;
}

static bool classify_imb(const char *name, struct foreign_benchmark *benchmark)
{
    bool multi = text_starts(name, "Multi-");
    bool known = classify(name + (multi ? strlen("Multi-") : 0), TOOL_IMB, benchmark);
    if (multi) {
        snprintf(benchmark->name, sizeof benchmark->name, "%s", name);
        if (benchmark->pattern == PATTERN_HALVES)
            benchmark->quantity = QUANTITY_MULTI_PAIR;
    }
    return known;
}

void catalogue_from_imb(const char *name, struct foreign_benchmark *benchmark)
{
    classify_imb(name, benchmark);
}

bool catalogue_find(const char *name, struct foreign_benchmark *benchmark)
{
    for (const char *c = name; *c; c++)
        if (c - name == BENCHMARK_NAME_SIZE - 1 ||
            !(is_letter(*c) || is_digit(*c) || *c == '_' || *c == '-'))
            return false;
    for (size_t i = 0; i < COUNT_OF(netpipe_entries); i++)
        if (equal_in_any_case(name, netpipe_entries[i].name)) {
            set_benchmark(benchmark, TOOL_NETPIPE, &netpipe_entries[i]);
            return true;
        }
    char lower[BENCHMARK_NAME_SIZE] = "";
    for (size_t i = 0; name[i]; i++)
        lower[i] = to_lower(name[i]);
    if (text_starts(lower, "osu_"))
        return classify(lower, TOOL_OSU, benchmark);
    bool known = classify_imb(name, benchmark);
    if (*benchmark->name >= 'a') /* IMB takes names in any case and prints them capitalised. */
        *benchmark->name = (char)(*benchmark->name - 'a' + 'A');
    return known;
}

static bool is_among(const char *word, const char *const *words)
{
    for (; *words; words++)
        if (equal_in_any_case(word, *words))
            return true;
    return false;
}

/* "Unidir_put" has one, and "output_1" has not. */
static bool has_one_sided_word(const char *name)
{
    static const char *const parts[] = {"put",    "get",  "accumulate", "acc",     "fetch",
                                        "fop",    "swap", "cas",        "passive", "memput",
                                        "memget", "one",  NULL};
    struct strlist words = strlist_split(name, "_");
    bool found = false;
    for (size_t i = 0; i < words.count && words.count > 1; i++)
        found |= is_among(words.items[i], parts);
    strlist_release(&words);
    return found;
}

/* A part of a name is not enough here: "Output" and "Target" are no one-sided tests. */
static bool is_whole_name(const char *name, const struct foreign_benchmark *benchmark)
{
    static const char *const collectives[] = {
        "allgather", "allgatherv", "allreduce", "alltoall", "alltoallv", "barrier", "bcast",
        "gather",    "gatherv",    "reduce",    "scatter",  "scatterv",  NULL};
    if (benchmark->quantity == QUANTITY_ONE_SIDED)
        return has_one_sided_word(name) || equal_in_any_case(name, "accumulate");
    if (benchmark->quantity == QUANTITY_COLLECTIVE)
        return strchr(name, '_') || is_among(name + (to_lower(*name) == 'i'), collectives);
    return benchmark->tool != TOOL_NETPIPE;
}

bool catalogue_from_word(const char *word, struct foreign_benchmark *benchmark)
{
    struct foreign_benchmark found;
    if (!catalogue_find(word, &found) || !is_whole_name(word, &found))
        return false;
    *benchmark = found;
    return true;
}

bool catalogue_from_heading(const char *flat, bool marked, struct foreign_benchmark *benchmark)
{
    static const char *const joints[] = {"on ",     "with ",    "at ", "over ",
                                         "across ", "between ", NULL};
    static const char *const fillers[] = {"imb",  "imb-mpi1", "intel",   "mpi", "osu", "benchmark",
                                          "test", "result",   "results", "for", "of",  NULL};
    struct foreign_benchmark found = {0};
    flat += strspn(flat, "0123456789.)=-[ ");
    while (*flat) {
        if (*found.name && !marked &&
            (strchr(":(=-]", *flat) || is_digit(*flat) || text_starts_any(flat, joints)))
            break;
        char word[BENCHMARK_NAME_SIZE];
        size_t size = strcspn(flat + 1, " :(]") + 1;
        snprintf(word, sizeof word, "%.*s", (int)size, flat);
        bool again = *found.name;
        if (catalogue_from_word(word, &found) ? again : !marked && !is_among(word, fillers))
            return false;
        flat += size + strspn(flat + size, *found.name && !marked ? " " : ": ");
    }
    if (*found.name)
        *benchmark = found;
    return *found.name;
}

bool catalogue_from_netpipe(const char *line, struct foreign_benchmark *benchmark)
{
    for (size_t i = 0; i < COUNT_OF(netpipe_entries); i++)
        if (netpipe_entries[i].title && strstr(line, netpipe_entries[i].title)) {
            set_benchmark(benchmark, TOOL_NETPIPE, &netpipe_entries[i]);
            return true;
        }
    return false;
}

/* True if part was there. */
static bool remove_part(char *key, const char *part)
{
    char *found = strstr(key, part);
    if (found)
        memmove(found, found + strlen(part), strlen(found + strlen(part)) + 1);
    return found != NULL;
}

/* The title in lower case, without the words that differ between versions and builds. */
static void title_key(const char *title, size_t size, char key[static MAX_LINE])
{
    static const char *const noise[] = {"mpi",  "mpi",     "onesided", "cuda",
                                        "rocm", "openacc", "sycl",     "personalizedexchange"};
    size_t used = 0;
    for (size_t i = 0; i < size && used + 1 < MAX_LINE; i++)
        if (is_letter(title[i]) || is_digit(title[i]) || title[i] == '_')
            key[used++] = to_lower(title[i]);
    key[used] = '\0';
    for (size_t i = 0; i < COUNT_OF(noise); i++)
        remove_part(key, noise[i]);
}

/* The programs of other titles are named by rule: "Non-blocking Broadcast" is osu_ibcast. */
static void name_by_rule(char *key, char name[static BENCHMARK_NAME_SIZE])
{
    static const char *const libraries[][2] = {
        {"openshmem", "oshm_"}, {"upc", "upc_"}, {"nccl", "nccl_"}, {"rccl", "rccl_"}};
    const char *library = "";
    for (size_t i = 0; i < COUNT_OF(libraries); i++)
        if (remove_part(key, libraries[i][0]))
            library = libraries[i][1];
    bool nonblocking = remove_part(key, "nonblocking");
    bool neighbours = remove_part(key, "neighborhood");
    bool persistent = remove_part(key, "persistent");
    if (strcmp(key, "latency") != 0)
        remove_part(key, "latency");
    snprintf(name, BENCHMARK_NAME_SIZE, "osu_%s%s%s%.32s%s", library, nonblocking ? "i" : "",
             neighbours ? "neighbor_" : "",
             strcmp(key, "broadcast") == 0 ? "bcast" : key + (*key == '_'),
             persistent ? "_persistent" : "");
}

void catalogue_from_osu(const char *title, size_t size, struct foreign_benchmark *benchmark)
{
    char key[MAX_LINE], name[BENCHMARK_NAME_SIZE];
    title_key(title, size, key);
    for (size_t i = 0; i < COUNT_OF(osu_entries); i++)
        if (strcmp(key, osu_entries[i].title) == 0) {
            set_benchmark(benchmark, TOOL_OSU, &osu_entries[i]);
            return;
        }
    name_by_rule(key, name);
    classify(name, TOOL_OSU, benchmark);
}
