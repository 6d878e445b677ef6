package main

import (
	"errors"
	"net"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestCheckConfig(t *testing.T) {
	dir := lakeWith(t, map[string]string{"trips": "life_cow_h12"})
	busy, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	defer busy.Close()
	ann := func(rights string) string { return "--users={ann: {token: anns-token, " + rights + "}}" }
	const nested = "--views={v: FROM trips, w: FROM v}"
	for _, c := range []struct {
		args   []string
		status int
		says   string
	}{
		{[]string{dir, "--listen", busy.Addr().String(), ann("tables: [trips]"), "--strict"}, 0, "(warnings: 0). The views"},
		{[]string{ann("tables: [trps]")}, 0, "Give its PATHs"},
		{[]string{dir, ann("tables: [trps]")}, 0, "matches no table"},
		{[]string{dir, ann("tables: [trps]"), "--strict"}, statusFlawed, "errors: 0, warnings: 1"},
		{[]string{dir, "--tables={t: {path: " + dir + "/gone}}", "--strict"}, statusFlawed, "cannot be read"},
		{[]string{dir, ann("policies: {trips: {rows: rider = current_user, hide: fare}}"), "--strict"}, 0, "would start"},
		{[]string{dir, ann("policies: {trips: {hide: gone}}")}, statusFlawed, `of="user ann" error="table trips: `},
		{[]string{dir, "--views={v: FROM trips}", "--strict"}, 0, "would start"},
		{[]string{dir, "--views={v: SELECT gone FROM trips}"}, statusFlawed, `error="view v: `},
		{[]string{dir, nested, ann("policies: {trips: {hide: fare}}"), "--strict"}, statusFlawed, "user ann: the view w is granted without being named, and reads all of trips"},
		{[]string{dir, nested, ann("roles: [ops]"), "--roles={ops: {tables: ['*', '!trips', v]}}", "--strict"}, statusFlawed, "errors: 0, warnings: 1"},
		{[]string{dir, nested, ann("tables: ['*', '!trips', '!v'], policies: {w: {hide: fare}}"), "--strict"}, 0, "would start"},
		{[]string{ann("roles: [ops]")}, 1, "there is no role ops"},
		{[]string{"--console=0.0.0.0:0"}, 1, "other machines could read"},
		{[]string{"--tls-cert=main.go", "--tls-key=main.go"}, 1, "tls.cert and tls.key: "},
		{[]string{"--views={pg_catalog.v: SELECT 1}"}, 1, "a schema of flightd's own"},
		{[]string{dir + "/gone"}, 1, "there is nothing at"},
	} {
		out, notes, err := typeCommand(t.Context(), "", append([]string{"check-config"}, c.args...)...)
		status := 0
		if err != nil {
			status, notes = 1, notes+err.Error()
		}
		if exit, ok := errors.AsType[exitError](err); ok {
			status = exit.status
		}
		assert.Equal(t, c.status, status, "%v: %s", c.args, notes)
		assert.Contains(t, out+notes, c.says)
	}
}
