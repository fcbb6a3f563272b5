/* Lists and reads the files, folders, archives and URLs that check and import are given. */
#include "inputs.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "hpccompare/base/file.h"
#include "hpccompare/base/memory.h"
#include "hpccompare/job/job.h"
#include "hpccompare/reader/reader.h"
#include "hpccompare/store/store.h"
#include "hpccompare/transport/http.h"

static bool is_standard_input(const char *location)
{
    return text_equal(location, "-");
}

static bool is_path(const char *location)
{
    return !is_standard_input(location) && !http_is_url(location);
}

/* Links to folders are not followed, as they can go in a circle. A folder that cannot be listed
 * stays in the list, where loading it reports why. */
static void add_location(struct inputs *inputs, const char *location, bool named)
{
    struct stat info;
    struct strlist names = {0};
    struct error ignored;
    bool folder = (!named || is_path(location)) && (named ? stat : lstat)(location, &info) == 0 &&
                  S_ISDIR(info.st_mode);
    if (!folder || file_list(location, &names, &ignored) < 0) {
        bool special = !named && !folder && stat(location, &info) == 0 && !S_ISREG(info.st_mode);
        *ARRAY_ADD(inputs->items, inputs->count) =
            (struct input){xstrdup(location), named, special};
    }
    for (size_t i = 0; i < names.count; i++) {
        char *path =
            xasprintf("%s%s%s", location, text_ends(location, "/") ? "" : "/", names.items[i]);
        add_location(inputs, path, false);
        free(path);
    }
    strlist_release(&names);
}

struct inputs inputs_list(const struct strlist *arguments)
{
    struct inputs inputs = {0};
    for (size_t i = 0; i < arguments->count; i++)
        add_location(&inputs, arguments->items[i], true);
    return inputs;
}

/* Consumes the text. */
static char *with_suffix(char *text, const char *suffix)
{
    char *joined = xasprintf("%s%s", text, suffix);
    free(text);
    return joined;
}

char *input_name(const struct input *input, const char *suffix)
{
    const char *location = input->location;
    return with_suffix(http_is_url(location) ? http_url_shown(location) : xstrdup(location),
                       suffix);
}

char *input_source(const struct input *input, const char *suffix)
{
    return is_path(input->location) ? with_suffix(path_absolute(input->location), suffix)
                                    : input_name(input, suffix);
}

char *input_address(const struct input *input, const char *suffix)
{
    const char *query = http_is_url(input->location) ? strpbrk(input->location, "?#") : NULL;
    return with_suffix(with_suffix(input_source(input, ""), text_or(query, "")), suffix);
}

static int load(const char *location, struct bytes *raw, struct error *err)
{
    if (is_standard_input(location))
        return file_read_fd(STDIN_FILENO, "standard input", READER_MAX_SIZE, raw, err);
    if (http_is_url(location))
        return http_download(location, &(struct http_options){.max_size = READER_MAX_SIZE}, raw,
                             err);
    return file_read(location, READER_MAX_SIZE, raw, err);
}

struct members input_open(const struct input *input)
{
    struct bytes raw = {0};
    struct error why;
    if (input->special)
        return members_absent(MEMBER_NO_FILE, "it is no regular file");
    if (load(input->location, &raw, &why) < 0) {
        bytes_release(&raw);
        bool too_large = input->named && why.kind == ERROR_INPUT;
        return members_absent(too_large ? MEMBER_UNOPENED : MEMBER_UNREADABLE, why.text);
    }
    struct members members = members_unpack(&raw);
    for (struct member *member = members.items; member < members.items + members.count; member++) {
        if (member->kind == MEMBER_FILE || member->kind == MEMBER_NO_FILE)
            continue;
        char *name = input_name(input, member->suffix);
        error_record(&why, ERROR_INPUT, "cannot read '%s': %s", name, member->why);
        text_replace(&member->why, why.text);
        free(name);
    }
    return members;
}

static bool belongs_to_database(const struct input *input, const struct import *import)
{
    return text_ends(import->name, "-wal") || text_ends(import->name, "-shm") ||
           store_has_magic(import->raw.data, import->raw.size) ||
           store_is_database(input->location); /* It may have been too large to load. */
}

struct import input_judge(const struct input *input, struct member *member, const char *source,
                          const struct declaration *declaration)
{
    char *name = input_name(input, member->suffix);
    struct import import = import_new(name);
    bool named = input->named && text_empty(member->suffix);
    free(name);
    import.raw = member->content;
    member->content = (struct bytes){0};
    if (member->kind == MEMBER_NO_FILE && named)
        import_refuse(&import, OUTCOME_FAILED, "cannot read '%s': %s", import.name, member->why);
    else if (member->kind == MEMBER_NO_FILE)
        import_refuse(&import, OUTCOME_SKIPPED, "%s", member->why);
    else if (member->kind != MEMBER_FILE)
        import_refuse(&import, OUTCOME_FAILED, "%s", member->why);
    else if (job_is_bundle_script(text_or(import.raw.data, "")))
        import_refuse(&import, named ? OUTCOME_FAILED : OUTCOME_SKIPPED,
                      "'%s' is a bundle itself; import the hpccompare-*.out that it leaves",
                      import.name);
    else
        import_judge(&import, source, declaration);
    if (named)
        return import;
    if (import.outcome == OUTCOME_FAILED && belongs_to_database(input, &import))
        import_refuse(&import, OUTCOME_SKIPPED, "a database is merged only when it is named");
    else if (import.results.count == 1 && !import.results.items->key.tool &&
             !result_has_data(import.results.items))
        import_refuse(&import, OUTCOME_SKIPPED, "it is no benchmark's output");
    return import;
}

void inputs_release(struct inputs *inputs)
{
    for (size_t i = 0; i < inputs->count; i++)
        free(inputs->items[i].location);
    free(inputs->items);
    *inputs = (struct inputs){0};
}
