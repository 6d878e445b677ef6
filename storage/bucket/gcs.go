package bucket

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"os"
	"strconv"
	"strings"
	"sync"

	gcs "cloud.google.com/go/storage"
	"google.golang.org/api/googleapi"
	"google.golang.org/api/iterator"
	"google.golang.org/api/option"

	"hudiflight/storage"
)

type gcsClient struct {
	name    string
	options GCSOptions

	mu     sync.Mutex
	bucket *gcs.BucketHandle // nil until the first request
	read   fileStamp
}

func newGCSClient(name string, o GCSOptions) (_ client, err error) {
	o.Endpoint, err = parseEndpoint(o.Endpoint)
	return &gcsClient{name: name, options: o}, err
}

// connect looks for credentials the first time, which may take requests, and again whenever their file changes.
func (c *gcsClient) connect() (*gcs.BucketHandle, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	stamp := stampOf(cmp.Or(c.options.CredentialsFile, os.Getenv("GOOGLE_APPLICATION_CREDENTIALS")), c.read)
	if c.bucket != nil && stamp == c.read {
		return c.bucket, nil
	}
	bucket, err := c.load()
	if err != nil && c.bucket == nil {
		return nil, err
	} else if err == nil { // Otherwise the old key may still serve.
		c.bucket = bucket
	}
	c.read = stamp
	return c.bucket, nil
}

func (c *gcsClient) load() (*gcs.BucketHandle, error) {
	o := c.options
	settings := []option.ClientOption{gcs.WithJSONReads(), option.WithScopes(gcs.ScopeReadOnly), option.WithTelemetryDisabled()}
	if o.Endpoint != "" {
		settings = append(settings, option.WithEndpoint(o.Endpoint+"/storage/v1/"))
	}
	if o.Anonymous {
		settings = append(settings, option.WithoutAuthentication())
	} else if o.CredentialsFile != "" {
		settings = append(settings, option.WithAuthCredentialsFile(option.ServiceAccount, o.CredentialsFile))
	}
	api, err := gcs.NewClient(context.Background(), settings...) // It outlives the request.
	if err != nil {
		return nil, err
	}
	api.SetRetry(gcs.WithPolicy(gcs.RetryNever))
	return api.Bucket(c.name).UserProject(o.BillingProject), nil
}

func (c *gcsClient) origin() string {
	return "gs " + c.options.Endpoint + os.Getenv("STORAGE_EMULATOR_HOST") + " " + c.name
}

func (c *gcsClient) list(ctx context.Context, prefix, token string) (page []object, next string, err error) {
	const pageSize = 1000
	bucket, err := c.connect()
	if err != nil {
		return nil, "", err
	}
	query := &gcs.Query{Prefix: prefix, Delimiter: "/", Projection: gcs.ProjectionNoACL}
	if err := query.SetAttrSelection([]string{"Name", "Size", "Updated", "Generation"}); err != nil {
		return nil, "", err
	}
	var found []*gcs.ObjectAttrs
	next, err = iterator.NewPager(bucket.Objects(ctx, query), pageSize, token).NextPage(&found)
	if errors.As(err, new(*json.SyntaxError)) {
		return nil, "", errCutShort
	} else if err != nil {
		return nil, "", err
	}
	for _, o := range found { // Each has a Name or a Prefix.
		page = append(page, object{storage.Entry{Name: o.Name + o.Prefix, Size: o.Size, Modified: o.Updated}, strconv.FormatInt(o.Generation, 10)})
	}
	return page, next, nil
}

func (c *gcsClient) get(ctx context.Context, key string, offset, length int64) (reply, error) {
	bucket, err := c.connect()
	if err != nil {
		return reply{}, err
	}
	r, err := bucket.Object(key).NewRangeReader(ctx, offset, length)
	if err != nil {
		return reply{}, err
	}
	return reply{r, r.Attrs.StartOffset, r.Attrs.Size, strconv.FormatInt(r.Attrs.Generation, 10)}, nil
}

func (*gcsClient) failure(err error) *failure {
	if errors.Is(err, gcs.ErrObjectNotExist) || errors.Is(err, gcs.ErrBucketNotExist) {
		return httpFailure(http.StatusNotFound, "", nil)
	}
	answer, ok := errors.AsType[*googleapi.Error](err)
	if !ok {
		return nil
	}
	f := httpFailure(answer.Code, "", answer.Header)
	if strings.Contains(strings.ToLower(answer.Body), "requester pays") {
		f.advice = "the requester pays for this bucket, so set gcs.billing_project"
	}
	return f
}
