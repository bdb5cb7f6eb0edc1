#!/bin/bash
# Runs the tests in test/full on real parts, after installing what is missing. Arguments go to Jest.
set -euo pipefail
cd "$(dirname "$0")/../.."

bash test/stack/install.sh
node scripts/set-up.js

# The same engine as Chromium's, without the cost of drawing a window for every profile.
export CHROMIUM_PATH=${CHROMIUM_PATH:-/usr/bin/chromium-headless-shell}
# The project comes last, since Jest would take a path after it for another project's name.
exec node test/stack/with-postgres.js npm run -s jest -- "$@" --selectProjects full
