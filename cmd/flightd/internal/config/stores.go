package config

import (
	"time"

	"hudiflight/storage/bucket"
)

// S3 overrides what the AWS SDK finds by itself.
type S3 struct {
	Endpoint        string `key:"endpoint" help:"the URL of an S3 store other than Amazon's"`
	VirtualHosted   bool   `key:"virtual_hosted" help:"put the bucket in that endpoint's host name, not in its path"`
	Region          string `key:"region" help:"the region of the buckets"`
	Profile         string `key:"profile" help:"a profile of the AWS configuration files"`
	AccessKeyID     Secret `key:"access_key_id" help:"the ID of an access key"`
	SecretAccessKey Secret `key:"secret_access_key" help:"the secret of that key"`
	SessionToken    Secret `key:"session_token" help:"the token of a temporary key"`
	Anonymous       bool   `key:"anonymous" help:"read public S3 buckets, without credentials"`
}

// GCS overrides what Google's SDK finds by itself.
type GCS struct {
	Endpoint        string `key:"endpoint" help:"the URL of a private endpoint or an emulator"`
	CredentialsFile Path   `key:"credentials_file" help:"a service account's key"`
	Anonymous       bool   `key:"anonymous" help:"read public GCS buckets, without credentials"`
}

// Azure overrides what Microsoft's SDK finds by itself.
type Azure struct {
	Account          string `key:"account" help:"the storage account"`
	Endpoint         string `key:"endpoint" help:"the account's URL, if not https://ACCOUNT.blob.core.windows.net"`
	Key              Secret `key:"key" help:"the account's key"`
	SASToken         Secret `key:"sas_token" help:"a shared access signature"`
	ConnectionString Secret `key:"connection_string" help:"a connection string"`
	Anonymous        bool   `key:"anonymous" help:"read public containers, without credentials"`
}

// Store applies to every object store.
type Store struct {
	Attempts  int           `key:"attempts" help:"how often a failing request to an object store is made"`
	Timeout   time.Duration `key:"timeout" help:"how long such a request may make no progress"`
	CacheDir  Path          `key:"cache_dir" help:"keep what is read from object stores in this directory"`
	CacheSize Size          `key:"cache_size" help:"the most that the directory holds"`
}

// Stores returns the settings of object stores.
func (c *Config) Stores() bucket.Options {
	return bucket.Options{
		S3: bucket.S3Options{
			Endpoint: c.S3.Endpoint, VirtualHosted: c.S3.VirtualHosted, Region: c.S3.Region, Profile: c.S3.Profile, Anonymous: c.S3.Anonymous,
			AccessKeyID: string(c.S3.AccessKeyID), SecretAccessKey: string(c.S3.SecretAccessKey), SessionToken: string(c.S3.SessionToken),
		},
		GCS: bucket.GCSOptions{Endpoint: c.GCS.Endpoint, CredentialsFile: string(c.GCS.CredentialsFile), Anonymous: c.GCS.Anonymous},
		Azure: bucket.AzureOptions{
			Account: c.Azure.Account, Endpoint: c.Azure.Endpoint, Anonymous: c.Azure.Anonymous,
			Key: string(c.Azure.Key), SASToken: string(c.Azure.SASToken), ConnectionString: string(c.Azure.ConnectionString),
		},
		Attempts: c.Store.Attempts, Timeout: c.Store.Timeout, CacheDir: string(c.Store.CacheDir), CacheBytes: int64(c.Store.CacheSize),
	}
}
