package config

import (
	"time"

	"hudiflight/catalog/glue"
)

// Hive says how to reach a metastore at thrift://.
type Hive struct {
	Principal  string        `key:"principal" help:"the metastore's own principal, such as hive/_HOST@EXAMPLE.COM; turns Kerberos on"`
	TLS        bool          `key:"tls" help:"reach the metastore by TLS"`
	CA         Path          `key:"ca" help:"trust the authorities in this PEM file instead of the system's; turns TLS on"`
	ClientCert Path          `key:"client_cert" help:"present the certificate in this PEM file to the metastore; turns TLS on"`
	ClientKey  Path          `key:"client_key" help:"that certificate's private key, if it has a file of its own"`
	Timeout    time.Duration `key:"timeout" help:"how long a host of the metastore has to answer a call"`
}

// Glue overrides what the AWS SDK finds by itself.
type Glue struct {
	Region   string `key:"region" help:"the region of the Glue catalog"`
	Endpoint string `key:"endpoint" help:"the URL of a private endpoint of Glue, or of an emulator"`
	Profile  string `key:"profile" help:"a profile of the AWS configuration files, for Glue alone"`
	RoleARN  string `key:"role_arn" help:"a role to assume for Glue"`
}

// GlueOptions returns the settings of Glue, which signs in with the profile or the keys of S3 unless it has a profile of its own.
func (c *Config) GlueOptions() glue.Options {
	options := glue.Options{Region: c.Glue.Region, DefaultRegion: c.S3.Region, Endpoint: c.Glue.Endpoint, Profile: c.Glue.Profile, RoleARN: c.Glue.RoleARN}
	if options.Profile == "" {
		options.Profile, options.AccessKeyID = c.S3.Profile, string(c.S3.AccessKeyID)
		options.SecretAccessKey, options.SessionToken = string(c.S3.SecretAccessKey), string(c.S3.SessionToken)
	}
	return options
}
