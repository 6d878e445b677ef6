package bucket

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/ratelimit"
	"github.com/aws/aws-sdk-go-v2/aws/retry"
	awshttp "github.com/aws/aws-sdk-go-v2/aws/transport/http"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/smithy-go"
	"github.com/aws/smithy-go/logging"

	"hudiflight/storage"
)

type s3Client struct {
	api    *s3.Client
	bucket string
}

func connectS3(ctx context.Context, at address, options Options) (client, error) {
	o := options.S3
	var keys aws.CredentialsProvider // If nil, the SDK looks for some.
	switch {
	case (o.AccessKeyID == "") != (o.SecretAccessKey == ""):
		return nil, errors.New("set both access_key_id and secret_access_key, or neither")
	case o.Anonymous:
		keys = aws.AnonymousCredentials{}
	case o.AccessKeyID != "":
		keys = credentials.NewStaticCredentialsProvider(o.AccessKeyID, o.SecretAccessKey, o.SessionToken)
	}
	settings, err := config.LoadDefaultConfig(ctx,
		config.WithCredentialsProvider(keys), config.WithSharedConfigProfile(o.Profile),
		config.WithRegion(o.Region), config.WithDefaultRegion("us-east-1"), config.WithLogger(logging.Nop{}),
		config.WithHTTPClient(awshttp.NewBuildableClient().WithTransportOptions(keepConnections)))
	if err != nil {
		return nil, err
	}
	api := s3.NewFromConfig(settings, func(s *s3.Options) {
		var endpoint string
		if endpoint, err = parseEndpoint(cmp.Or(o.Endpoint, value(s.BaseEndpoint))); endpoint != "" {
			s.BaseEndpoint, s.UsePathStyle = &endpoint, !o.VirtualHosted
		}
		// Some stores send the whole object's checksum with a range of it.
		s.ResponseChecksumValidation = aws.ResponseChecksumValidationWhenRequired
		s.Retryer = retry.NewStandard(func(r *retry.StandardOptions) {
			r.MaxAttempts, r.RateLimiter = options.Attempts, ratelimit.None
			r.Backoff = retry.BackoffDelayerFunc(func(attempt int, _ error) (time.Duration, error) { return backoff(attempt), nil })
		})
	})
	return s3Client{api, at.bucket}, err
}

func (c s3Client) origin() string {
	return "s3 " + value(c.api.Options().BaseEndpoint) + " " + c.bucket
}

func (c s3Client) list(ctx context.Context, prefix, token string) (page []object, next string, err error) {
	in := &s3.ListObjectsV2Input{Bucket: &c.bucket, Prefix: &prefix, Delimiter: new("/")}
	if token != "" {
		in.ContinuationToken = &token
	}
	out, err := c.api.ListObjectsV2(ctx, in)
	if err != nil {
		return nil, "", err
	}
	// The SDK takes an empty reply for an empty listing.
	if out.IsTruncated == nil || *out.IsTruncated && value(out.NextContinuationToken) == "" {
		return nil, "", errCutShort
	} else if *out.IsTruncated {
		next = *out.NextContinuationToken
	}
	for _, o := range out.Contents {
		page = append(page, object{storage.Entry{Name: value(o.Key), Size: value(o.Size), Modified: value(o.LastModified)}, value(o.ETag)})
	}
	for _, dir := range out.CommonPrefixes {
		page = append(page, object{Entry: storage.Entry{Name: value(dir.Prefix)}})
	}
	return page, next, nil
}

func (c s3Client) get(ctx context.Context, key string, offset, length int64) (reply, error) {
	out, err := c.api.GetObject(ctx, &s3.GetObjectInput{Bucket: &c.bucket, Key: &key, Range: new(fmt.Sprintf("bytes=%d-%d", offset, offset+length-1))})
	if err != nil {
		return reply{}, err
	}
	return newReply(out.Body, value(out.ContentRange), out.ContentLength, value(out.ETag))
}

func (s3Client) statusError(err error) *statusError {
	// The search for credentials makes requests too, whose 404 is not a missing file.
	for next := err; next != nil; next = errors.Unwrap(next) {
		if call, ok := next.(*smithy.OperationError); ok && call.ServiceID != s3.ServiceID { //nolint:errorlint // Each link is looked at.
			return nil
		}
	}
	answer, ok := errors.AsType[*awshttp.ResponseError](err)
	if !ok {
		return nil
	}
	r := &statusError{status: answer.HTTPStatusCode()}
	if cause, ok := errors.AsType[smithy.APIError](err); ok {
		r.code = cause.ErrorCode()
	}
	if region := answer.Response.Header.Get("X-Amz-Bucket-Region"); region != "" && (r.status == http.StatusMovedPermanently || r.status == http.StatusBadRequest) {
		r.advice = "set the region to " + region
	}
	return r
}
