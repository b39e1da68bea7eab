# Runs the script in $1, and stops at its first failure, wherever that is.
#
# `set -e` alone overlooks a failure early in an `&&` list, and a `! command`. So the status is also
# looked at before each command. Only `||`, `if`, `while`, `until` and `set +e` may let a failure pass.
# With `last-may-fail` in $2, standard error says so whenever any command but the last one fails.
# That one must be a simple command, outside any loop or subshell, and not occur earlier too.
strict_script=$1
strict_mode=${2-}
set --

# The script as bash prints it: a statement on each line, and each command spelled as in BASH_COMMAND.
strict_listing() {
    eval "strict_listed() { $strict_script"$'\n}'
    declare -f strict_listed
}

# Does the command in $1, or the function that it is in, run because another failed?
strict_is_handler() {
    local line=$'[^\n]*' end=$'\n'
    local opening="(\|\| (\{ *$end)?|else$end|until $line$end)$line" command=${1%%$end*}
    [[ $(strict_listing) =~ $opening("$command"|"${FUNCNAME[2]-$command}") ]]
}

strict_is_last() {
    local listing nothing=$'^[ ;}\n]*$'
    listing=$(strict_listing)
    [[ ${listing#*"$1"} =~ $nothing ]]
}

strict_before_command() {
    local status=$1 statuses=$2 next=$3
    if ((status)) && [[ $- == *e* ]] && ! strict_is_handler "$next"; then
        if [[ $strict_mode != last-may-fail || $statuses == *' 0' ]] || ! strict_is_last "$strict_previous"; then
            echo "strict.sh: status $statuses at: $strict_previous" >&2
        fi
        trap - EXIT
        exit "$status"
    fi
    strict_previous=$next
}

# When `set -e` ends the script, this is the next command, before which the failure is seen.
[[ $strict_mode != last-may-fail ]] || trap : EXIT
shopt -s inherit_errexit 2> /dev/null
set -e -o pipefail -o functrace
trap 'strict_before_command $? "${PIPESTATUS[*]}" "$BASH_COMMAND"' DEBUG
eval "$strict_script"
