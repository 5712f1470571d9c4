#!/usr/bin/env bash
# Starts a host on SQLite, deploys the thumbnails example to it, and says what to try.
set -euo pipefail
cd "$(dirname "$0")/.."
unset KILN_URL KILN_TOKEN KILN_TENANT

if bin/kiln plugin list >/dev/null 2>&1; then
	echo "A host is running in this folder already. Stop it first." >&2
	exit 1
fi
bin/kiln serve &
host=$!
trap 'kill $host 2>/dev/null; wait $host' EXIT
until bin/kiln plugin list >/dev/null 2>&1; do
	kill -0 $host 2>/dev/null || exit 1
	sleep 0.1
done

deployed=$(bin/kiln deploy examples/thumbnails)
url=$(awk '$1 == "http" { print $2; exit }' <<<"$deployed")
admin=$(sed 's/.*"url":"\([^"]*\)".*/\1/' .kiln/host.json)
cat <<TRY
$deployed

Kiln is running. Its console is at $admin/console/, and the token for it is in .kiln/admin-token.

In another terminal, in this folder:

  curl --data-binary @examples/thumbnails/sample.png ${url}photos
  curl -o thumbnail.png ${url}photos/ID    # ID is in the answer above
  bin/kiln queue list
  bin/kiln logs

Then write a plugin of your own:

  bin/kiln new hello && bin/kiln deploy hello
  curl ${url%thumbnails/}hello/

Ctrl-C stops the host. Its data stays in .kiln.
TRY
wait $host
