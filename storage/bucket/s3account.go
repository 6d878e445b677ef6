package bucket

import (
	"cmp"
	"context"
	"errors"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	awshttp "github.com/aws/aws-sdk-go-v2/aws/transport/http"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/credentials/stscreds"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/sts"
	"github.com/aws/smithy-go/logging"
)

// An s3Account is the SDK with one set of credentials. The SDK reads its files only once, so it is
// set up anew whenever one of them changes, as when a sidecar rotates the keys.
type s3Account struct {
	options S3Options
	files   [2]string

	mu   sync.Mutex
	api  *s3.Client // nil until the first request
	read [2]fileStamp
}

// A fileStamp changes with a file's content. It is zero for a missing file.
type fileStamp struct{ size, modified int64 }

// stampOf returns the stamp of a file, or the last one if it is missing or empty, as in the middle of being replaced.
func stampOf(file string, last fileStamp) fileStamp {
	if info, err := os.Stat(file); err == nil && info.Size() > 0 {
		return fileStamp{info.Size(), info.ModTime().UnixNano()}
	}
	return last
}

func newS3Account(o S3Options) (_ *s3Account, err error) {
	if (o.AccessKeyID == "") != (o.SecretAccessKey == "") {
		return nil, errors.New("set both access_key_id and secret_access_key, or neither")
	} else if o.Anonymous && o.RoleARN != "" {
		return nil, errors.New("it takes credentials to assume a role; set role_arn or anonymous, not both")
	}
	o.Endpoint, err = parseEndpoint(o.Endpoint)
	return &s3Account{options: o, files: [2]string{
		cmp.Or(os.Getenv("AWS_SHARED_CREDENTIALS_FILE"), config.DefaultSharedCredentialsFilename()),
		cmp.Or(os.Getenv("AWS_CONFIG_FILE"), config.DefaultSharedConfigFilename()),
	}}, err
}

func (a *s3Account) connect() (*s3.Client, error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	stamps := a.read
	for i, file := range a.files {
		stamps[i] = stampOf(file, stamps[i])
	}
	if a.api != nil && stamps == a.read {
		return a.api, nil
	}
	api, err := a.load()
	if err != nil && a.api == nil {
		return nil, err
	} else if err == nil { // Otherwise the old keys may still serve.
		a.api = api
	}
	a.read = stamps
	return a.api, nil
}

func (a *s3Account) load() (*s3.Client, error) {
	o := a.options
	var keys aws.CredentialsProvider // If nil, the SDK looks for some.
	if o.Anonymous {
		keys = aws.AnonymousCredentials{}
	} else if o.AccessKeyID != "" {
		keys = credentials.NewStaticCredentialsProvider(o.AccessKeyID, o.SecretAccessKey, o.SessionToken)
	}
	settings, err := config.LoadDefaultConfig(context.Background(),
		config.WithCredentialsProvider(keys), config.WithSharedConfigProfile(o.Profile),
		config.WithRegion(o.Region), config.WithDefaultRegion("us-east-1"), config.WithLogger(logging.Nop{}),
		config.WithHTTPClient(awshttp.NewBuildableClient().WithTransportOptions(keepConnections)))
	if err != nil {
		return nil, err
	} else if o.RoleARN != "" {
		settings.Credentials = assumeRole(settings, o)
	}
	api := s3.NewFromConfig(settings, func(s *s3.Options) {
		var endpoint string
		if endpoint, err = parseEndpoint(cmp.Or(o.Endpoint, value(s.BaseEndpoint))); endpoint != "" {
			s.BaseEndpoint, s.UsePathStyle = &endpoint, !o.VirtualHosted
		}
		// Some stores send the whole object's checksum with a range of it.
		s.ResponseChecksumValidation = aws.ResponseChecksumValidationWhenRequired
		s.Retryer, s.RetryMaxAttempts = aws.NopRetryer{}, 0
	})
	return api, err
}

// assumeRole returns a role's temporary keys, and gets new ones before they expire.
func assumeRole(settings aws.Config, o S3Options) aws.CredentialsProvider {
	tokens := sts.NewFromConfig(settings, func(s *sts.Options) {
		// MinIO and Ceph are their own token services.
		if s.BaseEndpoint == nil && o.Endpoint != "" && !strings.Contains(o.Endpoint, ".amazonaws.com") {
			s.BaseEndpoint = &o.Endpoint
		}
	})
	role := stscreds.NewAssumeRoleProvider(tokens, o.RoleARN, func(r *stscreds.AssumeRoleOptions) {
		r.RoleSessionName = "flightd"
		if o.ExternalID != "" {
			r.ExternalID = &o.ExternalID
		}
	})
	return aws.NewCredentialsCache(role, func(c *aws.CredentialsCacheOptions) { c.ExpiryWindow = time.Minute })
}
