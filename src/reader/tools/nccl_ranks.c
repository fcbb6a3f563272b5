/* The rank lines of nccl-tests, and whether their names tell machines apart. */
#include <stdlib.h>
#include <string.h>

#include "../formats.h"
#include "../input/fields.h"
#include "hpccompare/base/hash.h"
#include "hpccompare/base/memory.h"
#include "nccl.h"

enum {
    /* A machine has used up the lower process ids when it has booted; a container has not. */
    LEAST_HOST_PID = 1000,
    DOCKER_NAME_SIZE = 12,
    POD_SUFFIX_SIZE = 5,
    MAX_HOST_SIZE = 64,
    MAX_GPU_NAME_SIZE = 64
};

/* Docker's hexadecimal names, Kubernetes' random endings, and the words of its job operators. */
static bool is_container_name(const char *name)
{
    static const char *const words[] = {"worker", "launcher", "master", "pod", "job", "nccl"};
    const char *ending = strrchr(name, '-');
    if (strlen(name) == DOCKER_NAME_SIZE && strspn(name, "0123456789abcdef") == DOCKER_NAME_SIZE)
        return true;
    if (!ending)
        return false;
    if (strlen(ending + 1) == POD_SUFFIX_SIZE &&
        strspn(ending + 1, "bcdfghjklmnpqrstvwxz2456789") == POD_SUFFIX_SIZE)
        return true;
    for (size_t i = 0; i < COUNT_OF(words); i++)
        if (strstr(name, words[i]))
            return true;
    return false;
}

static struct span field_after(const struct fields *fields, const char *word, size_t distance)
{
    for (size_t i = 0; i + distance < fields->count; i++)
        if (span_is(fields->items[i], word))
            return fields->items[i + distance];
    return (struct span){"", 0};
}

/* The rest of the line names the GPU. */
static char *gpu_after(struct span bus)
{
    const char *rest = bus.text + bus.size;
    char *name = text_trim(xstrndup(rest, strnlen(rest, MAX_GPU_NAME_SIZE)));
    if (*name)
        return name;
    free(name);
    return NULL;
}

bool rank_lines_read(struct rank_lines *lines, const char *text)
{
    if (!text_starts(text, "Rank"))
        return false;
    struct fields fields;
    fields_split(text, SEPARATOR_BLANKS, &fields);
    const int rank = leading_count(field_after(&fields, "Rank", 1).text);
    const int group = leading_count(field_after(&fields, "Group", 1).text);
    const int pid = leading_count(field_after(&fields, "Pid", 1).text);
    const struct span host = field_after(&fields, "on", 1), bus = field_after(&fields, "device", 2);
    if (rank < 0 || pid < 0 || !host.size || host.size > MAX_HOST_SIZE || !bus.size)
        return false;

    char address[NCCL_WORD_SIZE] = "";
    if (memchr(bus.text, ':', bus.size))
        snprintf(address, sizeof address, "%.*s", (int)bus.size, bus.text);
    if (rank == 0) {
        rank_lines_release(lines);
        *lines = (struct rank_lines){.group = group, .pid = pid};
        memcpy(lines->address, address, sizeof address);
    }
    lines->has_gaps |= rank != lines->count++ || rank >= MAX_TABLE_ROWS;
    if (lines->has_gaps || group != lines->group)
        return true;

    struct rank_evidence *member = ARRAY_ADD(lines->members.ranks, lines->members.rank_count);
    member->rank = rank;
    member->host = xstrndup(host.text, host.size);
    member->facts.gpu_model = gpu_after(bus);
    const bool same_name = text_equal(member->host, lines->members.ranks->host);
    lines->digest = hash_chain(hash_chain(lines->digest, (uint64_t)pid), hash_quick(member->host));
    lines->has_other_pids |= pid != lines->pid;
    lines->has_other_names |= !same_name;
    lines->name_is_shared |=
        rank > 0 && same_name && *address && text_equal(address, lines->address);
    lines->has_container_names |= is_container_name(member->host);
    lines->low_pids += pid < LEAST_HOST_PID;
    return true;
}

/* A machine's process ids wrap around, so a few low ones among many mean nothing. */
static bool has_low_pids(const struct rank_lines *lines)
{
    return 2 * lines->low_pids >= lines->members.rank_count;
}

bool rank_lines_show_containers(const struct rank_lines *lines)
{
    return lines->has_container_names || has_low_pids(lines);
}

/* One container is on one machine, so only different names of containers tell nothing. */
static const char *doubt_about(const struct rank_lines *lines)
{
    const bool is_localhost = text_equal(lines->members.ranks->host, "localhost");
    if (lines->name_is_shared)
        return "one name has the same GPU twice, so several machines share it";
    if (is_localhost && (lines->has_other_pids || lines->has_other_names))
        return "any machine can call itself localhost";
    if (lines->has_other_names && lines->has_container_names)
        return "they look like those of pods or containers, which can share a machine";
    if (lines->has_other_names && has_low_pids(lines))
        return "half or more of the process ids are under 1,000, as in containers, which can "
               "share a machine";
    return NULL;
}

void rank_lines_place(const struct rank_lines *lines, struct result *result)
{
    const char *doubt = doubt_about(lines);
    text_replace(&result->listed_gpu, lines->members.ranks->facts.gpu_model);
    if (doubt) {
        strlist_take(&result->proof,
                     xasprintf("The names in the rank lines prove nothing: %s.", doubt));
        return;
    }
    struct launch_evidence *launch =
        ARRAY_ADD(result->evidence.launches, result->evidence.launch_count);
    launch->measured = result->point_count > 0;
    for (size_t i = 0; i < lines->members.rank_count; i++) {
        struct rank_evidence *rank = ARRAY_ADD(launch->ranks, launch->rank_count);
        rank->rank = lines->members.ranks[i].rank;
        rank->host = xstrdup(lines->members.ranks[i].host);
        node_facts_copy(&rank->facts, &lines->members.ranks[i].facts);
    }
    result_add_hosts(result, launch);
    result->key.nodes = (int)result->hosts.count;
}

void rank_lines_list(const struct rank_lines *lines, struct result *result)
{
    struct launch_evidence *launch =
        ARRAY_ADD(result->evidence.launches, result->evidence.launch_count);
    for (size_t i = 0; i < lines->members.rank_count; i++)
        ARRAY_ADD(launch->ranks, launch->rank_count)->rank = lines->members.ranks[i].rank;
}

void rank_lines_release(struct rank_lines *lines)
{
    launch_evidence_release(&lines->members);
    *lines = (struct rank_lines){0};
}
