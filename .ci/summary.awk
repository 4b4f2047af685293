# Shortens the output of `go test -v` to the skips with their reasons, the failures, and the totals.
/^=== / { test = $3; next }
/^ *--- PASS/ { passed++; next }
/^ *--- SKIP/ { skipped++; split(output[$3], lines, "\n"); sub(/^ *[^ ]*: /, "", lines[1]); print "SKIP " $3 ": " lines[1]; next }
/^ *--- FAIL/ { print; printf "%s", output[$3]; next }
/^ / { output[test] = output[test] $0 "\n"; next }
!/^(PASS|\?)/ { print }
END { print passed + 0 " passed, " skipped + 0 " skipped" }
