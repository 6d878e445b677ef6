package hdfs

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"net/url"
	"os"
	"os/user"
	"regexp"
	"slices"
	"strings"

	native "github.com/colinmarc/hdfs/v2"
	"github.com/colinmarc/hdfs/v2/hadoopconf"
)

const (
	defaultPort  = "8020"
	configAdvice = "set HADOOP_CONF_DIR or hdfs.config_dir to the directory of the cluster's core-site.xml and hdfs-site.xml"
)

// New returns the cluster that a URL's authority names: a nameservice, a name node's HOST or
// HOST:PORT, or nothing for the default file system. It reads Hadoop's files, but connects to nothing.
func New(name string, options Options) (*Cluster, error) {
	config, err := readConfig(options.ConfigDir)
	if err != nil {
		return nil, fmt.Errorf("reading Hadoop's configuration: %w", err)
	}
	c := &Cluster{settings: native.ClientOptionsFromConf(config), options: options}
	if c.name, c.namenodes, err = resolve(name, config); err != nil {
		return nil, err
	}
	if c.settings.KerberosClient == nil {
		c.settings.User, err = userName(options.User)
	} else if c.settings.KerberosServicePrincipleName == "" {
		err = errors.New("core-site.xml asks for Kerberos, but hdfs-site.xml has no dfs.namenode.kerberos.principal")
	}
	return c, err
}

// variable matches ${name} and ${env.NAME} in a property's value.
var variable = regexp.MustCompile(`\$\{[^${}]+\}`)

// readConfig returns the properties as Hadoop sees them: trimmed, and with variables replaced.
func readConfig(dir string) (written hadoopconf.HadoopConf, err error) {
	if dir == "" {
		written, err = hadoopconf.LoadFromEnvironment()
	} else if written, err = hadoopconf.Load(dir); err == nil && written == nil {
		err = fmt.Errorf("%s has neither core-site.xml nor hdfs-site.xml", dir)
	}
	config := hadoopconf.HadoopConf{}
	for name, value := range written {
		config[strings.TrimSpace(name)] = strings.TrimSpace(value)
	}
	const maxNesting = 4
	for name := range config {
		for range maxNesting {
			config[name] = variable.ReplaceAllStringFunc(config[name], func(reference string) string {
				other := reference[2 : len(reference)-1]
				if env, ok := strings.CutPrefix(other, "env."); ok {
					return cmp.Or(os.Getenv(env), reference)
				} else if other == name {
					return reference
				}
				return cmp.Or(config[other], reference)
			})
		}
	}
	return config, err
}

// resolve returns a cluster's full name, and the addresses of its name nodes.
func resolve(name string, config hadoopconf.HadoopConf) (string, []string, error) {
	if name == "" {
		defaultFS, err := url.Parse(cmp.Or(config["fs.defaultFS"], config["fs.default.name"]))
		if err != nil || defaultFS.Scheme != "hdfs" || defaultFS.Host == "" {
			return "", nil, errors.New("the path names no name node, and fs.defaultFS is not an hdfs:// URL; write hdfs://NAMENODE:PORT/PATH, or " + configAdvice)
		}
		name = defaultFS.Host
	}
	// Hive appends the default port even to a nameservice, and Hadoop ignores it there.
	authority := url.URL{Host: name}
	for service := range strings.SplitSeq(config["dfs.nameservices"], ",") {
		service = strings.TrimSpace(service)
		if !strings.EqualFold(service, authority.Hostname()) {
			continue
		}
		namenodes := config.NamenodesForNameservice(service)
		if len(namenodes) == 0 {
			return "", nil, fmt.Errorf("hdfs-site.xml has no dfs.namenode.rpc-address for the nameservice %s", service)
		}
		for i, namenode := range namenodes {
			namenodes[i] = withPort(namenode)
		}
		return service, slices.Compact(namenodes), nil
	}
	name = withPort(strings.ToLower(name))
	return name, []string{name}, nil
}

func withPort(address string) string {
	authority := url.URL{Host: address}
	return net.JoinHostPort(authority.Hostname(), cmp.Or(authority.Port(), defaultPort))
}

func userName(given string) (string, error) {
	if name := cmp.Or(given, os.Getenv("HADOOP_USER_NAME")); name != "" {
		return name, nil
	}
	current, err := user.Current()
	if err != nil {
		return "", fmt.Errorf("%w; set hdfs.user or HADOOP_USER_NAME", err)
	}
	return current.Username, nil
}
