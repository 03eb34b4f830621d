#include "process/incidental_variables.h"

#include "base/text.h"

/* The tables hold patterns in which * is wild. hwcount(1) sums them up. */
/* clang-format off */
static const char *const incidental[] = {
    /* These describe a CI service, its runner or its job. */
    "CI", "CI_*", "CONTINUOUS_INTEGRATION",
    "GITHUB_*", "RUNNER_*", "ACTIONS_*", "ImageOS", "ImageVersion",
    "GITLAB_CI", "GITLAB_FEATURES", "GITLAB_USER_*",
    "GITEA_ACTIONS", "FORGEJO_ACTIONS",
    "BUILD_DISPLAY_NAME", "BUILD_ID", "BUILD_NUMBER", "BUILD_TAG", "BUILD_URL", "EXECUTOR_NUMBER",
    "HUDSON_URL", "JENKINS_URL", "JOB_BASE_NAME", "JOB_DISPLAY_URL", "JOB_NAME", "JOB_URL",
    "NODE_LABELS", "NODE_NAME", "RUN_*_DISPLAY_URL", "RUN_DISPLAY_URL", "STAGE_NAME",
    "TF_BUILD", "AGENT_ID", "AGENT_JOB*", "AGENT_MACHINENAME", "AGENT_NAME", "AGENT_OS*",
    "AGENT_VERSION", "BUILD_BUILDID", "BUILD_BUILDNUMBER", "BUILD_BUILDURI", "BUILD_DEFINITION*",
    "BUILD_QUEUEDBY*", "BUILD_REASON", "BUILD_REPOSITORY_*", "BUILD_REQUESTEDFOR*",
    "BUILD_SOURCEBRANCH*", "BUILD_SOURCEVERSION*", "SYSTEM_COLLECTION*", "SYSTEM_DEFINITION*",
    "SYSTEM_JOB*", "SYSTEM_PHASE*", "SYSTEM_PULLREQUEST_*", "SYSTEM_STAGE*", "SYSTEM_TEAM*",
    "APPVEYOR", "APPVEYOR_*", "BITBUCKET_*", "BUILDKITE", "BUILDKITE_*", "CIRCLECI", "CIRCLE_*",
    "CIRRUS_*", "CODEBUILD_*", "DRONE", "DRONE_*", "SEMAPHORE", "SEMAPHORE_*", "TEAMCITY_*",
    "TRAVIS", "TRAVIS_*",

    /* These describe a terminal. */
    "TERM", "TERM_PROGRAM", "TERM_PROGRAM_VERSION", "TERM_SESSION_ID", "TERMINAL_EMULATOR",
    "COLORFGBG", "COLORTERM", "LS_COLORS", "LSCOLORS", "WINDOWID", "STY", "TMUX", "TMUX_PANE",
    "ALACRITTY_*", "GHOSTTY_*", "GNOME_TERMINAL_*", "ITERM_*", "KITTY_*", "KONSOLE_*",
    "LC_TERMINAL*", "VSCODE_*", "VTE_VERSION", "WEZTERM_*", "WT_PROFILE_ID", "WT_SESSION",
    "XTERM_*",

    /* These describe a login, its desktop or its shell. */
    "_", "OLDPWD", "SHLVL", "PROMPT_COMMAND", "PS1", "PS2", "HISTCONTROL", "HISTFILESIZE",
    "HISTSIZE", "MAIL", "MOTD_SHOWN", "SSH_CLIENT", "SSH_CONNECTION", "SSH_TTY", "SUDO_COMMAND",
    "DESKTOP_SESSION", "GDMSESSION", "XDG_CURRENT_DESKTOP", "XDG_MENU_PREFIX", "XDG_SEAT",
    "XDG_SESSION_*", "XDG_VTNR", "INVOCATION_ID", "JOURNAL_STREAM", "MANAGERPID",
    "SYSTEMD_EXEC_PID",
};

/*
 * These stay even where a pattern above takes them in. They tell a program where to read or write,
 * or let it in somewhere, and without one it would use another place.
 */
static const char *const relied_on[] = {
    "*_CACHE", "*_DIR", "*_DIRECTORY", "*_FILE", "*_FOLDER", "*_HOME", "*PATH", "*_TEMP",
    "*_WORKSPACE", "*PASSWORD", "*TOKEN",
};
/* clang-format on */

static bool matches_any(const char *name, const char *const *patterns, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (text_matches_wildcards(name, patterns[i]))
            return true;
    return false;
}

bool variable_is_incidental(const char *name)
{
    return matches_any(name, incidental, ARRAY_SIZE(incidental)) &&
           !matches_any(name, relied_on, ARRAY_SIZE(relied_on));
}
