package bucket

import (
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"hudiflight/storage"
)

// signer returns the key and the region of a request to S3.
func signer(r *http.Request) string {
	_, scope, _ := strings.Cut(r.Header.Get("Authorization"), "Credential=")
	parts := strings.Split(scope+"//", "/")
	return parts[0] + " " + parts[2]
}

// signers lists a store, and returns who signed each of the requests that it took.
func (f *fake) signers(t *testing.T, store storage.Store) (all []string) {
	t.Helper()
	_, err := store.List(t.Context(), "")
	require.NoError(t, err)
	for _, r := range f.taken() {
		all = append(all, signer(r))
	}
	return all
}

func answerWith(status int, region, body string) mishap {
	return func(w http.ResponseWriter, _ *http.Request, _ *httptest.ResponseRecorder) {
		w.Header().Set(regionHeader, region)
		w.WriteHeader(status)
		fmt.Fprint(w, body)
	}
}

func TestABucketsRegionIsFoundOnce(t *testing.T) {
	const malformed = "<Error><Code>AuthorizationHeaderMalformed</Code></Error>"
	for _, answers := range [][]mishap{
		{answerWith(301, "eu-west-3", "")},
		{answerWith(400, "eu-west-3", "")},
		{answerWith(400, "eu-west-3", malformed)},
		{answerWith(400, "", malformed), answerWith(403, "eu-west-3", "")},
	} {
		f := newFake(t, s3Service)
		f.put("t/f", nil)
		f.options.Attempts = 1
		f.suffer(answers...)
		store := f.open(t, "")
		require.Equal(t, []string{"id eu-west-3"}, f.signers(t, store)[len(answers):])
		require.Equal(t, []string{"id eu-west-3"}, f.signers(t, f.open(t, "t")))
		runtime.KeepAlive(store)
	}
}

func TestEndlessRedirectionFails(t *testing.T) {
	f := newFake(t, s3Service)
	f.suffer(answerWith(301, "eu-west-3", ""), answerWith(301, "eu-west-1", ""))
	_, err := f.open(t, "").List(t.Context(), "")
	require.ErrorContains(t, err, "set the region to eu-west-1")
}

func TestRotatedKeysAreRead(t *testing.T) {
	f := newFake(t, s3Service)
	f.options.S3 = S3Options{Endpoint: f.url}
	store := f.open(t, "")
	for _, step := range []struct{ file, want string }{
		{"[default]\naws_access_key_id = old\naws_secret_access_key = s\n", "old"},
		{"", "old"},
		{"[default]\naws_access_key_id = halfWritten\n", "old"},
		{"[default]\r\naws_access_key_id = rotated\r\naws_secret_access_key = s\r\n", "rotated"},
	} {
		require.NoError(t, os.WriteFile(os.Getenv("AWS_SHARED_CREDENTIALS_FILE"), []byte(step.file), 0o600))
		require.Equal(t, []string{step.want + " us-east-1"}, f.signers(t, store))
	}
}

func TestABucketsRoleIsAssumed(t *testing.T) {
	const role = "arn:aws:iam::123456789012:role/reader"
	f := newFake(t, s3Service)
	f.options.Buckets = map[string]Overrides{"lake": {S3: S3Options{RoleARN: role, ExternalID: "ours", Region: "eu-west-3"}}}
	store := f.open(t, "")

	f.suffer(answerWith(403, "", "<ErrorResponse><Error><Code>AccessDenied</Code><Message>"+secret+"</Message></Error></ErrorResponse>"))
	_, err := store.List(t.Context(), "")
	require.ErrorContains(t, err, "cannot assume "+role+": STS answered 403 AccessDenied")
	require.NotContains(t, err.Error(), secret)
	f.taken()

	f.options.Buckets["lake"] = Overrides{S3: S3Options{RoleARN: role, ExternalID: "theirs", Region: "eu-west-3"}}
	store = f.open(t, "")
	f.suffer(func(w http.ResponseWriter, r *http.Request, _ *httptest.ResponseRecorder) {
		fmt.Fprintf(w, `<AssumeRoleResponse><AssumeRoleResult><Credentials><AccessKeyId>%s-%s</AccessKeyId><SecretAccessKey>s</SecretAccessKey>
			<SessionToken>t</SessionToken><Expiration>2999-01-01T00:00:00Z</Expiration></Credentials></AssumeRoleResult></AssumeRoleResponse>`,
			strings.TrimPrefix(r.FormValue("RoleArn"), strings.TrimSuffix(role, "reader")), r.FormValue("ExternalId"))
	})
	require.Equal(t, []string{"id eu-west-3", "reader-theirs eu-west-3"}, f.signers(t, store))
	require.Equal(t, []string{"reader-theirs eu-west-3"}, f.signers(t, store))
}

func TestTheRequesterPays(t *testing.T) {
	for service, test := range map[string]struct {
		refusal mishap
		setting string
		pays    func(*http.Request) bool
	}{
		s3Service: {answerWith(403, "", "<Error><Code>AccessDenied</Code></Error>"), "s3.requester_pays",
			func(r *http.Request) bool { return r.Header.Get("X-Amz-Request-Payer") == "requester" }},
		gcsService: {answerWith(400, "", "Bucket is a requester pays bucket but no user project provided."), "gcs.billing_project",
			func(r *http.Request) bool { return r.URL.Query().Get("userProject") == "ours" }},
	} {
		f := newFake(t, service)
		f.put("f", []byte("x"))
		f.suffer(test.refusal)
		_, err := f.open(t, "").List(t.Context(), "")
		require.ErrorContains(t, err, test.setting)
		require.False(t, test.pays(f.taken()[0]))

		f.options.S3.RequesterPays, f.options.GCS.BillingProject = true, "ours"
		_, err = f.open(t, "").List(t.Context(), "")
		require.NoError(t, err)
		_, err = f.open(t, "").Open(t.Context(), "f")
		require.NoError(t, err)
		requests := f.taken()
		require.True(t, test.pays(requests[0]) && test.pays(requests[1]), service)
	}
}

func TestCredentialsAreNeverMixed(t *testing.T) {
	newFake(t, s3Service)
	t.Setenv("AZURE_STORAGE_ACCOUNT", "main")
	t.Setenv("AZURE_STORAGE_KEY", "mainKey")
	general := S3Options{Region: "here", AccessKeyID: "id", SecretAccessKey: secret, RoleARN: "general", ExternalID: "x"}
	options := Options{S3: general, GCS: GCSOptions{Anonymous: true, BillingProject: "ours"}, Buckets: map[string]Overrides{
		"far":     {S3: S3Options{Region: "there"}, Azure: AzureOptions{Account: "other"}},
		"public":  {S3: S3Options{Anonymous: true}, GCS: GCSOptions{CredentialsFile: "key.json"}},
		"role":    {S3: S3Options{RoleARN: "own"}},
		"other":   {Azure: AzureOptions{Key: "otherKey"}},
		"c@other": {Azure: AzureOptions{SASToken: "token"}},
	}}
	of := func(location string) Overrides {
		at, err := parseLocation(location)
		require.NoError(t, err)
		return options.settingsOf(at)
	}
	require.Equal(t, general, of("s3://any").S3)
	require.Equal(t, S3Options{Region: "there", AccessKeyID: "id", SecretAccessKey: secret, RoleARN: "general", ExternalID: "x"}, of("s3a://far/t").S3)
	require.Equal(t, S3Options{Region: "here", Anonymous: true}, of("s3://public").S3)
	require.Equal(t, S3Options{Region: "here", AccessKeyID: "id", SecretAccessKey: secret, RoleARN: "own"}, of("s3://role").S3)
	require.Equal(t, GCSOptions{CredentialsFile: "key.json", BillingProject: "ours"}, of("gs://public").GCS)

	main, other := usualEndpoint("main"), usualEndpoint("other")
	for location, want := range map[string]AzureOptions{
		"azblob://any": {Account: "main", Endpoint: main, Key: "mainKey"},
		"azblob://far": {Account: "other", Endpoint: other},

		"abfss://far@main.dfs.core.windows.net":  {Account: "main", Endpoint: main, Key: "mainKey"},
		"abfss://any@other.dfs.core.windows.net": {Account: "other", Endpoint: other, Key: "otherKey"},
		"wasbs://c@other.blob.core.windows.net":  {Account: "other", Endpoint: other, SASToken: "token"},
	} {
		require.Equal(t, want, of(location).Azure, location)
	}
}

func TestOpeningIsCheap(t *testing.T) {
	eachService(t, func(t *testing.T, f *fake) {
		f.options.S3, f.options.GCS = S3Options{Endpoint: f.url, Profile: "missing"}, GCSOptions{Endpoint: f.url, CredentialsFile: "missing"}
		first := f.open(t, "").(*store)
		for i := range 100 {
			require.Same(t, first.sharedBucket, f.open(t, fmt.Sprint(i)).(*store).sharedBucket)
		}
		require.Empty(t, f.taken())
		if _, err := first.List(t.Context(), ""); f.service != azureService {
			require.ErrorContains(t, err, "missing")
			require.NotErrorIs(t, err, fs.ErrNotExist)
		}
	})
}
