package config

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"time"

	"hudiflight/storage/bucket"
)

// S3 overrides what the AWS SDK finds by itself.
type S3 struct {
	Endpoint        string `key:"endpoint" reload:"no" help:"the URL of an S3 store other than Amazon's"`
	VirtualHosted   bool   `key:"virtual_hosted" help:"put the bucket in that endpoint's host name, not in its path"`
	Region          string `key:"region" reload:"no" help:"the region in which buckets are looked for first"`
	Profile         string `key:"profile" help:"a profile of the AWS configuration files"`
	AccessKeyID     Secret `key:"access_key_id" help:"the ID of an access key"`
	SecretAccessKey Secret `key:"secret_access_key" help:"the secret of that key"`
	SessionToken    Secret `key:"session_token" help:"the token of a temporary key"`
	Anonymous       bool   `key:"anonymous" help:"read public S3 buckets, without credentials"`
	RoleARN         string `key:"role_arn" help:"a role to assume"`
	ExternalID      string `key:"external_id" help:"the external ID that the role's trust policy asks for"`
	RequesterPays   bool   `key:"requester_pays" help:"agree to pay for the requests to S3 buckets that ask for that"`
}

// GCS overrides what Google's SDK finds by itself.
type GCS struct {
	Endpoint        string `key:"endpoint" reload:"no" help:"the URL of a private endpoint or an emulator"`
	CredentialsFile Path   `key:"credentials_file" help:"a service account's key"`
	Anonymous       bool   `key:"anonymous" help:"read public GCS buckets, without credentials"`
	BillingProject  string `key:"billing_project" help:"the project that pays for the requests to GCS buckets that ask for that"`
}

// Azure overrides what Microsoft's SDK finds by itself.
type Azure struct {
	Account          string `key:"account" reload:"no" help:"the storage account"`
	Endpoint         string `key:"endpoint" reload:"no" help:"the account's URL, if not https://ACCOUNT.blob.core.windows.net"`
	Key              Secret `key:"key" help:"the account's key"`
	SASToken         Secret `key:"sas_token" help:"a shared access signature"`
	ConnectionString Secret `key:"connection_string" help:"a connection string"`
	Anonymous        bool   `key:"anonymous" help:"read public containers, without credentials"`
}

// HDFS overrides where Hadoop's own tools look.
type HDFS struct {
	ConfigDir Path   `key:"config_dir" help:"the directory of core-site.xml and hdfs-site.xml (default HADOOP_CONF_DIR)"`
	User      string `key:"user" help:"who reads HDFS, on a cluster without Kerberos (default HADOOP_USER_NAME, or this process's user)"`
}

// A Bucket holds what differs for one bucket from the settings for all.
type Bucket struct {
	S3    S3    `key:"s3"`
	GCS   GCS   `key:"gcs"`
	Azure Azure `key:"azure"`
}

// Store applies to every object store, and to HDFS.
type Store struct {
	Attempts  int           `key:"attempts" help:"how often a failing request to a store is made (default 5, and more during 30s of throttling)"`
	Timeout   time.Duration `key:"timeout" help:"how long such a request may make no progress"`
	CacheDir  Path          `key:"cache_dir" help:"keep what is read from object stores in this directory"`
	CacheSize Size          `key:"cache_size" help:"the most that the directory holds"`
}

// Stores returns the settings of object stores and HDFS.
func (c *Config) Stores() bucket.Options {
	general := Bucket{c.S3, c.GCS, c.Azure}.overrides()
	options := bucket.Options{
		S3: general.S3, GCS: general.GCS, Azure: general.Azure, Buckets: map[string]bucket.Overrides{},
		HDFS:     bucket.HDFSOptions{ConfigDir: string(c.HDFS.ConfigDir), User: c.HDFS.User, Kerberos: bucket.KerberosOptions(c.Kerberos.Options())},
		Attempts: c.Store.Attempts, Timeout: c.Store.Timeout, CacheDir: string(c.Store.CacheDir), CacheBytes: int64(c.Store.CacheSize),
	}
	for key, own := range c.Buckets {
		options.Buckets[bucketName(key)] = own.overrides()
	}
	return options
}

func (b Bucket) overrides() bucket.Overrides {
	return bucket.Overrides{
		S3: bucket.S3Options{
			Endpoint: b.S3.Endpoint, VirtualHosted: b.S3.VirtualHosted, Region: b.S3.Region, Profile: b.S3.Profile, Anonymous: b.S3.Anonymous,
			AccessKeyID: string(b.S3.AccessKeyID), SecretAccessKey: string(b.S3.SecretAccessKey), SessionToken: string(b.S3.SessionToken),
			RoleARN: b.S3.RoleARN, ExternalID: b.S3.ExternalID, RequesterPays: b.S3.RequesterPays,
		},
		GCS: bucket.GCSOptions{
			Endpoint: b.GCS.Endpoint, CredentialsFile: string(b.GCS.CredentialsFile), Anonymous: b.GCS.Anonymous, BillingProject: b.GCS.BillingProject,
		},
		Azure: bucket.AzureOptions{
			Account: b.Azure.Account, Endpoint: b.Azure.Endpoint, Anonymous: b.Azure.Anonymous,
			Key: string(b.Azure.Key), SASToken: string(b.Azure.SASToken), ConnectionString: string(b.Azure.ConnectionString),
		},
	}
}

// bucketKey matches a bucket's name or URL, and captures the name: BUCKET, or CONTAINER@ACCOUNT.
var bucketKey = regexp.MustCompile(`^(?:\w+://)?([\w$][\w.-]*(?:@\w+)?)(?:\.[\w.]+)?/*$`)

// bucketName returns "" if a key of the buckets setting names no bucket.
func bucketName(key string) string {
	if parts := bucketKey.FindStringSubmatch(key); parts != nil {
		return strings.ToLower(parts[1])
	}
	return ""
}

func (c *Config) checkBuckets() error {
	keys := map[string]string{}
	for key := range c.Buckets {
		name := bucketName(key)
		if name == "" {
			return errors.New("buckets: each key is the name of a whole bucket, such as lake or s3://lake, without a prefix")
		} else if other, ok := keys[name]; ok {
			return fmt.Errorf("buckets: %s and %s are the same name; put their settings under one", min(key, other), max(key, other))
		}
		keys[name] = key
	}
	return nil
}
