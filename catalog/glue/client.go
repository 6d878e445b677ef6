package glue

import (
	"context"
	"math/rand/v2"
	"net/url"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/ratelimit"
	"github.com/aws/aws-sdk-go-v2/aws/retry"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/credentials/stscreds"
	"github.com/aws/aws-sdk-go-v2/service/glue"
	"github.com/aws/aws-sdk-go-v2/service/sts"
	"github.com/aws/smithy-go/logging"

	"hudiflight/internal/fault"
)

const (
	// A call that is throttled is repeated for over half a minute, and one that fails otherwise twice.
	throttledAttempts = 20
	failureRetries    = 2
	maxPause          = 2 * time.Second
	// rereadKeysAfter is how soon keys are read from their file again, in case they have been rotated.
	rereadKeysAfter = 10 * time.Second
)

// Options override what the AWS SDK finds by itself. All are optional.
type Options struct {
	Region string
	// DefaultRegion is used if the SDK finds none.
	DefaultRegion string
	// Endpoint is the URL of a private endpoint or an emulator.
	Endpoint string

	Profile                                    string
	AccessKeyID, SecretAccessKey, SessionToken string
	// RoleARN is a role to assume with those credentials.
	RoleARN string
}

func newClient(ctx context.Context, options Options) (*glue.Client, error) {
	settings, err := options.load(ctx)
	if err != nil {
		return nil, fault.Invalid("glue://: %s", err.Error())
	} else if settings.Region == "" {
		return nil, fault.Invalid("glue:// needs a region; set glue.region or AWS_REGION")
	}
	u, err := url.Parse(options.Endpoint)
	if options.Endpoint != "" && (err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Host == "" || u.User != nil) {
		return nil, fault.Invalid("write glue.endpoint as https://HOST or http://HOST:PORT, without credentials")
	}
	settings.Credentials = aws.NewCredentialsCache(aws.CredentialsProviderFunc(options.currentKeys))
	if options.RoleARN != "" {
		settings.Credentials = aws.NewCredentialsCache(stscreds.NewAssumeRoleProvider(sts.NewFromConfig(settings), options.RoleARN))
	}
	return glue.NewFromConfig(settings, func(o *glue.Options) {
		o.Retryer, o.RetryMaxAttempts = retry.NewStandard(outlastThrottling), 0
		if options.Endpoint != "" {
			o.BaseEndpoint = &options.Endpoint
		}
	}), nil
}

func (o Options) load(ctx context.Context) (aws.Config, error) {
	var keys aws.CredentialsProvider // If nil, the SDK looks for some.
	if o.AccessKeyID != "" {
		keys = credentials.NewStaticCredentialsProvider(o.AccessKeyID, o.SecretAccessKey, o.SessionToken)
	}
	return config.LoadDefaultConfig(ctx, config.WithCredentialsProvider(keys), config.WithSharedConfigProfile(o.Profile),
		config.WithRegion(o.Region), config.WithDefaultRegion(o.DefaultRegion), config.WithLogger(logging.Nop{}))
}

// currentKeys sets the SDK up anew, since it reads its files only once.
func (o Options) currentKeys(ctx context.Context) (aws.Credentials, error) {
	settings, err := o.load(ctx)
	if err != nil {
		return aws.Credentials{}, err
	}
	keys, err := settings.Credentials.Retrieve(ctx)
	if !keys.CanExpire {
		keys.CanExpire, keys.Expires = true, time.Now().Add(rereadKeysAfter)
	}
	return keys, err
}

func outlastThrottling(o *retry.StandardOptions) {
	o.MaxAttempts, o.RateLimiter = throttledAttempts, ratelimit.None
	o.Backoff = retry.BackoffDelayerFunc(func(attempt int, err error) (time.Duration, error) {
		if attempt > failureRetries && !retry.IsErrorThrottles(retry.DefaultThrottles).IsErrorThrottle(err).Bool() {
			return 0, err
		}
		pause := min(100*time.Millisecond<<attempt, maxPause)
		return pause + rand.N(pause/2), nil
	})
}
