package bucket

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"hudiflight/internal/fault"
)

func TestSpellingsOfALocation(t *testing.T) {
	options := newFake(t, s3Service).options
	for want, spellings := range map[string][]string{
		"s3://lake/a/b c%20/f":      {"s3://lake/a/b c%20", "S3A://lake/a/b c%20/", "s3n://lake//a/b c%20//"},
		"gs://lake/f":               {"gs://lake", "GS://lake/"},
		"azblob://lake/A/f":         {"AzBlob://lake/A/"},
		"/data/a b/f":               {"/data/a b/", "file:///data/a%20b", "FILE://localhost/data/a b/", "file:/data/a b"},
		"/data/100%/#1/f":           {"file:/data/100%/#1"},
		"hdfs://localhost:8020/A/f": {"hdfs://localhost/A", "HDFS://LocalHost:8020//A/"},

		"abfss://lake@account.dfs.core.windows.net/a/f": {
			"abfss://lake@account.dfs.core.windows.net/a/", "ABFS://lake@Account.dfs.core.windows.net/a",
			"wasb://lake@account.blob.core.windows.net/a", "wasbs://lake@account.blob.core.windows.net/a",
		},
	} {
		for _, location := range spellings {
			store, err := Open(t.Context(), location, options)
			require.NoError(t, err)
			require.Equal(t, want, store.Location("../f"))
		}
	}
}

func TestRefusedLocations(t *testing.T) {
	for location, want := range map[string]string{
		"":                                    "empty",
		"viewfs://cluster/lake":               "hdfs:// path",
		"hdfs://id:" + secret + "@namenode/t": "hdfs://NAMENODE:PORT/PATH",
		"wasbs://lake/t":                      "CONTAINER@ACCOUNT.blob",
		"https://host/lake?sig=" + secret:     "https:// paths are not supported",
		"s3://":                               "s3://BUCKET/PREFIX",
		"s3://id:" + secret + "@lake/t":       "credentials",
		"s3a://id:" + secret + "/x@lake/t":    "credentials",
		"azblob://lake/t?sig=" + secret:       "credentials",
		"abfss://lake/t":                      "CONTAINER@ACCOUNT",
		"file://relative/path":                "file:///PATH",
	} {
		_, err := parseLocation(location)
		require.ErrorContains(t, err, want)
		require.NotContains(t, err.Error(), secret)
	}
}

func TestRefusedOptions(t *testing.T) {
	eachService(t, func(t *testing.T, f *fake) {
		for _, endpoint := range []string{strings.TrimPrefix(f.url, "http://"), f.url + "?sig=" + secret, strings.Replace(f.url, "//", "//id:"+secret+"@", 1)} {
			f.options.S3.Endpoint, f.options.GCS.Endpoint, f.options.Azure.Endpoint = endpoint, endpoint, endpoint
			_, err := Open(t.Context(), f.service+"://lake", f.options)
			require.ErrorIs(t, err, fault.ErrInvalid)
			require.NotContains(t, err.Error(), secret)
		}
	})
}

func TestUsualVariablesServe(t *testing.T) {
	eachService(t, func(t *testing.T, f *fake) {
		t.Setenv("AWS_ENDPOINT_URL", f.url)
		t.Setenv("AWS_ACCESS_KEY_ID", "fromEnvironment")
		t.Setenv("AWS_SECRET_ACCESS_KEY", secret)
		t.Setenv("STORAGE_EMULATOR_HOST", f.url)
		t.Setenv("AZURE_STORAGE_CONNECTION_STRING", "AccountName=fromEnvironment;AccountKey="+secret+";BlobEndpoint="+f.url+"/account")
		f.options = Options{}
		_, err := f.open(t, "").List(t.Context(), "")
		require.NoError(t, err)
		require.Equal(t, f.service != gcsService, strings.Contains(f.taken()[0].Header.Get("Authorization"), "fromEnvironment"))
	})
}

func TestAzureSettingsStayWithTheirAccount(t *testing.T) {
	newFake(t, azureService)
	const host, endpoint = "mine.dfs.core.windows.net", "https://mine.blob.core.windows.net"
	keyed := AzureOptions{Account: "mine", Endpoint: endpoint, Key: secret}
	require.Equal(t, keyed, AzureOptions{Key: secret}.resolve(host))
	require.Equal(t, keyed, AzureOptions{Account: "mine", Key: secret}.resolve(""))
	for _, other := range []AzureOptions{{Account: "other", Key: secret}, {ConnectionString: "AccountName=other;AccountKey=" + secret}} {
		require.Equal(t, AzureOptions{Account: "mine", Endpoint: endpoint}, other.resolve(host))
	}
}
