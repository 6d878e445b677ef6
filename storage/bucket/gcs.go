package bucket

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"os"
	"strconv"

	gcs "cloud.google.com/go/storage"
	"github.com/googleapis/gax-go/v2"
	"google.golang.org/api/googleapi"
	"google.golang.org/api/iterator"
	"google.golang.org/api/option"

	"hudiflight/storage"
)

type gcsClient struct {
	bucket   *gcs.BucketHandle
	endpoint string
}

func connectGCS(ctx context.Context, at address, options Options) (client, error) {
	o := options.GCS
	endpoint, err := parseEndpoint(o.Endpoint)
	if err != nil {
		return nil, err
	}
	settings := []option.ClientOption{gcs.WithJSONReads(), option.WithScopes(gcs.ScopeReadOnly), option.WithTelemetryDisabled()}
	if endpoint != "" {
		settings = append(settings, option.WithEndpoint(endpoint+"/storage/v1/"))
	}
	if o.Anonymous {
		settings = append(settings, option.WithoutAuthentication())
	} else if o.CredentialsFile != "" {
		settings = append(settings, option.WithAuthCredentialsFile(option.ServiceAccount, o.CredentialsFile))
	}
	api, err := gcs.NewClient(ctx, settings...)
	if err != nil {
		return nil, err
	}
	api.SetRetry(gcs.WithMaxAttempts(options.Attempts), gcs.WithBackoff(gax.Backoff{Initial: firstBackoff, Max: maxBackoff}))
	return gcsClient{api.Bucket(at.bucket), endpoint + os.Getenv("STORAGE_EMULATOR_HOST")}, nil
}

func (c gcsClient) origin() string { return "gs " + c.endpoint + " " + c.bucket.BucketName() }

func (c gcsClient) list(ctx context.Context, prefix, token string) (page []object, next string, err error) {
	const pageSize = 1000
	query := &gcs.Query{Prefix: prefix, Delimiter: "/", Projection: gcs.ProjectionNoACL}
	if err := query.SetAttrSelection([]string{"Name", "Size", "Updated", "Generation"}); err != nil {
		return nil, "", err
	}
	var found []*gcs.ObjectAttrs
	next, err = iterator.NewPager(c.bucket.Objects(ctx, query), pageSize, token).NextPage(&found)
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

func (c gcsClient) get(ctx context.Context, key string, offset, length int64) (reply, error) {
	r, err := c.bucket.Object(key).NewRangeReader(ctx, offset, length)
	if err != nil {
		return reply{}, err
	}
	return reply{r, r.Attrs.StartOffset, r.Attrs.Size, strconv.FormatInt(r.Attrs.Generation, 10)}, nil
}

func (gcsClient) statusError(err error) *statusError {
	if errors.Is(err, gcs.ErrObjectNotExist) || errors.Is(err, gcs.ErrBucketNotExist) {
		return &statusError{status: http.StatusNotFound}
	} else if answer, ok := errors.AsType[*googleapi.Error](err); ok {
		return &statusError{status: answer.Code}
	}
	return nil
}
