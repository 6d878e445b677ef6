package bucket

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"sync/atomic"

	awshttp "github.com/aws/aws-sdk-go-v2/aws/transport/http"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"
	"github.com/aws/aws-sdk-go-v2/service/sts"
	"github.com/aws/smithy-go"

	"hudiflight/storage"
)

const regionHeader = "X-Amz-Bucket-Region"

type s3Client struct {
	bucket  string
	account *s3Account
	payer   types.RequestPayer
	region  atomic.Pointer[string] // as S3 has told it, if it is not the account's
}

func newS3Client(bucket string, o S3Options) (client, error) {
	account, err := newS3Account(o)
	c := &s3Client{bucket: bucket, account: account}
	if o.RequesterPays {
		c.payer = types.RequestPayerRequester
	}
	return c, err
}

func (c *s3Client) origin() string {
	api, err := c.account.connect()
	if err != nil {
		return "" // Nothing is cached under it, since nothing can be read.
	}
	return "s3 " + value(api.Options().BaseEndpoint) + " " + c.bucket
}

func (c *s3Client) inRegion(o *s3.Options) {
	if region := c.region.Load(); region != nil {
		o.Region = *region
	}
}

// send makes a request, and makes it again if S3 answers that the bucket is in another region.
func (c *s3Client) send(ctx context.Context, request func(*s3.Client) error) error {
	api, err := c.account.connect()
	if err != nil {
		return err
	}
	if err = request(api); !isWrongRegion(err) {
		return err
	}
	region := regionIn(err)
	if region == "" { // Not every such answer says which, but this one does, even when it refuses.
		if head, err := api.HeadBucket(ctx, &s3.HeadBucketInput{Bucket: &c.bucket}, c.inRegion); err == nil {
			region = value(head.BucketRegion)
		} else {
			region = regionIn(err)
		}
	}
	if region == "" {
		return err
	}
	c.region.Store(&region)
	return request(api)
}

func isWrongRegion(err error) bool {
	answer, ok := errors.AsType[*awshttp.ResponseError](err)
	return ok && (answer.HTTPStatusCode() == http.StatusMovedPermanently || errorCode(err) == "BadRequest" && regionIn(err) != "" ||
		slices.Contains([]string{"AuthorizationHeaderMalformed", "IllegalLocationConstraintException", "InvalidRegion"}, errorCode(err)))
}

func regionIn(err error) string {
	if answer, ok := errors.AsType[*awshttp.ResponseError](err); ok {
		return answer.Response.Header.Get(regionHeader)
	}
	return ""
}

func errorCode(err error) string {
	if cause, ok := errors.AsType[smithy.APIError](err); ok {
		return cause.ErrorCode()
	}
	return ""
}

func (c *s3Client) list(ctx context.Context, prefix, token string) (page []object, next string, err error) {
	in := &s3.ListObjectsV2Input{Bucket: &c.bucket, Prefix: &prefix, Delimiter: new("/"), RequestPayer: c.payer}
	if token != "" {
		in.ContinuationToken = &token
	}
	var out *s3.ListObjectsV2Output
	err = c.send(ctx, func(api *s3.Client) (err error) {
		out, err = api.ListObjectsV2(ctx, in, c.inRegion)
		return err
	})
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

func (c *s3Client) get(ctx context.Context, key string, offset, length int64) (reply, error) {
	in := &s3.GetObjectInput{Bucket: &c.bucket, Key: &key, Range: new(fmt.Sprintf("bytes=%d-%d", offset, offset+length-1)), RequestPayer: c.payer}
	var out *s3.GetObjectOutput
	err := c.send(ctx, func(api *s3.Client) (err error) {
		out, err = api.GetObject(ctx, in, c.inRegion)
		return err
	})
	if err != nil {
		return reply{}, err
	}
	return newReply(out.Body, value(out.ContentRange), out.ContentLength, value(out.ETag))
}

func (c *s3Client) failure(err error) *failure {
	answer, ok := errors.AsType[*awshttp.ResponseError](err)
	if !ok || answer.HTTPStatusCode() < http.StatusMultipleChoices {
		return nil
	}
	// The search for credentials makes requests too, whose 404 is not a missing file.
	for next := err; next != nil; next = errors.Unwrap(next) {
		call, ok := next.(*smithy.OperationError) //nolint:errorlint // Each link is looked at.
		if ok && call.ServiceID == sts.ServiceID {
			return &failure{
				text:   fmt.Sprintf("cannot assume %s: STS answered %d %s", cmp.Or(c.account.options.RoleARN, "the role"), answer.HTTPStatusCode(), errorCode(err)),
				advice: "check the credentials, the role's trust policy and its external ID",
			}
		} else if ok && call.ServiceID != s3.ServiceID {
			return nil
		}
	}
	f := httpFailure(answer.HTTPStatusCode(), errorCode(err), answer.Response.Header)
	if isWrongRegion(err) {
		f.advice = "set the region to " + cmp.Or(regionIn(err), "the bucket's")
	} else if errorCode(err) == "AccessDenied" && c.payer == "" {
		f.advice += ", or set s3.requester_pays if the bucket asks for that"
	}
	return f
}
