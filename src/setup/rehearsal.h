/* Doctor's rehearsal of a run on the login node. */
#ifndef HPCCOMPARE_SETUP_REHEARSAL_H
#define HPCCOMPARE_SETUP_REHEARSAL_H

#include "hpccompare/scheduler/scheduler.h"
#include "hpccompare/setup/doctor.h"
#include "hpccompare/suite/suite.h"

struct examination {
    struct site site;
    const struct provider *provider;
    const struct suite *suite;
    const struct run *run; /* as it would be submitted */
    const char *script;
    int fewest_nodes; /* this and longest_s are the run's, unless a template asks for more */
    int64_t longest_s;
    bool queue_is_usable; /* the scheduler answers, and nothing speaks against the queue */
    struct checks *checks;
};

/* Modules, compiler, launcher, work folder and the output's way back. */
void rehearse_on_login_node(struct examination *exam);
void rehearse_without_shell(struct examination *exam);

#endif
