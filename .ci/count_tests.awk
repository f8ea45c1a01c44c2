# Adds up the closing lines of Check and pytest, and the steps of .ci/run.
/^[0-9]+%: Checks: / { passed += $3 - $5 - $7; failed += $5 + $7 }
/^[0-9]+ (passed|failed|skipped|error).* in [0-9.]+s/ {
    for (i = 2; i <= NF; i++) {
        if ($i ~ /^passed/) passed += $(i - 1)
        if ($i ~ /^(failed|error)/) failed += $(i - 1)
        if ($i ~ /^skipped/) skipped += $(i - 1)
    }
}
/^PASS: .* s$/ { passed++ }
/^FAIL: .* s$/ { failed++ }
END { printf "%d passed, %d failed%s\n", passed, failed, skipped ? ", " skipped " skipped" : "" }
