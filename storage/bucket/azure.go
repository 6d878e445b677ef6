package bucket

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"os"
	"regexp"
	"strings"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"
	"github.com/Azure/azure-sdk-for-go/sdk/azidentity"
	"github.com/Azure/azure-sdk-for-go/sdk/storage/azblob/blob"
	"github.com/Azure/azure-sdk-for-go/sdk/storage/azblob/container"

	"hudiflight/storage"
)

type azureClient struct{ api *container.Client }

var connectionAccount = regexp.MustCompile(`(?:^|;)AccountName=([^;]*)`)

// resolve completes the options from the variables that Azure's own tools read,
// and from the host that a location names.
func (o AzureOptions) resolve(host string) AzureOptions {
	if o.Key == "" && o.SASToken == "" && o.ConnectionString == "" && !o.Anonymous {
		o.Key, o.SASToken = os.Getenv("AZURE_STORAGE_KEY"), os.Getenv("AZURE_STORAGE_SAS_TOKEN")
		if o.Account == "" && o.Endpoint == "" {
			o.ConnectionString = os.Getenv("AZURE_STORAGE_CONNECTION_STRING")
		}
	}
	if named := connectionAccount.FindStringSubmatch(o.ConnectionString); named != nil {
		o.Account = named[1]
	}
	o.Account = cmp.Or(o.Account, os.Getenv("AZURE_STORAGE_ACCOUNT"))
	if account, _, _ := strings.Cut(host, "."); account != "" {
		if o.Account != "" && !strings.EqualFold(o.Account, account) {
			o = AzureOptions{Anonymous: o.Anonymous} // The settings are for another account.
		}
		o.Account, o.Endpoint = account, cmp.Or(o.Endpoint, "https://"+strings.Replace(host, ".dfs.", ".blob.", 1))
	} else if o.Account != "" {
		o.Endpoint = cmp.Or(o.Endpoint, "https://"+o.Account+".blob.core.windows.net")
	}
	return o
}

func connectAzure(_ context.Context, at address, options Options) (client, error) {
	transport := http.DefaultTransport.(*http.Transport).Clone()
	keepConnections(transport)
	retries := policy.RetryOptions{MaxRetries: cmp.Or(int32(options.Attempts-1), -1), RetryDelay: firstBackoff, MaxRetryDelay: maxBackoff}
	settings := &container.ClientOptions{ClientOptions: azcore.ClientOptions{Retry: retries, Transport: &http.Client{Transport: transport}}}
	api, err := openContainer(at.bucket, options.Azure.resolve(at.host), settings)
	return azureClient{api}, err
}

func openContainer(name string, o AzureOptions, settings *container.ClientOptions) (*container.Client, error) {
	if o.ConnectionString != "" {
		return container.NewClientFromConnectionString(o.ConnectionString, name, settings)
	}
	endpoint, err := parseEndpoint(o.Endpoint)
	switch url := endpoint + "/" + name; {
	case err != nil:
		return nil, err
	case endpoint == "" || o.Key != "" && o.Account == "":
		return nil, errors.New("name the storage account, in the settings or in AZURE_STORAGE_ACCOUNT")
	case o.Anonymous:
		return container.NewClientWithNoCredential(url, settings)
	case o.SASToken != "":
		return container.NewClientWithNoCredential(url+"?"+strings.TrimPrefix(strings.TrimSpace(o.SASToken), "?"), settings)
	case o.Key != "":
		key, err := container.NewSharedKeyCredential(o.Account, o.Key)
		if err != nil {
			return nil, err
		}
		return container.NewClientWithSharedKeyCredential(url, key, settings)
	default:
		identity, err := azidentity.NewDefaultAzureCredential(nil)
		if err != nil {
			return nil, err
		}
		return container.NewClient(url, identity, settings)
	}
}

func (c azureClient) origin() string { return withoutSecrets(c.api.URL()) }

func (c azureClient) list(ctx context.Context, prefix, token string) (page []object, next string, err error) {
	in := &container.ListBlobsHierarchyOptions{Prefix: &prefix}
	if token != "" {
		in.Marker = &token
	}
	out, err := c.api.NewListBlobsHierarchyPager("/", in).NextPage(ctx)
	if err != nil {
		return nil, "", err
	} else if out.Segment == nil { // The SDK mistakes an empty reply for an empty listing.
		return nil, "", errCutShort
	}
	for _, o := range out.Segment.BlobItems {
		is := value(o.Properties)
		page = append(page, object{storage.Entry{Name: value(o.Name), Size: value(is.ContentLength), Modified: value(is.LastModified)}, string(value(is.ETag))})
	}
	for _, dir := range out.Segment.BlobPrefixes {
		page = append(page, object{Entry: storage.Entry{Name: value(dir.Name)}})
	}
	return page, value(out.NextMarker), nil
}

func (c azureClient) get(ctx context.Context, key string, offset, length int64) (reply, error) {
	out, err := c.api.NewBlobClient(key).DownloadStream(ctx, &blob.DownloadStreamOptions{Range: blob.HTTPRange{Offset: offset, Count: length}})
	if err != nil {
		return reply{}, err
	}
	return newReply(out.Body, value(out.ContentRange), out.ContentLength, string(value(out.ETag)))
}

func (azureClient) statusError(err error) *statusError {
	if answer, ok := errors.AsType[*azcore.ResponseError](err); ok {
		return &statusError{status: answer.StatusCode, code: answer.ErrorCode}
	}
	return nil
}
