package bucket

import "time"

// Options say how to reach object stores and HDFS. The zero value leaves everything to
// each SDK's usual environment variables, files and machine identity.
type Options struct {
	S3    S3Options    `yaml:"s3"`
	GCS   GCSOptions   `yaml:"gcs"`
	Azure AzureOptions `yaml:"azure"`
	HDFS  HDFSOptions  `yaml:"hdfs"`

	// Buckets has what differs for single buckets, by name in lower case. On Azure, a name is
	// CONTAINER@ACCOUNT, a container or an account, and the first of those that is there applies.
	Buckets map[string]Overrides `yaml:"buckets"`

	// Attempts is how many times a failing request is tried. The default is 5,
	// and as many more as it takes to ride out 30 s of throttling.
	Attempts int `yaml:"attempts"`
	// Timeout is how long a request may make no progress. The default is 30 s.
	Timeout time.Duration `yaml:"timeout"`

	// CacheDir, if set, is a directory in which to cache what is read of base files and HFiles.
	// Stores that name the same directory share one cache, whose size is the first store's
	// CacheBytes.
	CacheDir string `yaml:"cache_dir"`
	// CacheBytes bounds the files in CacheDir. The default is 10 GiB.
	CacheBytes int64 `yaml:"cache_bytes"`

	// Observe, if set, is told of each request as it ends. Calls are concurrent.
	Observe func(Request) `yaml:"-"`
}

// S3Options serve Amazon S3 and the stores compatible with it.
type S3Options struct {
	// Endpoint is the URL of a store other than Amazon's.
	Endpoint string `yaml:"endpoint"`
	// VirtualHosted puts the bucket in such an endpoint's host name, not in its path.
	VirtualHosted bool `yaml:"virtual_hosted"`
	// Region is where a bucket is looked for first.
	Region  string `yaml:"region"`
	Profile string `yaml:"profile"`

	AccessKeyID     string `yaml:"access_key_id"`
	SecretAccessKey string `yaml:"secret_access_key"`
	SessionToken    string `yaml:"session_token"`
	Anonymous       bool   `yaml:"anonymous"`

	// RoleARN is a role to assume with those credentials, and ExternalID what its policy may ask for.
	RoleARN    string `yaml:"role_arn"`
	ExternalID string `yaml:"external_id"`
	// RequesterPays agrees to pay for the requests to a bucket whose owner does not.
	RequesterPays bool `yaml:"requester_pays"`
}

// GCSOptions serve Google Cloud Storage.
type GCSOptions struct {
	// Endpoint is the URL of a private endpoint or an emulator, without a path.
	Endpoint string `yaml:"endpoint"`
	// CredentialsFile holds a service account's key.
	CredentialsFile string `yaml:"credentials_file"`
	Anonymous       bool   `yaml:"anonymous"`
	// BillingProject pays for the requests to a bucket whose owner does not.
	BillingProject string `yaml:"billing_project"`
}

// AzureOptions serve Azure Blob Storage and Data Lake Storage.
type AzureOptions struct {
	Account string `yaml:"account"`
	// Endpoint is the account's URL, if not https://ACCOUNT.blob.core.windows.net.
	Endpoint string `yaml:"endpoint"`

	Key              string `yaml:"key"`
	SASToken         string `yaml:"sas_token"`
	ConnectionString string `yaml:"connection_string"`
	Anonymous        bool   `yaml:"anonymous"`
}

// HDFSOptions serve Hadoop's file system.
type HDFSOptions struct {
	// ConfigDir holds core-site.xml and hdfs-site.xml. The default is HADOOP_CONF_DIR,
	// then a directory under HADOOP_HOME, then /etc/hadoop/conf.
	ConfigDir string `yaml:"config_dir"`
	// User is who reads, on a cluster without Kerberos. The default is HADOOP_USER_NAME, or this process's user.
	User string `yaml:"user"`
	// Kerberos is used if core-site.xml asks for it.
	Kerberos KerberosOptions `yaml:"kerberos"`
}

// KerberosOptions say whom to sign in as. What is empty comes from where MIT's tools look.
type KerberosOptions struct {
	// Keytab is a file of keys. Without one, TicketCache is used.
	Keytab string `yaml:"keytab"`
	// Principal is needed only if the keytab has several.
	Principal string `yaml:"principal"`
	// TicketCache is a file that kinit wrote.
	TicketCache string `yaml:"ticket_cache"`
	// Config is the realm's krb5.conf.
	Config string `yaml:"config"`
}

// A Request is one attempt to list or read, or a read that the disk cache answered.
type Request struct {
	Service   string // "s3", "gs", "azblob", "hdfs" or "disk"
	Operation string // "list" or "get"
	Bytes     int64  // of a file's content
	Duration  time.Duration
	Err       error
}
