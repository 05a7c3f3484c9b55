#!/bin/sh
# Usage: supervise.sh SIGNAL FOLDER COMMAND...
# Runs a server until a line or the end of stdin. The end alone means that the tests were killed, so FOLDER goes too.
signal=$1 folder=$2
shift 2
exec 3<&0
"$@" 3<&- &
server=$!
{
    read -r _ <&3 || true >"$folder/orphaned"
    kill -s "$signal" "$server"
} &
wait "$server"
kill "$!" 2>/dev/null
if [ -e "$folder/orphaned" ]; then rm -rf "$folder"; fi
