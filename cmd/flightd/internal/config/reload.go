package config

import (
	"crypto/sha256"
	"maps"
	"os"
	"reflect"
	"slices"
	"strings"

	"github.com/spf13/pflag"
)

// A Reloadable is settings that can be read again.
type Reloadable struct {
	*Config
	inputs *inputs
}

// LoadReloadable is [Load] for a server.
func LoadReloadable(flags *pflag.FlagSet, environment []string) (*Reloadable, error) {
	return newReloadable(&inputs{flags: flags, environment: environment})
}

func newReloadable(in *inputs) (*Reloadable, error) {
	settings, err := in.load()
	if err != nil {
		return nil, err
	}
	c := &Reloadable{settings, in}
	c.noteKeyFiles()
	return c, nil
}

// inputs are what settings are made from.
type inputs struct {
	flags       *pflag.FlagSet
	environment []string
	// file is the configuration's, or "".
	file string
	// contents has each file as it was read.
	contents map[string][]byte
	// kept has the contents that are not to be read again.
	kept map[string][]byte
}

func (in *inputs) read(name string) (content []byte, err error) {
	content, known := in.kept[name]
	if !known {
		content, err = os.ReadFile(name)
	}
	in.contents[name] = content
	return content, err
}

// isPipe reports whether a file gives its content only once, as /dev/stdin and a shell's <(...) do.
func isPipe(name string) bool {
	info, err := os.Stat(name)
	return err == nil && !info.Mode().IsRegular() && !info.IsDir()
}

// Reload reads the settings again, with the same flags and variables.
func (c *Reloadable) Reload() (*Reloadable, error) { return c.reload(isPipe) }

// ReloadSecrets is [Reloadable.Reload] but for the configuration's own file, which someone may be editing.
func (c *Reloadable) ReloadSecrets() (*Reloadable, error) {
	return c.reload(func(name string) bool { return name == c.inputs.file || isPipe(name) })
}

func (c *Reloadable) reload(keep func(file string) bool) (*Reloadable, error) {
	kept := maps.Clone(c.inputs.contents)
	maps.DeleteFunc(kept, func(name string, _ []byte) bool { return !keep(name) })
	return newReloadable(&inputs{flags: c.inputs.flags, environment: c.inputs.environment, kept: kept})
}

// noteKeyFiles reads the certificates and keys ahead of whoever uses them, so that no later change goes unnoticed.
func (c *Reloadable) noteKeyFiles() {
	for _, file := range []Path{c.TLS.Cert, c.TLS.Key, c.TLS.ClientCA, c.JWT.JWKS} {
		if name := string(file); name != "" && !strings.Contains(name, "://") && !isPipe(name) {
			_, _ = c.inputs.read(name) // Its user reports a failure.
		}
	}
}

// A Fingerprint stands for the contents of the files of secrets, certificates and keys.
type Fingerprint [sha256.Size]byte

// Fingerprints returns that of the files as they were read, and as they are now. Contents are compared, not times,
// because Kubernetes replaces a file by turning a link above it, and a copy may keep its original's time.
func (c *Reloadable) Fingerprints() (read, now Fingerprint) {
	add := func(to *Fingerprint, content []byte) { *to = sha256.Sum256(slices.Concat(to[:], content)) }
	for _, name := range slices.Sorted(maps.Keys(c.inputs.contents)) {
		if name != c.inputs.file && !isPipe(name) {
			content, _ := os.ReadFile(name) // One that is gone counts as empty.
			add(&read, c.inputs.contents[name])
			add(&now, content)
		}
	}
	return read, now
}

// KeepFixed gives the settings that only a restart can change the values that a server is running with. It returns the
// keys of those that differed. A field's tag reload says which it is; without one, a field is as its section.
func (c *Reloadable) KeepFixed(running *Config) (keys []string) {
	keys = keepFixed(reflect.ValueOf(c.Config).Elem(), reflect.ValueOf(running).Elem(), "", "no")
	// The files may change, but clients connect in another way if TLS or client certificates are turned on or off.
	if (c.TLS.Cert == "") != (running.TLS.Cert == "") {
		c.TLS, keys = running.TLS, append(keys, "tls")
	} else if (c.TLS.ClientCA == "") != (running.TLS.ClientCA == "") {
		c.TLS.ClientCA, keys = running.TLS.ClientCA, append(keys, "tls.client_ca")
	}
	c.noteKeyFiles()
	return keys
}

func keepFixed(section, running reflect.Value, prefix, inherited string) (keys []string) {
	before := fieldsOf(running)
	for i, f := range fieldsOf(section) {
		reloads, tagged := f.tag.Lookup("reload")
		if !tagged {
			reloads = inherited
		}
		switch {
		case isSection(f.value):
			keys = append(keys, keepFixed(f.value, before[i].value, prefix+f.key+".", reloads)...)
		case reloads != "yes" && !reflect.DeepEqual(f.value.Interface(), before[i].value.Interface()):
			f.value.Set(before[i].value)
			keys = append(keys, prefix+f.key)
		}
	}
	return keys
}
