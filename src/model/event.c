/* Lists of a sweep's events, as lines and as JSON. */
#include "hpccompare/model/event.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "hpccompare/base/json.h"
#include "hpccompare/base/memory.h"

const char *const event_kind_names[] = {"failure",   "suspect",     "regression",
                                        "silence",   "requirement", "slow-link",
                                        "slow-node", "cleared",     NULL};

void events_take(struct events *events, struct event event)
{
    *ARRAY_ADD(events->items, events->count) = event;
}

/* A regression's message starts with its row, which is often just the provider. */
char *event_line(const struct event *event)
{
    char *name = xasprintf("%s: ", event->provider);
    const char *message = event->message + (text_starts(event->message, name) ? strlen(name) : 0);
    free(name);
    if (!event->run)
        return xasprintf("%s: %s", event->provider, message);
    return xasprintf("%s, run %" PRId64 ": %s", event->provider, event->run, message);
}

void events_to_json(const struct events *events, cJSON *parent)
{
    cJSON *array = json_add_array(parent, "events");
    for (size_t i = 0; i < events->count; i++) {
        const struct event *event = &events->items[i];
        cJSON *object = json_add_object(array, NULL);
        json_add_string(object, "id", event->key);
        json_add_string(object, "kind", event_kind_names[event->kind]);
        json_add_string(object, "provider", event->provider);
        json_add_count(object, "run", event->run);
        json_add_date(object, "date", event->date);
        json_add_string(object, "message", event->message);
    }
}

void events_release(struct events *events)
{
    for (size_t i = 0; i < events->count; i++) {
        free(events->items[i].key);
        free(events->items[i].provider);
        free(events->items[i].message);
    }
    free(events->items);
    *events = (struct events){0};
}

bool events_have(const struct events *events, const char *key)
{
    for (size_t i = 0; i < events->count; i++)
        if (text_equal(events->items[i].key, key))
            return true;
    return false;
}
