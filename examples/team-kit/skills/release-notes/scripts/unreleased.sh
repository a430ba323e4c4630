#!/bin/sh
# Usage: unreleased.sh [since]
# Prints the commits after `since`, or after the newest tag, oldest first.
set -eu

since=${1:-$(git describe --tags --abbrev=0 2>/dev/null || true)}
echo "Commits since ${since:-the beginning}"
git --no-pager log --no-merges --reverse --name-status --format='%n%h %s%n%b' \
  --end-of-options "${since:+$since..}HEAD" --
