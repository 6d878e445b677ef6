package main

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestDoctor(t *testing.T) {
	dir := lakeWith(t, map[string]string{"broken": "future_version_h12", "sales/cleaned": "cleaned_h12", "sound": "keyless_h12"})

	out, _, err := typeCommand(t.Context(), "", "doctor", dir)
	require.ErrorContains(t, err, "2 of 3 tables: broken, sales.cleaned")
	assert.Regexp(t, `(?s)^broken\n  error .*version 4242.*\nsound\n  ok .*\nsales.cleaned\n.*warn +streaming_retention.*\n +→ `, out)

	out, _, err = typeCommand(t.Context(), "", "doctor", dir, "sound")
	require.NoError(t, err)
	assert.NotContains(t, out, "warn")

	out, _, _ = typeCommand(t.Context(), "", "doctor", dir, "sales.cleaned", "--streaming-hours", "0.0001")
	assert.Regexp(t, `ok +streaming_retention`, out)

	_, _, err = typeCommand(t.Context(), "", "doctor", t.TempDir())
	assert.ErrorContains(t, err, "no Hudi table")
}

func TestDoctorPrintsNamesThatCanBePasted(t *testing.T) {
	dir := lakeWith(t, map[string]string{"sales.db/my-orders": "keyless_h12"})
	for _, names := range [][]string{nil, {`sales."my-orders"`}} {
		out, _, err := typeCommand(t.Context(), "", append([]string{"doctor", dir}, names...)...)
		require.NoError(t, err)
		assert.Regexp(t, `^sales."my-orders"\n  ok `, out)
	}
	_, _, err := typeCommand(t.Context(), "", "doctor", dir, "sales.my-orders", "sales.db.my-orders_ro")
	require.NoError(t, err)
}

func TestDoctorFindsWhatCannotBeRead(t *testing.T) {
	dir := lakeWith(t, map[string]string{"base": "damaged_base_h12", "log": "damaged_log_h12", "payload": "payload_unknown_h015", "sound": "keyless_h12"})
	out, _, err := typeCommand(t.Context(), "", "doctor", dir)
	require.ErrorContains(t, err, "3 of 4 tables: base, log, payload")
	assert.Regexp(t, `(?s)warn +data_files[^\n]*parquet is damaged.*warn +data_files[^\n]*\.log\..*warn +merger`, out)

	out, _, err = typeCommand(t.Context(), "", "doctor", dir, "sound", "--deep")
	require.NoError(t, err)
	assert.Regexp(t, `ok +data_files +the footers and log blocks`, out)
}

func TestDoctorSumsUpAndFilters(t *testing.T) {
	dir := lakeWith(t, map[string]string{"broken": "future_version_h12", "cleaned": "cleaned_h12", "sound": "keyless_h12"})
	out, notes, err := typeCommand(t.Context(), "", "doctor", dir, "--warnings-only")
	require.ErrorContains(t, err, "2 of 3 tables")
	assert.NotRegexp(t, `(?m)^(sound|  ok )`, out)
	assert.Contains(t, notes, "Checked 3 tables: 1 without warnings, 1 with warnings, 1 unreadable.\n")
	assert.Contains(t, notes, "  streaming_retention: 1 table\n")

	out, _, err = typeCommand(t.Context(), "", "doctor", dir, "--format", "JSON")
	require.Error(t, err)
	seen := map[string]bool{}
	for line := range strings.Lines(out) {
		var found map[string]string
		require.NoError(t, json.Unmarshal([]byte(line), &found))
		seen[found["table"]+" "+found["status"]] = found["rule"] != "" && found["found"] != ""
	}
	assert.True(t, seen["broken error"] && seen["cleaned warn"] && seen["sound ok"], seen)

	_, _, err = typeCommand(t.Context(), "", "doctor", dir, "--format", "csv")
	assert.ErrorContains(t, err, "table or json")
}
