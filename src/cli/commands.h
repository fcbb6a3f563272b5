/* Each command is defined in src/cli/cmd_NAME.c. */
#ifndef HPCCOMPARE_CLI_COMMANDS_H
#define HPCCOMPARE_CLI_COMMANDS_H

#include "cli.h"

extern const struct command command_submit;
extern const struct command command_status;
extern const struct command command_collect;
extern const struct command command_cancel;
extern const struct command command_show;
extern const struct command command_check;
extern const struct command command_gate;
extern const struct command command_import;
extern const struct command command_report;
extern const struct command command_suites;
extern const struct command command_sweep;
extern const struct command command_providers;
extern const struct command command_init;
extern const struct command command_doctor;
extern const struct command command_login;
extern const struct command command_mark;
extern const struct command command_edit;
extern const struct command command_forget;
extern const struct command command_rename;
extern const struct command command_rejudge;
extern const struct command command_backup;
extern const struct command command_bundle;

#endif
