package config

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/spf13/pflag"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func loadReloadable(t *testing.T, arguments ...string) *Reloadable {
	flags := pflag.NewFlagSet("", pflag.ContinueOnError)
	Declare(flags)
	require.NoError(t, flags.Parse(arguments))
	c, err := LoadReloadable(flags, nil)
	require.NoError(t, err)
	return c
}

func TestChangedSecretsAreNoticedAndReadAlone(t *testing.T) {
	dir := t.TempDir()
	write := func(name, text string) {
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
	}
	changed := func(c *Reloadable) bool { read, now := c.Fingerprints(); return read != now }
	write("flightd.yaml", "users: {ann: {token_file: token}}\ntls: {cert: pem, key: pem}")
	write("token", "first")
	c := loadReloadable(t, "--config", filepath.Join(dir, "flightd.yaml"))
	write("flightd.yaml", "users: {bob: {token_file: token}}")
	assert.False(t, changed(c))
	for _, name := range []string{"token", "pem"} {
		write(name, "again")
		assert.True(t, changed(c), name)
		var err error
		c, err = c.ReloadSecrets()
		require.NoError(t, err)
		assert.False(t, changed(c), name)
	}
	assert.Equal(t, map[string]User{"ann": {Token: "again"}}, c.Users)
	c, err := c.Reload()
	require.NoError(t, err)
	assert.Equal(t, map[string]User{"bob": {Token: "again"}}, c.Users)
}

func TestAPipeIsReadOnce(t *testing.T) {
	out, in, err := os.Pipe()
	require.NoError(t, err)
	defer out.Close()
	fmt.Fprint(in, "users: {ann: {token: anns-token}}")
	require.NoError(t, in.Close())
	c, err := loadReloadable(t, "--config", fmt.Sprint("/dev/fd/", out.Fd())).Reload()
	require.NoError(t, err)
	assert.Contains(t, c.Users, "ann")
}

func TestWhatTakesARestartIsKeptAndNamed(t *testing.T) {
	running := loadReloadable(t, "--tls-cert=a", "--tls-key=a", "--memory=1GiB")
	next := loadReloadable(t, "--tls-cert=b", "--tls-key=b", "--tls-client-ca=b", "--log-level=warn", "--s3-endpoint=b", "--s3-profile=b", "--session-time=1m")
	assert.Equal(t, []string{"memory", "log.level", "s3.endpoint", "tls.client_ca"}, next.KeepFixed(running.Config))
	assert.Equal(t, loadReloadable(t, "--tls-cert=b", "--tls-key=b", "--memory=1GiB", "--s3-profile=b", "--session-time=1m").Config, next.Config)
}
