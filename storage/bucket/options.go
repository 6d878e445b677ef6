package bucket

import "time"

// Options say how to reach object stores. The zero value leaves everything to
// each SDK's usual environment variables, files and machine identity.
type Options struct {
	S3    S3Options    `yaml:"s3"`
	GCS   GCSOptions   `yaml:"gcs"`
	Azure AzureOptions `yaml:"azure"`

	// Attempts is how many times a failing request is tried. The default is 5.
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
	VirtualHosted bool   `yaml:"virtual_hosted"`
	Region        string `yaml:"region"`
	Profile       string `yaml:"profile"`

	AccessKeyID     string `yaml:"access_key_id"`
	SecretAccessKey string `yaml:"secret_access_key"`
	SessionToken    string `yaml:"session_token"`
	Anonymous       bool   `yaml:"anonymous"`
}

// GCSOptions serve Google Cloud Storage.
type GCSOptions struct {
	// Endpoint is the URL of a private endpoint or an emulator, without a path.
	Endpoint string `yaml:"endpoint"`
	// CredentialsFile holds a service account's key.
	CredentialsFile string `yaml:"credentials_file"`
	Anonymous       bool   `yaml:"anonymous"`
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

// A Request is one call of an SDK, with the retries that the SDK made itself,
// or a read that the disk cache answered.
type Request struct {
	Service   string // "s3", "gs", "azblob" or "disk"
	Operation string // "list" or "get"
	Bytes     int64  // of a file's content
	Duration  time.Duration
	Err       error
}
