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

func usualEndpoint(account string) string { return "https://" + account + ".blob.core.windows.net" }

// account returns the account that the options name, in either way.
func (o AzureOptions) account() string {
	if named := connectionAccount.FindStringSubmatch(o.ConnectionString); named != nil {
		return named[1]
	}
	return o.Account
}

func (o AzureOptions) hasCredentials() bool {
	return o.Key != "" || o.SASToken != "" || o.ConnectionString != "" || o.Anonymous
}

// resolve completes the options from the variables that Azure's own tools read,
// and from the host that a location names.
func (o AzureOptions) resolve(host string) AzureOptions {
	if !o.hasCredentials() {
		o.Key, o.SASToken = os.Getenv("AZURE_STORAGE_KEY"), os.Getenv("AZURE_STORAGE_SAS_TOKEN")
		if o.Account == "" && o.Endpoint == "" {
			o.ConnectionString = os.Getenv("AZURE_STORAGE_CONNECTION_STRING")
		}
	}
	o.Account = cmp.Or(o.account(), os.Getenv("AZURE_STORAGE_ACCOUNT"))
	if account, _, _ := strings.Cut(host, "."); account != "" {
		if o.Account != "" && !strings.EqualFold(o.Account, account) {
			o = AzureOptions{Anonymous: o.Anonymous} // The settings are for another account.
		}
		o.Account, o.Endpoint = account, cmp.Or(o.Endpoint, "https://"+strings.Replace(host, ".dfs.", ".blob.", 1))
	} else if o.Account != "" {
		o.Endpoint = cmp.Or(o.Endpoint, usualEndpoint(o.Account))
	}
	return o
}

func newAzureClient(name string, o AzureOptions) (client, error) {
	transport := http.DefaultTransport.(*http.Transport).Clone()
	keepConnections(transport)
	once := policy.RetryOptions{MaxRetries: -1}
	settings := &container.ClientOptions{ClientOptions: azcore.ClientOptions{Retry: once, Transport: &http.Client{Transport: transport}}}
	api, err := openContainer(name, o, settings)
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

func (azureClient) failure(err error) *failure {
	if answer, ok := errors.AsType[*azcore.ResponseError](err); ok {
		return httpFailure(answer.StatusCode, answer.ErrorCode, value(answer.RawResponse).Header)
	}
	return nil
}
